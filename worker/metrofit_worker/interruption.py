"""Break off a computation that cannot be sliced, once nobody wants it any more."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from metrofit_worker.store.lease import FitEndedError

_CHECK_SECONDS = 0.4  # longer than a slice, so that a slice is never asked


@contextmanager
def only_while(wanted: Callable[[], bool]) -> Iterator[None]:
    """Raise `FitEndedError` in the block soon after `wanted()` turns false. Main thread only."""

    def check(*_: object) -> None:
        if not wanted():
            raise FitEndedError
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)

    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
