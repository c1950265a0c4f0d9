"""The public calls that ask a model about a recording."""

from collections.abc import Iterable

from mediaqa import limits
from mediaqa.api.arguments import StrPath, listen_options, many, masked_context, masked_items
from mediaqa.errors import InputError
from mediaqa.formats.textfiles import given_text
from mediaqa.formats.transcripts import read_transcript
from mediaqa.local.listening import ListenOptions
from mediaqa.media.recording import open_recording
from mediaqa.results import Answer, Transcript
from mediaqa.tasks.answers import Brief, Inquiry
from mediaqa.tasks.dictation import Diarize, Dictation, Style, Wishes, local_transcript
from mediaqa.tasks.session import Method, Model, Session
from mediaqa.tasks.sources import Send, Sound, Text, as_text, open_source
from mediaqa.tasks.strategies import Strategy, strategy_named
from mediaqa.text.masking import compile_patterns, mask_text


def transcribe(
    recording: StrPath,
    *,
    model: str | Model = "local",
    channels: Iterable[str] | None = None,
    speakers: int | None = None,
    language: str | None = None,
    asr: str = "base",
    diarizer: str = "builtin",
    vocabulary: Iterable[str] = (),
    mask: Iterable[str] = (),
    style: Style = "verbatim",
    spelling: str | None = None,
    diarize: Diarize = "auto",
    roles: Iterable[str] = (),
    names: bool = True,
    prompt: StrPath | None = None,
    estimate: Method | None = None,
) -> Transcript:
    """Transcribe a recording, with speakers and times.

    Args:
        recording: An audio or video file.
        model: Who transcribes. Nothing leaves this machine with `local`.
        channels: Who is on each channel, left first.
        speakers: How many voices share a channel, if known.
        language: An ISO 639 code; detected if left out.
        asr: The local listener: a Whisper size, a hub name or a folder.
        diarizer: What tells apart voices on one channel: `builtin`, `pyannote`, or `pyannote:`
            and a folder or hub name.
        vocabulary: Product and staff names to expect.
        mask: Regular expressions to mask, besides cards and security codes.
        style: `cleaned` leaves out fillers and false starts.
        spelling: Such as `British` or `Latin script`.
        diarize: `auto` asks a model that is known to tell speakers apart, and otherwise adds our
            own labels; `local` always adds ours.
        roles: Labels to use in place of Speaker 1, Speaker 2.
        names: Whether to note a name that a speaker gives.
        prompt: A prompt file in place of the bundled one.
        estimate: Give only `estimate`: by published `rates`, the provider's `counter`, or a
            `pilot` of 30 s, which is really sent.
    """
    given = roles.split(",") if isinstance(roles, str) else roles
    labels = tuple(filter(None, (" ".join(role.split()) for role in given)))
    wishes = Wishes(style, spelling, diarize, labels, names, prompt)
    listening = listen_options(channels, speakers, language, asr, vocabulary, diarizer)
    with Session(model, compile_patterns(many(mask))) as session:
        sound = Sound(open_recording(recording), listening, session.patterns)
        if not session.is_local:
            return Dictation(sound, wishes, session).run(estimate)
        if estimate:
            guess = session.estimate([], estimate)
            return Transcript(recording=sound.recording.info, estimate=guess)
        return local_transcript(sound, wishes, session)


def summarize(
    source: StrPath | Transcript,
    *,
    model: str | Model = "local",
    segments: int | None = None,
    context: str | None = None,
    must_keep: Iterable[str] = (),
    prompt: StrPath | None = None,
    transcript: StrPath | Transcript | None = None,
    send: Send | None = None,
    estimate: Method | None = None,
    channels: Iterable[str] | None = None,
    speakers: int | None = None,
    language: str | None = None,
    asr: str = "base",
    diarizer: str = "builtin",
    vocabulary: Iterable[str] = (),
    mask: Iterable[str] = (),
) -> Answer:
    """Summarize a call, or with `segments`, anything in so many timed sentences at most.

    Args:
        source: A recording, a transcript or a plain document.
        context: Text that helps to understand it, such as a ticket.
        must_keep: Values, phrases or kinds of detail that the summary is to hold.
        transcript: A transcript of the recording, to send in its place.
        send: What the model gets of a recording. Left out, the most that it is known to take.

    The other arguments are those of `transcribe`.
    """
    if segments is not None and segments < 1:
        raise InputError(f"--segments is {segments}. Give 1 or more, or leave it out.")
    patterns = compile_patterns(many(mask))
    context, items = masked_context(context, patterns), masked_items(must_keep, patterns)
    brief = Brief("summarize", None, segments, context, items, prompt, send)
    listening = listen_options(channels, speakers, language, asr, vocabulary, diarizer)
    return _inquire(source, transcript, brief, Session(model, patterns), listening, estimate)


def ask(
    source: StrPath | Transcript,
    question: str,
    *,
    model: str | Model = "local",
    strategy: Strategy | None = None,
    context: str | None = None,
    must_keep: Iterable[str] = (),
    prompt: StrPath | None = None,
    transcript: StrPath | Transcript | None = None,
    send: Send | None = None,
    estimate: Method | None = None,
    channels: Iterable[str] | None = None,
    speakers: int | None = None,
    language: str | None = None,
    asr: str = "base",
    diarizer: str = "builtin",
    vocabulary: Iterable[str] = (),
    mask: Iterable[str] = (),
) -> Answer:
    """Answer a question in statements tagged MEDIA, CONTEXT or ASSUMPTION.

    What nothing supports is in `undetermined`. `strategy` is one of the ways of asking that
    `needle` compares; without one, a long source is asked about in parts. The other arguments are
    those of `summarize`.
    """
    question = given_text(question, "The question", limits.CONTEXT)
    if not any(map(str.isalnum, question)):
        raise InputError('The question is empty. Ask one, such as "Was a refund promised?"')
    patterns = compile_patterns(many(mask))
    context, items = masked_context(context, patterns), masked_items(must_keep, patterns)
    brief = Brief("ask", mask_text(question.strip(), patterns), None, context, items, prompt, send)
    listening = listen_options(channels, speakers, language, asr, vocabulary, diarizer)
    way = Inquiry if strategy is None else strategy_named(strategy)
    return _inquire(source, transcript, brief, Session(model, patterns), listening, estimate, way)


def _inquire(
    source: StrPath | Transcript,
    transcript: StrPath | Transcript | None,
    brief: Brief,
    session: Session,
    listening: ListenOptions,
    estimate: Method | None,
    way: type[Inquiry] = Inquiry,
) -> Answer:
    patterns = session.patterns
    opened = (
        as_text(source, patterns)
        if isinstance(source, Transcript)
        else open_source(source, patterns)
    )
    sound, text = None, None
    if isinstance(opened, Text):
        if transcript is not None:
            raise InputError("--transcript goes with a recording, and this is text. Leave it out.")
        text = opened
    else:
        sound = Sound(opened, listening, patterns)
        if transcript is not None:
            given = (
                transcript if isinstance(transcript, Transcript) else read_transcript(transcript)
            )
            text = as_text(given, patterns)
    with session:
        return way(sound, text, brief, session).run(estimate)
