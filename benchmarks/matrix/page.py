"""The matrix's column for the page: from the user's last input until the result is drawn."""

from functools import partial
from typing import Any

from playwright.sync_api import BrowserContext
from playwright.sync_api import TimeoutError as PageTimeoutError

from benchmarks.browser import CURVE, POINTS, let_settle, text_of, until_drawn, until_saved
from benchmarks.matrix.features import Export, Fitting, Question, Reading, Task
from benchmarks.matrix.interface import Given
from benchmarks.matrix.rest import deleting_fits
from benchmarks.programs import fit_over_rest
from tests.browser.workbench import Workbench
from tests.harness import Server

_QUESTIONS = {  # the box's label, and where its reply appears
    "predict": ("y at x =", "#prediction"),
    "invert": ("x at y =", "#inversion"),
    "derive": ("Derive", "#derive output"),
}
_SLOW_SECONDS = 1


def on_page(browser: BrowserContext, server: Server, task: Task, given: Given, seed: int) -> float:
    with deleting_fits(server), browser.new_page() as page:
        try:
            return _time(Workbench(page), server, task, given, seed)
        except PageTimeoutError:
            raise TimeoutError from None


def _time(bench: Workbench, server: Server, task: Task, given: Given, seed: int) -> float:
    page = bench.page
    match task:
        case Fitting(settings):
            # Any change of setting refits in the same way, and a new seed suits every feature.
            # The fit before it only brings the points and the settings, so a slow one is cut short.
            fit = server.submit(given.sample.request(**settings, seed=seed + 1), _SLOW_SECONDS)
            _open(bench, server, server.client.post(f"/api/fits/{fit['id']}/cancel").json())
            return until_drawn(page, lambda: bench.type("Seed", str(seed)), CURVE)
        case Reading():
            bench.open(server.url)
            let_settle(page)
            chooser = page.locator("input[type=file]")
            return until_drawn(page, lambda: chooser.set_input_files(given.path), POINTS)
        case Question(name, _, value):
            _open(bench, server, fit_over_rest(server, given.sample, seed))
            label, reply = _QUESTIONS[name]
            # The other boxes answer as one types, and an Enter would restart the clock.
            ask = bench.enter if name == "derive" else partial(_fill, bench)
            return until_drawn(page, lambda: ask(label, str(value)), text_of(reply))
        case Export(file):
            _open(bench, server, fit_over_rest(server, given.sample, seed))
            return until_saved(page, bench.open_menu("Share").get_by_text(file).click)


def _open(bench: Workbench, server: Server, fit: dict[str, Any]) -> None:
    bench.open(server.url, f"/fits/{fit['id']}")
    bench.page.wait_for_function(CURVE if fit["status"] == "done" else POINTS)
    let_settle(bench.page)


def _fill(bench: Workbench, label: str, text: str) -> None:
    bench.page.get_by_label(label).fill(text)
