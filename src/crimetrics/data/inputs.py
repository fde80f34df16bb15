"""Describing a column as a model's input, so that new people's values can be read alike."""

import math

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.column import Column
from crimetrics.data.encoding import LARGEST_NUMBER, Input
from crimetrics.data.roles import Categories, Ordered
from crimetrics.data.text import caseless


def input_of(column: Column, found: Floats | Ordered | Categories) -> tuple[Input, Floats]:
    gaps = bool(column.missing.any())
    if isinstance(found, np.ndarray):
        return Input(column.name, column.label, "number", *_rounded_range(column.numbers), gaps), found + 0.0
    if isinstance(found, Ordered):
        values, levels = found.values, found.labels
    else:
        values, levels = np.where(found.codes < 0, np.nan, found.codes), dict(enumerate(found.labels))
    code_of = {caseless(text): column.code_text(index) for index, text in enumerate(column.shown)}
    return Input(
        column.name,
        column.label,
        "ordered" if isinstance(found, Ordered) else "category",
        float(min(levels, default=0)),
        float(max(levels, default=0)),
        gaps,
        tuple(levels.values()),
        tuple(map(float, levels)),
        tuple(code_of.get(caseless(level), level) for level in levels.values()),
    ), values


def _rounded_range(numbers: Floats) -> tuple[float, float]:
    low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
    if not 1 / LARGEST_NUMBER < high - low < LARGEST_NUMBER:
        return low, high
    digits = 1 - math.floor(math.log10(high - low))
    ends = math.floor(low * 10.0**digits), math.ceil(high * 10.0**digits)
    return min(low, round(ends[0] / 10.0**digits, digits)), max(high, round(ends[1] / 10.0**digits, digits))
