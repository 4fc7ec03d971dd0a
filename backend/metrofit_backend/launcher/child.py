"""The entry point of the launcher's Python children: the API, and the worker pool.

A child takes its settings from the environment, where other users cannot read them. It prints a
line when it is ready, and stops when its standard input closes, so it never outlives the launcher.
"""

import json
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable

from metrofit_backend import tuning
from metrofit_backend.access import Access

SETTINGS_VARIABLE = "METROFIT_CHILD"
PATIENCE_SECONDS = 8  # for a child to stop by itself, before it is killed


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("metrofit_backend", "metrofit_worker"):
        logging.getLogger(package).setLevel(logging.INFO)


def run_workers(redis_url: str, processes: int, on_ready: Callable[[], None]) -> None:
    from metrofit_worker import pool

    pool.warm_up()
    tuning.before_serving()
    pool.run_pool(redis_url, processes, on_ready)


def main(role: str) -> None:
    tuning.before_imports()
    settings = json.loads(os.environ.pop(SETTINGS_VARIABLE))
    configure_logging()
    threading.Thread(target=_stop_with_launcher, daemon=True).start()
    if role == "api":
        from metrofit_backend.web.server import run_api

        listener = socket.socket(fileno=settings["listener"])
        run_api(
            listener,
            settings["redis_url"],
            settings["store_folder"],
            Access(**settings["access"]),
            _report_ready,
        )
    else:
        run_workers(settings["redis_url"], settings["workers"], _report_ready)


def _report_ready() -> None:
    print("ready", flush=True)


def _stop_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(PATIENCE_SECONDS)
    os.killpg(0, signal.SIGKILL)  # The launcher gave this process a group of its own.


if __name__ == "__main__":
    main(sys.argv[1])
