"""The whole flow in headless Chromium, from the keyboard."""

import json
import re

import pytest
from playwright.sync_api import expect

from mediaqa.reviewing.outcome import outcome_of

MARKUP = "<img src=x onerror=alert(1)><b>$173</b>"
PATIENCE = 30_000
PLAYED = """Array.from(audio.played, (_, n) => [audio.played.start(n), audio.played.end(n)])
  .filter(([start, end]) => end > start)"""


@pytest.fixture
def visit(browser, office):
    """Every test fails on a script error, a policy breach or a request to another address."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    trouble, requests = [], []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("console", lambda message: trouble.append(message.text))
    context.on("request", lambda request: requests.append(request.url))

    def visit(link):
        page = context.new_page()
        page.goto(link)
        page.locator(".wave").wait_for()
        return page

    yield visit
    context.close()
    expect.set_options(timeout=5000)
    assert [each for each in trouble if "409" not in str(each)] == []
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in requests)


def until(page, condition):
    """`wait_for_function` needs `eval`, which the page's policy forbids."""
    for _ in range(PATIENCE // 50):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"It never happened that {condition}.")


def press(page, key, shows, where="#text"):
    page.keyboard.press(key)
    expect(page.locator(where)).to_contain_text(shows)


def test_a_reviewer_listens_decides_and_gets_the_rate(office, visit):
    office.fill({"wrong_claims": 0}, a=office.check(MARKUP))
    review = office.review(sample=3)
    first, second, third = review.sample
    page = visit(office.serve(review))
    expect(page.locator("#text")).to_have_text(first.text)
    expect(page.locator("#blind")).to_be_visible()
    expect(page.locator("#opinion")).to_have_count(0)
    expect(page.locator(".lane-name.speaker")).to_have_text(["Agent", "Customer"])

    # The sound begins a little early, really advances, is followed, and stops by itself.
    press(page, "f", "1.25×", "#speed")
    press(page, "f", "1.5×", "#speed")
    press(page, "f", "2×", "#speed")
    page.keyboard.press("r")
    start, end = first.moments[0].start, first.moments[0].end
    until(page, f"audio.currentTime > {start + 0.5} && !audio.paused")
    expect(page.locator(".turn.inside .word[aria-current]")).to_have_count(1)
    until(page, "audio.paused")
    assert page.evaluate(f"{PLAYED}[0][0]") == pytest.approx(start - 1.5, abs=0.1)
    assert end < page.evaluate("audio.currentTime") < end + 3
    assert page.evaluate("audio.webkitAudioDecodedByteCount") > 32000
    page.keyboard.press("w")
    until(page, f"{PLAYED}[0][0] < {max(start - 6.4, 0.1)}")
    word = page.locator(".word", has_text="warehouse")
    word.click()
    until(page, f"audio.currentTime >= {word.get_attribute('data-start')}")

    press(page, "n", second.text)
    expect(page.locator("#last")).to_contain_text("mediaqa disagrees")
    until(page, f"!audio.paused && audio.currentTime > {second.moments[0].start - 1.2}")
    press(page, "u", first.text)
    press(page, "y", second.text)
    press(page, "b", first.text)
    expect(page.locator("#decided")).to_contain_text("Marked righttester")
    press(page, "s", second.text)
    page.keyboard.press("e")
    page.locator("#fix-text").fill("Say no, you")
    page.locator("#fix-start").fill("soon")
    press(page, "Enter", "is not a time", "#trouble")
    page.locator("#fix-start").fill("0:41.5")
    press(page, "Enter", third.text)
    page.keyboard.press("m")
    page.keyboard.type("noisy line\n")
    expect(page.locator("#text")).to_be_focused()
    press(page, "c", "1 of 2 wrong", "#figures")
    expect(page.locator(".figure > b").first).to_have_text("50.0%")
    assert review.decision(second).correction.model_dump(exclude_none=True) == {
        "start": 41.5,
        "text": "Say no, you",
    }
    assert review.decision(third).note == "noisy line"
    with page.expect_download() as download:
        page.keyboard.press("x")
    assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 4

    # A second tab, on a server that was started afresh, has all of it.
    again = visit(office.serve(office.review()))
    expect(again.locator("#to-sample")).to_contain_text("3 / 3")
    expect(again.locator("#queue button").first).to_be_visible()
    with again.expect_response(re.compile(r"/items/[^/]+\?part=")):
        again.locator("#queue button").first.click()
    expect(again.locator("#place")).to_contain_text("1 of 3")
    expect(again.locator("#text")).to_have_text(f"The refund will be {MARKUP}.")
    expect(again.locator("#opinion")).to_contain_text("contradicted")
    expect(again.locator("img")).to_have_count(0)
    office.say(review, "refund", "wrong")
    press(again, "y", "tester marked this wrong in the meantime", "#trouble")
    press(again, "y", "Saved as right", "#last")
    expect(again.locator("#text")).not_to_contain_text("refund")
    review.refresh()
    assert office.reported(review)["result"]["claims"][2]["verdict"] == "supported"

    office.fill(a=office.check("$137"))
    press(again, "4", MARKUP, "#stale")
    again.set_viewport_size({"width": 360, "height": 700})
    press(again, "2", "This line has changed", "#extras")
    assert again.evaluate("document.documentElement.scrollWidth") == 360
    for field in again.locator("button:visible, input:visible").all():
        expect(field).to_have_accessible_name(re.compile(r"\w"))


def test_a_key_answers_only_the_item_that_was_shown(office, visit):
    office.fill({"wrong_claims": 0}, a=office.check("$173"))
    review = office.review(sample=3)
    first, second, third = review.sample
    page = visit(office.serve(review))

    def click_at_once(*selectors):
        page.evaluate("(all) => all.forEach((s) => document.querySelector(s).click())", selectors)

    click_at_once("#queue [aria-current]", "#right", "#wrong")
    expect(page.locator("#text")).to_have_text(second.text)
    click_at_once("#skip", "#wrong")
    expect(page.locator("#text")).to_have_text(third.text)
    press(page, "b", second.text)
    assert review.decision(first).answer == "right"
    assert review.decision(second) is review.decision(third) is None


def test_a_video_follows_its_sound_and_its_captions_become_a_reference(office, visit, video):
    cues = "1\n00:00:00,500 --> 00:00:02,000\nIt is dark.\n\n"
    cues += "2\n00:00:04,500 --> 00:00:05,500\nIt is light.\n"
    (captions := office.folder / "slides.srt").write_text(cues)
    review = office.review(video, captions, sample=1)
    page = visit(office.serve(review))
    press(page, "3", "Transcript", "nav [aria-current]")
    press(page, "y", "It is light.")
    shade = """() => {
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      canvas.drawImage(video, 0, 0, 1, 1);
      return canvas.getImageData(0, 0, 1, 1).data[0];
    }"""
    until(page, f"audio.currentTime > 4.2 && ({shade})() > 200")
    expect(page.locator("#save")).to_be_disabled()
    press(page, "y", "Every line is settled", "#obstacle")
    press(page, "k", "suite.toml", "#last")
    (reference,) = (office.folder / "references").glob("*.json")
    assert [turn["start"] for turn in json.loads(reference.read_bytes())] == [0.5, 4.5]
    assert outcome_of(review).errors.total == 1
