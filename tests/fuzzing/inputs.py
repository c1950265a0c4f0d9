"""Seeded input for the parsers: sound samples, damaged, and text made of their own marks."""

import json
import re
from random import Random

CARD = "4111 1111 1111 1111"
_WORD = {"word": "hello", "start": 1, "end": 1.5, "confidence": 0.9, "speaker": 0}
_TURN = {"start": 1.5, "end": 4, "speaker": "Agent", "text": "It is $42.10.", "words": [_WORD]}
_AWS = {"type": "pronunciation", "start_time": "1", "end_time": "2", "speaker_label": "spk_0"}
_AZURE = {"offsetInTicks": 10, "durationInTicks": 9e6, "channel": 0, "speaker": 1}
_GOOGLE = {"word": "hello", "startTime": "1s", "endTime": {"seconds": 2}, "speakerTag": 1}
_JSON = [
    [_TURN, {"start_ms": 5000, "duration": "0:02", "role": "Customer", "text": "Thanks."}],
    {"segments": [_TURN | {"tag": "MEDIA", "source": "heard"}], "open_questions": ["Who?"]},
    {"words": [_WORD, _WORD], "language": "en"},
    {"refundAmount": 61.0, "steps": [{"text": "Call back.", "start": 3}], "resolved": True},
    {
        "format_version": 1,
        "task": "summarize",
        "recording": {"path": "call.wav", "sha256": "0", "duration": 9},
        "settings": {"asr": "base"},
        "segments": [_TURN | {"words": [{"text": "It", "start": 1.5}], "channel": 0}],
        "findings": [{"code": "loop", "message": "Again.", "start": 1, "end": 2}],
        "masked": [{"start": 1, "end": 2}],
    },
    {"results": {"transcripts": [], "items": [_AWS | {"alternatives": [{"content": "hello"}]}]}},
    {"Transcript": [{"BeginOffsetMillis": 0, "EndOffsetMillis": 900, "Content": "Hello."}]},
    {"recognizedPhrases": [_AZURE | {"nBest": [{"display": "Hello."}]}]},
    {"results": [{"alternatives": [{"transcript": "hello", "words": [_GOOGLE]}]}]},
    {"results": {"channels": [{"alternatives": [{"words": [_WORD]}]}], "summary": {"short": "A"}}},
    {"acoustic_model": "a", "words": [{"text": "hi", "start": 0, "end": 90}], "summary": "Hi."},
    {"monologues": [{"speaker": 0, "elements": [{"type": "text", "value": "hi", "ts": 1}]}]},
    {"text": "Hello", "segments": [_TURN | {"avg_logprob": -1}]},
]
TEXTS = [
    "[00:04-00:06] Agent: How can I help?\nCustomer (00:07): My order 55-0142 is late,\nby 3 days.",
    "Here is the summary:\n## Steps\n- [MEDIA] (seen) A fee of $9.50. [1m15s]\n**Open questions**\n"
    "1. Who pays?\nCannot be determined: the date.",
    "Status: resolved | Agent: Ana; Due: May 3rd at 10:15 a.m.\nMs. Jones paid. She left.",
    "| Time | Speaker | Text |\n|---|---|---|\n| 0:01 | Ana | Hello |\n| 0:05 | Bo | Hi |\n",
    '<think>Hm.</think><turn start="1.5" speaker="A">Hello</turn><|2.0|>Hi<|3.0|>',
    "1\n00:00:01,000 --> 00:00:02,000\nAna: <i>Hello</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n- Hi",
    "WEBVTT\n\nNOTE a\n\n00:01.000 --> 00:02.000 align:start\n<v Ana>Hi<00:01.500><c> &amp;</c>\n",
    "SPEAKER a 1 0.5 2.0 <NA> <NA> Ana <NA> <NA>\nSPEAKER a 1 2.5 1.0 <NA> <NA> Bo <NA> <NA>\n",
    "a A Ana 0.5 2.0 <o> hi { um / uh }\na A Bo 2.5 3.0 IGNORE_TIME_SEGMENT_IN_SCORING\n",
    "a 1 0.5 0.2 hello 0.9\na 2 0.8 0.2 there 0.8\n",
    "hello there (a-001)\ngood morning (a-002)\n",
    'start,end,speaker,text\n0.5,2,Ana,"Hello,\nBo"\n2,0:03,Bo,Hi\n',
    "start\tend\ttext\n0\t2000\tHello\n",
    f"Agent: The card number?\nCustomer: {CARD}, expiry 04/27, security code one two three.",
    "twenty-five pounds forty, half past two, the 3rd of May, 6/12, -5%, 1.5k, a as in alpha 77",
    *map(json.dumps, _JSON),
    f"```json\n{json.dumps(_JSON[0], indent=1)}\n```",
]
EXPORTS = [
    'id,recording,summary,team,must keep\n1,a.wav,"Paid $5.\nLeft.",Billing,"$5, BX-7"\n',
    "Calls\n\naudio\ttranscript file\tnotes\nC:\\calls\\a.wav\tfile:///a%20b.srt\ta.txt\n",
    '{"recording": "a.wav", "summary": {"fee": 5}, "team": ["a"]}\n{"audio": "~/b.wav"}\n',
    '[{"recording": "a.wav", "summary": "Paid.", "id": 7}]',
]
SUITES = [
    'models = ["local", "m"]\nrepeats = 2\n[model.m]\nname = "openai:x"\nsettings = { a = 1 }\n'
    '[gates]\nmax_failed = 0\n[margins]\nwer = "1%"\n[defaults]\ntolerance = 2\n'
    '[prompts]\nask = ["p.txt"]\n[[case]]\nkind = "ask"\nrecording = "a.wav"\nquestion = "Who?"\n'
    'answer = ["Ana"]\ngroups = { team = "a" }\n',
    'version = 1\n[[case]]\nid = "a"\nkind = "score"\nreference = "a"\nhypothesis = "b"\n'
    'max_wer = 0.1\nmask = ["x+"]\n[[case]]\nkind = "needle"\nlengths = ["1m"]\ntrials = 2\n',
]
FACTS = [
    "fact,question,answer,clip\nThe code is 4417.,What is the code?,4417,\nIt rains.,,,\n",
    '[{"fact": ["Ana has it.", "Her desk is 12."], "question": "Which desk?", "answer": 12}]',
    '{"clip": "a.wav", "question": "Who?", "answer": "Ana"}\n',
]
SHEETS = ["Item;Answer;Correct start;Correct end;Correct words;Note\nab12;wrong;1:15;76,5;Hi;No\n"]

_WORDS = (
    "oh one five twenty hundred thousand million point double triple first sixth and half a minus "
    "dollars cents percent am o'clock past May of days fortnight to at dot card cvv uh"
)
MARKS = [
    *"[](){}<>|,;:.-*_#`'\"\\/=@&%$~ \t\n0179aZ",
    *["\r", "\0", "\x0b", "\x1c", "\x85", "\xa0", "\u200b", "\u2028", "\ufeff", "\u0301"],
    *[
        "\ud83d",
        "\\ud83d",
        "\\udc00",
        "\\u0000",
        "\\n",
        "&#xD800;",
        "\ue000",
        "\ue001",
        "\U0001f600",
    ],
    *"²①½٣३９ſİıKßﬁ我。：【】（）–…“”",
    *"1e308 1e999 NaN -1 -0 0.0 null true 99:99 1:2:3:4 1.10 0:00 10:15 1m 5s 2h 7ms".split(),
    *["9" * 20, "9" * 400, "9" * 5000, " --> ", "\n\n", "```", "**", "<v ", "<tr><td>", "// "],
    *["[MEDIA]", "(seen)", "Agent: ", "Speaker 1", "start: ", "text: ", "WEBVTT", "[unclear]"],
    *["[card]", "[masked]", '{"a":', '"text":', '"words":[', "[" * 60, "[" * 900, "a." * 60],
    *(f" {word} " for word in _WORDS.split()),
]
_VALUES = [None, True, -1, 0, 1e308, float("nan"), float("inf"), 10**400, "", [], {}, [[]], [None]]
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def damaged(text: str, random: Random) -> str:
    """One to four changes: of the characters, or where it is JSON, of the values."""
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(text) + 1)
        end = min(start + random.choice([0, 1, 1, 3, 10, 40]), len(text))
        how = random.random()
        if how < 0.5 and (changed := _with_other_value(text, random)):
            text = changed
        elif how < 0.15 and (numbers := [*_NUMBER.finditer(text)]):
            start, end = random.choice(numbers).span()
            text = text[:start] + random.choice(MARKS) + text[end:]
        elif how < 0.2:
            text = text.replace(*random.choice(["iı", "iİ", "sſ", "1١", "0０", " \xa0", " \t"]))
        elif how < 0.8:
            text = text[:start] + soup(random, random.randint(0, 3)) + text[end:]
        elif how < 0.9:
            text = text[:start] + text[start:end] * random.randint(2, 9) + text[end:]
        else:
            text = text[:start] + random.choice(["", random.choice(TEXTS)[start:]])
    return text


def soup(random: Random, marks: int) -> str:
    return "".join(random.choices(MARKS, k=marks))


def pumped(text: str, random: Random) -> tuple[str, str, str]:
    """A text in three, whose middle is to be repeated to expose work that grows too fast."""
    start = random.randrange(len(text))
    own = text[start : start + random.choice([1, 2, 4, 9, 30])]
    unit = random.choice([own, soup(random, 1), soup(random, 2), own + soup(random, 1)])
    return random.choice([text[:start], ""]), unit, random.choice([text[start:], "", "x"])


def _with_other_value(text: str, random: Random) -> str | None:
    try:
        whole = [json.loads(text)]
    except (ValueError, RecursionError):
        return None
    places, waiting = [], [whole]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            waiting += [holder[key]] if isinstance(holder[key], dict | list) else []
    holder, key = random.choice(places)
    holder[key] = random.choice([random.choice(_VALUES), soup(random, 2), [holder[key]], CARD])
    try:
        return json.dumps(whole[0])
    except RecursionError:
        return None


def damaged_bytes(data: bytes, random: Random) -> bytes:
    """Mostly in the headers, where one byte can promise hours or gigabytes."""
    content = bytearray(data)
    for _ in range(random.randint(1, 5)):
        place = random.randrange(min(len(content), random.choice([60, 600, len(content)])))
        bits = random.choice([b"\0", b"\xff", b"\x7f", b"\0" * 4, b"\xff" * 4, random.randbytes(2)])
        content[place : place + len(bits)] = bits
    return bytes(content[: random.choice([None, None, random.randrange(len(content))])])
