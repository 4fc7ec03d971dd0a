"""The yardstick for starting up: a process that only imports scipy.stats."""

import sys

from benchmarks.programs import run
from benchmarks.timing import timed

IMPORT = "import scipy.stats"

time_import = timed(lambda _: run(sys.executable, "-c", IMPORT))
