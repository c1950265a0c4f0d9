"""A video's picture in short silent pieces that any browser plays. Masked text is blank."""

from __future__ import annotations

import io
import math
import threading
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from mediaqa.errors import InputError
from mediaqa.media.frames import Shown, frames_between
from mediaqa.media.stills import blank
from mediaqa.pictures import ScreenText
from mediaqa.reviewing.calls import Call

if TYPE_CHECKING:
    from av.video.frame import VideoFrame

PIECE_SECONDS = 10
_PER_SECOND = 10
_LONGEST_SIDE = 1280
_MASK_MARGIN_SECONDS = 1.0
"""Text is read only now and then, so it may show a little before and after its known times."""
_making = threading.Lock()


def piece(call: Call, number: int) -> bytes:
    """MP4 of the stretch that begins at `number` times `PIECE_SECONDS`, timed from 0."""
    with _making:  # A player asks for a piece several times at once.
        return _piece(call, number)


@lru_cache(12)
def _piece(call: Call, number: int) -> bytes:
    import av

    start, end = number * PIECE_SECONDS, (number + 1) * PIECE_SECONDS
    index = getattr(call.result, "picture", None)
    hidden = [text for text in (index.texts if index else ()) if text.masked]
    output, stream, tick = io.BytesIO(), None, 0
    with av.open(output, "w", format="mp4") as container:
        for shown in frames_between(call.recording, start, end):
            until = math.ceil((min(shown.until, end) - start) * _PER_SECOND - 1e-3)
            if until <= tick:
                continue
            if stream is None:
                options = {"preset": "ultrafast", "crf": "24", "g": "20", "threads": "1"}
                stream = container.add_stream("libx264", rate=_PER_SECOND, options=options)
                half = min(1, _LONGEST_SIDE / max(shown.size)) / 2
                codec = stream.codec_context
                codec.width, codec.height = (2 * max(round(s * half), 1) for s in shown.size)
            frame = _prepared(
                shown, stream.codec_context.width, stream.codec_context.height, hidden
            )
            # A frame that is held is repeated each second, and up to its last moment.
            for at in sorted({*range(tick, until, _PER_SECOND), until - 1}):
                frame.pts, frame.time_base = at, Fraction(1, _PER_SECOND)
                container.mux(stream.encode(frame))
            tick = until
        if stream is None:
            raise InputError("There is no picture at this time.")
        container.mux(stream.encode(None))
    return output.getvalue()


def _prepared(shown: Shown, width: int, height: int, hidden: Sequence[ScreenText]) -> VideoFrame:
    import av

    early, late = shown.time - _MASK_MARGIN_SECONDS, shown.until + _MASK_MARGIN_SECONDS
    boxes = [text.box for text in hidden if text.start < late and early < text.end]
    if boxes or shown.frame.rotation:
        pixels = shown.colour((width, height))
        for box in boxes:
            blank(pixels, box)
        return av.VideoFrame.from_ndarray(pixels, format="bgr24").reformat(format="yuv420p")
    planes = shown.frame.reformat(width, height, "yuv420p").to_ndarray()
    return av.VideoFrame.from_ndarray(planes, format="yuv420p")
