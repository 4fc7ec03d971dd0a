"""200 fits under 20 random kills: each must end once, with the numbers of its seed."""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import httpx
import numpy as np

from benchmarks.options import Options
from benchmarks.points import cubic
from benchmarks.rows import Row, Share
from tests.harness import Server, eventually
from tests.service.requests import in_process, untimed

_VICTIMS = ("a pool process", "the worker", "the API", "Redis", "the launcher")
_KILLS_EACH = 4
_FITS_A_KILL = 10


class _Ordeal:
    """A server that is killed piece by piece, and a watcher that reconnects after each kill."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._folder = stack, stack.enter_context(tempfile.TemporaryDirectory())
        self.server = stack.enter_context(Server(self._folder))
        self.watched: dict[str, list] = {}

    def kill(self, victim: str) -> None:
        if victim == "the launcher":
            self.server.process.kill()
            self.server = self._stack.enter_context(Server(self._folder))
        elif victim == "a pool process":
            eventually(self.server.pool)[0].kill()
        else:
            names = {"the worker": ["worker"], "the API": ["api"], "Redis": ["redis", "valkey"]}
            self.server.child(*names[victim]).kill()

    def watch(self, fit: dict) -> bool:
        """Read on from the last event seen, and say whether the fit has ended."""
        seen = self.watched.setdefault(fit["id"], [])
        with suppress(httpx.TransportError, AssertionError):  # It is cut off, or gets a 503.
            for event in self.server.events(fit, seen[-1][0] if seen else None):
                seen.append(event)
        return bool(seen) and seen[-1][1] not in ("progress", "model")


def measure(options: Options) -> Iterator[Row | Share]:
    chance, sample = random.Random(options.seed), cubic(options.seed, 50)
    victims = chance.sample(_VICTIMS * _KILLS_EACH, len(_VICTIMS) * _KILLS_EACH)
    requests, fits, delays = [], [], {victim: [] for victim in _VICTIMS}
    with ExitStack() as stack:
        ordeal = _Ordeal(stack)
        for victim in victims:
            for place in range(_FITS_A_KILL):
                # The first takes several slices, so that the kill finds work in hand.
                length = {"degrees": [2, 3]} if place else {"degrees": [3], "draws": 3_000_000}
                requests.append(sample.request(seed=len(fits), **length))
                fits.append(ordeal.server.submit(requests[-1]))
            batch = fits[-_FITS_A_KILL:]
            ordeal.watched[batch[0]["id"]] = [next(ordeal.server.events(batch[0]))]
            time.sleep(chance.uniform(0, 0.2))
            killed = time.perf_counter()
            ordeal.kill(victim)
            eventually(lambda batch=batch: all(map(ordeal.watch, batch)), seconds=60)
            delays[victim].append(time.perf_counter() - killed)
            eventually(lambda: (ordeal.server.health() or {}).get("workers"))
        results = [ordeal.server.read(fit)["result"] for fit in fits]
        streams = [list(ordeal.server.events(fit)) for fit in fits]

    marks = {
        "Done": [result is not None for result in results],
        "Ended once": [[kind for _, kind, _ in s].count("done") == 1 for s in streams],
        "Equal to the result in process": [
            result is not None and untimed(result) == in_process(request)
            for result, request in zip(results, requests, strict=True)
        ],
        "The watcher saw each event once": [
            ordeal.watched[fit["id"]] == stream for fit, stream in zip(fits, streams, strict=True)
        ],
    }
    for label, passed in marks.items():
        yield Share(label, np.array(passed, float), at_least=1)
    for victim, seconds in delays.items():
        yield Row(f"Killing {victim}: longest until all have ended, s", max(seconds), at_most=15)
