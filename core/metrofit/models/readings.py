"""What the readings show before any curve is fitted: their rounding, and any far from the rest."""

import numpy as np

from metrofit.arrays import Array, Mask

_MANY_EQUAL = 0.75  # readings with no greater share of distinct values are taken to be rounded


def reading_step(y: Array) -> float:
    """Return the step to which the readings were rounded, or 0 unless many of them are equal."""
    levels, counts = np.unique(y, return_counts=True)
    if not 1 < len(levels) <= _MANY_EQUAL * len(y):
        return 0.0
    step = float(np.diff(levels).min())
    # One odd reading among equal ones is a step only if it is off by a few last digits.
    lone = len(levels) == 2 and counts.min() == 1
    return 0.0 if lone and step > 5.5 * last_digit(levels) else step


def last_digit(values: Array) -> float:
    """Return the place value, at most 1, of the last digit that some numbers are written with."""
    places = [0]
    for value in values[:100].tolist():
        digits, _, exponent = np.format_float_scientific(value, trim="-").partition("e")
        places.append(int(exponent) - len(digits.partition(".")[2]))
    return float(10.0 ** min(places))


def far_from_the_rest(values: Array, gap: float) -> tuple[Mask, float]:
    """Mark up to a fifth of the values, if `gap` times further from the median than any other.

    Also returns how far the furthest of the others is.
    """
    distances = np.abs(values / 2 - np.median(values) / 2)
    first = -(len(values) // 5 + 1)
    outer = np.sort(np.partition(distances, first)[first:])
    jumps = np.flatnonzero((outer[1:] > gap * outer[:-1]) & (outer[:-1] > 0))
    reach = outer[jumps[0]] if len(jumps) else outer[-1]
    return distances > reach, 2 * float(reach)
