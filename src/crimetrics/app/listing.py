"""How commands and runs are listed."""

from crimetrics.app.forms import Form
from crimetrics.app.wording import COMMANDS
from crimetrics.commands.command import Command
from crimetrics.commands.option import FILE_KINDS, Option
from crimetrics.commands.shown import AUDIENCES

NAMED_IN_FULL = 4


def by_audience() -> list[tuple[str, str, list[Command]]]:
    """Each group's heading, a line on whom it is for, and its commands."""
    commands = COMMANDS.values()
    return [
        (heading, whom, [command for command in commands if audience in command.audiences])
        for audience, (heading, whom) in AUDIENCES.items()
    ]


def for_a_file() -> list[tuple[str, list[Command]]]:
    """The commands that start from a data file, each once: under its first audience."""
    commands = [command for command in COMMANDS.values() if command.data and command.data.required]
    groups = {
        heading: [command for command in commands if command.audiences[0] == audience]
        for audience, (heading, _) in AUDIENCES.items()
    }
    return [(heading, own) for heading, own in groups.items() if own]


def choices(form: Form) -> list[str]:
    """What tells one run from another, such as "Outcome: reconvicted"."""
    used = (each for each in form.options if each.name in form.entries and form.applies(each))
    return [_choice(form, option) for option in used if option.ask.kind not in FILE_KINDS]


def _choice(form: Form, option: Option) -> str:
    label, _ = form.wording(option)
    if option.ask.kind == "flag":
        return label
    texts = [option.choices.get(text, text) for text in form.entries[option.name]]
    if len(texts) > NAMED_IN_FULL:
        return f"{label}: {texts[0]}, {texts[1]} … {texts[-1]} ({len(texts):,})"
    return f"{label}: {('; ' if option.ask.kind == 'blocks' else ', ').join(texts)}"
