"""The workers' side of the store: claim a job, hold its lease, and commit what came of it."""

import json
import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from redis import Redis, RedisError

from metrofit.inputs.request import FitRequest
from metrofit.inputs.settings import Settings
from metrofit.packing import pack, unpack
from metrofit.pipeline import Event, Found, Job, Plan
from metrofit.results.posterior import Ensemble
from metrofit.results.schema import Result
from metrofit_worker.store import layout, records
from metrofit_worker.store.layout import Message

_RENEW_SECONDS = 1
_FEW_SEARCHES = 3  # more than this wait behind small fits

log = logging.getLogger(__name__)


class FitEndedError(Exception):
    """The fit was cancelled or deleted, or the lease was lost, while a job was at work."""


class JobStore:
    def __init__(self, redis_url: str) -> None:
        self.redis: Any = Redis.from_url(redis_url, **layout.CLIENT_OPTIONS)

    @contextmanager
    def claim(self, message: Message) -> Iterator["Lease | None"]:
        """Hold a job's lease, renewing it meanwhile. A stale or repeated message gets `None`."""
        holder = secrets.token_hex(8)
        formats = records.FORMAT, records.WORK_FORMAT
        reply = self.run("claim", message.fit_id, message.job, message.slice, holder, *formats)
        claims, *stored = reply or [0]
        if claims > 1:
            outcome = "is taken up again" if stored else "fails"
            log.warning("Fit %s lost its worker at %s, and %s", *message[:2], outcome)
        if not stored:
            yield None
            return
        job, released = stored.pop(0).decode(), threading.Event()

        def renew() -> None:
            while not released.wait(_RENEW_SECONDS):
                with suppress(RedisError):
                    self.run("renew", message.fit_id, job, holder)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield Lease(self, message.fit_id, job, holder, *stored)
        finally:
            released.set()

    def run(self, name: str, *arguments: object) -> Any:
        return self.redis.register_script(layout.script(name))(args=arguments)


@dataclass(frozen=True)
class Lease:
    """The right to commit to one job. Each commit returns the messages for the work it opens."""

    store: JobStore
    fit_id: str
    job: str
    holder: str
    packed_plan: bytes | None
    packed_run: bytes | None

    def is_held(self) -> bool:
        """Say whether a commit would still count. While Redis is away, it may yet."""
        with suppress(RedisError):
            holder = self.store.redis.hget(layout.work_key(self.fit_id), f"{self.job}:holder")
            return bool(holder == self.holder.encode())
        return True

    def request(self) -> FitRequest:
        settings, points = self._read(layout.fit_key(self.fit_id), ["request", "points"])
        return records.read_request(Settings.model_validate_json(settings), points)

    def plan(self) -> Plan:
        assert self.packed_plan is not None, "only the plan job comes before the plan"
        return unpack(self.packed_plan, Plan)

    def run(self) -> Job | None:
        return None if self.packed_run is None else unpack(self.packed_run, Job)

    def runs(self, jobs: list[str]) -> list[Job]:
        packed = self._read(layout.work_key(self.fit_id), [f"{job}:run" for job in jobs])
        return [unpack(run, Job) for run in packed]

    def searches(self, jobs: list[str]) -> list[Found] | None:
        """Return what these jobs found, or `None` if they have not been opened yet."""
        fields = [f"{job}:run" for job in jobs]
        packed = self.store.redis.hmget(layout.work_key(self.fit_id), fields) if jobs else []
        return [unpack(found, Found) for found in packed] if all(packed) else None

    def commit_searches(self, jobs: list[str]) -> list[Message]:
        priority = layout.URGENT if len(jobs) <= _FEW_SEARCHES else layout.PATIENT
        return self._commit("fork", "", layout.PLAN, priority, *jobs)

    def commit_search(self, found: Found) -> list[Message]:
        return self._commit("last_slice", pack(found), layout.URGENT)

    def commit_plan(self, plan: Plan, priority: int) -> list[Message]:
        return self._commit("fork", pack(plan), layout.COMPARE, priority, *plan.jobs)

    def commit_slice(self, run: Job, events: list[Event]) -> list[Message]:
        news = [(e.kind, json.dumps(e.payload(), separators=(",", ":"))) for e in events]
        action, priority = (
            ("last_slice", layout.URGENT) if run.finished else ("slice", layout.PATIENT)
        )
        return self._commit(action, pack(run), priority, *(part for pair in news for part in pair))

    def commit_result(self, result: Result, ensemble: Ensemble) -> list[Message]:
        return self._commit("result", result.model_dump_json(), pack(ensemble))

    def commit_failure(self, message: str) -> list[Message]:
        return self._commit("failure", message)

    def _read(self, key: str, fields: list[str]) -> list[bytes]:
        values: list[bytes] = self.store.redis.hmget(key, fields)
        if not all(values):
            raise FitEndedError
        return values

    def _commit(self, action: str, *arguments: object) -> list[Message]:
        reply = self.store.run("commit", self.fit_id, self.job, self.holder, action, *arguments)
        return layout.to_messages(reply)
