import json

import pytest

import mediaqa
from mediaqa.checks.ear import Ear
from mediaqa.checks.summary import CheckOptions, check_summary
from mediaqa.formats.summary import read_summary


@pytest.fixture
def with_transcript(fixtures, tmp_path):
    """Check against the refund call and its reference, after some of its words are changed."""

    def check(summary, changes=(), *, timed=True):
        text = (fixtures / "refund.json").read_text(encoding="utf-8")
        for right, wrong in changes:
            assert right in text
            text = text.replace(right, wrong)
        if not timed:
            text = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in json.loads(text))
        path = tmp_path / "transcript"
        path.write_text(text, encoding="utf-8")
        return mediaqa.check(fixtures / "refund.wav", summary, transcript=path)

    return check


MISHEARD = [("thirty-seven", "fifty-two")]


def test_a_right_transcript_raises_no_doubt(with_transcript, fixtures):
    result = with_transcript((fixtures / "refund.faultless.txt").read_text(encoding="utf-8"))
    assert {claim.verdict for claim in result.claims} == {"supported"}
    assert result.findings == ()


@pytest.mark.parametrize("timed", [True, False])
def test_an_error_copied_from_the_transcript_is_caught(with_transcript, timed):
    result = with_transcript("The refund will be $152.", MISHEARD, timed=timed)
    [claim] = result.claims
    assert claim.verdict == "contradicted"
    assert "recording says $137; the transcript erred" in claim.reason
    assert 40 < claim.evidence[0].start < 48


def test_a_summary_that_is_right_against_the_transcript_is_supported(with_transcript):
    result = with_transcript("The refund will be $137.", MISHEARD)
    assert result.claims[0].verdict == "supported"
    assert 40 < result.claims[0].evidence[0].start < 48
    assert [finding.code for finding in result.findings] == ["wrong-words"]


def test_the_reason_says_who_erred(with_transcript):
    assert "the summary erred" in with_transcript("The order is KR4872.").claims[0].reason
    assert "both erred" in with_transcript("The refund will be $119.", MISHEARD).claims[0].reason


def test_a_line_that_is_never_spoken_supports_nothing(with_transcript):
    invented = [("You're welcome. Goodbye.", "We will also add a voucher for sixty dollars.")]
    assert with_transcript("A $60 voucher will be added.", invented).claims[0].verdict == "unclear"


def test_our_own_mishearing_is_not_the_summarys_error(fixtures):
    heard = mediaqa.transcribe(fixtures / "refund.wav")
    misheard = mediaqa.Transcript.model_validate_json(
        heard.model_dump_json().replace("Foster", "Fisher").replace("Friday", "Sunday")
    )
    summary = "Caller: Daniel Foster\nThe label will be emailed by Friday.\nCaller: Daniel Murphy"
    claims = mediaqa.check(misheard, summary).claims
    assert [claim.verdict for claim in claims] == ["supported", "supported", "contradicted"]
    assert "second listen" in claims[0].reason


class Favouring:
    """Stands in for sound that fits any wording better than the one with `misheard` in it."""

    def __init__(self, misheard, afresh=""):
        self.misheard, self.afresh = misheard, afresh

    def score(self, start, end, wordings, channel):
        return [0 if self.misheard in wording else 9 for wording in wordings]

    def hear(self, start, end, channel, hint):
        return self.afresh


@pytest.mark.parametrize(
    ("heard", "verdict"), [("96773", "supported"), ("96A", "unclear"), ("9679673", "unclear")]
)
def test_beating_a_garbled_number_does_not_vouch_for_its_digits(transcript_of, heard, verdict):
    call = transcript_of(f"A: What is your ZIP code?\nC: My ZIP code is {heard}.")
    ear = Ear(Favouring(heard), transcript_is_ours=True)
    result = check_summary(read_summary("The ZIP code is 96778."), call, ear, CheckOptions())
    assert result.claims[0].verdict == verdict


def test_a_misheard_read_back_does_not_contradict_the_summary(transcript_of):
    call = transcript_of("C: Please transfer $1,250 to my savings.\nA: I have transferred $1,260.")
    summary = read_summary("The agent transferred $1,250.")
    verdicts = [
        check_summary(summary, call, Ear(Favouring(text), transcript_is_ours=True), CheckOptions())
        .claims[0]
        .verdict
        for text in ("260", "250")
    ]
    assert verdicts == ["supported", "contradicted"]


@pytest.mark.parametrize(
    ("afresh", "verdict"), [("It is 308 Mill Lane.", "unclear"), ("", "unsupported")]
)
def test_a_value_that_only_a_second_listen_has_is_unclear(transcript_of, afresh, verdict):
    call = transcript_of("A: What is your address?\nC: It is Tree Oak Gate, Mill Lane.")
    ear = Ear(Favouring("Oak", afresh), transcript_is_ours=True)
    result = check_summary(read_summary("The address is 308 Mill Lane."), call, ear, CheckOptions())
    assert result.claims[0].verdict == verdict
