"""The matrix's column for REST: from sending a request to the last byte of its answer."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from benchmarks.matrix.features import Export, Fitting, Question, Reading, Task
from benchmarks.matrix.interface import CAP_SECONDS, Given
from benchmarks.programs import fit_over_rest
from benchmarks.timing import milliseconds
from tests.harness import Server


def over_rest(server: Server, task: Task, given: Given, seed: int) -> float:
    with deleting_fits(server):
        request = _prepare(server, task, given, seed)
        return milliseconds(lambda: _send(server, request))


@contextmanager
def deleting_fits(server: Server) -> Iterator[None]:
    """Delete the server's fits on leaving, which also stops any that still runs."""
    try:
        yield
    finally:
        for fit in server.client.get("/api/fits").json()["fits"]:
            server.client.delete(f"/api/fits/{fit['id']}")


def _prepare(server: Server, task: Task, given: Given, seed: int) -> httpx.Request:
    def build(method: str, path: str, **parts: object) -> httpx.Request:
        return server.client.build_request(method, f"/api/{path}", timeout=CAP_SECONDS, **parts)

    def finished_fit() -> str:
        return f"fits/{fit_over_rest(server, given.sample, seed)['id']}"

    match task:
        case Fitting(settings):
            fields = given.sample.request(**settings, seed=seed)
            return build("POST", f"fits?wait={CAP_SECONDS}", json=fields)
        case Reading():
            return build(
                "POST", "tables", files={"file": (given.path.name, given.path.read_bytes())}
            )
        case Question(name, field, value):
            fields = {field: value if isinstance(value, str) else [value]}
            return build("POST", f"{finished_fit()}/{name}", json=fields)
        case Export(file):
            return build("GET", f"{finished_fit()}/{file}")


def _send(server: Server, request: httpx.Request) -> None:
    try:
        response = server.client.send(request)
    except httpx.TimeoutException:
        raise TimeoutError from None
    if response.status_code == httpx.codes.ACCEPTED:  # The wait ran out.
        raise TimeoutError
    assert response.is_success, response.text
    if request.url.path == "/api/fits":
        assert response.json()["status"] == "done", response.text
