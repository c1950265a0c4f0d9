"""Whatever was released keeps working, so nothing may leave `released.txt`."""

import inspect

import pytest

import mediaqa
from tests.surface import commands, released, surface


@pytest.fixture(scope="module")
def now():
    return surface()


def missing(wanted, found):
    gone = [name for name in wanted if name not in found]
    kept = [name for name in wanted if name in found]
    return gone + [f"{n}: {part}" for n in kept for part in wanted[n] if part not in found[n]]


def test_nothing_released_is_gone(now):
    assert not missing(released(), now), "Keep the old name working, as an alias if need be."


def test_everything_public_is_on_record(now):
    assert not missing(now, released()), "To release these, run: python -m tests.surface"


def test_no_keyword_or_flag_is_required():
    """A new required one would break every call that was written before it."""
    functions = filter(inspect.isfunction, (getattr(mediaqa, name) for name in mediaqa.__all__))
    keywords = [p for f in functions for p in inspect.signature(f).parameters.values()]
    flags = [p for c in commands().values() for p in c.params if p.param_type_name == "option"]
    assert not [p.name for p in keywords if p.kind == p.KEYWORD_ONLY and p.default is p.empty]
    assert not [p.name for p in flags if p.required]
