"""Turning a documented function into a command that every front end can offer."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, get_args

import docstring_parser

from crimetrics.commands.memory import reuse_freed_memory
from crimetrics.commands.option import READ_KINDS, Option, ask_for, shown_for
from crimetrics.commands.shown import Audience, Shown
from crimetrics.data.sample import digest
from crimetrics.report.call import Call
from crimetrics.report.field_names import FieldNames

if TYPE_CHECKING:
    from crimetrics.report.result import Result

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned", bound="Result")

# These never change a number, so repeating a run does not need them.
UNRECORDED = ("jobs", "scheduler", "overwrite")


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    description: str
    options: tuple[Option, ...]
    body: Callable[..., "Result"]
    reports: bool
    """Whether the command line writes a report when no folder is named."""
    attachments: tuple[str, ...]
    """Files that may be saved beside the report, so that a clash is found before the work starts."""
    title: str
    audiences: tuple[Audience, ...]

    @property
    def data(self) -> Option | None:
        """The main file: the one that the result's sample describes."""
        return next((option for option in self.options if option.ask.kind == "data"), None)

    def field_names(self, values: Mapping[str, Any]) -> FieldNames:
        """What the form calls each option, when it is filled in with these values."""
        return {option.name: option.field_name(values) for option in self.options}

    def run(self, values: Mapping[str, Any]) -> "Result":
        checked = {
            option.name: option.checked(values[option.name])
            for option in self.options
            if option.name in values
        }
        reuse_freed_memory()
        result = self.body(**checked)
        # A command that hands on another's result keeps that one's record.
        call, names = result.call or self._recorded(checked), result.field_names or self.field_names(checked)
        return dataclasses.replace(result, call=call, field_names=names)

    def call(self, values: Mapping[str, Any]) -> Call:
        positional, keywords = [], {}
        for option in self.options:
            value = values.get(option.name, option.parameter.default)
            if value is None or option.name in UNRECORDED:
                continue
            typed = option.recorded(value)
            if option.positional:
                positional.append(typed)
            elif typed != option.parameter.default or option.name == "seed":
                keywords[option.name] = typed
        return Call(self.name, tuple(positional), keywords)

    def _recorded(self, values: Mapping[str, Any]) -> Call:
        others = (each.name for each in self.options if each.ask.kind in READ_KINDS and each is not self.data)
        paths = {
            name: Path(values[name]) for name in others if isinstance(values.get(name), str | os.PathLike)
        }
        digests = {name: digest(path) for name, path in paths.items() if path.is_file()}
        return dataclasses.replace(self.call(values), digests=digests)


def command(
    *,
    title: str = "",
    audiences: tuple[Audience, ...] = ("everyone",),
    form: Mapping[str, Shown] | None = None,
    reports: bool = True,
    attachments: tuple[str, ...] = (),
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Check the function's options on each call, record the call in its result, and complete its help.

    The function gains a `command` attribute that describes it to the front ends.

    Args:
        title: The job in a few words, such as "Validate a risk score". By default, the summary.
        audiences: Whom `--help` and the start page lead to it.
        form: How the app shows its options, by name, beyond what their annotations say.
        reports: Whether the command line writes a report when no folder is named.
        attachments: The files that may be saved beside the report.
    """
    own_form = form or {}

    def decorate(body: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        signature, text = _spelled_out(inspect.signature(body)), docstring_parser.google.parse(body.__doc__)
        own_help = {entry.arg_name: " ".join((entry.description or "").split()) for entry in text.params}
        options = []
        for name, parameter in signature.parameters.items():
            ask = ask_for(parameter.annotation)
            shown = shown_for(parameter.annotation) | own_form.get(name, Shown())
            options.append(Option(parameter, ask, own_help.get(name, ask.help), shown))
        mentioned = set(own_form).union(*(shown.mentions for shown in own_form.values()))
        if unknown := mentioned - signature.parameters.keys():
            raise TypeError(f"The form of {body.__name__} mentions what is not its option: {unknown}")
        summary, description = text.short_description or "", text.long_description or ""
        described = Command(
            body.__name__,
            summary,
            description,
            tuple(options),
            body,
            reports,
            attachments,
            title or summary.rstrip("."),
            audiences,
        )

        @functools.wraps(body)
        def function(*positional: Any, **keywords: Any) -> Any:
            return described.run(signature.bind(*positional, **keywords).arguments)

        arguments = "Args:\n" + "\n".join(f"    {option.name}: {option.help}" for option in options)
        function.__doc__ = "\n\n".join(filter(None, [summary, description, arguments]))
        vars(function).update(command=described, __signature__=signature)
        return function

    return decorate


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    """The signature with an optional keyword for each key of its `**options: Unpack[SomeTypedDict]`."""
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            (shared,) = get_args(parameter.annotation)
            parameters += [
                inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                for name, annotation in shared.__annotations__.items()
                if name not in signature.parameters
            ]
        else:
            parameters.append(parameter)
    return signature.replace(parameters=parameters)
