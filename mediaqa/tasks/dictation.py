"""A transcript from a model that the user named, in as many pieces as its limits call for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from mediaqa.errors import InputError
from mediaqa.providers.failures import EmptyReplyError
from mediaqa.providers.protocol import Media, Request
from mediaqa.results import Finding, Transcript
from mediaqa.segments import Segment, Span
from mediaqa.tasks import coverage, sources, speakers
from mediaqa.tasks.chunks import shifted, without_overlap
from mediaqa.tasks.exchanges import masked_spans
from mediaqa.tasks.prompts import load_prompt
from mediaqa.tasks.reading import MOST_HALVINGS, is_cut_short, read_reply, structured
from mediaqa.tasks.rules import broken_rules, echoes
from mediaqa.tasks.session import Method, Session
from mediaqa.tasks.sources import Sound
from mediaqa.text.masking import mask_segments, mask_text
from mediaqa.text.roles import is_known

Style = Literal["verbatim", "cleaned"]
Diarize = Literal["auto", "local", "none"]

_FILLER = re.compile(r"(?:u+[hm]+|e+rm+|hm+)\W*", re.IGNORECASE)
_SPEECH_SECONDS = 3.0
"""An empty reply for a piece with less speech than this is believed."""
_TEXT_PIECE_SECONDS = 600.0


@dataclass(frozen=True)
class Wishes:
    """How the transcript is to be written."""

    style: Style = "verbatim"
    spelling: str | None = None
    diarize: Diarize = "auto"
    roles: tuple[str, ...] = ()
    names: bool = True
    prompt: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.style not in ("verbatim", "cleaned"):
            raise InputError(f"The style {self.style!r} is not known. Choose verbatim or cleaned.")
        if self.diarize not in ("auto", "local", "none"):
            raise InputError(f"Cannot diarize by {self.diarize!r}. Choose auto, local or none.")
        if self.roles and self.diarize == "none":
            raise InputError("--roles labels the speakers, and --diarize none does not. Drop one.")


@dataclass(frozen=True)
class _Piece:
    span: Span
    read: Transcript

    @property
    def missing(self) -> float:
        """The seconds of the piece that are in doubt."""
        holes = [f for f in self.read.findings if f.code == "missing-speech"]
        return sum((f.end or 0) - (f.start or 0) for f in holes) + is_cut_short(self.read)


def local_transcript(sound: Sound, wishes: Wishes, session: Session) -> Transcript:
    """Our own transcript, written as wished as far as a listener that reads no prompt can."""
    ours = sound.ours
    segments = [*ours.segments]
    if wishes.style == "cleaned" and ours.language == "en":
        segments = [cleaned for segment in segments if (cleaned := _cleaned(segment)).text]
    segments, findings = _finished(segments, wishes)
    unused = {
        "--prompt": wishes.prompt,
        "--spelling": wishes.spelling,
        "--set": session.settings,
        "--style cleaned": wishes.style == "cleaned" and ours.language != "en",
    }
    findings += _ignored("The local listener", unused)
    return ours.model_copy(
        update={"segments": tuple(segments), "findings": (*ours.findings, *findings)}
    )


class Dictation:
    """Transcribes one recording through a session."""

    def __init__(self, sound: Sound, wishes: Wishes, session: Session) -> None:
        self.sound, self.wishes, self.session = sound, wishes, session
        listening, limits = sound.listening, session.limits
        self.sent = sources.what_to_send(session, sound, "transcribe", None)
        # A model gets the channels mixed, so it cannot know who is on which.
        self.diarizes = (
            wishes.diarize == "auto"
            and limits.speakers is True
            and self.sent == "audio"
            and not listening.chooses_speakers
        )
        session.about = (sound.recording.info,)
        terms = [mask_text(term, session.patterns) for term in listening.vocabulary]
        values = {
            "style": wishes.style,
            "diarize": self.diarizes,
            "roles": [*wishes.roles],
            "speakers": listening.speakers,
            "names": wishes.names,
            "language": listening.language,
            "spelling": wishes.spelling,
            "terms": bool(terms),
            "heard": self.sent == "audio",
        }
        self.prompts = [load_prompt(wishes.prompt, "transcribe", values)]
        self.request = Request(
            "transcribe",
            self.prompts[0].render(values),
            sources.listed("vocabulary", terms),
            options={
                "speakers": self.diarizes,
                "cleaned": wishes.style == "cleaned",
                "language": listening.language,
                "vocabulary": [*terms],
            },
        )
        if session.model.structured:
            self.request, addition = structured(self.request)
            self.prompts.append(addition)

    def run(self, estimate: Method | None) -> Transcript:
        """The transcript, or only an estimate for it."""
        spans, silent = self._plan()
        if estimate:
            guess = self.session.estimate([*map(self._request, spans)], estimate)
            return self._signed(Transcript(estimate=guess))
        groups = self.session.each(lambda span: self._hear(span, 0), spans)
        pieces = [piece for group in groups for piece in group]
        segments, findings = self._joined(pieces)
        if not self.wishes.prompt:
            segments, unsaid = speakers.with_spoken_names(segments)
            findings += unsaid
        segments, last_findings = _finished(segments, self.wishes)
        masked = mask_segments(segments, self.session.patterns)[0]
        findings += self._findings_of(pieces)
        findings += [*last_findings, *self._notes(), *map(_not_sent, silent)]
        languages = (piece.read.language for piece in pieces)
        transcript = Transcript(
            segments=masked,
            masked=masked_spans(masked, self.sound.recording.duration),
            findings=tuple(sorted(dict.fromkeys(findings), key=lambda f: f.start or 0)),
            language=self.sound.listening.language or next(filter(None, languages), None),
        )
        return self._signed(transcript)

    def _plan(self) -> tuple[list[Span], list[Span]]:
        """The pieces to send, and those in which nobody speaks."""
        if self.sent == "audio":
            longest = sources.longest_piece(self.session, self.sound, self.request, False)
        else:
            longest = self.session.model.chunk_seconds or _TEXT_PIECE_SECONDS
        spans = self.sound.pieces(longest)
        silent = [s for s in spans if len(spans) > 1 and not self._speech_in(s)]
        return [span for span in spans if span not in silent], silent

    def _speech_in(self, span: Span) -> float:
        return self.sound.clock.between(span.start, span.end)

    def _request(self, span: Span) -> Request:
        if self.sent == "audio":
            return replace(self.request, media=Media(self.sound.recording, span.start, span.end))
        inside = [
            shifted(segment, -span.start).model_copy(update={"speaker": None})
            for segment in self.sound.ours.segments
            if span.start <= (segment.start or 0) < span.end
        ]
        material = (sources.as_material("transcript", inside), *self.request.material)
        return replace(self.request, material=material)

    def _hear(self, span: Span, halvings: int) -> list[_Piece]:
        """One piece, or its parts if it comes back faulty and they come back better."""
        try:
            reply = self.session.send(self._request(span))
            read = read_reply(reply, offset=span.start, duration=span.end - span.start)
        except EmptyReplyError:
            if span == self.sound.whole or self._speech_in(span) >= _SPEECH_SECONDS:
                raise
            read = Transcript()
        findings = [*read.findings, *echoes(read.segments, self.prompts[0].wording)]
        findings += coverage.missing_speech(read.segments, span, self.sound.clock)
        findings += coverage.not_heard(read.segments, span, self.sound.clock)
        piece = _Piece(span, read.model_copy(update={"findings": tuple(findings)}))
        faulty = piece.missing if "all-speech" in self.prompts[0].rules else is_cut_short(read)
        halves = self.sound.halves(span) if faulty and halvings < MOST_HALVINGS else []
        spoken = [half for half in halves if self._speech_in(half)]
        again = [part for half in spoken for part in self._hear(half, halvings + 1)]
        return again if again and sum(part.missing for part in again) < piece.missing else [piece]

    def _joined(self, pieces: Sequence[_Piece]) -> tuple[list[Segment], list[Finding]]:
        parts = [[*piece.read.segments] for piece in pieces]
        for index, (before, after) in enumerate(pairwise(pieces)):
            if after.span.start < before.span.end:
                parts[index : index + 2] = without_overlap(parts[index], parts[index + 1])
        segments = [segment for part in parts for segment in part]
        rules = set(self.prompts[0].rules) if self.session.limits.prompts is not False else set()
        rules -= set() if self.diarizes else {"speaker"}
        findings = [*broken_rules(Transcript(segments=tuple(segments)), rules)]
        labels = {segment.speaker for segment in segments if is_known(segment.speaker)}
        if self.wishes.diarize == "none" or not segments:
            return segments, findings
        if not self.diarizes or not labels:
            ours = self.sound.ours
            doubts = [f for f in ours.findings if f.code.startswith(("voices-", "channels-"))]
            findings += [Finding(code="speakers-added", message=self._why_ours()), *doubts]
            return speakers.with_our_speakers(segments, ours.segments), findings
        if speakers.are_roles(labels, self.wishes.roles) or (
            self.wishes.prompt and len(parts) == 1
        ):
            return segments, findings
        if len(parts) > 1:
            ends = [piece.span.end for piece in pieces]
            segments, unlinked = speakers.link(parts, ends, self.sound.recording, self.sound.speech)
            return segments, findings + unlinked
        return speakers.numbered(segments), findings

    def _findings_of(self, pieces: Sequence[_Piece]) -> list[Finding]:
        """Holes are sought once more in the whole, since a cut can make two small ones of one."""
        findings = [finding for piece in pieces for finding in piece.read.findings]
        segments = [segment for piece in pieces for segment in piece.read.segments]
        if len(pieces) < 2 or any(segment.start is None for segment in segments):
            return findings
        holes = coverage.missing_speech(segments, self.sound.whole, self.sound.clock)
        return [*(finding for finding in findings if finding.code != "missing-speech"), *holes]

    def _why_ours(self) -> str:
        why = f"{self.session.name} is not known to tell speakers apart"
        if self.diarizes:
            why = f"{self.session.name} gave none"
        elif self.wishes.diarize == "local" or self.sound.listening.chooses_speakers:
            why = "you asked for that"
        return f"The speaker labels, and any times that the reply lacked, are mediaqa's own: {why}."

    def _notes(self) -> Iterator[Finding]:
        if self.sent == "transcript":
            message = f"{self.session.name} takes only text, so it rewrote the local transcript."
            yield Finding(code="transcript-sent", message=message)
        if self.session.limits.prompts is False:
            unused = {"--prompt": self.wishes.prompt, "--spelling": self.wishes.spelling}
            yield from _ignored(self.session.name, unused)

    def _signed(self, transcript: Transcript) -> Transcript:
        wishes, reads = self.wishes, self.session.limits.prompts is not False
        update = {
            "recording": self.sound.recording.info,
            "prompts": {prompt.name: prompt.sha256 for prompt in self.prompts if reads},
            "settings": {
                "sent": self.sent,
                "style": wishes.style,
                "spelling": wishes.spelling,
                "diarize": "model" if self.diarizes else wishes.diarize.replace("auto", "local"),
                "roles": [*wishes.roles],
                "names": wishes.names,
            },
        }
        return self.session.signed(transcript.model_copy(update=update), "transcriber")


def _finished(segments: list[Segment], wishes: Wishes) -> tuple[list[Segment], list[Finding]]:
    """Apply the wishes about labels, which a model may have ignored."""
    findings = []
    if wishes.roles:
        if (named := speakers.with_roles(segments, wishes.roles)) is None:
            message = "The words do not make clear who has which role, so --roles is not applied."
            findings.append(Finding(code="roles-uncertain", message=message))
        segments = named or segments
    hidden = ["speaker", "speaker_confidence", "name"] if wishes.diarize == "none" else []
    update = dict.fromkeys(hidden + ["name"] * (not wishes.names))
    return [segment.model_copy(update=update) for segment in segments], findings


def _cleaned(segment: Segment) -> Segment:
    text = " ".join(word for word in segment.text.split() if not _FILLER.fullmatch(word))
    words = tuple(word for word in segment.words if not _FILLER.fullmatch(word.text))
    return segment.model_copy(update={"text": text, "words": words})


def _ignored(who: str, options: Mapping[str, object]) -> list[Finding]:
    given = ", ".join(name for name, value in options.items() if value)
    message = f"{who} reads no prompt, so this had no effect: {given}."
    return [Finding(code="option-ignored", message=message)] if given else []


def _not_sent(span: Span) -> Finding:
    message = "Nobody speaks here, so this piece was not sent."
    return Finding(code="no-speech", message=message, start=span.start, end=span.end)
