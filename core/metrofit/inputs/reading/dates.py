"""Dates and times as people write them, as seconds from the start of 1970."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from metrofit.inputs.reading.numbers import plain
from metrofit.inputs.timeline import DAY, EPOCH, to_seconds

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?"
_TIME = rf"(?P<time>(?:T|,? +){_CLOCK}(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"

_YEAR_FIRST = re.compile(
    rf"(?P<year>[12]\d{{3}})(?P<mark>[-/]|\.(?=\d+\.))(?P<month>\d\d?)"
    rf"(?:(?P=mark)(?P<day>\d\d?){_TIME})?",
    re.I,
)
# 21-03-04 is left out, since its year may be at either end.
_YEAR_LAST = re.compile(
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}}|(?<!-)\d\d){_TIME}",
    re.I,
)
_IN_WORDS = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:(?:{_DAY}[- /]?)?{_MONTH},?[- /]?\d{{4}}|{_DAY}[- /]{_MONTH}[- /]\d\d"
    rf"|{_MONTH} {_DAY},? \d{{4}}|\d{{4}}[- ]{_MONTH}(?:[- ]\d\d?)?|\d\d?/\d{{4}}){_TIME}",
    re.I,
)
_TIME_OF_DAY = re.compile(
    r"(?P<hours>\d{1,4}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?",
    re.I,
)
COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d")  # a date only if its header says so

_CENTURY_TURN = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def is_date(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in (_YEAR_FIRST, _YEAR_LAST, _IN_WORDS))


def is_time(cell: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(cell))


def has_two_dates(cell: str) -> bool:
    """Whether day and month could be swapped. Where dates have points, the day is always first."""
    found = _YEAR_LAST.fullmatch(plain(cell))
    return bool(found and found["mark"] != "." and int(found["first"]) != int(found["second"]))


def shown_day_first(cells: Iterable[str]) -> bool | None:
    """Return the order that the first number past 12 demands, if there is one."""
    for found in map(_YEAR_LAST.fullmatch, map(plain, cells)):
        if found and (int(found["first"]) > 12) != (int(found["second"]) > 12):
            return int(found["first"]) > 12
    return None


class Dates(NamedTuple):
    """How one column writes its dates."""

    day_first: bool | None  # `None` if nothing has shown it

    def read(self, cell: str) -> float | None:
        text = plain(cell)
        if found := _YEAR_LAST.fullmatch(text):
            if self.day_first is None and has_two_dates(text):
                return None
            day, month = found.group("first", "second")
            if self.day_first is False:
                day, month = month, day
            return _seconds(_iso(found["year"], month, day), found["time"])
        if found := _YEAR_FIRST.fullmatch(text):
            return _seconds(_iso(*found.group("year", "month", "day")), found["time"])
        if found := _IN_WORDS.fullmatch(text):
            return _seconds(text.removesuffix(found["time"] or ""), found["time"])
        return _seconds(text, None) if COMPACT.fullmatch(text) else None

    def complaint(self, cell: str) -> str:
        if _YEAR_LAST.fullmatch(plain(cell)):
            order = "month" if self.day_first is False else "day"
            return f"is not a date with the {order} first. Correct it, or set day_first"
        return "is not a date. Write it like 2021-03-04"


class Times:
    """Times of day, or lengths of time, as hours:minutes or hours:minutes:seconds."""

    def read(self, cell: str) -> float | None:
        if not (found := _TIME_OF_DAY.fullmatch(plain(cell))):
            return None
        hours = int(found["hours"])
        if found["half"]:
            hours = hours % 12 + 12 * (found["half"].lower() == "p")
        seconds = float((found["seconds"] or "0").replace(",", "."))
        return 3600 * hours + 60 * int(found["minutes"]) + seconds

    def complaint(self, cell: str) -> str:
        return "is not a time. Write it like 14:30:00"


def _iso(year: str, month: str, day: str | None) -> str:
    century = "" if len(year) == 4 else "20" if int(year) < _CENTURY_TURN else "19"
    return f"{century}{year}-{month:0>2}-{day or '1':0>2}"


def _seconds(date: str, time: str | None) -> float | None:
    try:
        return to_seconds(datetime.fromisoformat(date + (time or "")))
    except ValueError:
        midnight, since = _parsed(date), _parsed(f"{EPOCH.date()}{time or ''}")
        return None if midnight is None or since is None else midnight + since


@lru_cache(maxsize=DAY)
def _parsed(text: str) -> float | None:
    """Read what is not ISO. That is slow, but a column repeats its dates and its times of day."""
    from dateutil.parser import parse

    try:
        moment = parse(text, default=EPOCH)
    except (ValueError, OverflowError):
        return None
    # dateutil would rather swap day and month than refuse a 13th month.
    written = _YEAR_FIRST.fullmatch(text)
    return None if written and int(written["month"]) != moment.month else to_seconds(moment)
