"""Summaries and answers: ask about each part of the source, then merge level by level."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mediaqa.errors import InputError
from mediaqa.providers.cost import TOKENS_PER_IMAGE
from mediaqa.providers.protocol import Image, Material, Media, Request
from mediaqa.results import Answer, Finding, Transcript
from mediaqa.segments import Segment, Span
from mediaqa.tasks import seeing, sources
from mediaqa.tasks.prompts import load_prompt
from mediaqa.tasks.reading import MOST_HALVINGS, is_cut_short, read_reply, structured
from mediaqa.tasks.rules import TIME_RULES, broken_rules, echoes
from mediaqa.tasks.session import Method, Session
from mediaqa.tasks.sources import Send, Sound, Text

_FAN_IN = 8
MOST_FRAMES = 20
"""In one request."""
_NOTE_BYTES = 1500
"""The usual size of one part's notes, for an estimate."""
_SLACK_SECONDS = 2.0
_TRANSCRIPT_DOUBTS = (
    "unheard-speech", "noisy", "no-speech", "voices-uncertain", "several-pictures",
    "picture-unreadable",
)  # fmt: skip

_Part = Span | list[Segment]
"""A stretch of the recording, or a run of the text."""


@dataclass(frozen=True)
class Brief:
    """What is asked. All text is already masked."""

    task: Literal["summarize", "ask"]
    question: str | None = None
    segments: int | None = None
    context: str | None = None
    must_keep: tuple[str, ...] = ()
    prompt: str | os.PathLike[str] | None = None
    send: Send | None = None


class Inquiry:
    """Asks one model about one recording or text."""

    def __init__(self, sound: Sound | None, text: Text | None, brief: Brief, session: Session):
        self.sound, self.brief, self.session = sound, brief, session
        if session.limits.prompts is False:
            raise InputError(
                f"{session.name} can only transcribe. Name a model that reads prompts."
            )
        self.sent: str = "document" if text and text.document else "transcript"
        if text and brief.send in ("audio", "video"):
            raise InputError(f"--send {brief.send} needs a recording, and no transcript.")
        may_send_frames = bool(session.limits.images) and not (text or brief.send)
        if sound and not text:
            self.sent = sources.what_to_send(session, sound, brief.task, brief.send)
            text = Text(sound.ours) if self.sent == "transcript" else None
        self.picture = sound.picture if sound and text else None
        self.frames = 0
        if sound and text and self.picture:
            heard = seeing.with_picture(text.transcript, sound.recording, self.picture)
            text = Text(seeing.with_screen_text(heard, self.picture))
            if may_send_frames and self.picture.views:
                room = (session.limits.max_input_tokens or math.inf) / 3
                self.frames = int(min(MOST_FRAMES, room / TOKENS_PER_IMAGE))
        self.screen = bool(text and any(s.source == "seen" for s in text.transcript.segments))
        self.sees = self.sent == "video" or self.screen or self.frames > 0
        self.text = text
        self.info = sound.recording.info if sound else text.transcript.recording if text else None
        session.about = (self.info, text.origin if text else None)
        self.timed = (
            not text or self.sees or any(s.start is not None for s in text.transcript.segments)
        )
        values = {
            "context": bool(brief.context),
            "must_keep": bool(brief.must_keep),
            "segments": brief.segments,
            "timed": self.timed,
            "picture": self.sees,
            "screen": self.screen,
        }
        summary = "summarize-segments" if brief.segments else "summarize-call"
        self.prompt = load_prompt(brief.prompt, "ask" if brief.task == "ask" else summary, values)
        self.merging = load_prompt(None, "merge", values)
        self.prompts = {self.prompt.name: self.prompt.sha256}
        self.request = Request(
            brief.task,
            self.prompt.render(values),
            (
                *([Material("context", brief.context)] if brief.context else []),
                *sources.listed("must-keep items", brief.must_keep),
            ),
            question=brief.question,
            options={"segments": brief.segments, "must_keep": [*brief.must_keep]},
        )
        if session.model.structured:
            self.request, addition = structured(self.request)
            self.prompts[addition.name] = addition.sha256

    def run(self, estimate: Method | None) -> Answer:
        """The summary or answer, or only an estimate for it."""
        parts = self._plan()
        if estimate:
            requests = [*map(self._request, parts), *self._likely_merges(len(parts))]
            return self._signed(Transcript(estimate=self.session.estimate(requests, estimate)))
        if not parts:
            return self._signed(Transcript(undetermined=("No words were heard.",)))
        groups = self.session.each(lambda part: self._ask(part, 0), parts)
        level = [read for group in groups for read in group]
        findings = [finding for read in level for finding in read.findings]
        while len(level) > 1:
            level = self.session.each(self._merge, self._merge_groups(level))
            findings += [finding for read in level for finding in read.findings]
        (read,) = level
        return self._signed(self._held_to_rules(read.model_copy(update={"findings": findings})))

    def _held_to_rules(self, read: Transcript) -> Transcript:
        findings = [*read.findings]
        findings += broken_rules(
            read,
            self.prompt.rules - (frozenset() if self.timed else TIME_RULES),
            most_segments=self.brief.segments,
            has_context=bool(self.brief.context),
            has_picture=self.sees,
        )
        if not self.timed and any(segment.start is not None for segment in read.segments):
            message = "The reply cites a time, though what the model was given has none."
            findings.append(Finding(code="made-up-time", message=message))
        findings += echoes(read.segments, self.prompt.wording)
        return read.model_copy(update={"findings": tuple(findings)})

    def _plan(self) -> list[_Part]:
        session, picture = self.session, self.sent == "video"
        if self.text:
            segments = self.text.transcript.segments
            seconds = None if session.is_local else session.model.chunk_seconds
            blanks = (Image("", 0, b""),) * self.frames
            room = sources.text_room(session, replace(self.request, images=blanks))
            return [*sources.fitting(segments, room, seconds)] or ([[]] if self.frames else [])
        assert self.sound
        longest = sources.longest_piece(session, self.sound, self.request, picture)
        return [*self.sound.pieces(longest)]

    def _request(self, part: _Part) -> Request:
        if isinstance(part, Span):
            assert self.sound
            media = Media(self.sound.recording, part.start, part.end, self.sent == "video")
            return replace(self.request, media=media)
        assert self.text
        material = sources.as_material(self.sent, part)
        if self.text.document and material.segments == self.text.transcript.segments:
            material = replace(material, text=self.text.document)
        material_first = (material, *self.request.material)
        return replace(self.request, material=material_first, images=self._key_frames(part))

    def _key_frames(self, part: list[Segment]) -> tuple[Image, ...]:
        """Frames from a part's first words to the next part's."""
        if not (self.frames and self.sound and self.picture and self.text):
            return ()
        segments, recording = self.text.transcript.segments, self.sound.recording
        start = part[0].start or 0 if part and part[0] is not segments[0] else 0
        later = (s.start for s in segments if s.start and s.start > (part[-1].start or 0))
        times = self.picture.key_frames(start, min(later, default=recording.duration), self.frames)
        return seeing.images(recording, self.picture, times)

    def _ask(self, part: _Part, halvings: int) -> list[Transcript]:
        """The reply for one part, or those for its halves if it is cut short and they are not."""
        reply = self.session.send(self._request(part))
        if isinstance(part, Span):
            read = read_reply(reply, offset=part.start, duration=part.end - part.start)
        else:
            read = read_reply(reply, duration=self._duration)
        if not is_cut_short(read) or halvings == MOST_HALVINGS or self.session.is_local:
            return [read]
        again = [r for half in self._halves(part) for r in self._ask(half, halvings + 1)]
        return again if again and not any(map(is_cut_short, again)) else [read]

    def _halves(self, part: _Part) -> Sequence[_Part]:
        if isinstance(part, Span):
            assert self.sound
            return self.sound.halves(part)
        return [part[: len(part) // 2], part[len(part) // 2 :]] if len(part) > 3 else []

    @property
    def _duration(self) -> float | None:
        if self.info:
            return self.info.duration
        last = self.text.transcript.segments[-1] if self.text else None
        return last.end if last else None

    def _merge_groups(self, level: Sequence[Transcript]) -> list[list[Transcript]]:
        """Neighbours whose notes fit in one request. Two always go together, so that levels end."""
        room = sources.text_room(self.session, self._merge_request(Material("notes", "")))
        groups: list[list[Transcript]] = [[]]
        for read in level:
            size = len(_notes([*groups[-1], read]).text.encode("utf-8", "replace"))
            if len(groups[-1]) == _FAN_IN or (len(groups[-1]) > 1 and size > room):
                groups.append([])
            groups[-1].append(read)
        return groups

    def _merge(self, group: list[Transcript]) -> Transcript:
        telling = [read for read in group if read.segments]
        if len(telling) < 2:
            # That one part has no answer says nothing against another part that has.
            return (telling or group)[0].model_copy(update={"findings": ()})
        self.prompts[self.merging.name] = self.merging.sha256
        notes = _notes(telling)
        read = read_reply(self.session.send(self._merge_request(notes)), duration=self._duration)
        findings = (*read.findings, *_invented_times(read.segments, notes.segments))
        return read.model_copy(update={"findings": findings})

    def _merge_request(self, notes: Material) -> Request:
        prompt = f"{self.merging.render({'timed': self.timed})}\n\n{self.request.prompt}"
        return replace(self.request, prompt=prompt, material=(notes, *self.request.material))

    def _likely_merges(self, count: int) -> Iterator[Request]:
        """Merges of the usual size: their real text is not known before the parts answer."""
        while count > 1:
            groups = math.ceil(count / _FAN_IN)
            notes = Material("notes", "word " * (_NOTE_BYTES * count // groups // 5))
            yield from [self._merge_request(notes)] * groups
            count = groups

    def _signed(self, read: Transcript) -> Answer:
        given = self.text.transcript if self.text else Transcript()
        findings = [*read.findings, *(f for f in given.findings if f.code in _TRANSCRIPT_DOUBTS)]
        local = self.session.is_local
        if local and (self.brief.prompt or self.session.settings):
            message = "The local model reads no prompt, so --prompt and --set have no effect."
            findings.append(Finding(code="option-ignored", message=message))
        if self.sound and self.sound.has_picture and not self.sees:
            message = f"The model was given the {self.sent}, and not the picture."
            findings.append(Finding(code="picture-not-sent", message=message))
        answer = Answer(
            task=self.brief.task,
            question=self.brief.question,
            recording=self.info,
            models=given.models,
            settings={
                "sent": self.sent,
                **({"screen_text": True} if self.screen else {}),
                **({"key_frames": True} if self.frames else {}),
                "segments": self.brief.segments,
                "must_keep": [*self.brief.must_keep],
            },
            language=given.language or read.language,
            segments=read.segments,
            questions=read.questions,
            undetermined=read.undetermined,
            findings=tuple(dict.fromkeys(findings)),
            prompts={} if local else self.prompts,
            estimate=read.estimate,
        )
        return self.session.signed(answer, "answerer" if answer.task == "ask" else "summarizer")


def _notes(reads: Sequence[Transcript]) -> Material:
    notes = sources.as_material("notes", [s for read in reads for s in read.segments])
    questions = dict.fromkeys(question for read in reads for question in read.questions)
    asked = "".join(f"\nOpen in one part: {question}" for question in questions)
    return replace(notes, text=notes.text + asked)


def _invented_times(merged: Sequence[Segment], notes: Sequence[Segment]) -> Iterator[Finding]:
    """A merge sees no recording, so a time that no note has is made up."""
    spans = [(n.start, n.end or n.start) for n in notes if n.start is not None]
    for segment in merged:
        start = segment.start
        if start is not None and not any(
            first - _SLACK_SECONDS <= start <= last + _SLACK_SECONDS for first, last in spans
        ):
            message = "In merging the parts, the model gave a time that none of them has."
            yield Finding(code="made-up-time", message=message, start=start, end=segment.end)
