"""The default fit over REST on a warm server, in ms."""

from collections.abc import Iterator

import metrofit
from benchmarks.options import Options
from benchmarks.points import cubic
from benchmarks.programs import fit_over_rest, fresh_server
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed


def measure(options: Options) -> Iterator[Comparison]:
    sample = cubic(options.seed, 100)
    with fresh_server() as server:
        rest, call = take_turns(
            options.rounds or 41,
            timed(lambda seed: fit_over_rest(server, sample, seed)),
            timed(lambda seed: metrofit.fit(*sample, seed=seed)),
        )
    yield Comparison("100 points", rest, call, "the fit call", at_most=1.5, plus_ms=60)
