"""From a click that adds a point to the new answer drawn, in ms."""

from collections.abc import Iterator

import numpy as np

from benchmarks.browser import CURVE, chromium, let_settle, until_drawn
from benchmarks.options import Options
from benchmarks.points import Sample, cubic
from benchmarks.programs import fit_over_rest, fresh_server
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed
from tests.browser.workbench import Workbench

_POINTS = 100  # with the clicked one


def measure(options: Options) -> Iterator[Comparison]:
    x, y = before = cubic(options.seed, _POINTS - 1)
    place = _clear_place(before)
    after = Sample(np.append(x, place[0]), np.append(y, place[1]))
    with fresh_server() as server, chromium() as browser:
        bench = Workbench(browser.new_page())
        bench.open_fit(server, zip(x.tolist(), y.tolist(), strict=True))

        def by_click(_: int) -> float:
            elapsed = until_drawn(bench.page, lambda: bench.click(place), CURVE)
            bench.wait_for_fit(_POINTS)
            with bench.refitting():
                bench.press("Undo")
            bench.wait_for_fit(_POINTS - 1)
            let_settle(bench.page)
            return elapsed

        over_rest = timed(lambda seed: fit_over_rest(server, after, seed))
        click, rest = take_turns(options.rounds or 21, by_click, over_rest)
    yield Comparison(f"{_POINTS} points", click, rest, "the fit over REST", plus_ms=80)


def _clear_place(sample: Sample) -> tuple[float, float]:
    """Return the middle of the widest gap in x, where a click meets no point and is no outlier."""
    order = sample.x.argsort()
    widest = np.diff(sample.x[order]).argmax()
    neighbours = order[widest : widest + 2]
    return float(sample.x[neighbours].mean()), float(sample.y[neighbours].mean())
