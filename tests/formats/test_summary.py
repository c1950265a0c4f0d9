import contextlib
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediaqa.errors import InputError
from mediaqa.formats.summary import read_summary
from mediaqa.limits import SUMMARY


def read(text, *names):
    rows = [tuple(getattr(found, name) for name in names) for found in read_summary(text)]
    return [row[0] for row in rows] if len(names) == 1 else rows


SENTENCES = [
    "Ms. Jones saw Dr. J. A. Patel at 12 Main St. in Leeds.",
    "She quoted ref. BX-7741 and order No. 5 for approx. $9.50.",
    "The visit is at 2 p.m. Tuesday and ends at 3 p.m.",
    'Marisol said "Sorry. We will call you."',
    "He said no.",
    "Was it paid?",
    "It goes to 4 Oak Dr.",
    "The fee (incl. tax) is waived for the U.S. account.",
]


def test_prose_is_split_into_sentences():
    assert read(" ".join(SENTENCES), "text") == SENTENCES
    assert read("客户要求退款。客服同意了！", "text") == ["客户要求退款。", "客服同意了！"]
    assert read("cust. called twice. wants refund", "text") == [
        "cust. called twice.",
        "wants refund",
    ]


@pytest.mark.parametrize("width", range(50, 101, 3))
@pytest.mark.parametrize("bullet", ["", "- "])
def test_hard_wrapping_changes_no_sentence(width, bullet):
    lines = textwrap.wrap(
        bullet + " ".join(SENTENCES),
        width,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )
    found = read("\n".join(lines), "text", "line")
    assert [text for text, _ in found] == SENTENCES
    assert all(text.split()[0] in lines[line - 1] for text, line in found)


@pytest.mark.parametrize(
    "lines",
    [
        ["cust cant log in", "reset pw", "sent form."],
        ["Customer called about a late delivery of the parcel", "Agent issued a refund."],
        ["Called about the late delivery of a parcel to Leeds", "Refund issued", "Resolved"],
        ["The slot is at 3 p.m.", "Reminder sent.", "She lives on Main St.", "Jo called."],
        ["The call back is booked for Tues.", "$50 was refunded."],
    ],
)
def test_separate_notes_stay_separate(lines):
    assert read("\n".join(lines), "line", "text") == list(enumerate(lines, 1))


def test_fields():
    text = (
        "Payment amount: $61.00.\nStatus: resolved | Agent: Jennifer; Time: 10:15\n"
        "**Outcome:** Refund agreed; no fee. It takes a week.\nNotes:\nRefund due:\n$5\n\n"
        "The agent said: we will call.\nSee https://example.com/a\nCard: **** 1111"
    )
    assert read(text, "line", "field", "text") == [
        (1, "Payment amount", "$61.00."),
        (2, "Status", "resolved"),
        (2, "Agent", "Jennifer"),
        (2, "Time", "10:15"),
        (3, "Outcome", "Refund agreed; no fee."),
        (3, "Outcome", "It takes a week."),
        (6, "Refund due", "$5"),
        (8, None, "The agent said: we will call."),
        (9, None, "See https://example.com/a"),
        (10, "Card", "**** 1111"),
    ]


def test_a_value_is_never_hidden_in_a_name_and_numbering_is_no_value():
    text = "Ticket #88213: wants a refund\nCard last 4: 1111\nNext steps: 1. Send it. 2. Call."
    assert read(text, "field", "text") == [
        (None, "Ticket #88213: wants a refund"),
        ("Card last 4", "1111"),
        ("Next steps", "Send it."),
        ("Next steps", "Call."),
    ]


def test_markdown():
    text = textwrap.dedent("""\
        Here is a summary of the call:
        # Call summary
        | Field | Value |
        |---|---|
        | **Amount** | $5 |

        ## What happened
        1. The *agent* refunded **$50**.
        2) -5 degrees was the reading
        Next steps:
        - [ ] Send the form
        Status: open
        ## Refund of $20 approved
        **Fee waived**
        """)
    assert read(text, "line", "section", "field", "text") == [
        (5, "Call summary", "Amount", "$5"),
        (8, "What happened", None, "The agent refunded $50."),
        (9, "What happened", None, "-5 degrees was the reading"),
        (11, "Next steps", None, "Send the form"),
        (12, "What happened", "Status", "open"),
        (13, "What happened", None, "Refund of $20 approved"),
        (14, "What happened", None, "Fee waived"),
    ]


def test_a_table_of_cited_times():
    text = "| Time | Claim | Source |\n|-|-|-|\n| 0:05 - 0:09 | The agent greets her. | heard |"
    assert read(text, "text", "start", "end", "source") == [
        ("The agent greets her.", 5, 9, "heard")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[MEDIA] 00:20 It broke. She paid.", [("MEDIA", 20), ("MEDIA", None)]),
        ("[00:20-00:40] It broke. She paid.", [(None, 20), (None, 20)]),
        ("[MEDIA] It broke. [CONTEXT] She paid.", [("MEDIA", None), ("CONTEXT", None)]),
        ("It broke. [MEDIA 0:20] She paid. [CONTEXT]", [("MEDIA", 20), ("CONTEXT", None)]),
        ("It broke. She paid [ASSUMPTION].", [(None, None), ("ASSUMPTION", None)]),
        ("It broke. [ASSUMPTION] She paid.", [(None, None), ("ASSUMPTION", None)]),
        ("It broke. (00:20) She paid. (00:40)", [(None, 20), (None, 40)]),
        ("[ASSUMPTION]\n- It broke.\n\nShe paid.", [("ASSUMPTION", None), (None, None)]),
        ("[00:20]\nIt broke.\n[00:40]\nShe paid.", [(None, 20), (None, 40)]),
        ("- It broke.\n  [MEDIA]\n- She paid.", [("MEDIA", None), (None, None)]),
        ("Fault: [MEDIA] 00:20 It broke.\n[00:40] Bill: She paid.", [("MEDIA", 20), (None, 40)]),
    ],
)
def test_labels_go_to_their_own_sentence(text, expected):
    assert read(text, "tag", "start") == expected
    assert read(text, "text") == ["It broke.", "She paid."]


def test_json():
    text = textwrap.dedent("""\
        Sure, here is the summary:
        ```json
        {
          "refund_amount": 61.00, "followUpNeeded": false,
          "none": null, "empty": "", "list": [], "time": "10:15",
          "customer": {"name": "Jos\\u00e9"},
          "next_steps": [
            "Send it. Call back.",
            {"text": "She agreed.", "tag": "media", "start": 12.5, "end": "00:20"}
          ],
          "notes": "- One thing\\n- Status: open"
        }
        ```
        Also refunded $5.""")
    assert read(text, "line", "section", "field", "text") == [
        (4, None, "Refund amount", "61.00"),
        (4, None, "Follow up needed", "no"),
        (5, None, "Time", "10:15"),
        (6, "Customer", "Name", "José"),
        (8, "Next steps", "Next steps", "Send it."),
        (8, "Next steps", "Next steps", "Call back."),
        (9, "Next steps", None, "She agreed."),
        (11, None, "Notes", "One thing"),
        (11, "Notes", "Status", "open"),
        (14, None, None, "Also refunded $5."),
    ]
    assert read(text, "tag", "start", "end")[6] == ("MEDIA", 12.5, 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("# Call summary\nNext steps:\n", "only headings"),
        ('{"a": null}', "empty fields"),
        ("[]", "empty fields"),
        ('{\n"a": 1\n"b": 2}', "broken JSON at line 3"),
        ('{"a": 1},\n"b": 2}', "broken JSON at line 2"),
        ("{'a': 1}", "broken JSON at line 1"),
        ('["cut', "broken JSON"),
        ('{"a":' * 5000, "nesting"),
        ('{"a":' * 60 + "1" + "}" * 60, "nesting"),
        ("a" * (SUMMARY.most + 1), "limit of 100,000"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read_summary(text)


BITS = [*'\n\n  .:|;,-#*"{}[]()', "**", "---", "[MEDIA]", "00:20", "(seen)", "Ms.", "Fee", "paid"]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(BITS), max_size=25).map("".join) | st.text())
def test_any_text_gives_ordered_statements_or_an_input_error(text):
    with contextlib.suppress(InputError):
        found = read_summary(text)
        lines = [statement.line for statement in found]
        assert lines == sorted(lines)
        assert 1 <= lines[0] <= lines[-1] <= text.count("\n") + text.count("\r") + 1
        assert all(
            statement.text and statement.text == statement.text.strip() for statement in found
        )


@settings(derandomize=True, deadline=None, max_examples=500)
@given(*[st.lists(st.sampled_from(BITS), max_size=8).map("".join)] * 2)
def test_an_amount_is_never_dropped(before, after):
    try:
        found = read_summary(f"Hello.\n{before} refund of $137 {after}")
    except InputError as error:
        assert "JSON" in str(error)
    else:
        assert any("$137" in f"{each.field} {each.text}" for each in found)
