"""The HTML report, opened from a file in headless Chromium."""

from functools import partial

import pytest
from playwright.sync_api import expect

import mediaqa
from mediaqa.media.clips import playable_audio
from mediaqa.media.recording import open_recording
from mediaqa.media.stills import stills
from mediaqa.report.film import wanted_frames
from mediaqa.report.html import render_check
from mediaqa.report.spotcheck import render_spotcheck
from mediaqa.results import CheckResult, Fault, SpotcheckResult
from mediaqa.segments import Span

PEAKS = """async (stretches) => {
  const bytes = Uint8Array.from(atob(mp3.textContent), (letter) => letter.charCodeAt(0));
  const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
  return stretches.map(([start, end]) => sound.getChannelData(0)
    .slice(start * 16000, end * 16000).reduce((peak, x) => Math.max(peak, Math.abs(x)), 0));
}"""


@pytest.fixture(scope="module")
def mp3(refund_recording):
    return playable_audio(refund_recording, [])


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. Every test fails on a script error, a policy breach or a request."""
    context = browser.new_context(offline=True)
    page = context.new_page()
    path = tmp_path / "report.html"
    trouble, requests = [], []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(result, audio=None, render=render_check):
        path.write_text(render(result, audio=audio), encoding="utf-8")
        page.goto(path.as_uri())
        if audio:
            expect(page.locator("#audio")).to_have_js_property("readyState", 4, timeout=30000)
        return page

    yield open_report
    context.close()
    assert trouble == []
    assert {url for url in requests if not url.startswith("blob:")} == {path.as_uri()}


def played(page):
    """Wait for the sound to stop by itself, and return the one stretch that was played."""
    expect(page.locator("#audio")).to_have_js_property("paused", True, timeout=30000)
    assert page.evaluate("audio.played.length") == 1
    return page.evaluate("[audio.played.start(0), audio.played.end(0)]")


def position(page):
    return page.evaluate("audio.currentTime")


def test_problems_come_first_and_the_costliest_leads(show, checked):
    page = show(checked)
    expect(page.locator("h1")).to_contain_text("Failed")
    expect(page.locator("h2").first).to_contain_text("Problems")
    expect(page.locator("#problem h3")).to_have_text(
        ["The refund will be $173.", "A manager will call back.", "The customer said goodbye."]
    )
    for claim in checked.claims:
        expect(page.get_by_role("heading", name=claim.text)).to_be_visible()
    expect(page.locator("#supported-2 blockquote")).to_contain_text("Context")
    expect(page.locator("footer")).to_contain_text("openai/whisper-base")


def test_a_claim_plays_its_moment_and_stops(show, checked, mp3):
    page = show(checked, mp3)
    evidence = checked.claims[4].evidence[0]
    button = page.locator("#unclear-1 .play")
    button.click()
    first, last = played(page)
    assert evidence.start - 1 < first < evidence.start
    assert evidence.end <= last < checked.segments[8].end
    expect(button).to_have_attribute("aria-pressed", "false")


def test_a_misplaced_claim_also_plays_the_time_it_cites(show, checked, mp3):
    page = show(checked, mp3)
    expect(page.locator("#problem-3 .play")).to_contain_text(["Said", "Cited 0:03"])
    page.get_by_role("button", name="Play Cited").press("Enter")
    first, last = played(page)
    assert 2 < first < 3 < 4 <= last < checked.segments[1].end


def test_a_time_past_the_end_has_no_button(show, checked, mp3):
    late = checked.claims[2].model_copy(update={"start": 600, "end": None})
    page = show(checked.model_copy(update={"claims": (late,)}), mp3)
    expect(page.locator("#problem-1 .time")).to_have_text("Cited 10:00, past the end")
    expect(page.locator("#problem-1 .play")).to_have_count(1)


def test_a_line_plays_on_and_the_highlight_follows(show, checked, mp3):
    page = show(checked, mp3)
    page.locator(".turn p").nth(11).click()
    following = page.locator(".turn").nth(12)
    expect(following).to_have_attribute("aria-current", "true", timeout=30000)
    page.keyboard.press("Escape")
    assert played(page)[0] == pytest.approx(checked.segments[11].start, abs=0.3)


def test_the_timeline_seeks_by_mouse_and_keyboard(show, checked, mp3):
    page = show(checked, mp3)
    expect(page.locator(".lane-name.speaker")).to_have_text(["Agent", "Customer"])
    turn = checked.segments[3]
    page.locator(".lane").nth(1).locator("rect").nth(1).click()
    middle = position(page)
    assert middle == pytest.approx((turn.start + turn.end) / 2, abs=0.2)
    expect(page.locator("[aria-current] p")).to_have_text(turn.text)
    track, playhead = (page.locator(name).bounding_box() for name in ("#track", "#playhead"))
    share = (playhead["x"] - track["x"]) / track["width"]
    assert share == pytest.approx(middle / checked.recording.duration, abs=0.01)
    page.locator("#seek").press("ArrowRight")
    assert position(page) == round(middle) + 1


def test_a_mark_opens_and_plays_its_lost_detail(show, checked, mp3):
    page = show(checked, mp3)
    page.evaluate("audio.playbackRate = 4")
    page.locator(".pin.lost .shape").click()
    expect(page.locator("#lost-1")).to_be_in_viewport()
    first, last = played(page)
    assert first < checked.lost[0].start < checked.lost[0].end <= last


def test_the_browser_hears_nothing_in_a_masked_stretch(show, checked, refund_recording):
    secret, other = checked.segments[3:5]
    masked = (Span(start=secret.start, end=secret.end),)
    audio = playable_audio(refund_recording, masked)
    page = show(checked.model_copy(update={"masked": masked}), audio)
    hidden, heard = page.evaluate(PEAKS, [[secret.start, secret.end], [other.start, other.end]])
    assert hidden < 0.001
    assert heard > 0.05
    assert page.evaluate("audio.duration") == pytest.approx(refund_recording.duration, abs=0.15)


@pytest.mark.parametrize(
    "text",
    [
        "</script></title></style><script>document.body.remove()</script>",
        "\"'><img src=x onerror=document.body.remove()> &amp; {{ 7 * 7 }} <!--",
    ],
)
def test_text_stays_text(show, saying, mp3, text):
    page = show(saying(text), mp3)
    for place in ("h3", ".reason", ".words", ".speaker", ".turn p", ".lane-name.speaker", "dd"):
        expect(page.locator(place).first).to_have_text(text)
    expect(page.locator("img, [onerror]")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)


def test_right_to_left_text_runs_that_way(show, saying):
    page = show(saying("سيتم رد 137 دولارًا."))
    for place in ("h3", ".words", ".turn p"):
        expect(page.locator(place).first).to_have_css("direction", "rtl")


def test_a_phone_never_scrolls_sideways(show, saying, mp3):
    page = show(saying("x" * 200), mp3)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_without_audio_times_remain_and_nothing_runs(show, checked):
    page = show(checked)
    expect(page.locator("audio, button, script")).to_have_count(0)
    expect(page.locator("#problem-3 .time")).to_contain_text(["Said", "Cited 0:03"])
    expect(page.locator(".lane")).to_have_count(2)


def test_without_times_turns_still_point_to_their_claims(show, untimed):
    page = show(untimed)
    expect(page.locator("#player, .time, .at")).to_have_count(0)
    turn = page.locator(".turn", has=page.get_by_label("Problem 1"))
    expect(turn).to_contain_text("thirty-seven")


def test_audio_without_times_can_still_be_played(show, untimed, mp3, refund_recording):
    page = show(untimed, mp3)
    page.locator("#seek").press("End")
    page.get_by_label("Play the call").click()
    assert played(page)[1] == pytest.approx(refund_recording.duration, abs=0.15)


def test_an_empty_result_renders(show):
    page = show(CheckResult(claims=(), passed=False))
    expect(page.locator("h1")).to_contain_text("No claim could be decided")


def test_folders_stay_out_of_the_page(checked):
    recording = checked.recording.model_copy(update={"path": "/calls/annabel/monday.wav"})
    settings = {"transcript": r"C:\calls\annabel\monday.json"}
    result = checked.model_copy(update={"recording": recording, "settings": settings})
    page = render_check(result, audio=None)
    assert "monday.wav" in page
    assert "monday.json" in page
    assert "annabel" not in page


def test_a_video_has_a_filmstrip_outlined_frames_and_a_picture_that_follows(show, fixtures):
    video = open_recording(fixtures / "returns.mp4")
    result = mediaqa.check(video.path, '[00:05] A slide titled "Tickets by team" is shown. (seen)')
    frames = dict(stills(video, result.picture, wanted_frames(result)))
    page = show(result, playable_audio(video, []), partial(render_check, frames=frames))
    assert page.locator(".filmstrip use").count() >= 5
    expect(page.locator("#problem-1 figure")).to_have_count(2)
    expect(page.locator("#problem-1 .outline")).to_have_count(1)
    page.get_by_label("Play Shown 0:17").click()
    outlined = page.locator("#problem-1 figure use").first.get_attribute("href")
    expect(page.locator("#screen use")).to_have_attribute("href", outlined)


def test_a_spot_check_plays_where_a_line_is_said_and_where_it_is_timed(show, mp3, refund_recording):
    fault = Fault(
        code="misplaced",
        message="This line is timed 0:44, but is said at 0:14.",
        start=14,
        end=17,
        lines=(3,),
        written="<img src=x> your order reference",
        written_at=44,
    )
    result = SpotcheckResult(
        recording=refund_recording.info,
        findings=(fault,),
        notes=("Speaker findings are withheld.",),
        passed=False,
    )
    page = show(result, mp3, render_spotcheck)
    expect(page.locator("#problem-1")).to_contain_text(fault.written)
    expect(page.locator("#notes")).to_contain_text("withheld")
    for label, start in (("Said", 14), ("Written", 44)):
        page.get_by_role("button", name=f"Play {label}").click()
        assert start - 1 <= page.evaluate("audio.currentTime") <= start + 8


def test_a_score_shows_the_errors_and_plays_them(show, checked, fixtures, tmp_path):
    def written(result, audio):
        mediaqa.write_report(result, tmp_path / "score.html")
        return (tmp_path / "score.html").read_text(encoding="utf-8")

    late = [
        turn.model_copy(update={"start": turn.start + 3, "text": turn.text.replace("Hi,", "Oh,")})
        for turn in checked.segments
    ]
    late[3] = late[3].model_copy(update={"speaker": "<img src=x>"})
    heard, sound = mediaqa.Transcript(segments=late), fixtures / "refund.wav"
    result = mediaqa.score(fixtures / "refund.json", heard, audio=sound, mask=["Foster"])
    page = show(result, render=written)
    expect(page.locator(".plot circle.problem")).to_have_count(len(late))
    expect(page.locator(".lines small")).to_have_text("given to <img src=x>")
    assert str(fixtures) not in page.content()
    assert "Foster" not in page.locator("main").inner_text()
    peaks = PEAKS.replace("mp3.", "document.getElementById('sound-0').")
    audible, silenced = page.evaluate(peaks, [[1, 3], [6, 10]])
    assert silenced < 0.001 < audible
    page.get_by_label("Only lines with errors").check()
    expect(page.locator(".lines li:visible")).to_have_count(2)
    page.get_by_label("Play from 0:18").click()
    expect(page.locator("audio")).to_have_js_property("paused", False)
    expect(page.locator(".lines [aria-current]")).to_contain_text("The order reference")
