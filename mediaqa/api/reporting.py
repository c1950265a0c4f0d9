"""The public call that writes a result as a page."""

from collections.abc import Iterable

from mediaqa.api.arguments import StrPath, many
from mediaqa.api.sharing import refuse_overwriting, reopened, shareable_sound
from mediaqa.media.stills import stills
from mediaqa.report.film import wanted_frames
from mediaqa.report.html import render_check
from mediaqa.report.spotcheck import render_spotcheck, silenced
from mediaqa.results import CheckResult, SpotcheckResult
from mediaqa.score_results import ScoreResult
from mediaqa.storage.files import write_atomically
from mediaqa.text.masking import compile_patterns


def write_report(
    result: CheckResult | SpotcheckResult | ScoreResult,
    path: StrPath,
    *,
    audio: bool = True,
    frames: bool = True,
    mask: Iterable[str] = (),
) -> None:
    """Write a check, a spot check or a score as one HTML file that works offline.

    Args:
        audio: Whether to include the sound, silenced where masked words are spoken.
        frames: Whether to include frames of a video, blank where masked text is shown.
        mask: The patterns given to `check`. Needed only if that was given a transcript: it may
            lack a card number that the sound holds, so the recording is heard before it is shared.
    """
    patterns = compile_patterns(many(mask))
    if isinstance(result, ScoreResult):
        from mediaqa.api.scoring.page import write_score_report

        write_score_report(result, path, audio, patterns)
        return
    sound, jpegs = None, {}
    if result.recording:
        refuse_overwriting(path, [result.recording.path])
    if frames and result.recording and isinstance(result, CheckResult) and result.picture:
        jpegs = dict(stills(reopened(result.recording), result.picture, wanted_frames(result)))
    if audio and result.recording:
        spans = silenced(result) if isinstance(result, SpotcheckResult) else result.masked
        asr = None if "listener" in result.models else str(result.settings.get("asr", "base"))
        sound = shareable_sound(result.recording, spans, asr, patterns, keep_time=bool(jpegs))
    if isinstance(result, SpotcheckResult):
        write_atomically(path, render_spotcheck(result, audio=sound))
    else:
        write_atomically(path, render_check(result, audio=sound, frames=jpegs))
