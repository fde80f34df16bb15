"""Making numbers equal that differ only by round-off, so that they tie and reach the same cut-offs."""

import numpy as np

from crimetrics.arrays import Bools, Floats

_SINGLE = float(np.finfo(np.float32).eps)
_DOUBLE = float(np.finfo(float).eps)
_SINGLE_DIGITS = 6
"""A decimal with this many digits survives single precision."""
_DOUBLE_SLACK = 1e-12
"""The relative error that sums and differences leave in double precision."""
_SINGLE_SLACK = 32 * _SINGLE
_POWERS_OF_TEN = 10.0 ** np.arange(60)
_STEPS_APART = 1_000
"""A round number explains a value only if round numbers lie this many times further apart than the two."""


def without_round_off(numbers: Floats) -> Floats:
    """0.3 for 0.30000000000000004, and for 0.30000001192092896, which is 0.3 in single precision.

    Whole numbers stay as they are, and so do measurements that merely have many digits.
    """
    rows = _has_fraction(numbers)
    if not rows.any():
        return numbers
    values, result = numbers[rows], numbers.copy()
    short, slack = _significant(values, _SINGLE_DIGITS), _DOUBLE_SLACK * np.abs(values)
    noisy = (np.abs(values - short) <= slack) | (np.abs(values - short.astype(np.float32)) <= slack)
    values = np.where(noisy, short, values)
    largest = np.abs(numbers[np.isfinite(numbers)]).max()
    on_grid = _on_decimal_grid(values, values == short, largest)
    result[rows] = _tied(values, slack) if on_grid is None else on_grid
    return result


def difference(end: Floats, start: Floats) -> Floats:
    """`end` minus `start`, whose round-off is that of the two numbers, however small their difference."""
    result = without_round_off(end - start)
    rows = _has_fraction(result)
    end, start, values = end[rows], start[rows], result[rows]
    precision = _SINGLE if _is_single(end) and _is_single(start) else 8 * _DOUBLE
    slack = precision * (np.abs(end) + np.abs(start))
    short = _rounded(values, -np.ceil(np.log10(_STEPS_APART * slack)))
    result[rows] = _tied(np.where((np.abs(values - short) <= slack) & (short != 0), short, values), slack)
    return result


def _has_fraction(numbers: Floats) -> Bools:
    return (np.abs(numbers) > 1e-30) & (numbers != np.round(numbers))


def _rounded(values: Floats, decimals: Floats) -> Floats:
    scale = _POWERS_OF_TEN.take(decimals.astype(np.intp), mode="clip")
    return np.round(values * scale) / scale


def _significant(values: Floats, digits: int) -> Floats:
    # Larger powers of ten are not exact, so dividing by them would add round-off.
    decimals = digits - 1 - np.floor(np.log10(np.abs(values)))
    return np.where(decimals <= 22, _rounded(values, decimals), values)


def _is_single(values: Floats) -> bool:
    """Whether these may have been stored in single precision, which takes up to nine digits to write."""
    values = values[_has_fraction(values)]
    short = values == _significant(values, _SINGLE_DIGITS)
    fits = (values == _significant(values, 9)) | (values == values.astype(np.float32))
    return bool(fits.all() and not (len(values) and short.all()))


def _on_decimal_grid(values: Floats, typed: Bools, largest: float) -> Floats | None:
    """The values rounded, if all are tenths, say, but for what arithmetic in single precision leaves."""
    for decimals in range(5):
        slack = min(_SINGLE_SLACK * largest, 10.0**-decimals / _STEPS_APART)
        # Most columns show at once that they are on no grid.
        for rows in (slice(100), slice(None)):
            rounded = np.round(values[rows], decimals)
            if (np.abs(values[rows] - rounded) > np.where(typed[rows], 0, slack)).any():
                break
        else:
            # A tiny risk is not 0.
            return np.where((rounded == 0) & (np.abs(values) > 8 * _DOUBLE * largest), values, rounded + 0.0)
    return None


def _tied(values: Floats, slack: Floats) -> Floats:
    """Gives one value to each run of near-equal ones, such as a third worked out in two ways."""
    ordered = np.sort(values)
    gaps = np.diff(ordered)
    if not ((gaps > 0) & (gaps <= slack.max(initial=0))).any():
        return values
    order = np.argsort(values)
    slack = slack[order]
    starts = np.append(True, gaps > slack[1:])
    first, run = np.flatnonzero(starts), np.cumsum(starts) - 1
    last = np.append(first[1:], len(values)) - 1
    # A long run is a dense measurement.
    narrow = ordered[last] - ordered[first] <= 2 * slack[first]
    result = np.empty(len(values))
    result[order] = np.where(narrow[run], ordered[(first + last) // 2][run], ordered)
    return result
