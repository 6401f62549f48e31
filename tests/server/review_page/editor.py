"""What an editor writes and does."""

from pathlib import Path

from playwright.sync_api import expect

DOCUMENTS = Path(__file__).parents[2] / "documents/saved"
PITY = "The shelter opened in May, and these poor souls adore us."
PITY_PHRASE = "these poor souls adore us"
SMILE = "It takes just a smile."
PLAIN = "Residents run the kitchen."
# 40 paragraphs, of which 8 are flagged.
LONG_DRAFT = "\n\n".join(
    f"Part {n}. {PLAIN} {PITY}" if n % 5 == 4 else f"Part {n}. " + f"{PLAIN} " * 6
    for n in range(40)
)


def write(page, text, status):
    page.fill("#draft", text)
    expect_status(page, status)


def expect_status(page, status):
    # The status is drawn in the next frame, and until then it is the earlier draft's.
    next_frame(page)
    expect(page.locator("#status")).to_have_text(status)


def next_frame(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def open_file(page, name, content):
    data = content.encode() if isinstance(content, str) else content
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": data})


def put_caret(page, offset):
    page.locator("#draft").evaluate(
        "(box, at) => { box.setSelectionRange(at, at); box.focus(); }", offset
    )


def press(page, name):
    """A button of the page's own, or of the card at the caret."""
    scope = page.locator("nav, header, #notes li.current")
    scope.get_by_role("button", name=name).click()


def downloaded(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path()
