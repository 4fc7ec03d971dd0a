"""The matrix's column for the library, called in this process."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import metrofit
from benchmarks.matrix.features import Export, Fitting, Question, Reading, Task
from benchmarks.matrix.interface import CAP_SECONDS, Given
from benchmarks.timing import milliseconds

_EXPORTS = {
    "curve.csv": metrofit.Fit.curve_csv,
    "draws.csv": metrofit.Fit.draws_csv,
    "trace.csv": metrofit.Fit.trace_csv,
    "report.html": metrofit.Fit.report,
}


class _Alarm(BaseException):
    """No `Exception`, which a fit could take for the failure of one model, and carry on."""


def in_python(task: Task, given: Given, seed: int) -> float:
    with _capped():
        return milliseconds(_prepare(task, given, seed))


def _prepare(task: Task, given: Given, seed: int) -> Callable[[], object]:
    fit = partial(metrofit.fit, *given.sample, seed=seed)
    match task:
        case Fitting(settings):
            return partial(fit, **settings)
        case Reading():
            return partial(metrofit.read_points, given.path)
        case Question(name, _, value):
            return partial(getattr(fit(), name), value)
        case Export(file):
            return partial(_EXPORTS[file], fit())


@contextmanager
def _capped() -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _Alarm

    signal.signal(signal.SIGALRM, ring)
    signal.alarm(CAP_SECONDS)
    try:
        yield
    except _Alarm:
        raise TimeoutError from None
    finally:
        signal.alarm(0)
