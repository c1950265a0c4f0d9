"""The options of every command that can call a model."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mediaqa.cli.dispatch import CALLING, COST
from mediaqa.cli.options import option
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from mediaqa.tasks.session import Model


@dataclass(frozen=True)
class Calling:
    """What the user said about how to call a model."""

    settings: Annotated[
        list[str] | None,
        option(
            CALLING,
            "KEY=VALUE",
            "A setting, such as temperature=0, thinking=low, fps=2 or system=TEXT. Repeatable.",
            "--set",
        ),
    ] = None
    structured: Annotated[
        bool, option(CALLING, None, "Hold the reply to a JSON schema.", "--structured")
    ] = False
    base_url: Annotated[
        str | None, option(CALLING, "URL", "A server, such as http://localhost:8000/v1.")
    ] = None
    vertex: Annotated[bool, option(CALLING, None, "Reach Gemini through Vertex.", "--vertex")] = (
        False
    )
    chunk: Annotated[
        float | None, option(CALLING, "SECONDS", "The most to send in one request.")
    ] = None
    concurrency: Annotated[int, option(CALLING, "N", "Requests at once.")] = 4
    timeout: Annotated[float, option(CALLING, "SECONDS", "The time limit for one request.")] = 600
    retries: Annotated[int, option(CALLING, "N", "Further tries after a passing failure.")] = 4
    record: Annotated[
        Path | None, option(CALLING, "FOLDER", "Save the replies in this folder.")
    ] = None
    replay: Annotated[
        Path | None, option(CALLING, "FOLDER", "Use saved replies, with no key. A miss fails.")
    ] = None
    estimate: Annotated[
        bool, option(COST, None, "Only give rough calls, tokens and cost.", "--estimate")
    ] = False
    estimate_by: Annotated[
        str | None,
        option(
            COST,
            "counter|pilot",
            "Estimate with the provider's token counter, or by really sending a pilot of 30 s.",
        ),
    ] = None
    price: Annotated[
        list[str] | None,
        option(
            COST,
            "PRICES",
            "Your prices per million tokens, such as input=0.3,output=2.5,audio=1, or "
            "minute=0.006. Repeatable.",
        ),
    ] = None
    max_cost: Annotated[
        float | None, option(COST, "AMOUNT", "Stop before spending more than this.")
    ] = None

    @property
    def method(self) -> Any:
        """The library's `estimate`."""
        return self.estimate_by or ("rates" if self.estimate else None)

    def model(self, name: str) -> "Model":
        from mediaqa.providers.cost import read_prices
        from mediaqa.tasks.session import Model

        prices = read_prices(self.price or ())
        return Model(
            name,
            settings=_settings(self.settings or ()),
            structured=self.structured,
            base_url=self.base_url,
            vertex=self.vertex,
            timeout=self.timeout,
            retries=self.retries,
            chunk_seconds=self.chunk,
            concurrency=self.concurrency,
            record=self.record,
            replay=self.replay,
            prices=prices.model_dump(exclude_none=True) if prices else {},
            max_cost=self.max_cost,
        )


def _settings(pairs: Iterable[str]) -> dict[str, Any]:
    """A value is JSON if it can be read as that, and otherwise text."""
    settings: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise InputError("A --set has no KEY=VALUE. Write it like --set temperature=0.")
        try:
            read = value if key.strip() == "system" else json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            read = value
        settings[key.strip()] = read
    return settings
