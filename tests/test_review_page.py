"""The review page in a real browser: the Chromium or Chrome on PATH."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import chromium, find_chromium
from support.marking import marking_detector

from pcl_detect.advice import ADVICE
from pcl_detect.server import limits
from pcl_detect.server.app import create_app
from pcl_detect.server.running import running

DOCUMENTS = Path(__file__).with_name("documents")
PITY = "The shelter opened in May, and these poor souls adore us."
SMILE = "It takes just a smile."
PLAIN = "Residents run the kitchen."

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium() and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture
def detector():
    return marking_detector()


@pytest.fixture
def page(browser, detector):
    """Every test also checks that nothing came from elsewhere, and that no script failed."""
    with running(create_app(detector, "<b>phrases")) as url, browser.new_context() as context:
        page, addresses, faults = context.new_page(), [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.goto(url)
        yield page
        assert [each for each in addresses if not each.startswith((f"{url}/", "data:"))] == []
        assert faults == []
        assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_marks_follow_edits_and_only_changed_paragraphs_are_scored(page, detector):
    page.fill("#draft", f"{PITY}\n\n{PLAIN}\n{SMILE}")
    expect(page.locator("mark")).to_have_text(["and these poor souls adore us", SMILE[:-1]])
    expect(page.locator("#notes li").first).to_contain_text(ADVICE["compassion"].text)
    expect(page.locator("#notes li").last).to_contain_text(ADVICE["shallow_solution"].after)

    page.fill("#draft", f"{SMILE}\n\nThe shelter opened in May.\n\n{PLAIN}")
    expect(page.get_by_role("status").last).to_have_text("1 phrase to look at")
    expect(page.locator("mark")).to_have_text([SMILE[:-1]])
    assert detector._scorer.seen == [PITY, PLAIN, SMILE, "The shelter opened in May."]


def test_it_works_by_keyboard_alone(page, detector):
    for _ in ("file", "sensitivity", "draft"):
        page.keyboard.press("Tab")
    page.keyboard.insert_text(f"{PITY}\n{SMILE}")
    expect(page.locator("mark")).to_have_count(2)

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Home")
    expect(page.locator("#threshold")).to_have_text("flags scores from 0.889")
    expect(page.locator("mark")).to_have_count(1)
    assert detector._scorer.seen == [PITY, SMILE]

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_contain_text(ADVICE["compassion"].text)
    page.keyboard.insert_text("and forty people use it")
    expect(page.locator("#draft")).to_have_value(
        f"The shelter opened in May, and forty people use it.\n{SMILE}"
    )
    expect(page.locator("#status")).to_have_text("Nothing flagged")


def test_more_sensitivity_marks_what_was_not_flagged(page):
    page.fill("#draft", PLAIN)
    expect(page.locator("#status")).to_have_text("Nothing flagged")
    page.locator("#sensitivity").press("End")
    expect(page.locator("mark")).to_have_text([PLAIN[:-1]])


def test_text_stays_text_and_emoji_shift_no_mark(page):
    phrase = "Our <img src=x onerror=alert(1)> &amp </textarea> \U0001f64f poor souls\nwait here"
    page.fill("#draft", f"\U0001f3e0\U0001f3e0 {PLAIN} {phrase}.")
    expect(page.locator("mark")).to_have_count(1)
    assert page.locator("mark").text_content() == phrase
    assert page.locator("#notes button").text_content() == phrase
    assert page.locator("img, b").count() == 0


def test_a_file_is_opened_but_replaces_no_draft_unasked(page):
    page.set_input_files("#file", DOCUMENTS / "appeal.docx")
    expect(page.locator("mark").first).to_contain_text("these poor souls don\u2019t know")

    page.fill("#draft", PLAIN)
    page.set_input_files("#file", DOCUMENTS / "encrypted.pdf")
    expect(page.get_by_role("alert")).to_contain_text("encrypted.pdf is encrypted")
    page.once("dialog", lambda question: question.dismiss())
    page.set_input_files("#file", DOCUMENTS / "appeal.pdf")
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#status")).to_have_text("Nothing flagged")
    expect(page.locator("#draft")).to_have_value(PLAIN)


@pytest.mark.parametrize("width", [320, 1280])
def test_the_marks_lie_under_their_words_at_any_width(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    page.fill("#draft", "\n\n".join([f"{PLAIN}  \t{'x' * 150} {PLAIN * 9}"] * 4 + [PITY, ""]))
    page.locator("mark").click(force=True)
    expect(page.locator("mark")).to_have_class("current")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#draft").evaluate("box => box.scrollHeight - box.clientHeight") <= 1


def test_a_refusal_is_shown_and_checking_goes_on(page, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WAITING", 0)
    monkeypatch.setattr(limits, "LARGEST_BODY", 7000)
    page.fill("#draft", f"{PITY}\n{PLAIN * 300}\n{SMILE}")
    expect(page.get_by_role("alert")).to_contain_text("The queue is full")
    monkeypatch.setattr(limits, "MOST_WAITING", 9)
    expect(page.locator("mark")).to_have_count(2)
    expect(page.get_by_role("alert")).to_contain_text("A paragraph could not be checked")


def test_the_openapi_page_needs_no_other_site(page):
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("button", name="POST /predict Predict")).to_be_visible()
