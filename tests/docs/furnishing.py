"""The files that examples name as the reader's own, and what the stand-in says about them.

All are about one short call, so that it is heard once: the talk after the music in `hold.wav`.
"""

import json
import re
import shutil
import wave

import av
import numpy as np

import mediaqa
from mediaqa.formats.writers import write_segments
from tests.docs.pages import ROOT

_FROM, _TO = 16.8, 33.2
_SUMMARY = "The agent will send an engineer on Tuesday."


def furnish(folder):
    shutil.copytree(ROOT / "prompts", folder / "prompts")
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    _write_call(folder / "call.wav")
    turns = _turns()
    parsed = mediaqa.parse(json.dumps(turns))
    lines, subtitles = (write_segments(parsed, kind, name="call") for kind in (".txt", ".vtt"))
    texts = {
        "summary.txt": _SUMMARY,
        "ticket.txt": "Queue: Repairs",
        "contact-lens.json": json.dumps(_contact_lens(turns)),
        **dict.fromkeys(["call.vtt", "meeting.vtt"], subtitles),
        **dict.fromkeys(["reference.txt", "reply.txt", "references/call.txt"], lines),
        **dict.fromkeys(
            ["call.json", "vendor.json", "deepgram.json", "whisper.json"], json.dumps(turns)
        ),
        "old/call.txt": lines.replace("leaking", "leaving"),
        "new/call.txt": lines,
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "calls").mkdir()
    for name in ("call.mp3", "calls/call.wav"):  # A file is known by its content.
        shutil.copy(folder / "call.wav", folder / name)


def answer(call):
    """A scripted reply to each kind of request."""
    if "===== claims" in call.text:
        quote = "I will send an engineer on Tuesday morning"
        verdict = {"id": 1, "verdict": "supported", "quotes": [quote], "reason": "It is said."}
        return json.dumps({"verdicts": [verdict]})
    if "Question:" in call.text:
        return "It cannot be determined."
    if re.search(r"\bTranscribe\b", call.text):
        return "\n".join(f"[{t['start']:.1f}s] {t['speaker']}: {t['text']}" for t in _turns())
    return _SUMMARY


def _turns():
    turns = json.loads((ROOT / "fixtures" / "hold.json").read_text(encoding="utf-8"))
    return [
        {**turn, "start": round(turn["start"] - _FROM, 2), "end": round(turn["end"] - _FROM, 2)}
        for turn in turns
        if _FROM < turn["start"] < _TO
    ]


def _write_call(path):
    """With the customer on the left, as the examples have it."""
    with av.open(ROOT / "fixtures" / "hold.wav") as source:
        rate = source.streams.audio[0].rate
        frames = [frame.to_ndarray().reshape(-1, 2) for frame in source.decode(audio=0)]
    with wave.open(str(path), "wb") as sink:
        sink.setparams((2, 2, rate, 0, "NONE", ""))
        sink.writeframes(np.vstack(frames)[int(_FROM * rate) : int(_TO * rate), ::-1].tobytes())


def _contact_lens(turns):
    return {
        "Participants": [
            {"ParticipantId": role, "ParticipantRole": role} for role in ("AGENT", "CUSTOMER")
        ],
        "Transcript": [
            {
                "BeginOffsetMillis": round(turn["start"] * 1000),
                "EndOffsetMillis": round(turn["end"] * 1000),
                "ParticipantId": turn["speaker"].upper(),
                "Content": turn["text"],
            }
            for turn in turns
        ],
        "ConversationCharacteristics": {
            "ContactSummary": {"PostContactSummary": {"Content": _SUMMARY}}
        },
    }
