"""A long block of clean rows, read at once by Arrow.

This is only a shortcut. Whatever needs judging is left to be read row by row: the odd lines of a
block if they can be sifted out, and otherwise all of it.
"""

import os
import re
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from metrofit.arrays import Array
from metrofit.inputs.reading.cells import SUMMARY
from metrofit.inputs.reading.dates import Dates
from metrofit.inputs.reading.grid import GAPS, SPACES, Block
from metrofit.inputs.reading.numbers import Numbers
from metrofit.inputs.reading.sifting import sift
from metrofit.inputs.reading.table import Column, Table
from metrofit.inputs.reading.values import Field, Piece, Values

_WORTHWHILE = 200_000  # bytes; fewer are read in less time than Arrow takes to import
_THREADS = 4
_ZONED = re.compile(r":[\d.]+(?:Z|[-+][\d:]+)$")
_NOT_A_POINT = rf"^\s*(?:[#%!]|//|$|(?:{SUMMARY.pattern})\s*$)"


def read_pieces(
    table: Table, fields: list[Field], by: Column | None
) -> Generator[Piece, None, None]:
    """Yield the table in order, with the values of its clean rows."""
    if len(table.grid.content) < _WORTHWHILE or not _suits_arrow(table, fields, by):
        yield from table.blocks
        return
    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
        for pieces in pool.map(lambda block: _read_block(table, block, fields, by), table.blocks):
            yield from pieces


def _suits_arrow(table: Table, fields: list[Field], by: Column | None) -> bool:
    typed = all(_arrow_type(table, field) is not None for field in fields)
    apart = all(field.column != by for field in fields)
    parted = table.grid.separator != GAPS and table.grid.separator.isascii()
    return typed and apart and parted and len(_decimals(fields)) <= 1


def _decimals(fields: list[Field]) -> set[str]:
    notations = (field.notation for field in fields)
    return {each.decimal for each in notations if isinstance(each, Numbers) and each.decimal}


def _read_block(table: Table, block: Block, fields: list[Field], by: Column | None) -> list[Piece]:
    if values := _read_clean(table, block, fields, by):
        return [values]
    sifted = sift(table, block, fields)
    if sifted and (values := _read_clean(table, sifted.usual, fields, by)):
        return list(sifted.interleave(values))
    return [block]


def _read_clean(
    table: Table, block: Block, fields: list[Field], by: Column | None
) -> Values | None:
    import pyarrow as pa

    types = {str(field.column.position): _arrow_type(table, field) for field in fields}
    labels = str(next(column for column in table.columns if column.kind != "empty").position)
    texts = dict.fromkeys([labels, *([str(by.position)] if by else [])], pa.string())
    try:
        cells = _parse(table, block.content, texts | types, min(_decimals(fields), default="."))
    except pa.ArrowInvalid:
        return None
    if len(cells) != block.height:
        return None
    if labels not in types and _any_match(cells[labels], _NOT_A_POINT):
        return None
    numbers = np.array([_as_floats(cells[str(field.column.position)]) for field in fields])
    if not np.isfinite(numbers).all() and (np.isinf(numbers) | np.isnan(numbers).all(axis=0)).any():
        return None
    groups = [group.strip() for group in cells[str(by.position)].to_pylist()] if by else []
    return Values(np.arange(block.line, block.line + block.height), numbers, groups)


def _arrow_type(table: Table, field: Field) -> Any:
    import pyarrow as pa

    if isinstance(field.notation, Dates):
        zoned = any(map(_ZONED.search, table.samples[field.column.position][:1]))
        return pa.timestamp("us", "UTC" if zoned else None)
    if isinstance(field.notation, Numbers) and not field.notation.unit:
        return pa.float64() if field.notation.decimal else pa.int64()
    return None


def _parse(table: Table, rows: memoryview, types: dict[str, Any], decimal: str) -> Any:
    import pyarrow as pa
    from pyarrow import csv

    separator = table.grid.separator
    content = _single_spaced(bytes(rows)) if separator == SPACES else rows
    names = [str(index) for index in range(len(table.model.cells))]
    if types.keys() - names:
        raise pa.ArrowInvalid
    return csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(delimiter=separator or "\t", ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            decimal_point=decimal,
            null_values=["", "NA"],
        ),
    )


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")


def _any_match(cells: Any, pattern: str) -> bool:
    from pyarrow import compute

    matches = compute.match_substring_regex(cells, pattern, ignore_case=True)
    return bool(compute.any(matches).as_py())


def _as_floats(cells: Any) -> Array:
    """Return numbers as they are and dates as seconds, with NaN for a gap."""
    values = cells.to_numpy()
    if values.dtype.kind == "M":
        values = (values - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return np.asarray(values, np.float64)
