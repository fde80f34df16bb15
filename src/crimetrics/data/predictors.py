"""From the predictors that a user names, as columns or in a formula, to inputs and terms."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data import limits
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.encoding import LARGEST_NUMBER, Input
from crimetrics.data.inputs import input_of
from crimetrics.data.loading import load
from crimetrics.data.names import Spec
from crimetrics.data.roles import Categories, Ordered, as_numbers, as_predictor
from crimetrics.data.roles.categories import limited_categories, refuse_identifier
from crimetrics.data.roles.ordered import known_order
from crimetrics.data.roles.predictor import refuse_sums_of_falling_codes
from crimetrics.data.term_lists import pieces
from crimetrics.data.terms import Factor, Term, columns_used, forced_and_computed, mentions, without_coding
from crimetrics.data.text import flag
from crimetrics.errors import InputError

OPTION = "predictors"
MAX_ENCODED_COLUMNS = 2_000


@dataclass(frozen=True, eq=False)
class Predictors:
    inputs: tuple[Input, ...]
    """Sorted by name, like the terms, so that the order of the columns changes no number."""
    terms: tuple[Term, ...]
    values: Floats
    """A line for each input."""


def load_with_predictors(
    data: Any, predictors: Spec, columns: Mapping[str, Spec | None], **reading: Any
) -> Dataset:
    """Load columns, a formula, or both with commas between: `sex:priors,age^2,log1p(priors)`."""
    return load(data, columns, predictors=(OPTION, [predictors]), **reading)


def is_spelled_out(name: str, predictors: Spec) -> bool:
    """Whether the user wrote this column's name, and did not just catch it in a range or pattern."""
    return mentions(",".join(pieces(predictors)).replace("`", " "), [name])


def read_predictors(dataset: Dataset, without: Collection[str] = (), option: str = OPTION) -> Predictors:
    """The terms that use none of the columns in `without`, and their inputs."""
    columns = {column.name: column for column in dataset.many(option)}
    written = [term for term in dataset.terms[option] if not set(columns_used([term])) & set(without)]
    if not written:
        raise InputError("--predictors leaves no column to predict from. Name at least one.", OPTION)
    factors = [factor for term in written for factor in term]
    refuse_sums_of_falling_codes(columns, factors)
    forced, computed = forced_and_computed(factors)
    terms = sorted(set(map(_canonical, written)), key=lambda term: [factor.text for factor in term])

    names = sorted(columns_used(terms))
    inputs, values = [], np.empty((len(names), dataset.n))
    for at, name in enumerate(names):
        each, values[at] = input_of(columns[name], _read(columns[name], name in forced, name in computed))
        inputs.append(each)
    by_name = dict(zip(names, values, strict=True))
    for factor in dict.fromkeys(factor for term in terms for factor in term):
        _refuse_unusable(factor, by_name, columns)
    _refuse_too_wide(inputs, terms, dataset, option)
    return Predictors(tuple(inputs), tuple(terms), values)


def _canonical(term: Term) -> Term:
    return tuple(sorted(without_coding(term), key=lambda factor: factor.text))


def _read(column: Column, forced: bool, computed: bool) -> Floats | Ordered | Categories:
    if forced and computed:
        raise column.error("the formula uses it both as categories and as a number. Choose one.")
    if forced:
        categories = limited_categories(column, limits.MAX_CATEGORIES)
        return categories if column.is_numeric else _in_scale_order(categories, known_order(column))
    if computed and column.is_numeric:
        refuse_identifier(column)
        return as_numbers(column)
    found = as_predictor(column)
    if computed and isinstance(found, Categories):
        raise column.error("it holds categories, so the formula cannot calculate with it.")
    return found


def _in_scale_order(categories: Categories, scale: Ordered | None) -> Categories:
    """Low, moderate and high, which the alphabet would start at high."""
    if scale is None:
        return categories
    steps = [scale.values[(categories.codes == code).argmax()] for code in range(len(categories.labels))]
    return categories.sorted_by(steps)


def _refuse_unusable(factor: Factor, values: Mapping[str, Floats], columns: Mapping[str, Column]) -> None:
    unusable = ~(np.abs(factor.evaluate(values)) < LARGEST_NUMBER)
    for name in factor.columns:
        unusable &= ~columns[name].missing
    if unusable.any():
        advice = (
            "For counts that include 0, use log1p() for log()." if "log" in factor.text else "Rescale it."
        )
        problem = f"{factor.name} is undefined or too large there. {advice}"
        raise columns[factor.columns[0]].error(problem, unusable)


def _refuse_too_wide(inputs: Sequence[Input], terms: Sequence[Term], dataset: Dataset, option: str) -> None:
    levels = {each.name: len(each.levels) for each in inputs if each.kind == "category"}
    width = sum(math.prod(levels.get(factor.text, 1) for factor in term) for term in terms)
    if width > MAX_ENCODED_COLUMNS:
        raise InputError(
            f"With one column for each category, {flag(option)} makes {width:,} columns; the limit is "
            f"{MAX_ENCODED_COLUMNS:,}. Use fewer predictors or interactions, or merge categories.",
            option,
        )
    limits.check_size(dataset.sample.name, dataset.n, width)
