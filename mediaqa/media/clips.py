"""Copies of a recording's sound, for people to listen to."""

import io
from collections.abc import Iterator, Sequence

from mediaqa.errors import InputError
from mediaqa.media.container import encoded
from mediaqa.media.recording import Recording, Samples, mix
from mediaqa.segments import Span

SILENCE_MARGIN_SECONDS = 0.3
"""Added at both ends of a silenced span, since word times are approximate."""

_RATE = 16000
# A constant rate makes every frame the same size, so a browser finds any time by arithmetic.
_BITS_PER_SECOND = 24000


def playable_audio(
    recording: Recording, silenced: Sequence[Span], *, keep_time: bool = False
) -> bytes:
    """The whole recording as mono MP3, 11 MB an hour, with nothing to hear in `silenced`.

    With `keep_time`, a video without sound gives silence, by which a page can play its frames.
    """
    import av

    if not (recording.has_sound or keep_time):
        raise InputError(f"{recording.info.path} has no sound to play. Leave the audio out.")
    # The target must be seekable: the encoder's delay, which players skip, goes into the header.
    output = io.BytesIO()
    with av.open(output, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=_RATE, layout="mono")
        stream.codec_context.bit_rate = _BITS_PER_SECOND
        position = 0
        for block in _silenced_mono(recording, silenced):
            frame = av.AudioFrame.from_ndarray(block[None, :], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = _RATE, position
            position += len(block)
            container.mux(encoded(stream, frame))
        container.mux(encoded(stream, None))
    return output.getvalue()


def _silenced_mono(recording: Recording, silenced: Sequence[Span]) -> Iterator[Samples]:
    offset = 0
    for channels in recording.blocks(rate=_RATE):
        block = mix(channels).clip(-1, 1)
        silence(block, silenced, offset, _RATE)
        offset += len(block)
        yield block


def silence(block: Samples, spans: Sequence[Span], offset: int, rate: int) -> None:
    """Zero what lies in `spans` of a block that begins `offset` samples into the recording."""
    for span in spans:
        first = round((span.start - SILENCE_MARGIN_SECONDS) * rate) - offset
        last = round((span.end + SILENCE_MARGIN_SECONDS) * rate) - offset
        block[..., max(first, 0) : max(last, 0)] = 0
