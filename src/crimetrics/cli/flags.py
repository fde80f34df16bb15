"""A command's options as flags that cyclopts can parse."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter, Token

from crimetrics.cli.running import run_and_report
from crimetrics.commands.command import Command
from crimetrics.commands.option import FILE_KINDS, Option, ask_for
from crimetrics.commands.options import Ask, Overwrite
from crimetrics.errors import InputError
from crimetrics.report.file_names import EXPORTED

UNCONVERTED = {"flag": bool, "repeated": list[str], "blocks": list[str]}
PLACEHOLDERS = {"data": "FILE", "output": "FILE", "whole": "N", "number": "X", "repeated": "TEXT"}
PLACEHOLDERS |= {"numbers": "X,X", "blocks": "COLUMNS"}


def _output_option(name: str, ask: Ask) -> Option:
    default = False if ask.kind == "flag" else None
    return Option(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default), ask, ask.help)


OUTPUT_OPTIONS = (
    _output_option("out", Ask("output", "The folder for the report and result.json.")),
    _output_option(
        "export",
        Ask(
            "choices",
            "Also save the report for Word, the tables for Excel or LaTeX, or the figures.",
            tuple(EXPORTED),
        ),
    ),
    _output_option("overwrite", ask_for(Overwrite)),
    _output_option(
        "json", Ask("flag", "Print only result.json's content, and write only the files asked for.")
    ),
)


def as_subcommand(command: Command) -> Callable[..., int]:
    options = {option.name: option for option in command.options}
    options |= {option.name: option for option in OUTPUT_OPTIONS}
    signature = inspect.Signature([_parameter(option) for option in options.values()])

    def subcommand(*positional: Any, **keywords: Any) -> int:
        values = signature.bind(*positional, **keywords).arguments
        for name, value in values.items():
            _refuse_flag_as_value(options[name], value)
        output = {
            option.name: option.checked(values[option.name])
            for option in OUTPUT_OPTIONS
            if option.name in values
        }
        return run_and_report(command, values, **output)

    vars(subcommand)["__signature__"] = signature
    subcommand.__annotations__ = {
        name: parameter.annotation for name, parameter in signature.parameters.items()
    }
    return subcommand


def _refuse_flag_as_value(option: Option, value: Any) -> None:
    """Codes such as -9,99 may start with a hyphen, so a forgotten value would swallow the next flag."""
    for text in value if isinstance(value, list) else [value]:
        if re.match("--[a-z]", str(text)):
            raise InputError(f"{option.flag} needs a value before {text}.", option.name)


def _parameter(option: Option) -> inspect.Parameter:
    kind, choices = option.ask.kind, ", ".join(option.ask.choices)
    hint = {"choice": f" One of: {choices}.", "choices": f" Any of: {choices}."}.get(kind, "")
    settings = Parameter(
        help=option.help + hint,
        metavar="DIR" if option.name == "out" else PLACEHOLDERS.get(kind, kind.upper()),
        allow_leading_hyphen=kind in ("repeated", "text", "number", "numbers"),
        json_list=False,
        show_choices=False,
        converter=None if kind in UNCONVERTED else _as_typed,
        show_default=None if option.parameter.default is not False else False,
    )
    return option.parameter.replace(
        kind=inspect.Parameter.POSITIONAL_ONLY if option.positional else inspect.Parameter.KEYWORD_ONLY,
        annotation=Annotated[_completed_as(option.ask), settings],
    )


def _completed_as(ask: Ask) -> Any:
    """The type from which the shell learns to complete file names and choices."""
    if ask.kind in FILE_KINDS:
        return Path
    return Literal[ask.choices] if ask.choices else UNCONVERTED.get(ask.kind, str)


def _as_typed(_type: Any, tokens: Sequence[Token]) -> str:
    """Each option checks its own text. cyclopts would round 1.5 to a whole number."""
    return tokens[0].value
