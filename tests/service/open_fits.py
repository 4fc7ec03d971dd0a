"""Fits caught half done, as this version's workers leave them, for later versions to finish.

    python -m tests.service.open_fits

writes the fixture of the current `WORK_FORMAT`. Do that at a release, and never again for it.
"""

import math
import tempfile

from metrofit.pipeline import run
from metrofit_worker import tasks
from metrofit_worker.store import layout, records
from metrofit_worker.store.lease import JobStore
from metrofit_worker.store.work import Work
from tests.harness import Server
from tests.service import snapshots

_X = [step / 4 for step in range(40)]
_WOBBLE = [0.1 * math.sin(29 * x**2) for x in _X]
_LINE = {
    "x": _X,
    "y": [round(1 + x / 2 + off, 3) for x, off in zip(_X, _WOBBLE, strict=True)],
    "degrees": [1, 2],
    "draws": 300,
    "seed": 1,
}
_DECAY = _LINE | {
    "y": [round(5 * math.exp(-x / 4) + off, 3) for x, off in zip(_X, _WOBBLE, strict=True)],
    "degrees": [1],
    "formulas": ["a*exp(-x/tau)"],
}
_CLASSIC = _LINE | {"sampler": "classic", "degrees": [1], "draws": 20_000, "step": 0.2}

_WHOLE = 10  # slices, which is more than a run has

# Each request, and the slices that are done of it.
_CAUGHT = {
    "queued": (_LINE, []),
    "planned": (_LINE, ["plan"]),
    "normal": (_LINE, ["plan", *["degree-1"] * _WHOLE, "degree-2"]),
    "student": (_LINE | {"noise": "student"}, ["plan", "degree-1", "degree-2"]),
    "searched": (_DECAY, ["plan", "search-formula-1"]),
    "formula": (_DECAY, ["plan", "search-formula-1", "plan", "formula-1"]),
    "classic": (_CLASSIC, ["plan", "degree-1"]),
    "sampled": (_LINE, ["plan", *["degree-1", "degree-2"] * _WHOLE]),
}


def _take_slice(store, fit_id, job):
    """Do one slice if any is left, and give back any job that its lease passes to."""
    key = layout.work_key(fit_id)
    number = int(store.redis.hget(key, f"{job}:slice"))
    with store.claim(layout.Message(fit_id, job, number, 0)) as lease:
        if lease:
            tasks.do_job(Work(lease))
            store.redis.hdel(key, f"{lease.job}:until", f"{lease.job}:claims")


def main():
    tasks.SLICE_SECONDS, run._BLOCK = 0, 400  # one short block a slice, for a small file
    with tempfile.TemporaryDirectory() as folder, Server(folder, "--workers", 0) as server:
        store, fits = JobStore(server.redis_url), {}
        for name, (request, jobs) in _CAUGHT.items():
            fits[name] = {"id": server.submit(request)["id"], "request": request}
            for job in jobs:
                _take_slice(store, fits[name]["id"], job)
        path = snapshots.FOLDER / f"open-{records.WORK_FORMAT}.msgpack.gz"
        snapshots.write(server, path, "metrofit:*", fits=fits)


if __name__ == "__main__":
    main()
