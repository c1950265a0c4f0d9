"""Who speaks when according to pyannote.audio, which is an extra."""

import functools
import hashlib
import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from mediaqa.errors import InputError, ModelError, missing_extra
from mediaqa.local.download import one_line, quiet_hub
from mediaqa.local.speaker_turns import Diarization, Turn
from mediaqa.local.speech import RATE
from mediaqa.media.recording import Recording, mix

BUILT_IN = "builtin"

_USUAL_PIPELINE = "pyannote/speaker-diarization-community-1"
_lock = threading.Lock()


def pipeline_source(diarizer: str) -> str | Path | None:
    """The hub name or folder that a `--diarizer` value stands for; `None` for our own method."""
    if diarizer == BUILT_IN:
        return None
    kind, colon, name = diarizer.partition(":")
    if kind != "pyannote" or (colon and not name):
        raise InputError(
            f"The diarizer {diarizer!r} is not known. "
            f"Choose {BUILT_IN}, pyannote, pyannote:FOLDER or pyannote:HUB/NAME."
        )
    with suppress(OSError, RuntimeError):
        if name and (Path(name).expanduser() / "config.yaml").is_file():
            return Path(name).expanduser().resolve()
    if name and (not re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", name) or Path(name).exists()):
        raise InputError(
            f"{name} is no pyannote pipeline. Name a folder that holds its config.yaml, "
            f"or a hub name such as {_USUAL_PIPELINE}."
        )
    return name or _USUAL_PIPELINE


def cache_key(diarizer: str) -> str:
    """What a transcript depends on. For a folder, it changes with any file in it."""
    source = pipeline_source(diarizer)
    if not isinstance(source, Path):
        return source or BUILT_IN
    files = sorted(path for path in source.rglob("*") if path.is_file())
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(ascii(state).encode()).hexdigest()


class Diarizer:
    """A loaded pipeline."""

    def __init__(self, source: str | Path) -> None:
        self.name = str(source)
        with _quietly():
            self._pipeline = _load(source)

    def diarize(self, recording: Recording, speakers: int | None) -> Diarization:
        """The pipeline gets decoded samples, since its own decoder needs a matching FFmpeg."""
        import torch

        samples = np.concatenate([mix(block) for block in recording.blocks(rate=RATE)])
        sound = {"waveform": torch.from_numpy(samples)[None], "sample_rate": RATE}
        try:
            with _quietly():
                output = self._pipeline(sound, num_speakers=speakers)
        except Exception as error:  # Whatever torch or the pipeline's own parts raise.
            raise ModelError(
                f"{self.name} failed on {recording.info.path}: {one_line(error)}. "
                "Leave out --diarizer to use the built-in method."
            ) from error
        turns = output.exclusive_speaker_diarization.itertracks(yield_label=True)
        return Diarization(
            turns=[Turn(span.start, span.end, str(label)) for span, _, label in turns],
            overlaps=[(span.start, span.end) for span in output.speaker_diarization.get_overlap()],
        )


def load_diarizer(diarizer: str) -> Diarizer | None:
    """The pipeline, loaded once per process; `None` for our own method."""
    source = pipeline_source(diarizer)
    return None if source is None else _loaded(source, cache_key(diarizer))


@functools.lru_cache(maxsize=2)
def _loaded(source: str | Path, _version: str) -> Diarizer:
    return Diarizer(source)


def _load(source: str | Path) -> Any:
    try:
        import torch
        from pyannote.audio import Pipeline
        from pyannote.audio.pipelines import SpeakerDiarization
    except (ImportError, OSError, RuntimeError, AttributeError) as error:
        raise missing_extra("pyannote", "--diarizer pyannote", one_line(error)) from error
    try:
        pipeline = Pipeline.from_pretrained(source)
    except Exception as error:  # The hub, YAML and torch each have errors of their own.
        raise ModelError(_not_loaded(source, error)) from error
    if not isinstance(pipeline, SpeakerDiarization):
        # The hosted pipelines would upload the recording.
        raise InputError(
            f"{source} is no speaker diarization that runs on this machine. "
            f"Use one such as {_USUAL_PIPELINE}."
        )
    pipeline.legacy = False
    return pipeline.to(torch.device("cuda")) if torch.cuda.is_available() else pipeline


def _not_loaded(source: str | Path, error: BaseException) -> str:
    """A pipeline can name models in other repositories, each with a gate of its own."""
    for cause in filter(None, (error, error.__cause__)):
        response = getattr(cause, "response", None)
        if response is not None and response.status_code in (401, 403):
            named = re.search(r"([\w.-]+/[\w.-]+)/resolve/", str(response.url))
            repo = named[1] if named else source
            return (
                f"The hub refuses {repo} ({response.status_code}): pyannote's weights are gated. "
                f"Accept their conditions at https://huggingface.co/{repo} and set HF_TOKEN to a "
                "token of that account, or give a downloaded copy as --diarizer pyannote:FOLDER."
            )
    fix = "that the folder is complete" if isinstance(source, Path) else "the name and connection"
    return f"Cannot load the pyannote pipeline {source}: {one_line(error)}. Check {fix}."


@contextmanager
def _quietly() -> Iterator[None]:
    """pyannote prints advice to standard output, and warns about a decoder that we do not use."""
    with _lock, quiet_hub(), redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
