"""One option of one command: how it is read from a signature, checked and recorded."""

import difflib
import inspect
import math
import operator
import os
import re
import types
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

from crimetrics.commands.options import Ask
from crimetrics.commands.shown import Shown
from crimetrics.data.text import flag, quoted
from crimetrics.data.typed import typed_list, typed_number
from crimetrics.errors import InputError
from crimetrics.files import expanded
from crimetrics.report.call import Inline, Placeholder
from crimetrics.report.field_names import FieldName, default_label

PLAIN_TYPES = {bool: Ask("flag"), int: Ask("whole"), float: Ask("number"), str: Ask("text")}
READ_KINDS = ("data", "file")
FILE_KINDS = (*READ_KINDS, "output")
REPEATED_KINDS = ("repeated", "blocks")


@dataclass(frozen=True)
class Option:
    parameter: inspect.Parameter
    ask: Ask
    help: str
    shown: Shown = field(default_factory=Shown)

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def flag(self) -> str:
        return flag(self.name)

    @property
    def label(self) -> str:
        return self.shown.label or default_label(self.name)

    @property
    def choices(self) -> dict[str, str]:
        """The label of each choice."""
        return {name: self.shown.choices.get(name, name) for name in self.ask.choices or self.shown.choices}

    @property
    def required(self) -> bool:
        return self.parameter.default is inspect.Parameter.empty

    @property
    def positional(self) -> bool:
        return self.parameter.kind is not inspect.Parameter.KEYWORD_ONLY

    def wording(self, values: Mapping[str, Any]) -> tuple[str, str]:
        """The label and help that fit the other options' values."""
        for condition, words in self.shown.reworded.items():
            name, _, value = condition.partition("=")
            if values.get(name) == value:
                return words
        return self.label, self.help

    def field_name(self, values: Mapping[str, Any]) -> FieldName:
        choices = self.choices if self.ask.choices else {}
        return FieldName(self.wording(values)[0], self.ask.kind == "flag", choices)

    def checked(self, value: Any) -> Any:
        """The value as the command's body expects it. Choices come as the table spells them."""
        if value is None:
            if self.parameter.default is not None:
                raise InputError(f"{self.flag} needs a value.", self.name)
            return None
        if self.ask.kind in FILE_KINDS:
            at_home = isinstance(value, str | os.PathLike) and os.fspath(value).startswith("~")
            return expanded(value) if at_home else value
        value = _plain(value)
        match self.ask.kind:
            case "columns" if value == [] and self.parameter.default is None:
                return None
            case "choice":
                return self._choice(value)
            case "choices":
                names = value if isinstance(value, list) else typed_list(str(value))
                return tuple(dict.fromkeys(map(self._choice, names or [""])))
            case "whole" | "number":
                return self._number(value)
            case "numbers":
                return self._numbers(value)
        return value

    def recorded(self, value: Any) -> Any:
        """The value as it would be typed. A file is named without its folder, which may be private."""
        kind = self.ask.kind
        if kind in FILE_KINDS:
            if isinstance(value, Placeholder):
                return value
            if isinstance(value, Mapping):
                return Inline(_plain(value))
            is_path = isinstance(value, str | os.PathLike)
            return Path(value).name if is_path else Placeholder(self.name.upper())
        if kind == "flag":
            return bool(value)
        if isinstance(value, list | tuple):
            return list(value) if kind in REPEATED_KINDS else tuple(value)
        return value if type(value) in (int, float, dict) else str(value)

    def _choice(self, value: Any) -> str:
        typed = str(value).strip().lower()
        if typed in self.ask.choices:
            return typed
        if self.shown.or_column:
            return str(value)
        nearest = "".join(
            f" Did you mean {name}?" for name in difflib.get_close_matches(typed, self.ask.choices, 1)
        )
        known = ", ".join(self.ask.choices)
        raise InputError(f"{self.flag} does not know {value!r}.{nearest} Choose from: {known}.", self.name)

    def _number(self, value: Any) -> float:
        whole = self.ask.kind == "whole"
        number = typed_number(value, self.name, self._allows)
        if not math.isfinite(number) or (whole and number % 1):
            wanted = "a whole number" if whole else "a number"
            raise InputError(f"{self.flag} needs {wanted}, not {quoted(str(value))}.", self.name)
        if self.ask.minimum is not None and number < self.ask.minimum:
            raise InputError(f"{self.flag} must be at least {self.ask.minimum:,}, not {value}.", self.name)
        if self.ask.maximum is not None and number > self.ask.maximum:
            raise InputError(f"{self.flag} must be at most {self.ask.maximum:,}, not {value}.", self.name)
        return int(number) if whole else number

    def _numbers(self, value: Any) -> tuple[float, ...]:
        if isinstance(value, str) and re.search(r"[0-9],0[0-9]", value):
            raise InputError(
                f"In {self.flag} a comma separates numbers, so {quoted(value)} is unclear. Write a thousand "
                "as 1000, and a twentieth as 0.05.",
                self.name,
            )
        members = typed_list(value) or [""]
        try:
            return tuple(map(self._number, members))
        except InputError as error:
            if len(members) == 1:
                raise
            # A fix for one member would replace them all.
            raise InputError(str(error), self.name) from None

    def _allows(self, number: float) -> bool:
        low, high = self.ask.minimum, self.ask.maximum
        within = (low is None or number >= low) and (high is None or number <= high)
        return within and not (self.ask.kind == "whole" and number % 1)


def ask_for(annotation: Any) -> Ask:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        asks = [each for each in arguments[1:] if isinstance(each, Ask)]
        return asks[-1] if asks else ask_for(arguments[0])
    if origin is Literal:
        return Ask("choice", choices=arguments)
    if origin in (typing.Union, types.UnionType):
        return ask_for(arguments[0])
    return PLAIN_TYPES[annotation]


def shown_for(annotation: Any) -> Shown:
    """All that the annotation says of how it is shown."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin not in (Annotated, typing.Union, types.UnionType):
        return Shown()
    own = (each for each in arguments[1:] if isinstance(each, Shown))
    return reduce(operator.or_, own, shown_for(arguments[0]))


def _plain(value: Any) -> Any:
    """NumPy's numbers and text as Python's, and any array, index or generator as a list."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "dtype") and value.dtype.kind in "biufU" else value
