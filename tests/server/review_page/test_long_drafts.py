"""The page's work is counted, not timed. benchmarks/page.py times it."""

from .editor import PITY, PLAIN, expect_status, next_frame, open_file, put_caret, write

COUNT_CHANGES = """() => {
    window.changes = 0;
    new MutationObserver((records) => records.forEach((record) => {
        changes += 1 + record.addedNodes.length + record.removedNodes.length;
    })).observe(document, {
        subtree: true, childList: true, attributes: true, characterData: true,
    });
}"""


def changes_to_open_and_to_type(page, paragraphs):
    write(page, "", "No draft yet")
    page.reload()
    page.evaluate(COUNT_CHANGES)
    text = "\n\n".join(f"Part {n}. {PLAIN if n % 5 else PITY}" for n in range(paragraphs))
    open_file(page, "long.txt", text)
    expect_status(page, f"{paragraphs // 5} phrases to look at")
    opening = page.evaluate("changes")
    put_caret(page, text.index("souls"))
    next_frame(page)
    page.evaluate("changes = 0")
    page.keyboard.press("a")
    expect_status(page, f"{paragraphs // 5 - 1} phrases to look at")
    return opening, page.evaluate("changes")


def test_opening_is_linear_and_an_edit_costs_the_same_at_any_length(page):
    (opening, typing), (long_opening, long_typing) = (
        changes_to_open_and_to_type(page, paragraphs) for paragraphs in (100, 1000)
    )
    assert long_opening < 11 * opening
    assert 0 < long_typing < 1.5 * typing
