"""What a command's definition tells the app: whom it is for, and how each option is shown."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal

Audience = Literal["checklists", "cohorts", "surveys", "instruments", "everyone"]
AUDIENCES: dict[Audience, tuple[str, str]] = {
    "checklists": ("Risk checklists", "For researchers with item ratings"),
    "cohorts": ("Offender records", "For ministry analysts who predict reoffending"),
    "surveys": ("Sensitive questions", "For survey methodologists"),
    "instruments": ("Using an instrument", "For a saved checklist, card or model"),
    "everyone": ("For everyone", "To try it out, and to plan ahead"),
}


@dataclass(frozen=True, eq=False)
class Shown:
    """How the app shows one option. By default it is labelled by its name, under "More options"."""

    label: str = ""
    in_view: bool = False
    """A required option always is."""
    needed: bool = False
    """In view, and required whenever it is shown."""
    section: str = ""
    """The heading of a folded part of the form, in place of "More options"."""
    when: str | Mapping[str, Collection[str]] = ""
    """Shown, and used, only once this option is given, or while these options have one of these values."""
    after: str = ""
    """The option that it comes straight after, if the command has that one."""
    of: str | tuple[str, ...] = ()
    """For columns, the file options that hold them; by default, the data. For a value such as the event,
    the column option whose values are offered. The value is forgotten when that column changes."""
    or_column: bool = False
    """A choice or text that may also name a column, so that the columns are offered too."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The labels of the choices. For a column, the words that may stand in its place."""
    reworded: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Another label and help while an option has a value, by a key such as `design=crosswise`."""

    def __or__(self, other: "Shown") -> "Shown":
        """With all that `other` states in place of its own."""
        stated = {each.name: value for each in fields(other) if (value := getattr(other, each.name))}
        return replace(self, **stated)

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.of,) if isinstance(self.of, str) else self.of

    @property
    def conditions(self) -> Mapping[str, Collection[str]]:
        """The values that each option must have. With none listed, any will do."""
        return self.when if isinstance(self.when, Mapping) else {self.when: ()} if self.when else {}

    @property
    def mentions(self) -> set[str]:
        return {*self.sources, *self.conditions, *(key.partition("=")[0] for key in self.reworded)}
