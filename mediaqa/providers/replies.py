"""The one way to a model: masked, cached, recorded or replayed, and within the budget."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from mediaqa.errors import InputError, ModelError
from mediaqa.providers import watching
from mediaqa.providers.cost import Budget, reserved_usage
from mediaqa.providers.failures import BlockedError, EmptyReplyError
from mediaqa.providers.protocol import Limits, Provider, Reply, Request
from mediaqa.storage import cache
from mediaqa.storage.files import write_atomically
from mediaqa.storage.origins import About
from mediaqa.text.masking import Patterns, mask_segments, mask_text

REPLY_VERSION = 1
"""Raise it when a request's key, a stored reply or masking changes."""
_CACHE_KIND = "replies"


class Replies:
    """A provider whose replies are masked and kept. Threads may share one.

    Only a provider with an `identity` (its address, or its own version) is cached: nothing else
    tells when the code behind a name has changed. Any provider can be recorded and replayed.
    """

    def __init__(
        self,
        provider: Provider,
        *,
        patterns: Patterns = (),
        record: str | os.PathLike[str] | None = None,
        replay: str | os.PathLike[str] | None = None,
        budget: Budget | None = None,
        draw: int = 0,
        material_is_masked: bool = False,
    ) -> None:
        if record is not None and replay is not None:
            raise InputError("--record and --replay cannot be used together. Choose one.")
        if replay is not None and not Path(replay).is_dir():
            raise InputError(f"{replay} is not a folder of replies. Make one with --record.")
        if record is not None and Path(record).exists() and not Path(record).is_dir():
            raise InputError(f"{record} is not a folder. Give --record a folder.")
        self.provider, self.budget = provider, budget or Budget()
        self._material_is_masked = material_is_masked
        self._patterns, self._record, self._replay = patterns, record, replay
        self._draw = draw

    @property
    def name(self) -> str:
        """The provider's name."""
        return self.provider.name

    @property
    def limits(self) -> Limits:
        """The provider's limits."""
        return self.provider.limits

    def is_kept(self, request: Request) -> bool:
        """Whether `send` would cost nothing, so that an estimate can leave the request out."""
        return self._replay is not None or self._cached(self.masked(request)) is not None

    def send(self, request: Request, *about: About) -> Reply:
        """A reply that is complete or cut off. Raises `BlockedError` or `EmptyReplyError`.

        It is kept under the calls that it is `about`, and is purged with them.
        """
        request = self.masked(request)
        if self._replay is not None:
            reply = self._replayed(Path(self._replay), request)
        else:
            reply = self._cached(request, *about) or self._fresh(request, *about)
        if self._record is not None:
            self._write(Path(self._record), request, reply)
        why = f" ({reply.reason})" if reply.reason else ""
        if reply.finish == "blocked":
            raise BlockedError(
                f"{self.name} blocked the request or its reply{why}. Try another prompt or model."
            )
        if reply.finish == "empty":
            raise EmptyReplyError(
                f"{self.name} gave an empty reply{why}. Try again, or try another model."
            )
        return reply

    def revise(self, request: Request, reply: Reply, *about: About) -> None:
        """Keep `reply` in place of the one that came, once more of it is known to need masking."""
        request = self.masked(request)
        if self._replay is None and (key := self._cache_key(request)):
            cache.store(_CACHE_KIND, key, reply, *about)
        if self._record is not None:
            self._write(Path(self._record), request, reply)

    def masked(self, request: Request) -> Request:
        """The request as it is sent. Media cannot be masked."""
        material = tuple(
            item
            if self._material_is_masked
            else replace(
                item,
                text=self._mask(item.text),
                segments=mask_segments(item.segments, self._patterns)[0],
            )
            for item in request.material
        )
        question = request.question and self._mask(request.question)
        prompt = self._mask(request.prompt)
        settings = self._masked_values(request.settings, "system")
        options = self._masked_values(request.options, "must_keep")
        return replace(
            request,
            prompt=prompt,
            material=material,
            question=question,
            settings=settings,
            options=options,
        )

    def _masked_values(self, values: Mapping[str, JsonValue], name: str) -> dict[str, JsonValue]:
        masked, value = dict(values), values.get(name)
        if isinstance(value, str):
            masked[name] = self._mask(value)
        elif isinstance(value, list | tuple):
            masked[name] = [self._mask(str(item)) for item in value]
        return masked

    def _mask(self, text: str) -> str:
        return mask_text(text, self._patterns)

    def _fresh(self, request: Request, *about: About) -> Reply:
        reply = self.budget.spend(reserved_usage(request, self.limits), lambda: self._ask(request))
        if self.name != "local":
            watching.after_reply(reply.usage)
        if (key := self._cache_key(request)) and reply.finish in ("complete", "cut-off"):
            cache.store(_CACHE_KIND, key, reply, *about)
        return reply

    def _ask(self, request: Request) -> Reply:
        media = request.media and replace(request.media)  # Its cut is this call's to delete.
        if self.name.startswith("py:"):  # A provider on a server waits before each of its tries.
            watching.before_request()
        try:
            reply = self.provider.send(replace(request, media=media))
        finally:
            if media:
                media.close()
        seconds = reply.usage.seconds or (media and round(media.duration, 3))
        usage = reply.usage.model_copy(update={"calls": reply.usage.calls or 1, "seconds": seconds})
        silent = reply.finish == "complete" and not reply.text.strip() and not reply.segments
        update = {
            "text": self._mask(reply.text),
            "segments": mask_segments(reply.segments, self._patterns)[0],
            "reason": reply.reason and self._mask(reply.reason),
            "model": reply.model or self.name,
            "usage": usage,
            "finish": "empty" if silent else reply.finish,
        }
        return reply.model_copy(update=update)

    def _cached(self, request: Request, *about: About) -> Reply | None:
        key = self._cache_key(request)
        reply = cache.load(_CACHE_KIND, key, Reply, *about) if key else None
        return reply and reply.model_copy(update={"cached": True})

    def _cache_key(self, request: Request) -> dict[str, object] | None:
        identity = getattr(self.provider, "identity", None)
        return None if identity is None else {"request": self._key(request), "of": identity}

    def _key(self, request: Request) -> str:
        """By the source's hash and range: encoders differ, so a copy's bytes are no key."""
        media = request.media and [
            request.media.recording.info.sha256,
            round(request.media.start * 1000),
            round(request.media.duration * 1000),
            request.media.picture,
        ]
        parts = [REPLY_VERSION, self.name, request.task, request.text, media]
        if request.images:
            parts.append([[image.of, image.time] for image in request.images])
        wishes = [dict(request.settings), dict(request.options), dict(request.schema or {})]
        masks = [pattern.pattern for pattern in self._patterns]
        content = json.dumps([parts, wishes, masks, *filter(None, [self._draw])], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def _file(self, folder: Path, request: Request) -> Path:
        return folder / f"{request.task}-{self._key(request)[:24]}.json"

    def _write(self, folder: Path, request: Request, reply: Reply) -> None:
        content = reply.model_dump(mode="json", exclude={"cached"}, exclude_none=True)
        entry = json.dumps({"version": REPLY_VERSION, "reply": content}, indent=1)
        write_atomically(self._file(folder, request), entry + "\n", private=True)

    def _replayed(self, folder: Path, request: Request) -> Reply:
        path = self._file(folder, request)
        try:
            entry = json.loads(path.read_bytes())
            if entry["version"] != REPLY_VERSION:
                raise ValueError(entry["version"])
            return Reply.model_validate({**entry["reply"], "cached": True})
        except FileNotFoundError:
            raise ModelError(
                f"{folder} holds no reply of {self.name} to this {request.task} request: the "
                "recording, prompt, text or settings differ. Run it once with --record."
            ) from None
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged or from another version of mediaqa. Record it again."
            ) from None
