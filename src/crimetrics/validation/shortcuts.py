"""AUCs of arrays. Plain numbers need neither pandas nor the file reader."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.errors import InputError
from crimetrics.evaluation.reasons import about_auc, about_difference, noted
from crimetrics.report.wording import counted
from crimetrics.stats.auc import auc, auc_from, difference_from, has_both_classes, placements
from crimetrics.stats.estimate import Estimate, Interval


@dataclass(frozen=True)
class Auc(Estimate):
    n: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class AucTest:
    difference: float | None
    ci: Interval | None
    p: float | None
    a: Estimate
    b: Estimate
    n: int
    notes: tuple[str, ...]


def one_auc(y: Any, score: Any, ids: Any) -> Auc:
    event, (values,), people, notes = _complete_rows(y, {"score": score}, ids)
    area = auc(event, values, people)
    return Auc(area.estimate, area.ci, area.se, len(event), (*notes, *noted("score", about_auc(area))))


def two_aucs(y: Any, a: Any, b: Any, ids: Any) -> AucTest:
    event, scores, people, notes = _complete_rows(y, {"a": a, "b": b}, ids)
    if not has_both_classes(event):
        unknown = Estimate(None)
        return AucTest(
            None, None, None, unknown, unknown, len(event), (*notes, *noted("a and b", about_auc(unknown)))
        )
    placed = [placements(event, score) for score in scores]
    first, second = (auc_from(event, each, people) for each in placed)
    gap = difference_from(event, placed[0] - placed[1], people)
    notes += (
        noted("a", about_auc(first)) + noted("b", about_auc(second)) + noted("a and b", about_difference(gap))
    )
    return AucTest(gap.difference, gap.ci, gap.p, first, second, len(event), tuple(notes))


def _complete_rows(
    y: Any, scores: dict[str, Any], ids: Any
) -> tuple[Bools, list[Floats], Ints | None, list[str]]:
    _check_aligned({"y": y, **scores, **({} if ids is None else {"id": ids})})
    outcome, columns = _numbers("y", y), [_numbers(name, values) for name, values in scores.items()]
    complete = ~np.isnan(outcome)
    event = outcome == 1
    if (odd := complete & ~event & (outcome != 0)).any():
        raise InputError(
            f"y must be 0/1, true/false or yes/no, but holds {outcome[odd][0]:g} at position {odd.argmax()}. "
            "Pass a comparison, such as y == 2.",
            "y",
        )
    for column in columns:
        complete &= ~np.isnan(column)
    people = None if ids is None else _people(ids)
    if complete.all():
        return event, columns, people, []
    if not complete.any():
        raise InputError("No row has both an outcome and a score. Check for missing values.", "y")
    note = f"{counted(int((~complete).sum()), 'row')} with a missing value left out."
    return (
        event[complete],
        [each[complete] for each in columns],
        None if people is None else people[complete],
        [note],
    )


def _check_aligned(given: dict[str, Any]) -> None:
    lengths = {}
    for name, values in given.items():
        sized = hasattr(values, "__len__") and not isinstance(values, str | bytes | dict | set)
        if not sized or len(getattr(values, "shape", (0,))) != 1 or not len(values):
            raise InputError(f"{name} must be a list, array or Series with one value per row.", name)
        lengths[name] = len(values)
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The lengths differ: {sizes}. Give one value per row in each.", "y")
    indexes = [values.index for values in given.values() if hasattr(values, "iloc")]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and index.isin(indexes[0]).all():
            raise InputError(
                "The Series hold the same rows in different orders. Align them, or pass .to_numpy().", "y"
            )


def _numbers(name: str, values: Any) -> Floats:
    plain = None
    if getattr(getattr(values, "dtype", None), "name", "") != "category" and not np.ma.is_masked(values):
        try:
            plain = np.asarray(values)
        except ValueError:
            plain = np.empty((0, 0))
        if plain.ndim != 1:
            raise InputError(f"{name} must hold one value per row, not lists.", name)
    if plain is None or plain.dtype.kind not in "biuf":
        return _read_as_column(name, values)
    numbers = plain.astype(float, copy=False)
    if plain.dtype.kind == "f" and (infinite := np.isinf(numbers)).any():
        raise InputError(f"{name} is infinite at position {infinite.argmax()}. Give finite numbers.", name)
    return numbers


def _read_as_column(name: str, values: Any) -> Floats:
    """Words, categoricals and mixed types get the same reading as a file's column."""
    import pandas as pd

    from crimetrics.data.loading import load
    from crimetrics.data.roles import as_binary, as_ordered

    frame: Any = values.to_frame(name) if hasattr(values, "to_frame") else pd.DataFrame({name: values})
    # The second column keeps a row whose only value is missing from being taken for an empty line.
    frame = frame.assign(row=0) if hasattr(frame, "assign") else frame.with_row_index("row")
    column = load(frame, {name: name, "row": "row"}, missing="none").one(name)
    return as_binary(column).values if name == "y" else as_ordered(column).values


def _people(ids: Any) -> Ints:
    import pandas as pd

    people, _ = pd.factorize(np.asarray(ids, dtype=object))
    if (people < 0).any():
        raise InputError(f"id is missing at position {people.argmin()}. Every row needs one.", "id")
    return people
