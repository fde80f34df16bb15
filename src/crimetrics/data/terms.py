"""A formula's right-hand side as a list of terms. Only formulaic's parser is used, never its evaluator."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from crimetrics.arrays import Floats
from crimetrics.data import limits
from crimetrics.data.expressions import columns_in, evaluate, quote_name, rename
from crimetrics.data.names import Header
from crimetrics.data.text import caseless, flag, quoted, tidy
from crimetrics.errors import InputError


@dataclass(frozen=True)
class Factor:
    """A column (`age`), a column taken as categories (`C(site)`), or arithmetic (`log(age)`)."""

    kind: Literal["column", "categories", "expression"]
    text: str
    """The column's name, or the expression."""

    @property
    def name(self) -> str:
        return self.text.replace("`", "") if self.kind == "expression" else self.text

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_in(self.text) if self.kind == "expression" else (self.text,)

    def evaluate(self, values: Mapping[str, ArrayLike]) -> Floats:
        """The factor's number in each row, from the numbers of its columns."""
        if self.kind == "expression":
            return evaluate(self.text, values)
        return np.asarray(values[self.text], dtype=float)


Term = tuple[Factor, ...]
"""Factors that are multiplied. The intercept is always there, and is not listed."""


def parse_formula(formula: str, option: str = "formula", header: Header | None = None) -> tuple[Term, ...]:
    """The terms, main effects first. With a header, columns take the names that it gives them."""
    try:
        text, columns = _prepared(formula, header.names if header else ())
        terms = [tuple(_factor(part, columns) for part in term) for term in _expanded(text)]
        if len(terms) > limits.MAX_FORMULA_TERMS:
            raise _too_many_terms()
    except InputError as error:
        raise InputError(f"{flag(option)} {quoted(formula)}: {error}", option) from error
    if header:
        terms = [tuple(_as_in(header, factor, option) for factor in term) for term in terms]
    distinct = {frozenset(term): tuple(dict.fromkeys(term)) for term in terms}
    return tuple(sorted(distinct.values(), key=len))


def columns_used(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for factor in term for name in factor.columns))


def mentions(formula: str, names: Iterable[str]) -> bool:
    """Whether any of these names is a word of the formula."""
    text = caseless(formula)
    words = (caseless(name) for name in names if any(map(str.isalpha, name)))
    return any(word in text and re.search(_whole(re.escape(word)), text) for word in words)


def _whole(pattern: str) -> str:
    return rf"(?<![\w.`])(?:{pattern})(?![\w.`])"


def _prepared(formula: str, names: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The formula with a plain alias for each column, which formulaic cannot misread, and the aliases."""
    if len(formula) > limits.MAX_FORMULA_LENGTH:
        raise InputError(f"it is longer than {limits.MAX_FORMULA_LENGTH:,} characters, the limit.")
    text = with_backticks(tidy(formula).removeprefix("~").strip() or "1", names)
    text = re.sub(r"(`[^`]*`)|[\^²³]", lambda m: m[1] or {"^": "**", "²": "**2", "³": "**3"}[m[0]], text)
    aliases: dict[str, str] = {}
    text = rename(text, lambda name: aliases.setdefault(name, f"x{len(aliases)}"))
    # In formula notation age**2 is age crossed with itself, which is age: nobody means that.
    power = r"(?<![\w.])(?:[\w.]+\([^()]*\)|x\d+)\s*\*\*\s*[\d.]+"
    text = re.sub(power, lambda match: match[0] if _depth(match) else f"I({match[0]})", text)
    return text, {alias: name for name, alias in aliases.items()}


def with_backticks(text: str, names: Sequence[str]) -> str:
    """The formula with backticks around the names that need them, such as those with spaces."""
    present = [name for name in names if any(map(str.isalpha, name)) and name.lower() in text.lower()]
    awkward = sorted((name for name in present if quote_name(name) != name), key=len, reverse=True)
    if not awkward:
        return text
    pattern = rf"(`[^`]*`)|{_whole('|'.join(map(re.escape, awkward)))}"
    return re.sub(pattern, lambda match: match[1] or f"`{match[0]}`", text, flags=re.IGNORECASE)


def _depth(match: re.Match[str]) -> int:
    """How many function calls are open where the match starts."""
    calls: list[bool] = []
    for bracket in re.findall(r"\w?\(|\{|[)}]", match.string[: match.start()]):
        calls = calls[:-1] if bracket in ")}" else [*calls, bracket != "("]
    return sum(calls)


def _expanded(text: str) -> list[list[str]]:
    """The factors of each term but the intercept."""
    # formulaic takes longer to import than most analyses take to run, and a plain sum does not need it.
    if re.fullmatch(r"x\d+(?: ?\+ ?x\d+)*", text):
        return [[alias] for alias in dict.fromkeys(re.findall(r"x\d+", text))]
    terms = _parse(text)
    if not any(str(term) == "1" for term in terms):
        raise InputError("the intercept cannot be removed. Leave out the 0 or -1.")
    return [[factor.expr for factor in term.factors] for term in terms if str(term) != "1"]


def _parse(text: str) -> list[Any]:
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    parser = DefaultFormulaParser(feature_flags=set())
    try:
        if _most_terms(parser.get_ast(text)) > 100 * limits.MAX_FORMULA_TERMS:
            raise _too_many_terms()
        return list(parser.get_terms(text).root)
    except InputError:
        raise
    except (FormulaicError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(
            "this is not a formula's right-hand side. Write it like age + sex*need + log(priors + 1), "
            "with arithmetic inside I() and `backticks` around an unusual name."
        ) from error


def _too_many_terms() -> InputError:
    return InputError(f"it has more than {limits.MAX_FORMULA_TERMS} terms, the limit. Use fewer.")


def _most_terms(node: Any) -> float:
    """A bound on the work of expanding a formula, which grows exponentially with * and ^."""
    if not hasattr(node, "args"):
        return 1
    sizes = [_most_terms(argument) for argument in node.args]
    if node.operator.symbol in ("**", "^"):
        power = str(getattr(node.args[1], "token", ""))
        return min(max(sizes[0], 2), 1e6) ** min(int(power), 30)
    if node.operator.symbol in ("+", "-"):
        return sum(sizes)
    return math.prod(sizes) + (0 if node.operator.symbol == ":" else sum(sizes))


def _factor(text: str, columns: Mapping[str, str]) -> Factor:
    if text in columns:
        return Factor("column", columns[text])
    if categories := re.fullmatch(r"(?:C|factor)\((x\d+)\)", text):
        return Factor("categories", columns[categories[1]])
    expression = rename(text, lambda alias: columns.get(alias, alias))
    if not columns_in(expression):
        raise InputError(f"{quoted(expression)} uses no column. Put arithmetic inside I(), as in I(age/10).")
    return Factor("expression", expression)


def _as_in(header: Header, factor: Factor, option: str) -> Factor:
    def proper(name: str) -> str:
        return header.names[header.find(name, option)]

    return Factor(
        factor.kind, rename(factor.text, proper) if factor.kind == "expression" else proper(factor.text)
    )


def without_coding(term: Term) -> Term:
    """Whether a column holds categories is a matter of its input, so C(site) and site are one factor."""
    return tuple(dict.fromkeys(Factor("column", f.text) if f.kind == "categories" else f for f in term))


def forced_and_computed(factors: Sequence[Factor]) -> tuple[set[str], set[str]]:
    """The columns that C() makes categories of, and those that expressions read as numbers."""
    forced = {factor.text for factor in factors if factor.kind == "categories"}
    return forced, {name for factor in factors if factor.kind == "expression" for name in factor.columns}
