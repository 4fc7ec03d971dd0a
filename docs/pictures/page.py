"""The real page: with its example, and at each step of the tutorial."""

from playwright.sync_api import Browser, ViewportSize, expect

from docs.pictures import EXAMPLES, IMAGES
from tests.browser.workbench import Workbench
from tests.harness import Server

_WINDOW = ViewportSize(width=1160, height=800)
_TALL_WINDOW = ViewportSize(width=1160, height=920)
_SETTLE_MS = 1000  # for the small plots, which are drawn after the main one
_ARCH = [(1, 2), (2, 4.6), (3, 5.9), (4, 7.4), (5, 7.5), (6, 7.6), (7, 6.4), (8, 5.2), (9, 2.6)]


def draw_example(browser: Browser, server: Server) -> None:
    bench = _open(browser, server)
    bench.press("Try an example")
    bench.wait_for_fit(points=80)
    bench.page.get_by_label("x at y").fill("7")
    bench.wait_for_trace("root")
    _save(bench, "page")


def draw_tutorial(browser: Browser, server: Server) -> None:
    """Follow the tutorial, and stop if the page does not say what the tutorial quotes."""
    bench = _open(browser, server)
    bench.click(*_ARCH)
    bench.wait_for_fit(points=len(_ARCH))
    expect(bench.answer).to_contain_text("A quadratic fits best")
    _save(bench, "clicked")

    bench.page.locator("input[type=file]").set_input_files(EXAMPLES / "decay.csv")
    bench.wait_for_fit(points=24)
    expect(bench.answer).to_contain_text("The point (35, 44.1) is an outlier.")
    bench.show("Residuals")
    _save(bench, "outlier")

    bench.press("Exclude the outlier")
    bench.wait_for_fit(points=23)
    bench.page.set_viewport_size(_TALL_WINDOW)
    with bench.refitting():
        bench.enter("Formula", "A*exp(-x/tau) + c")
    with bench.refitting():
        bench.type("Degrees", "1-3")
    expect(bench.answer).to_have_text("The formula A*exp(-x/tau) + c fits best (over 99%).")
    bench.page.locator("#settings summary").click()
    bench.page.get_by_label("y at x").fill("35")
    bench.page.get_by_label("x at y").fill("50")
    bench.enter("Derive", "ln(2)*tau")
    expect(bench.page.locator("#derive output")).to_contain_text("= 12.1")
    _save(bench, "formula")

    with bench.page.expect_download() as download:
        bench.open_menu("Share").get_by_text("report.html").click()
    report = browser.new_page(viewport=ViewportSize(width=860, height=760))
    report.set_content(download.value.path().read_text(encoding="utf-8"))
    report.wait_for_timeout(_SETTLE_MS)
    report.screenshot(path=IMAGES / "report.png")


def _open(browser: Browser, server: Server) -> Workbench:
    bench = Workbench(browser.new_page(viewport=_WINDOW))
    bench.open(server.url)
    return bench


def _save(bench: Workbench, name: str) -> None:
    bench.page.evaluate("document.activeElement.blur()")
    bench.page.mouse.move(0, 0)
    bench.page.wait_for_timeout(_SETTLE_MS)
    bench.page.screenshot(path=IMAGES / f"{name}.png")
