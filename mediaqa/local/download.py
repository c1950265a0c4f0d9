"""Fetching files from the Hugging Face hub, with progress on standard error."""

import errno
import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mediaqa.errors import ModelError
from mediaqa.storage.files import is_disk_full

_SHOW_PROGRESS_FROM_BYTES = 5_000_000


def download(
    repo: str, revision: str | None, files: Sequence[str], optional: Sequence[str], folder: Path
) -> None:
    """Put a repository's `files` in `folder`, and those of `optional` that it has."""
    from huggingface_hub import hf_hub_download

    try:
        with quiet_hub():
            sizes = _sizes(repo, revision, files, optional)
            check_space(folder, sum(sizes.values()))
            say(f"Downloading {repo} ({sum(sizes.values()) / 1e6:,.0f} MB); this happens once.")
            for name, size in sizes.items():
                bar = _progress_bar(shown=size >= _SHOW_PROGRESS_FROM_BYTES)
                hf_hub_download(repo, name, revision=revision, local_dir=folder, tqdm_class=bar)
    except Exception as error:  # The hub's errors differ by version and by HTTP client.
        if is_disk_full(error):
            raise
        raise ModelError(
            f"Cannot download {repo}: {one_line(error)}. Check the name and the connection and try "
            "again, or set MEDIAQA_MODELS_DIR to a folder filled by `mediaqa models fetch`."
        ) from error
    shutil.rmtree(folder / ".cache", ignore_errors=True)


def check_space(folder: Path, needed: int) -> None:
    """Raise the system's own error for a full disk, before it fills."""
    usage = shutil.disk_usage(folder)
    if usage.total and usage.free < needed:  # Some network drives give no figures.
        raise OSError(errno.ENOSPC, f"the disk has only {usage.free / 1e6:,.0f} MB free")


def say(message: str) -> None:
    """Tell the user why they are waiting, whether or not logging is set up."""
    print(message, file=sys.stderr, flush=True)


def one_line(cause: object) -> str:
    """The start of another library's error, fit to quote inside one of ours."""
    lines = str(cause).strip().splitlines() or [type(cause).__name__]
    return lines[0][:200].rstrip(". ")


def _sizes(
    repo: str, revision: str | None, files: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    sizes = {}
    for name in (*files, *optional):
        try:
            sizes[name] = get_hf_file_metadata(hf_hub_url(repo, name, revision=revision)).size or 0
        except HfHubHTTPError as error:
            # Mirrors answer 403 for a file that they do not have.
            if name in files or error.response.status_code not in (403, 404):
                raise
    return sizes


def _progress_bar(*, shown: bool) -> Any:
    """A bar that also shows in a log file, where the hub's own is switched off."""
    from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

    class Bar(tqdm):  # type: ignore[misc, type-arg, unused-ignore]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            interval = 0.2 if sys.stderr.isatty() else 5
            options.update(disable=not shown, file=sys.stderr, mininterval=interval)
            super().__init__(*args, **options)

    return Bar


@contextmanager
def quiet_hub() -> Iterator[None]:
    """Keep the hub's notes on tokens and retries from burying our one line."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
