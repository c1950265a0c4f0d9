"""A model's reply, in whatever shape it came, as segments and findings."""

import json
import math
from contextlib import suppress
from itertools import groupby

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats import markup, reply_defects, stamps
from mediaqa.formats.reply_cues import without_reasoning
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_json import read_json, split_json
from mediaqa.formats.reply_turns import read_lines
from mediaqa.formats.textfiles import encodable, given_text, unify_lines
from mediaqa.results import Transcript
from mediaqa.segments import Segment, Word
from mediaqa.text.masking import mask_segments, mask_text


def parse_reply(
    reply: str, *, duration: float | None = None, ending: bool = False, name: str = "The reply"
) -> Transcript:
    """Read JSON, lines, tables or subtitles. A defect in the reply is a finding, never an error.

    The segments keep the reply's order, times and words, so they are not masked.
    `duration` is the length in seconds of what the model was given. `ending` also reports a
    dialogue that stops minutes before that, for callers who cannot listen for what is missing.
    Only a reply past a limit is refused, and `name` opens that error.
    """
    check_duration(duration)
    reply, draft = given_text(reply, name, limits.PROSE), Draft(name)
    _read(without_reasoning(unify_lines(_unescaped(reply)), draft), draft)
    timed = [
        stamps.Timed(p.start, p.end, reply_defects.count_words(p.text), bool(p.speaker))
        for p in draft.pieces
        if p.start
    ]
    reading, guess = stamps.choose_reading(timed, duration)
    if guess:
        draft.report("guessed-time-format", guess)
    segments = tuple(_segment(piece, reading) for piece in draft.pieces)
    reply_defects.check_times(segments, duration, draft)
    if ending:
        reply_defects.check_coverage(segments, duration, draft)
    reply_defects.check_loops(segments, draft)
    return Transcript(
        settings={} if duration is None else {"duration": duration},
        segments=segments,
        findings=draft.findings(),
        questions=tuple(draft.questions),
        undetermined=tuple(draft.undetermined),
    )


def check_duration(duration: float | None) -> None:
    """Refuse a length that no recording has."""
    if duration is not None and not (math.isfinite(duration) and duration > 0):
        raise InputError(f"The duration is {duration:g}. Give a number of seconds above 0.")
    limits.TIME.check(duration or 0, "The duration")


def with_defects(transcript: Transcript, duration: float | None) -> Transcript:
    """A transcript that another reader has read, with the findings that a reply would get."""
    draft = Draft()
    for _, group in groupby(transcript.segments, key=lambda segment: segment.recording):
        segments = tuple(group)
        reply_defects.check_times(segments, duration, draft)
        reply_defects.check_coverage(segments, duration, draft)
        reply_defects.check_loops(segments, draft)
    update = {
        "findings": tuple(dict.fromkeys((*transcript.findings, *draft.findings()))),
        "settings": transcript.settings | ({} if duration is None else {"duration": duration}),
    }
    return transcript.model_copy(update=update)


def masked(result: Transcript) -> Transcript:
    """A parsed reply without its cards and security codes. Findings never hold any."""
    segments, spans = mask_segments(result.segments)
    labels = {label for s in segments for label in (s.speaker, s.name) if label}
    safe: dict[str | None, str] = {label: mask_text(label) for label in labels}
    update = {
        "segments": tuple(
            s.model_copy(update={"speaker": safe.get(s.speaker), "name": safe.get(s.name)})
            for s in segments
        ),
        "masked": spans,
        "questions": tuple(map(mask_text, result.questions)),
        "undetermined": tuple(map(mask_text, result.undetermined)),
    }
    return result.model_copy(update=update)


def _unescaped(reply: str) -> str:
    """A reply copied out of a log or a JSON field is one line, with `\\n` for its line breaks."""
    line = reply.strip()
    if "\n" in line or "\\n" not in line:
        return reply
    if line.startswith('"'):
        with suppress(ValueError):
            return encodable(json.loads(line))
    return reply if '"' in line[:80] or "{" in line[:80] else line.replace("\\n", "\n")


def _read(text: str, draft: Draft) -> None:
    parts = list(split_json(text, draft))
    if len(parts) == 1:
        read_lines(text, draft)
        if not (draft.pieces or draft.questions or draft.undetermined or draft.findings()):
            draft.report("unparsed", "The reply holds no words.")
        return
    for before, value in parts:
        lines = [line for line in before.split("\n") if not markup.is_rule(markup.tidy(line))]
        prose = "\n".join(lines).removesuffix("```json").removesuffix("```")
        if any(map(str.isalnum, prose)):
            _read_beside_json(prose, draft)
        read_json(value, draft)


def _read_beside_json(prose: str, draft: Draft) -> None:
    """Text around JSON is the model's own talk, unless it has labels."""
    first = len(draft.pieces)
    read_lines(prose, draft, whole=False)
    beside = draft.pieces[first:]
    del draft.pieces[first:]
    for piece in beside:
        if piece.start or piece.tag:
            draft.pieces.append(piece)
        else:
            draft.leave_out("Text beside the JSON", piece.text)


def _segment(piece: Piece, reading: stamps.Reading) -> Segment:
    def time(stamp: str | None) -> float | None:
        return None if stamp is None else stamps.seconds(stamp, reading)

    return Segment(
        start=time(piece.start),
        end=time(piece.end),
        text=piece.text,
        speaker=piece.speaker or None,
        name=piece.name,
        tag=piece.tag,
        source=piece.source,
        words=tuple(Word(text=w.text, start=time(w.start), end=time(w.end)) for w in piece.words),
    )
