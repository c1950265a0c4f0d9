"""One job's dealings with a model: what is sent, how many at once, and what is kept on record."""

import copy
import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import JsonValue

from mediaqa.errors import InputError
from mediaqa.providers import cost
from mediaqa.providers.protocol import Limits, Reply, Request
from mediaqa.providers.registry import DEFAULT_RETRIES, DEFAULT_TIMEOUT, open_provider
from mediaqa.providers.replies import Replies
from mediaqa.results import Estimate, Result
from mediaqa.storage.origins import About
from mediaqa.tasks.exchanges import Exchange, mask_across_cuts
from mediaqa.text.masking import Patterns, mask_text

Method = Literal["rates", "counter", "pilot"]
T = TypeVar("T")
U = TypeVar("U")
R = TypeVar("R", bound=Result)

SHORTEST_CHUNK_SECONDS = 10.0
_PILOT_SECONDS = 30.0
_PILOT_CHARACTERS = 2000
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """A model and how to call it. Wherever one is taken, its name alone will do."""

    name: str
    """`local`, `gemini:NAME`, `openai:NAME`, `anthropic:NAME` or `py:MODULE:NAME`."""
    _: KW_ONLY
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    """Such as `temperature`, `thinking`, `fps` and `system`."""
    structured: bool = False
    """Hold replies to a JSON schema, in place of lines."""
    base_url: str | None = None
    vertex: bool = False
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for one request."""
    retries: int = DEFAULT_RETRIES
    chunk_seconds: float | None = None
    """The most of a recording to put in one request, if less than the model's limits allow."""
    concurrency: int = 4
    record: str | os.PathLike[str] | None = None
    """A folder to save replies in."""
    replay: str | os.PathLike[str] | None = None
    """A folder of saved replies to use in place of the model. A miss is an error."""
    prices: Mapping[str, float] = field(default_factory=dict)
    """`input`, `output` and perhaps `audio` per million tokens, or `minute`."""
    max_cost: float | None = None
    draw: int = 0
    """Each number has replies of its own in the cache and on record, so the model is asked anew."""


class Session:
    """A provider that remembers its replies for the result. Threads share one."""

    def __init__(
        self, model: str | Model, patterns: Patterns = (), *, material_is_masked: bool = False
    ) -> None:
        self.model = model = Model(model) if isinstance(model, str) else model
        _check(model)
        provider = open_provider(
            model.name,
            base_url=model.base_url,
            vertex=model.vertex,
            timeout=model.timeout,
            retries=model.retries,
        )
        self.is_local = model.name == "local"
        prices = cost.read_prices(model.prices)
        budget = cost.Budget() if self.is_local else cost.Budget(prices, model.max_cost)
        self.patterns = patterns
        self.settings: dict[str, JsonValue] = {
            key: mask_text(value, patterns) if isinstance(value, str) else value
            for key, value in model.settings.items()
        }
        self._replies = Replies(
            provider,
            patterns=patterns,
            record=model.record,
            replay=model.replay,
            budget=budget,
            draw=model.draw,
            material_is_masked=material_is_masked,
        )
        self._exchanges: list[Exchange] = []
        self.about: tuple[About, ...] = ()
        """The call that its replies are cached under, to be purged with it."""

    @property
    def name(self) -> str:
        return self._replies.name

    @property
    def limits(self) -> Limits:
        return self._replies.limits

    @property
    def identity(self) -> str | None:
        """The provider's address or version, if it has one."""
        return getattr(self._replies.provider, "identity", None)

    def connect(self) -> None:
        """Find a missing key or SDK now, before slow work. Nothing is sent."""
        getattr(self._replies.provider, "client", None)

    def fork(self) -> "Session":
        """For one of many jobs that run at once: the same budget, and a record of its own."""
        other = copy.copy(self)
        other.model, other._exchanges = replace(self.model, concurrency=1), []
        return other

    def send(self, request: Request) -> Reply:
        """Ask with the user's settings."""
        request = self._with_settings(request)
        reply = self._replies.send(request, *self.about)
        self._exchanges.append(Exchange(request, reply))
        return reply

    def each(
        self, work: Callable[[T], U], items: Sequence[T], stop: threading.Event | None = None
    ) -> list[U]:
        """Work on several items at once. After a failure or Ctrl-C none is begun, and those in
        flight finish, so that what is paid for is kept. `stop` is then set, for work in steps."""
        if len(items) == 1:
            return [work(items[0])]
        stopped, context = stop or threading.Event(), copy_context()

        def unless_stopped(item: T) -> list[U]:
            try:
                return [] if stopped.is_set() else [context.copy().run(work, item)]
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(self.model.concurrency) as pool:
            try:
                return [done for some in pool.map(unless_stopped, items) for done in some]
            except KeyboardInterrupt:
                log.warning("Finishing what was begun, to keep it. Ctrl-C again stops at once.")
                raise
            finally:
                stopped.set()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """A job that fails has no result to say what it used."""
        if kind:
            self._mask_across_cuts()
        used = self._replies.budget.used
        if kind and used.calls and not self.is_local:
            price = "" if used.cost is None else f", which cost {used.cost:.4g}"
            log.warning("Stopped after %d call(s) of %s%s.", used.calls, self.name, price)

    def estimate(self, requests: Sequence[Request], method: Method) -> Estimate:
        """What the requests that are not kept already may use. Only a pilot sends any media."""
        if method not in ("rates", "counter", "pilot"):
            raise InputError(f"Cannot estimate by {method!r}. Choose rates, counter or pilot.")
        provider, prices = self._replies.provider, self._replies.budget.prices
        planned = [] if self.is_local else map(self._with_settings, requests)
        due = [self._replies.masked(r) for r in planned if not self._replies.is_kept(r)]
        if method == "pilot" and due:
            pilot = _shortened(due[0])
            return cost.scale_pilot(provider, due, pilot, self.send(pilot), prices)
        found = cost.estimate(provider, due, prices, count=method == "counter" and bool(due))
        notes = ["It runs on this machine and costs nothing."] * self.is_local
        if not self.is_local and len(due) < len(requests):
            notes.append(f"Left out: {len(requests) - len(due)} call(s) whose replies are kept.")
        return found.model_copy(update={"notes": (*found.notes, *notes)})

    def signed(self, result: R, job: str) -> R:
        """The result, with the model that did `job`, its settings, replies and usage."""
        settings: dict[str, JsonValue] = {"set": self.settings}
        if self.model.base_url:
            settings["server"] = urlsplit(self.model.base_url).netloc.rpartition("@")[2]
        for name in ("vertex", "structured", "chunk_seconds"):
            if value := getattr(self.model, name):
                settings[name] = value
        self._mask_across_cuts()
        raw = sorted(
            (exchange.raw for exchange in self._exchanges),
            key=lambda reply: (reply.start is None, reply.start or 0),
        )
        update = {
            "models": result.models | {job: self.name},
            "settings": result.settings | settings,
            "replies": (*result.replies, *raw),
            "usage": self._replies.budget.used,
        }
        return result.model_copy(update=update)

    def _mask_across_cuts(self) -> None:
        for exchange in mask_across_cuts(self._exchanges, self.patterns):
            self._replies.revise(exchange.request, exchange.reply, *self.about)

    def _with_settings(self, request: Request) -> Request:
        settings = {**request.settings, **self.settings}
        if "system" in request.settings and self.settings.get("system"):
            settings["system"] = f"{self.settings['system']}\n\n{request.settings['system']}"
        return replace(request, settings=settings)


def _check(model: Model) -> None:
    if model.concurrency < 1:
        raise InputError(f"--concurrency is {model.concurrency}. Give 1 or more.")
    if model.retries < 0:
        raise InputError(f"--retries is {model.retries}. Give 0 or more.")
    if not model.timeout > 0:
        raise InputError(f"--timeout is {model.timeout:g}. Give a number of seconds above 0.")
    if model.chunk_seconds is not None and not model.chunk_seconds >= SHORTEST_CHUNK_SECONDS:
        raise InputError(
            f"--chunk is {model.chunk_seconds:g}. Give {SHORTEST_CHUNK_SECONDS:g} seconds or more."
        )


def _shortened(request: Request) -> Request:
    media = request.media
    if media:
        media = replace(media, end=media.start + min(media.duration, _PILOT_SECONDS))
    material = tuple(replace(m, text=m.text[:_PILOT_CHARACTERS]) for m in request.material)
    return replace(request, media=media, material=material)
