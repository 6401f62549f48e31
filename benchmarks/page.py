"""The review page in Chromium: opening a long draft, and typing in it."""

import html
import shutil
import statistics
import time
from collections.abc import Callable, Sequence

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import Results, detector_folder, draw
from pcl_detect import Detector
from pcl_detect.server.app import create_app
from pcl_detect.server.running import running

SIZES = (100, 1_000, 10_000)
TYPED = "and the residents run the kitchen too "

# What the browser spends on a keystroke by itself, with no script.
_BARE_BOX = '<textarea id="draft" spellcheck="false" cols="85" rows="24">{}</textarea>'
_AFTER_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_SHOWN = "() => document.getElementById('status').textContent !== 'No draft yet'"
_CHECKED = "() => !document.getElementById('status').textContent.includes('not checked')"
_CARET_TO_MIDDLE = """() => {
    const box = document.getElementById("draft");
    box.setSelectionRange(box.value.length / 2, box.value.length / 2);
    box.focus({ preventScroll: true });
}"""


def measure() -> Results:
    """With `svm`, as the page's own work is the same with any detector."""
    texts = draw(max(SIZES))["text"].tolist()
    return compare(Detector.load(detector_folder("svm")), [texts[:size] for size in SIZES])


def compare(detector: Detector, drafts: Sequence[Sequence[str]]) -> Results:
    """`cpu` is the time of the browser's main thread, which holds on a busy machine too."""
    costs = {}
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with running(create_app(detector)) as url, sync_playwright() as playwright:
        # Playwright turns the browser's background networking off.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        for draft in drafts:
            with browser.new_page() as page:
                page.goto(url)
                cpu = _cpu_clock(page)
                costs[str(len(draft))] = _opening(page, cpu, draft) | _typing(page, cpu)
            with browser.new_page() as page:
                page.set_content(_BARE_BOX.format(html.escape("\n\n".join(draft))))
                bare = _typing(page, _cpu_clock(page))
                costs[str(len(draft))]["bare_box_cpu_ms"] = bare["keystroke_cpu_ms"]
    short, longer, *_ = costs.values()
    return {
        "keystroke_growth": round(longer["keystroke_ms"] / short["keystroke_ms"], 2),
        "keystroke_cpu_growth": round(longer["keystroke_cpu_ms"] / short["keystroke_cpu_ms"], 2),
        "page": costs,
    }


def _cpu_clock(page: Page) -> Callable[[], float]:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def seconds() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(float(each["value"]) for each in metrics if each["name"] == "ThreadTime")

    return seconds


def _opening(page: Page, cpu: Callable[[], float], draft: Sequence[str]) -> Results:
    start, cpu_start = time.perf_counter(), cpu()
    content = "\n\n".join(draft).encode()
    page.set_input_files("#file", {"name": "a.txt", "mimeType": "text/plain", "buffer": content})
    page.wait_for_function(_SHOWN, polling=50, timeout=600_000)
    page.evaluate(_AFTER_FRAME)
    shown = time.perf_counter() - start
    page.wait_for_function(_CHECKED, polling=50, timeout=600_000)
    return {
        "shown_seconds": round(shown, 2),
        "checked_seconds": round(time.perf_counter() - start, 2),
        "opening_cpu_seconds": round(cpu() - cpu_start, 2),
    }


def _typing(page: Page, cpu: Callable[[], float]) -> Results:
    """Medians from a key's press to the end of its frame, in a marked paragraph halfway down."""
    page.evaluate(_CARET_TO_MIDDLE)
    page.keyboard.press("F8")
    wall, used = [], []
    for key in TYPED:
        cpu_start, start = cpu(), time.perf_counter()
        page.keyboard.press(key)
        page.evaluate(_AFTER_FRAME)
        wall.append(time.perf_counter() - start)
        used.append(cpu() - cpu_start)
    return {
        "keystroke_ms": round(1000 * statistics.median(wall), 1),
        "keystroke_cpu_ms": round(1000 * statistics.median(used), 1),
    }
