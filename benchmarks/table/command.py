"""The whole process of `metrofit fit`, in ms."""

import tempfile
from collections.abc import Iterator

from benchmarks.options import Options
from benchmarks.peers.scipy_import import IMPORT, time_import
from benchmarks.points import cubic
from benchmarks.programs import run
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed
from tests.harness import METROFIT


def measure(options: Options) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        path = cubic(options.seed, 100).save(folder)
        command = timed(lambda seed: run(METROFIT, "fit", path, "--seed", seed))
        ours, theirs = take_turns(options.rounds or 9, command, time_import)
    yield Comparison("100 points", ours, theirs, IMPORT, at_most=1.5)
