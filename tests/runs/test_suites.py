import re
from pathlib import Path

import pytest

import mediaqa
from mediaqa.runs.cases import Options
from mediaqa.runs.sources.suite import read_suite

CASE = '[[case]]\nkind = "transcribe"\nrecording = "a.wav"\nreference = "a.json"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "suite.toml").write_text(text)
        return read_suite(tmp_path / "suite.toml", Options(), **options)

    return read


def test_a_case_is_run_for_each_model_prompt_and_repeat(read, tmp_path):
    suite = read(
        'models = ["local", "cold"]\nrepeats = 2\n'
        '[model.cold]\nname = "gemini:x"\nsettings = { temperature = 0 }\n'
        '[prompts]\ntranscribe = ["default", "short.txt"]\n'
        '[defaults]\nmax_wer = "10%"\nchannels = ["A", "B"]\nmust_keep = "amount"\n'
        f"[gates]\nmax_der = 0.2\n{CASE}"
    )
    assert [case.id.removeprefix("transcribe a ") for case in suite.cases] == [
        "[local]",
        "[cold]",
        "[cold] #2",
        "[cold, short.txt]",
        "[cold, short.txt] #2",
    ]
    last = suite.cases[-1]
    assert last.model == {"name": "gemini:x", "settings": {"temperature": 0}}
    assert last.files["prompt"] == str(tmp_path / "short.txt")
    assert (last.limits, suite.gates) == ({"wer": 0.1}, {"der": 0.2})
    assert (last.options.channels, last.options.must_keep) == (("A", "B"), ())
    assert len({case.key for case in suite.cases[1:3]}) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "an empty suite never passes"),
        (CASE + "max_wre = 0.1", "case 1, has the unknown key 'max_wre'. Did you mean 'max_wer'"),
        (CASE.replace("recording", "recordng"), "Did you mean 'recording'"),
        (CASE.replace("kind", "knid"), "Did you mean 'kind'"),
        (CASE.replace("transcribe", "summarise"), "Did you mean 'summarize'"),
        (CASE.replace("[[case]]", "[[cases]]"), "Did you mean 'case'"),
        (CASE.replace("[[case]]", "[case]"), "Begin each case with [[case]]"),
        (CASE + "[gates]\nmax_wer = 10", "over 100%"),
        (CASE + "[gates]\nmin_recall = 1", "Did you mean 'min_needle_recall'"),
        (CASE + "[margins]\nwerr = 1", "Did you mean 'wer'"),
        (CASE + "[model.a]\nname = 'local'\nsetings = {}", "Did you mean 'settings'"),
        (CASE + "max_wrong_claims = 0", "which a transcribe case does not take"),
        (CASE + "models = 'locl'", "Did you mean 'local'"),
        (CASE + "speakers = 'two'", "bad 'speakers': it should be a valid integer"),
        (CASE.replace('reference = "a.json"', ""), "lacks 'reference'"),
        (CASE * 2, "two cases called 'transcribe a'"),
        ("max_wer = 0.1\n" + CASE, "Put it under [gates]"),
        ("version = 2\nnovel = 1", "Upgrade mediaqa"),
        ("kind = ", "not valid TOML"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(read, text, message):
    with pytest.raises(mediaqa.InputError, match=re.escape(message)):
        read(text)


def test_repeats_are_separate_replies_that_replay_with_no_key(desk, server, monkeypatch):
    """Through the real SDK, whose replies are cached."""
    (desk.folder / "suite.toml").write_text(
        'models = "openai:chat"\n[[case]]\nkind = "ask"\ntranscript = "call.txt"\n'
        'question = "What is the price?"\nanswer = false'
    )
    server.answer = lambda _: f"Cannot be determined: price {len(server.calls)}."

    def replies(out, **model_options):
        mediaqa.run(
            desk.folder / "suite.toml",
            out=desk.folder / out,
            repeats=3,
            jobs=1,
            model_options=model_options,
        ).assert_passed()
        return [line["result"]["replies"][0]["text"] for line in desk.lines(out)]

    recorded = replies("live", record=desk.folder / "replies")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert replies("replayed", replay=desk.folder / "replies") == recorded
    assert len(set(recorded)) == len(server.calls) == 3


def test_no_output_lands_on_an_input(desk):
    desk.suite(1)
    suite, out = desk.folder / "suite.toml", desk.folder / "mine"
    out.mkdir()
    (out / "results.csv").write_text("mine")
    for options, message in [
        ({"out": out}, "is not from a run"),
        ({"save_baseline": suite}, "is also an input"),
        ({"save_baseline": out / "results.csv"}, "is not a baseline"),
        ({"out": desk.folder, "baseline": desk.folder}, "own folder"),
        ({"jobs": 0}, "--jobs is 0"),
        ({"max_cost": 1}, "needs prices"),
        ({"chanels": "A,B"}, "Did you mean 'channels'"),
    ]:
        with pytest.raises(mediaqa.InputError, match=message):
            mediaqa.run(suite, **{"out": desk.folder / "run"} | options)
    assert (out / "results.csv").read_text() == "mine" and not desk.calls()


def test_the_suite_in_the_docs_and_our_own_can_be_read(read, fixtures):
    page = (fixtures.parent / "docs" / "suites.md").read_text(encoding="utf-8")
    assert len(read(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]).cases) == 1
    own = read_suite(fixtures / "suite.toml", Options()).cases
    assert all(Path(file).is_file() for case in own for file in case.files.values())
