"""Getting a draft into the page and out of it."""

import io

import docx
from playwright.sync_api import expect

from pcl_detect.documents import Paragraph, Place, parse_document
from pcl_detect.documents.paragraphs import Piece

from .editor import (
    DOCUMENTS,
    PITY,
    PITY_PHRASE,
    PLAIN,
    SMILE,
    downloaded,
    expect_status,
    open_file,
    press,
    write,
)


def word_file(paragraphs):
    document, saved = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


def test_a_word_file_comes_out_as_written(page):
    paragraphs = [f"Give at https://example.org/give today. {PITY}", "£25", "020 7946 0000"]
    open_file(page, "appeal.docx", word_file(paragraphs))
    expect_status(page, "1 phrase to look at")
    expect(page.locator("mark")).to_have_text(PITY_PHRASE)
    assert downloaded(page, "Download the draft").read_text("utf-8") == "\n\n".join(paragraphs)
    press(page, "Copy the draft")
    expect(page.locator("#message")).to_have_text("The draft is copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "\n\n".join(paragraphs)


def test_a_text_has_the_same_paragraphs_pasted_or_opened(page, detector):
    long_line = f"{PLAIN} " * 6
    text = (
        f"Our work\nIn May we met\nPoor souls.\n\n- {SMILE}\n- {PLAIN}\n\n{long_line}\nand so on\n"
    )
    paragraphs = [each.text for each in parse_document("a.txt", text.encode()).paragraphs]
    write(page, text, "2 phrases to look at")
    pasted = page.locator("mark").all_text_contents()
    assert sorted(detector._scorer.seen) == sorted(paragraphs)

    page.reload()
    open_file(page, "a.txt", "\ufeff" + text.replace("\n", "\r\n"))
    expect_status(page, "2 phrases to look at")
    expect(page.locator("#draft")).to_have_value(text)
    assert page.locator("mark").all_text_contents() == pasted
    assert sorted(detector._scorer.seen) == sorted(paragraphs * 2)


def test_every_replaced_draft_can_be_brought_back(page):
    write(page, PITY, "1 phrase to look at")
    expect(page.locator("#back")).to_be_hidden()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(PLAIN)
    open_file(page, "a.txt", SMILE)
    for text in (SMILE, PLAIN, PITY, SMILE):
        expect(page.locator("#draft")).to_have_value(text)
        press(page, "Bring back")
    expect_status(page, "Nothing flagged")


def test_the_api_link_leaves_the_draft_open_and_needs_no_other_site(page):
    page.fill("#draft", PITY)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="API").click()
    expect(opened.value.get_by_role("button", name="POST /predict Predict")).to_be_visible()
    expect(page.locator("#draft")).to_have_value(PITY)


def test_a_files_fault_names_no_flag_and_clears_with_typing(page):
    page.fill("#draft", PLAIN)
    for name, content, cause in [
        ("photo.png", b"\x89PNG", "photo.png is not in a format"),
        ("old.txt", b"caf\xe9 \0", "old.txt"),
        ("secret.pdf", (DOCUMENTS / "encrypted.pdf").read_bytes(), "is encrypted"),
        ("empty.md", b"", "no text"),
    ]:
        open_file(page, name, content)
        expect(page.locator("#message")).to_contain_text(cause)
        expect(page.locator("#message")).not_to_contain_text("Reading")
        assert "--" not in page.locator("#message").text_content()
    expect(page.locator("#draft")).to_have_value(PLAIN)
    page.locator("#draft").press("a")
    expect(page.locator("#message")).to_be_hidden()


def test_unread_parts_show_for_as_long_as_their_draft(page, monkeypatch):
    def read(content):
        content.cannot_read(Place("page", 2), "a scanned page")
        content.leave_out(Place("page", 3), "a running head")
        yield Paragraph([Piece(PLAIN, Place("page", 1))])

    monkeypatch.setattr("pcl_detect.documents.pdf.read.read", read)
    open_file(page, "a.pdf", b"%PDF")
    expect_status(page, "Nothing flagged, 1 part of the file not read")
    expect(page.locator("#warnings")).to_contain_text("a scanned page")
    page.get_by_text("1 part of the file left out on purpose").click()
    expect(page.locator("#left-out-parts")).to_have_text("a running head: page 3")

    open_file(page, "b.txt", SMILE)
    expect_status(page, "1 phrase to look at")
    expect(page.locator("#warnings")).to_be_hidden()
    press(page, "Bring back")
    expect(page.locator("#warnings")).to_be_visible()
