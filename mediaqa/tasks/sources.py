"""What a task is about, and how much of it fits in one request."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from mediaqa.errors import InputError
from mediaqa.formats.replies import parse_reply
from mediaqa.formats.rows import is_workbook
from mediaqa.formats.sentences import split_sentences
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.times import clock
from mediaqa.formats.transcripts import is_program_written, read_transcript, spoken_in_one_recording
from mediaqa.limits import PROSE, LimitError
from mediaqa.local.listening import ListenOptions
from mediaqa.local.speech import Speech, find_speech
from mediaqa.media.recording import Recording, open_recording
from mediaqa.media.uploads import BYTES_PER_SECOND
from mediaqa.pictures import Picture
from mediaqa.providers.cost import expected_usage
from mediaqa.providers.protocol import Material, Media, Request, Task
from mediaqa.results import Transcript
from mediaqa.segments import Segment, Span
from mediaqa.storage.origins import Origin, origin_of
from mediaqa.tasks.chunks import cut
from mediaqa.tasks.coverage import SpeechClock
from mediaqa.tasks.seeing import see
from mediaqa.tasks.session import SHORTEST_CHUNK_SECONDS, Session
from mediaqa.tasks.transcribe import transcribe_locally
from mediaqa.text.masking import Patterns, mask_segments, mask_text

Send = Literal["audio", "video", "transcript"]

_DOCUMENT_SUFFIXES = (".txt", ".md", ".json", ".srt", ".vtt", ".pdf", ".doc", ".docx", ".rtf")
_PARAGRAPH_BREAK = re.compile(r"\n(?=[ \t]*+(?:\n|[-*•#|]|\d+[.)] |\w[\w ]{0,30}: ))")
_CUE = re.compile(r"^[\d:.,]{5,13} ?--> ?\d", re.MULTILINE)
_UNKNOWN_SERVER_SECONDS = 600.0
_PROMPTED_TRANSCRIPT_SECONDS = 1200.0
"""A piece that fails must be paid for again, and a long reply has more room to go wrong."""
_USABLE = 0.8
"""The share of a token limit to fill, since tokens are only estimated."""


@dataclass(frozen=True)
class Text:
    """A transcript or a document, masked."""

    transcript: Transcript
    document: str | None = None
    """The text as it was written, if it is no transcript."""
    origin: Origin | None = None
    """The file that it was read from."""


@dataclass(frozen=True)
class Sound:
    """A recording, with what is worked out about it on first use."""

    recording: Recording
    listening: ListenOptions
    patterns: Patterns

    @property
    def whole(self) -> Span:
        return Span(start=0, end=self.recording.duration)

    @cached_property
    def speech(self) -> Speech:
        return find_speech(self.recording)

    @cached_property
    def clock(self) -> SpeechClock:
        return SpeechClock(self.speech)

    @cached_property
    def ours(self) -> Transcript:
        """The local transcript."""
        return transcribe_locally(self.recording, self.listening, self.patterns)

    @property
    def has_picture(self) -> bool:
        """Cover art does not count."""
        return self.recording.pictures > 0

    @cached_property
    def picture(self) -> Picture | None:
        """The index of a video's picture."""
        return see(self.recording, self.patterns)

    def pieces(self, longest: float) -> list[Span]:
        fits = self.recording.duration <= longest
        return [self.whole] if fits else cut(self.whole, longest, self.clock)

    def halves(self, span: Span) -> list[Span]:
        """Two smaller pieces, or none if they would be too short to make sense of."""
        seconds = span.end - span.start
        return (
            cut(span, seconds * 0.65, self.clock) if seconds >= 2 * SHORTEST_CHUNK_SECONDS else []
        )


def open_source(path: str | os.PathLike[str], patterns: Patterns) -> Recording | Text:
    """A recording, a transcript or a document, told apart by content."""
    source = _read_source(path, patterns)
    return replace(source, origin=origin_of(path)) if isinstance(source, Text) else source


def _read_source(path: str | os.PathLike[str], patterns: Patterns) -> Recording | Text:
    if is_workbook(path):
        return as_text(read_transcript(path), patterns)
    try:
        text = read_text(path, "file")
    except InputError as not_text:
        try:
            return open_recording(path)
        except InputError:
            if Path(path).suffix.casefold() in _DOCUMENT_SUFFIXES:
                raise not_text from None
            raise
    if not any(map(str.isalnum, text)):
        raise InputError(f"{os.fspath(path)} is empty. Give a recording, transcript or document.")
    if text.lstrip().casefold().startswith(("#extm3u", "ffconcat", "[playlist]")):
        return open_recording(path)
    try:
        transcript = read_transcript(path)
    except InputError as error:
        if isinstance(error, LimitError) or is_program_written(text):
            raise
        transcript = parse_reply(text) if _CUE.search(text[:2000]) else Transcript()
    if _is_dialogue(transcript.segments) or is_program_written(text):
        return as_text(transcript, patterns)
    PROSE.check(len(text), f"The file {path}")
    document = mask_text(text, patterns)
    paragraphs = (" ".join(part.split()) for part in _PARAGRAPH_BREAK.split(document))
    sentences = [Segment(text=s) for part in paragraphs if part for s in split_sentences(part)]
    return Text(Transcript(segments=tuple(sentences)), document)


def as_text(transcript: Transcript, patterns: Patterns) -> Text:
    """A user's transcript, ready to be sent."""
    spoken_in_one_recording(transcript, "The transcript")
    segments, spans = mask_segments(transcript.segments, patterns)
    masked = tuple(dict.fromkeys((*transcript.masked, *spans)))
    return Text(transcript.model_copy(update={"segments": segments, "masked": masked}))


def as_material(label: str, segments: Sequence[Segment]) -> Material:
    """Segments as lines for a model to read."""
    return Material(label, "\n".join(map(as_line, segments)), tuple(segments))


def listed(label: str, items: Iterable[str]) -> tuple[Material, ...]:
    """A list as material, or nothing if it is empty."""
    text = "\n".join(f"- {' '.join(item.split())}" for item in items)
    return (Material(label, text),) if text else ()


def as_line(segment: Segment) -> str:
    """Like `[MEDIA] [0:12-0:15] (heard) Agent: words`, with whatever is known."""
    times = "-".join(clock(time) for time in (segment.start, segment.end) if time is not None)
    parts = [
        segment.tag and f"[{segment.tag}]",
        segment.start is not None and f"[{times}]",
        segment.source and f"({segment.source})",
        segment.speaker and f"{segment.speaker}:",
        " ".join(segment.text.split()),
    ]
    return " ".join(part for part in parts if isinstance(part, str))


def what_to_send(session: Session, sound: Sound, task: Task, wish: Send | None) -> Send:
    """The richest form that the model is known to take, unless the user chose one."""
    limits, name, path = session.limits, session.name, sound.recording.info.path
    if wish not in (None, "audio", "video", "transcript"):
        raise InputError(f"Cannot send {wish!r}. Choose audio, video or transcript.")
    if wish == "video" and not sound.has_picture:
        raise InputError(f"{path} has no picture. Leave out --send video.")
    if (wish == "audio" and limits.audio is False) or (wish == "video" and limits.video is False):
        raise InputError(f"{name} does not take {wish}. Leave out --send, or name another model.")
    watched = task != "transcribe" and sound.has_picture
    if wish is None:
        if watched and limits.video:
            wish = "video"
        elif watched and (limits.images or not sound.recording.has_sound):
            wish = "transcript"
        elif limits.audio or (task == "transcribe" and limits.audio is None):
            wish = "audio"
    if not sound.recording.has_sound and (wish == "audio" or not (watched or wish == "video")):
        raise InputError(f"{path} has no sound. Use summarize or ask, without --send audio.")
    return wish or "transcript"


def longest_piece(session: Session, sound: Sound, request: Request, picture: bool) -> float:
    """How many seconds fit within every limit of the model, beside the text of `request`."""
    limits = session.limits
    own = session.name.startswith("py:")
    caps = [limits.max_seconds, picture and limits.max_video_seconds, session.model.chunk_seconds]
    if not any(caps) and not own:
        caps.append(_UNKNOWN_SERVER_SECONDS)
    if request.task == "transcribe" and limits.prompts and not (own or session.model.chunk_seconds):
        caps.append(_PROMPTED_TRANSCRIPT_SECONDS)
    if limits.max_bytes:
        rate = BYTES_PER_SECOND["mp4" if picture else "wav" if own else "mp3"]
        caps.append(limits.max_bytes * 0.95 / rate)
    media = Media(sound.recording, picture=picture)
    use = expected_usage(Request(request.task, "", media=media, settings=session.settings), limits)
    if (room := _room(session, request)) < math.inf:
        caps.append(room / max(use.input_tokens or 0, 1) * media.duration)
    if request.task == "transcribe" and limits.max_output_tokens:
        caps.append(_USABLE * limits.max_output_tokens / (use.output_tokens or 1) * media.duration)
    longest = min(filter(None, caps), default=math.inf)
    if longest < min(SHORTEST_CHUNK_SECONDS / 2, media.duration):
        raise InputError(
            f"The limits of {session.name} leave room for {longest:.1f} s of the recording in a "
            "request. Check them with mediaqa models, or give a shorter context."
        )
    return longest


def text_room(session: Session, request: Request) -> float:
    """How many bytes of text fit beside the text of `request`."""
    return _room(session, request) * 3


def fitting(segments: Sequence[Segment], room: float, seconds: float | None) -> list[list[Segment]]:
    """Runs of segments, each within `room` bytes and `seconds`."""
    groups: list[list[Segment]] = []
    filled = math.inf
    for segment in (part for whole in segments for part in _within(whole, room)):
        size = len(as_line(segment).encode("utf-8", "replace")) + 1
        began = groups[-1][0].start if groups else None
        late = seconds and began is not None and (segment.start or 0) - began >= seconds
        if not groups or filled + size > room or late:
            groups.append([])
            filled = 0
        groups[-1].append(segment)
        filled += size
    return groups


def _within(segment: Segment, room: float) -> list[Segment]:
    """A segment that is too long by itself is cut at spaces."""
    text = segment.text
    if len(text.encode("utf-8", "replace")) <= room * 0.9:
        return [segment]
    middle = text.rfind(" ", len(text) // 4, len(text) // 2 + 1)
    middle = middle if middle > 0 else len(text) // 2
    halves = (text[:middle], text[middle:].lstrip())
    parts = (segment.model_copy(update={"text": half, "words": ()}) for half in halves)
    return [piece for part in parts for piece in _within(part, room)]


def _room(session: Session, request: Request) -> float:
    limit = session.limits.max_input_tokens
    if not limit:
        return math.inf
    room = limit * _USABLE - (expected_usage(request, session.limits).input_tokens or 0)
    if room < 100:
        raise InputError(
            f"The prompt and context alone fill the {limit:,} tokens that {session.name} takes. "
            "Shorten them, or name another model."
        )
    return room


def _is_dialogue(segments: Sequence[Segment]) -> bool:
    """A document's `Subject:` looks like a speaker, but never comes back."""
    timed = sum(segment.start is not None for segment in segments)
    turns = Counter(segment.speaker for segment in segments if segment.speaker)
    speaking = sum(count for count in turns.values() if count > 1)
    return 2 * max(timed, speaking) > len(segments)
