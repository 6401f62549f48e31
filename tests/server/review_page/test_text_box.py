"""The draft behaves as a plain text box does."""

import io

import pypdfium2
import pytest
from playwright.sync_api import expect

from .editor import (
    LONG_DRAFT,
    PITY,
    PITY_PHRASE,
    PLAIN,
    SMILE,
    caret,
    expect_status,
    next_frame,
    open_file,
    press,
    put_caret,
    write,
)

COUNT_MATCHES = """(words) => {
    getSelection().collapse(document.body);
    let matches = 0;
    while (matches < 9 && find(words)) matches++;
    return matches;
}"""


def test_undo_takes_the_same_steps_as_in_a_plain_text_box(page):
    draft = f"{PITY}\n\n{PLAIN}"
    # In the pauses between these runs of keys, paragraphs, marks and cards come and go.
    runs = [
        ([*"Poor souls.", "Enter", "Enter"], "2 phrases to look at"),
        ([*"So "], "2 phrases to look at"),
        (["Backspace"] * 8, "1 phrase to look at"),
        (["Backspace", *"p. "], "1 phrase to look at"),
    ]

    def undone(tab, pause):
        tab.fill("#draft", draft)
        tab.keyboard.press("ControlOrMeta+Home")
        for keys, status in runs:
            for key in keys:
                tab.keyboard.press(key)
            pause(tab, status)
        return [tab.keyboard.press("ControlOrMeta+z") or tab.input_value("#draft") for _ in runs]

    steps = undone(page, expect_status)
    (plain := page.context.new_page()).set_content('<textarea id="draft"></textarea>')
    assert steps == undone(plain, lambda *_: None)
    assert draft in steps


@pytest.mark.parametrize("width", [360, 1280])
def test_page_down_and_up_take_the_caret_along(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    write(page, LONG_DRAFT, "8 phrases to look at")
    page.keyboard.press("ControlOrMeta+Home")
    places = []
    for key in ("PageDown", "PageDown", "PageUp"):
        page.keyboard.press(key)
        places.append(caret(page))
        paragraph = LONG_DRAFT.count("\n\n", 0, places[-1])
        expect(page.locator("#marks div:visible").nth(paragraph)).to_be_in_viewport()
    assert 200 < places[0] < places[1] > places[2]


@pytest.mark.parametrize("way", ["button", "key"])
def test_what_is_typed_after_next_goes_in_at_the_phrase(page, way):
    open_file(page, "a.txt", f"{PITY}\n\n{SMILE}")
    expect_status(page, "2 phrases to look at")
    press(page, "Next") if way == "button" else page.keyboard.press("F8")
    page.keyboard.type("all of ")
    typed = PITY.replace(PITY_PHRASE, f"all of {PITY_PHRASE}")
    expect(page.locator("#draft")).to_have_value(f"{typed}\n\n{SMILE}")


def test_find_meets_each_match_once(page):
    write(page, f"{PLAIN}\n\n{PITY}", "1 phrase to look at")
    put_caret(page, 0)
    page.keyboard.press("F8")
    next_frame(page)
    assert page.evaluate(COUNT_MATCHES, "souls adore") == 1


def test_all_of_a_long_draft_is_printed_once(page):
    write(page, LONG_DRAFT, "8 phrases to look at")
    sheets = pypdfium2.PdfDocument(io.BytesIO(page.pdf()))
    printed = " ".join(sheet.get_textpage().get_text_bounded() for sheet in sheets)
    assert len(sheets) > 1
    assert "".join(printed.split()).endswith("".join(LONG_DRAFT.split()))
    assert printed.count("Part 39.") == 1
