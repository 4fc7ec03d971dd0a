"""Requests just past each limit, and worse, for the tests and the benchmark."""

import http.client
import io
import json
import zipfile
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from metrofit import limits
from tests.service.requests import LINE

_FORM = {"Content-Type": "multipart/form-data; boundary=b"}


class Oversized(NamedTuple):
    name: str
    path: str  # {} is a finished fit's id
    make: Callable[[], dict]  # httpx's arguments, made only when they are wanted
    words: str  # by which the refusal names the limit
    status: int = 422


def announce(server, path, length):
    """Return the status of the reply to a request whose body is announced but never sent."""
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    try:
        connection.request("POST", path, headers=_FORM | {"Content-Length": str(length)})
        return connection.getresponse().status
    finally:
        connection.close()


def _json(fields):
    return {"content": json.dumps(fields, separators=(",", ":")).encode()}


def _fit(name, words, make):
    return Oversized(name, "/api/fits", lambda: _json(LINE | make()), words)


def _raw(name, words, make):
    return Oversized(name, "/api/fits", lambda: {"content": make()}, words)


def _file(name, words, make):
    return Oversized(name, "/api/fits/upload", lambda: {"files": {"file": make()}}, words)


def _query(name, words, make):
    return Oversized(name, f"/api/fits/{{}}/{name}", lambda: _json(make()), words)


def _chunked(name, path, start=b""):
    def make():
        chunks = iter([start, *[b"1" * 10**6] * (limits.MAX_BYTES // 10**6 + 1)])
        return {"content": chunks, "headers": _FORM}

    return Oversized(name, path, make, "100 MB", 413)


def _swelling_workbook():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        workbook.writestr("xl/workbook.xml", bytes(limits.MAX_BYTES + 1))
    return packed.getvalue()


def _broken_form():
    return {"content": b"--b\r\n" + b"no header" * 10**5, "headers": _FORM}


def _names(count):
    return dict.fromkeys(map(str, range(count)), 0)


_TOO_MANY = limits.MAX_POINTS + 1
_FILE_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'

OVERSIZED = [
    _fit("points", "1,000,000", lambda: {"x": [0.5] * _TOO_MANY, "y": [0.5] * _TOO_MANY}),
    _fit("degree", "20", lambda: {"degrees": [21]}),
    _fit("models", "32", lambda: {"degrees": [1], "formulas": ["a*x"] * 32}),
    _fit("chains", "256", lambda: {"chains": 257}),
    _fit("draws", "20,000,000", lambda: {"draws": 5_000_001}),
    _fit("formula's length", "500", lambda: {"formulas": ["a*x" + "+x" * 10**6]}),
    _fit("parameters", "20", lambda: {"formulas": ["+".join(f"a{k}*x" for k in range(21))]}),
    _fit("title", "500", lambda: {"title": "t" * 10**7}),
    _fit("one long name", "not a field", lambda: {"n" * 10**7: 1}),
    _fit("many names", "5,000", lambda: _names(100_000)),
    _fit("many texts", "105,000", lambda: {"x": ["0.5"] * limits.MAX_POINTS}),
    _raw("many values", "1,000,000", lambda: b"[" + b"0," * 10_000_000),
    _raw("many lists", "1,000,000", lambda: b"[" + b"[]," * 2_000_000),
    _raw("deep lists", "limit", lambda: b"[" * 500_000),
    _raw("deep objects", "limit", lambda: b'{"x":' * 4_000),
    _chunked("chunked JSON", "/api/fits"),
    _chunked("chunked file", "/api/fits/upload", _FILE_PART),
    Oversized("broken form", "/api/tables", _broken_form, "form cannot be read"),
    _file("rows", "1,000,000", lambda: b"1,2\n" * _TOO_MANY),
    _file("unpacked size", "100 MB", _swelling_workbook),
    _query("predict", "100,000", lambda: {"x": [0.5] * (limits.MAX_PREDICTIONS + 1)}),
    _query("predict", "100,000", lambda: {"x": ["2026-01-02"] * (limits.MAX_PREDICTIONS + 1)}),
    _query("predict", "100,000", lambda: {"x": ["2026-01-02"] * 2 * limits.MAX_PREDICTIONS}),
    _query("invert", "1,000", lambda: {"y": [0.5] * (limits.MAX_INVERSIONS + 1)}),
    _query("derive", "500", lambda: {"expression": "c0" + "+c1" * 10**6}),
]
