"""Each feature through each interface, in ms. A dash: the interface does not offer it."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from benchmarks.browser import chromium
from benchmarks.matrix.command import by_command
from benchmarks.matrix.features import FEATURES
from benchmarks.matrix.interface import CAP_SECONDS, Given, Interface, NotOfferedError
from benchmarks.matrix.page import on_page
from benchmarks.matrix.python import in_python
from benchmarks.matrix.rest import over_rest
from benchmarks.options import Options
from benchmarks.programs import fresh_server
from benchmarks.rows import Cells, rounded
from benchmarks.timing import Contender, take_turns

_SECONDS = 3  # after which a cell starts no further round


def measure(options: Options) -> Iterator[Cells]:
    with _interfaces() as interfaces, tempfile.TemporaryDirectory() as folder:
        for count in options.points:
            for name in options.features:
                task, points = FEATURES[name]
                sample = points(options.seed, count)
                given = Given(sample, sample.save(folder))
                cells = {
                    column: _cell(partial(interfaces[column], task, given), options.rounds or 5)
                    for column in options.interfaces
                }
                yield Cells(f"{count:,} points", name, cells)


@contextmanager
def _interfaces() -> Iterator[dict[str, Interface]]:
    with fresh_server() as server, chromium(CAP_SECONDS) as browser:
        yield {
            "python": in_python,
            "command": by_command,
            "rest": partial(over_rest, server),
            "page": partial(on_page, browser, server),
        }


def _cell(contender: Contender, rounds: int) -> str:
    try:
        return rounded(np.median(take_turns(rounds, contender, seconds=_SECONDS)))
    except NotOfferedError:
        return "–"
    except TimeoutError:
        return f"over {CAP_SECONDS} s"
    except Exception as error:  # One broken cell should not cost the rest of a long run.
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return "FAILED"
