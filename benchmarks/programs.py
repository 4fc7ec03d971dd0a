"""The programs that benchmarks run: a server, a command, and Python processes of their own."""

import multiprocessing
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.pool import Pool
from typing import Any

from benchmarks.points import Sample
from tests.harness import Server, environment


@contextmanager
def fresh_server(workers: int = 2) -> Iterator[Server]:
    """Run `metrofit serve` on an empty data folder."""
    with tempfile.TemporaryDirectory() as folder, Server(folder, "--workers", workers) as server:
        yield server


def fit_over_rest(server: Server, sample: Sample, seed: int) -> dict[str, Any]:
    """Ask for the default fit, and wait for it in the same call."""
    fit = server.submit(sample.request(seed=seed), wait=50)
    assert fit["status"] == "done", fit
    return fit


def run(*command: object, seconds: float | None = None) -> None:
    """Run a command that must succeed. After `seconds` it is killed, with a `TimeoutError`."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=environment(), capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    assert done.returncode == 0, done.stderr.decode()


def fresh_processes(count: int) -> Pool:
    """Start a pool from a fork server, since a spawned process would inherit our peak memory."""
    return multiprocessing.get_context("forkserver").Pool(count)
