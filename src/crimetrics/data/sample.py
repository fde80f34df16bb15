"""Where the analysed rows came from, and which rows were left out."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crimetrics.data.derived.recipe import Recipe
    from crimetrics.data.provenance import Provenance


@dataclass(frozen=True)
class Sample:
    name: str
    """The file's name without its folder, or "data frame"."""
    sha256: str
    rows_read: int
    left_out: tuple[tuple[str, int], ...] = ()
    """Reasons, such as "no outcome", each with its number of rows."""
    path: Path | None = field(default=None, repr=False, compare=False)
    """Kept so that no output replaces the input. It is never written into a result."""
    labels: tuple[tuple[str, str], ...] = ()
    """The columns in use that have a variable label, each with that label."""
    notes: tuple[str, ...] = ()
    """Sentences on how the file was read, such as in which encoding."""
    recipe: "Recipe | None" = field(default=None, repr=False)
    """How the derived columns were made."""
    titles: tuple[tuple[str, str], ...] = ()
    """The columns that --label names, each with its words."""
    time_unit: str | None = None
    """Such as "days"."""
    columns: tuple[str, ...] = ()
    """The columns in use, in the file's order, and then the derived ones."""
    provenance: "Provenance | None" = field(default=None, repr=False)
    """None unless an outcome was read."""

    @classmethod
    def of_file(cls, path: Path, rows: int) -> "Sample":
        return cls(path.name, digest(path), rows, path=path)

    @property
    def rows_used(self) -> int:
        return self.rows_read - sum(rows for _, rows in self.left_out)

    def title(self, column: str) -> str:
        """What a report calls a column: the words of --label, or else its name."""
        return dict(self.titles).get(column, column)

    def duration(self, time: float, column: str = "time") -> str:
        return duration(time, self.time_unit, self.title(column))

    @property
    def methods(self) -> list[str]:
        """A paragraph for a methods section on any derived columns."""
        if self.recipe is None:
            return []
        made = "; ".join(f"{each.name} = {each.wording}" for each in self.recipe.definitions)
        text = f"Derived variables: {made}."
        if any(step.max_omitted for step in self.recipe.steps):
            text += (
                " An omitted item was given the mean share of its range that the person's other items had."
            )
        return [text]


def duration(time: float, unit: str | None, column: str = "time") -> str:
    """Such as "730 days". Where the unit is not known, the column of times stands in for it: "fu = 730"."""
    if unit is None:
        return f"time {time:g}" if column.lower() == "time" else f"{column} = {time:g}"
    return f"{time:g} {unit.removesuffix('s') if time == 1 else unit}"


def digest(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
