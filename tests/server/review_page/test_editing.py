"""Marks and advice while the editor writes."""

import random
import re

from playwright.sync_api import expect

from pcl_detect.detector.advice import ADVICE
from pcl_detect.detector.review import review
from pcl_detect.documents import split_text

from .editor import PITY, PITY_PHRASE, PLAIN, SMILE, expect_status, put_caret, write


def test_marks_follow_edits_and_only_changed_paragraphs_are_scored(page, detector):
    write(page, f"{PITY}\n\n{PLAIN}\n\n{SMILE}", "2 phrases to look at")
    expect(page.locator("mark")).to_have_text([PITY_PHRASE, SMILE[:-1]])
    write(page, f"{SMILE}\n\nThe shelter opened in May.\n\n{PLAIN}", "1 phrase to look at")
    expect(page.locator("mark")).to_have_text([SMILE[:-1]])
    assert sorted(detector._scorer.seen) == sorted(
        [PITY, PLAIN, SMILE, "The shelter opened in May."]
    )


def test_advice_stays_as_pending_while_its_phrase_is_rewritten(page):
    write(page, f"{PITY}\n\n{SMILE}", "2 phrases to look at")
    held = []
    page.route("**/review", lambda route: held.append(route))
    put_caret(page, PITY.index("poor") + 2)
    with page.expect_request("**/review"):
        page.keyboard.insert_text("x")
    expect_status(page, "2 phrases to look at, 1 paragraph not checked")
    expect(page.locator(".pending mark")).to_have_text(["these poxor souls adore us"])
    card = page.locator("#notes li.current")
    expect(card.get_by_text(ADVICE["compassion"].text)).to_be_visible()
    expect(card.get_by_text("pending", exact=True)).to_be_visible()
    expect(card.get_by_text("The paragraph scores")).to_be_hidden()

    held[0].continue_()
    expect_status(page, "1 phrase to look at")
    expect(page.locator("mark")).to_have_text([SMILE[:-1]])


def test_a_phrase_is_found_and_replaced_by_keyboard_alone(page):
    write(page, f"{PLAIN}\n\n{PITY}\n\n{SMILE}", "2 phrases to look at")
    page.keyboard.press("F8")
    expect(page.locator("mark.current")).to_have_text(PITY_PHRASE)
    expect(page.locator("#spoken")).to_contain_text(ADVICE["compassion"].text)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("forty people use it")
    expect(page.locator("#draft")).to_have_value(
        f"{PLAIN}\n\nThe shelter opened in May, and forty people use it.\n\n{SMILE}"
    )
    expect_status(page, "1 phrase to look at")
    page.keyboard.press("ControlOrMeta+z")
    expect_status(page, "2 phrases to look at")


def test_the_slider_gives_fewer_or_more_marks_without_scoring_again(page, detector):
    write(page, f"{PITY}\n\n{SMILE}\n\n{PLAIN}", "2 phrases to look at")
    expect(page.locator(".slider")).to_have_text(re.compile(r"Marks: fewer\s+more"))
    page.locator("#sensitivity").press("Home")
    expect(page.locator("#threshold")).to_have_text("(scores from 0.889)")
    expect(page.locator("mark")).to_have_text([PITY_PHRASE])
    page.locator("#sensitivity").press("End")
    expect(page.locator("mark")).to_have_count(3)
    assert len(detector._scorer.seen) == 3


def test_a_card_labels_its_example_and_explains_its_score(page):
    write(page, PITY, "1 phrase to look at")
    example = page.get_by_role("figure", name="An example, not from your draft")
    expect(example).to_contain_text(ADVICE["compassion"].before)
    expect(page.get_by_text("The paragraph scores 0.95. A score runs from 0 to 1")).to_be_visible()


def test_text_stays_text_and_emoji_shift_no_mark(page, server, detector):
    server.start(detector, name="<i>phrases")
    page.reload()
    phrase = "Our <img src=x onerror=alert(1)> &amp </textarea> \U0001f64f poor souls\nwait here"
    write(page, f"\U0001f3e0 Home\n\n- \U0001f3e0 {PLAIN} {phrase}.", "1 phrase to look at")
    assert page.locator("mark").text_content() == phrase
    assert page.locator(".phrase").text_content() == phrase
    expect(page.locator("#detector")).to_have_text("<i>phrases")
    assert page.locator("img, i").count() == 0


def test_after_any_edits_the_page_shows_what_a_fresh_review_would(page, detector):
    chance = random.Random(0)
    pieces = [PITY, SMILE, f"{PLAIN} " * 6, "\n", "\n\n", "\n \n", "\n- ", " ", "x", "", "", "£25"]
    page.fill("#draft", "\n\n".join(chance.choices(pieces, k=200)))
    edit = """(box, edits) => edits.every(([share, length, typed]) => {
        const from = Math.floor(share * box.value.length);
        box.setSelectionRange(from, from + length);
        document.execCommand(typed === null ? "undo" : "insertText", false, typed);
        return document.getElementById("marks").textContent === `${box.value}\\n`;
    })"""
    for _ in range(3):
        edits = [
            (chance.random(), chance.choice([0, 0, 1, 9, 300]), chance.choice([*pieces, None]))
            for _ in range(40)
        ]
        assert page.locator("#draft").evaluate(edit, edits)
        text = page.input_value("#draft")
        paragraphs = [text[start:end] for start, end in split_text(text)]
        phrases = [
            paragraph[mark.start : mark.end]
            for paragraph, found in zip(paragraphs, review(detector, paragraphs), strict=True)
            for mark in sorted(found.marks, key=lambda mark: mark.start)
        ]
        expect_status(page, f"{len(phrases)} phrases to look at")
        assert page.locator("mark").all_text_contents() == phrases
