"""A Celery task that does nothing, on a Redis like the server's. As a program, it is the worker."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from celery import Celery, signals

from metrofit_backend.launcher.private_redis import answers, private_redis
from tests.harness import Daemon, eventually

_TASK = "nothing"


@contextmanager
def empty_task() -> Iterator[Callable[[], None]]:
    """Start Redis and a worker. Gives a function that sends the task and waits for its result."""
    with tempfile.TemporaryDirectory() as folder, private_redis(Path(folder), None) as redis:
        eventually(lambda: answers(redis.url))
        with Daemon([sys.executable, "-m", __name__, redis.url]), _create_app(redis.url) as app:
            yield lambda: app.tasks[_TASK].delay().get(timeout=30)


def _create_app(redis_url: str) -> Celery:
    url = redis_url.replace("unix://", "redis+socket://")
    app = Celery(backend=url, set_as_current=False)
    # The read and write settings, unlike `broker_url`, do not yield to the environment.
    app.conf.update(broker_read_url=url, broker_write_url=url, worker_redirect_stdouts=False)

    @app.task(name=_TASK, shared=False)
    def nothing() -> None:
        pass

    return app


if __name__ == "__main__":
    signals.worker_ready.connect(lambda **_: print("The worker is ready", flush=True), weak=False)
    _create_app(sys.argv[1]).Worker(pool="prefork", concurrency=2).start()
