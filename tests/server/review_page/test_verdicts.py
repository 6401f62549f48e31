"""Saying that a paragraph is fine or patronizing."""

from playwright.sync_api import expect

from pcl_detect.tables.verdicts import read_verdicts

from .editor import PITY, PLAIN, SMILE, downloaded, expect_status, press, put_caret, write


def test_any_paragraph_is_judged_with_undo_and_the_verdicts_download(page, tmp_path):
    formula = "=SUM(A1) pays for the beds."
    write(page, f"{PITY}\n\n{formula}", "1 phrase to look at")
    press(page, "This is patronizing")
    expect(page.locator("#notes li.current")).to_contain_text("Judged patronizing")

    for key in ("F8", "Tab"):
        page.locator("#draft").press(key)
        expect(page.locator("mark")).to_have_class("current")
    page.keyboard.press("Tab")
    for status in ("Nothing flagged, 1 judged fine", "1 phrase to look at") * 2:
        page.keyboard.press("Enter")
        expect_status(page, status)
    press(page, "This is fine")
    expect(page.locator("mark")).to_have_count(0)

    table = downloaded(page, "Download verdicts").rename(tmp_path / "verdicts.csv")
    assert dict(read_verdicts(table)) == {PITY: 0, formula: 1}
    assert "'=SUM" in table.read_text("utf-8")
    expect(page.locator("footer")).to_contain_text("pcl train verdicts.csv")


def test_a_verdict_holds_until_the_words_change(page):
    write(page, PITY, "1 phrase to look at")
    press(page, "This is fine")
    rewrapped = PITY.replace("May, ", "May,\n")
    write(page, f"{PLAIN}\n\n{rewrapped}", "Nothing flagged, 1 judged fine")
    page.keyboard.insert_text(" Truly.")
    expect_status(page, "1 phrase to look at")


def test_the_servers_file_is_read_and_added_to(page, server, detector, tmp_path):
    table = tmp_path / "team.csv"
    table.write_text(before := f"text,label,note\n{SMILE},0,a quotation\n")
    server.start(detector, verdicts=table)
    write(page, f"{PITY}\n\n{SMILE}", "1 phrase to look at, 1 judged fine")
    expect(page.get_by_text("is saved in team.csv")).to_be_visible()
    put_caret(page, 0)
    expect(page.locator("mark")).to_have_class("current")
    press(page, "This is fine")
    expect_status(page, "Nothing flagged, 2 judged fine")
    assert dict(read_verdicts(table)) == {SMILE: 0, PITY: 0}
    press(page, "Undo")
    expect_status(page, "1 phrase to look at, 1 judged fine")
    assert table.read_text() == before

    server.stop()
    press(page, "This is fine")
    expect(page.locator("#message")).to_contain_text("The verdict was not saved")
    expect_status(page, "1 phrase to look at, 1 judged fine")
