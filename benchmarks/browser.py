"""The page in headless Chromium, timed by its own clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import BrowserContext, Page, expect, sync_playwright

from tests.browser.workbench import launch_chromium

_POLL_MS = 100
_SETTLE_MS = 400

# What can be waited for. Each gives something new, and not false, once it has been drawn.
CURVE = """() => document.querySelector("#answer").ariaBusy === "false"
    && document.querySelector("#plot").data.find((trace) => trace.meta === "curve")?.y"""
POINTS = """() => document.querySelector("#plot").data.some((trace) => trace.x?.length > 0)"""

_NOTE_INPUT = """
for (const type of ["pointerup", "input", "change"]) {
    addEventListener(type, ({ timeStamp }) => (window.lastInput = timeStamp), true);
}"""
_SINCE_INPUT = "performance.now() - window.lastInput"
# A plot is drawn within a frame and text before one. A timer set in a frame fires at its end.
_WATCH = """() => {
    const look = LOOK;
    const before = look();
    const check = () => {
        if (look() && look() !== before) window.elapsed ??= SINCE_INPUT;
    };
    const [plot, panel] = ["#plot", "#answer-panel"].map((id) => document.querySelector(id));
    const afterFrame = () => setTimeout(check);
    const text = new MutationObserver(() => requestAnimationFrame(afterFrame));
    window.stopWatching?.();
    window.elapsed = null;
    plot.on("plotly_react", afterFrame);
    text.observe(panel, { childList: true, subtree: true });
    window.stopWatching = () => {
        plot.removeListener("plotly_react", afterFrame);
        text.disconnect();
    };
}""".replace("SINCE_INPUT", _SINCE_INPUT)


@contextmanager
def chromium(patience_seconds: float = 60) -> Iterator[BrowserContext]:
    """Open a browser that asks for reduced motion, or a classic fit would end with its replay."""
    expect.set_options(timeout=1_000 * patience_seconds)
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        viewport = {"width": 1280, "height": 800}
        context = browser.new_context(viewport=viewport, reduced_motion="reduce")
        context.set_default_timeout(1_000 * patience_seconds)
        context.add_init_script(_NOTE_INPUT)
        yield context


def let_settle(page: Page) -> None:
    """Let the page finish its other plots, so that they slow no measurement."""
    page.wait_for_timeout(_SETTLE_MS)


def text_of(selector: str) -> str:
    """Make something to wait for: an element's text."""
    return f"() => document.querySelector({selector!r})?.textContent"


def until_drawn(page: Page, act: Callable[[], object], look: str) -> float:
    """Return the ms from `act`'s last input to the end of the frame in which `look` changes."""
    page.evaluate(_WATCH.replace("LOOK", look))
    act()
    return page.wait_for_function("() => window.elapsed", polling=_POLL_MS).json_value()


def until_saved(page: Page, act: Callable[[], object]) -> float:
    """Return the ms from `act`'s last input until the file that it downloads is on disk."""
    with page.expect_download() as download:
        act()
    download.value.path()
    return page.evaluate(_SINCE_INPUT)
