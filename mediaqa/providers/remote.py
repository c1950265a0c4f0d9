"""What every provider on a server shares: keys, time-outs, retries and errors safe to show."""

import json
import logging
import math
import os
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from mediaqa.errors import InputError, MediaQAError, ModelError, missing_extra
from mediaqa.media.uploads import Form, upload_copy
from mediaqa.providers import watching
from mediaqa.providers.failures import QuotaError
from mediaqa.providers.limits import limits_for
from mediaqa.providers.protocol import Media, Reply, Request
from mediaqa.text.masking import mask_text

LONGEST_WAIT_SECONDS = 120.0
_PASSING_STATUSES = {408, 409, 429, 500, 502, 503, 504, 529}
_USED_UP = re.compile(r"per[ _-]?day|insufficient_quota|enforced_spend_limit", re.IGNORECASE)
_ADVICE = {
    401: "Check the key.",
    403: "Check the key and what it may use.",
    404: "Check the model's name and the base URL.",
    413: "Give this model a lower max_bytes in your limits file.",
}

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Connection:
    """Where a server is and how patient to be with it."""

    base_url: str | None
    timeout: float
    retries: int

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf:
            raise InputError(f"The time-out is {self.timeout}. Give a number of seconds above 0.")
        if self.retries < 0:
            raise InputError(f"The number of retries is {self.retries}. Give 0 or more.")


class RefusedError(ModelError):
    """The server answered with an HTTP error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class _Failure:
    error: ModelError
    passing: bool = False
    wait: float | None = None


class RemoteProvider:
    """A model on a server. SDKs' own retries are off: they differ, and miss Gemini's waits."""

    key_variables: tuple[str, ...]

    def __init__(self, name: str, connection: Connection, url_variable: str) -> None:
        self.name, self.model = name, name.partition(":")[2]
        self.connection = connection
        self.base_url = _checked_url(connection.base_url or os.environ.get(url_variable))
        self.identity = self.base_url or "default"
        self.limits = limits_for(name)
        self._client: Any = None
        self._opening = threading.Lock()
        self._quota: str | None = None
        self._schemas = self.limits.structured

    def send(self, request: Request) -> Reply:
        """Ask once, with retries. Where support for a schema is unknown, it is tried."""
        if self._quota:
            raise QuotaError(self._quota)
        if self.limits.prompts is False and (request.task != "transcribe" or not request.media):
            raise InputError(f"{self.name} only transcribes recordings. Name another model.")
        media = request.media
        if media and (self.limits.video if media.picture else self.limits.audio) is False:
            kind = "video" if media.picture else "sound"
            raise InputError(f"{self.name} does not take {kind}. Name another model.")
        if request.schema and self._schemas is not False:
            try:
                return self._send(request)
            except RefusedError as error:
                if self._schemas or error.status not in (400, 422):
                    raise
        reply = self._send(replace(request, schema=None))
        if request.schema and self._schemas is None:
            self._schemas = False
            log.warning("%s refuses a JSON schema, so it is asked without one.", self.name)
        return reply

    def _send(self, request: Request) -> Reply:
        raise NotImplementedError

    def _connect(self) -> Any:
        raise NotImplementedError

    @property
    def client(self) -> Any:
        """The SDK's client, made on first use so that a replay needs neither SDK nor key."""
        with self._opening:
            if self._client is None:
                self._client = self._connect()
            return self._client

    def key(self, *, required: bool = True) -> str | None:
        """The key from the environment."""
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise InputError(f"{variable} holds a space or an odd character. Set it again.")
                return key
        if required:
            raise ModelError(
                f"{self.name} needs a key. Set {self.key_variables[-1]}, or use --model local."
            )
        return None

    def sdk(self, package: str) -> Any:
        """An SDK that comes as an extra."""
        try:
            return import_module(package)
        except ImportError:
            raise missing_extra(package, self.name) from None

    @contextmanager
    def copy(self, media: Media, form: Form, fps: float = 1) -> Iterator[Path]:
        """A compact copy that is known to fit the model's limits on duration and on size."""
        limits, source = self.limits, media.recording.info.path
        longest = limits.max_video_seconds if form == "mp4" else limits.max_seconds
        if longest and media.duration > longest + 0.5:
            raise InputError(
                f"{source}: {media.duration:.0f} s is more than the {longest:.0f} s that "
                f"{self.name} takes at once. Send it in pieces."
            )
        end = media.start + media.duration
        with upload_copy(media.recording, media.start, end, form, fps=fps) as path:
            if limits.max_bytes and path.stat().st_size > limits.max_bytes:
                raise InputError(
                    f"{source}: even a compact copy is more than the {limits.max_bytes:,} bytes "
                    f"that {self.name} takes at once. Send it in pieces."
                )
            yield path

    def call(self, action: Callable[[], T]) -> T:
        """Run `action`, again after a passing failure. The SDK's exception is never chained,
        since it holds the request with its key and media."""
        attempt = 0
        while True:
            watching.before_request()
            try:
                return action()
            except MediaQAError:
                raise
            except Exception as error:
                failure = self._failure(error)
            attempt += 1
            if isinstance(failure.error, QuotaError):
                self._quota = str(failure.error)
            if not failure.passing or attempt > self.connection.retries:
                raise failure.error
            backoff = min(2.0 ** (attempt - 1), 30) * random.uniform(1, 1.25)
            wait = backoff if failure.wait is None else failure.wait
            log.warning("%s is busy or out of reach. Trying again in %.0f s.", self.name, wait)
            pause(wait)

    def _failure(self, error: Exception) -> _Failure:
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        if isinstance(status, int):
            return self._refusal(error, status)
        kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
        if "Timeout" in kinds:
            message = f"did not answer within {self.connection.timeout:g} s. Raise --timeout."
            return _Failure(ModelError(f"{self.name} {message}"), passing=True)
        if re.search("Connect|TransportError", kinds):
            host = urlsplit(self.base_url).hostname if self.base_url else "its server"
            message = f"could not reach {host}. Check the network and the base URL."
            return _Failure(ModelError(f"{self.name} {message}"), passing=True)
        cause = self.scrub(f"{type(error).__name__}: {error}")
        if "GoogleAuthError" in kinds:
            message = f"cannot sign in ({cause}). Run: gcloud auth application-default login"
            return _Failure(ModelError(f"{self.name} {message}"))
        message = f"gave a reply that cannot be read ({cause}). Check the base URL and settings."
        return _Failure(ModelError(f"{self.name} {message}"))

    def _refusal(self, error: Exception, status: int) -> _Failure:
        body = getattr(error, "body", None) or getattr(error, "details", None)
        written = json.dumps(body, default=str)
        inner = body.get("error", body) if isinstance(body, dict) else body
        said = inner.get("message") or inner.get("detail") if isinstance(inner, dict) else inner
        start = f"{self.name} answered {status} ({self.scrub(str(said or 'no reason given'))})."
        if status == 429 and _USED_UP.search(written):
            advice = "The daily quota or the credit is used up. Run again once it is renewed."
            return _Failure(QuotaError(f"{start} {advice}"))
        passing = status in _PASSING_STATUSES
        wait = _asked_wait(error, written) if passing else None
        advice = "Try again later." if passing else "Check the model and its settings."
        if wait is not None and wait > LONGEST_WAIT_SECONDS:
            passing, advice = False, f"It asks for a wait of {wait:.0f} s. Run again after that."
        refused = RefusedError(f"{start} {_ADVICE.get(status, advice)}", status)
        return _Failure(refused, passing, wait)

    def scrub(self, text: str) -> str:
        """A server's words as one short line. Servers echo requests, so keys and data go."""
        for variable in self.key_variables:
            if len(key := os.environ.get(variable, "").strip()) > 3:
                text = text.replace(key, "[key]")
        text = re.sub(r"[\w+/=\\-]{64,}|\bb['\"].*", "[data]", text[:2000])
        text = "".join(c if c.isprintable() else " " for c in text)
        return mask_text(" ".join(text.split()))[:240]


def pause(seconds: float) -> None:
    """Wait between two requests."""
    time.sleep(seconds)


def _asked_wait(error: Exception, body: str) -> float | None:
    """The longest wait that the server asks for, in a header or, as Gemini does, in the body."""
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    waits = [float(delay) for delay in re.findall(r'"retryDelay": "(\d+(?:\.\d+)?)s"', body)]
    for header, unit in (("retry-after", 1), ("retry-after-ms", 0.001)):
        with suppress(ValueError):
            waits.append(float(headers.get(header, "")) * unit)
    with suppress(ValueError):
        waits.append(
            parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    return max((max(wait, 0) for wait in waits if math.isfinite(wait)), default=None)


def _checked_url(url: str | None) -> str | None:
    """The message never repeats the address, which may hold a password."""
    if not url:
        return None
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = not (parts.username or parts.password or parts.query)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            return url
    raise InputError(
        "The base URL cannot be used. Give one like http://localhost:8000/v1, "
        "with any key in the environment and not in the address."
    )
