"""What the three real SDKs must do alike, against the stand-in."""

import logging
import traceback

import pytest

from mediaqa.errors import InputError, ModelError
from mediaqa.providers.failures import BlockedError, EmptyReplyError, QuotaError
from mediaqa.providers.protocol import Material, Request
from mediaqa.providers.registry import open_provider
from mediaqa.providers.replies import Replies
from tests.model_server import KEY, Answer, Fault, quota_fault

GEMINI = "gemini:gemini-3.8-flash"
ASK = Request("ask", "Be brief.", (Material("context", "Order 4417."),), question="Which order?")
every_provider = pytest.mark.parametrize("name", [GEMINI, "openai:chat", "anthropic:claude"])


@every_provider
def test_a_reply_has_its_text_version_and_usage(server, name):
    server.answer = "It was order 4417."
    reply = Replies(open_provider(name)).send(ASK)
    assert (reply.text, reply.model, reply.finish) == ("It was order 4417.", name, "complete")
    assert reply.version.endswith("-stand-in")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (len(ASK.text) // 4, 4)
    sent = server.calls[0].text
    assert sent.index("context") < sent.index("4417") < sent.index("Be brief")
    assert sent.endswith("Which order?")


@every_provider
def test_blocked_empty_and_cut_off_are_told_apart(server, name):
    replies = Replies(open_provider(name))
    server.queue(Answer(finish="blocked"), Answer(), Answer(finish="cut-off"))
    with pytest.raises(BlockedError):
        replies.send(ASK)
    with pytest.raises(EmptyReplyError):
        replies.send(ASK)
    assert replies.send(ASK).finish == "cut-off"
    assert replies.budget.used.calls == 3


@every_provider
def test_retries_honour_the_wait_and_are_bounded(server, name, waits):
    provider = open_provider(name, retries=3)
    server.queue(Fault(429, headers={"Retry-After": "7"}), Fault(0), Fault(503))
    assert provider.send(ASK).text == "Hello."
    assert waits[0] == 7 and 2 <= waits[1] < waits[2]
    server.answer = Fault(500)
    with pytest.raises(ModelError, match="answered 500"):
        provider.send(ASK)
    assert len(server.calls) == 8


@every_provider
def test_a_server_that_never_answers_times_out(server, name):
    server.answer = Fault(-1)
    with pytest.raises(ModelError, match=r"within 0\.1 s"):
        open_provider(name, timeout=0.1, retries=0).send(ASK)


@every_provider
def test_a_page_or_a_bad_request_is_not_retried(server, name):
    provider = open_provider(name)
    server.queue(Fault(200, "<html>Sign in</html>"), Fault(404))
    with pytest.raises(ModelError, match="cannot be read"):
        provider.send(ASK)
    with pytest.raises(ModelError, match="model's name"):
        provider.send(ASK)
    assert len(server.calls) == 2


@pytest.mark.parametrize("name", [GEMINI, "openai:gpt-audio-1.5", "anthropic:claude"])
def test_neither_key_nor_media_reaches_an_error_or_a_log(server, name, clip, caplog):
    caplog.set_level(logging.DEBUG)
    server.answer = lambda call: Fault(400, {"error": {"message": f"{KEY}\n{call.body}"}})
    with pytest.raises(ModelError) as caught:
        open_provider(name).send(Request("ask", "", media=None if "claude" in name else clip))
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "[key]" in shown and KEY not in shown
    assert "SUQz" not in shown  # How an MP3 begins in base64.
    assert "\n" not in str(caught.value) and caught.value.__context__ is None


def test_geminis_wait_is_read_from_the_body(server, waits):
    server.queue(quota_fault("GenerateRequestsPerMinute", "21s"))
    assert open_provider(GEMINI).send(ASK).text == "Hello."
    assert waits == [21]


def test_a_very_long_wait_is_reported_and_not_sat_out(server, waits):
    server.answer = Fault(429, headers={"Retry-After": "3600"})
    with pytest.raises(ModelError, match="3600 s"):
        open_provider(GEMINI).send(ASK)
    assert not waits


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (GEMINI, quota_fault("GenerateRequestsPerDayPerProjectPerModel", "21s")),
        ("openai:chat", Fault(429, {"error": {"code": "insufficient_quota"}})),
    ],
)
def test_a_daily_quota_stops_this_call_and_the_next(server, name, fault):
    provider, server.answer = open_provider(name), fault
    for _ in range(2):
        with pytest.raises(QuotaError):
            provider.send(ASK)
    assert len(server.calls) == 1


@every_provider
def test_a_missing_key_names_its_variable(server, name, monkeypatch):
    provider, variable = open_provider(name), name.partition(":")[0].upper() + "_API_KEY"
    monkeypatch.delenv(variable)
    with pytest.raises(ModelError, match=variable):
        provider.key()
    monkeypatch.setenv(variable, "two\nlines")
    with pytest.raises(InputError, match=variable):
        provider.send(ASK)


@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": "warm"},
        {"fps": 0},
        {"store": True},
        {"tempreature": 1},
        {"thinking": "lots"},
    ],
)
def test_a_bad_setting_is_refused_before_sending(server, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        open_provider(GEMINI).send(Request("ask", "Hi.", settings=settings))
    assert not server.routes


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gemini", {}),
        ("gemini:", {}),
        ("whisper:base", {}),
        ("openai:x", {"vertex": True}),
        ("openai:x", {"timeout": 0}),
        ("openai:x", {"base_url": "127.0.0.1:8000"}),
        ("openai:x", {"base_url": "http://me:secret@127.0.0.1/v1"}),
        ("local", {"base_url": "http://127.0.0.1/v1"}),
    ],
)
def test_a_bad_name_or_option_is_an_input_error(name, options):
    with pytest.raises(InputError) as caught:
        open_provider(name, **options)
    assert "secret" not in str(caught.value)


def test_anthropic_takes_settings_and_text_only(server, clip):
    provider = open_provider("anthropic:claude")
    settings = {"system": "Be exact.", "thinking": "low", "temperature": 0, "max_tokens": 50000}
    provider.send(Request("ask", "Hi.", settings=settings))
    body = server.calls[0].body
    assert (body["system"], body["temperature"], body["max_tokens"]) == ("Be exact.", 0, 50000)
    assert body["output_config"] == {"effort": "low"}
    with pytest.raises(InputError, match="does not take sound"):
        provider.send(Request("ask", "Hi.", media=clip))
