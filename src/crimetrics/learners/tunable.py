"""What every model offers to a comparison, whatever it learns from: a grid of settings."""

from collections.abc import Mapping
from itertools import product
from typing import Any, ClassVar

from crimetrics.errors import InputError
from crimetrics.learners.settings import Allowed, Grid, Setting

NATIONAL_ROWS = 250_000
"""Beyond this many training rows, the grids leave out the simplest settings, and some models approximate."""


class Tunable:
    """A model whose constructor takes the keys of its grid."""

    allowed: ClassVar[Mapping[str, Allowed]] = {}
    calibration_z: ClassVar[float] = 0.0
    """By how many standard errors calibration must lower the Brier score to replace the model's own risks."""

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {}

    @classmethod
    def default_settings(cls, rows: int, columns: int) -> list[Setting]:
        return cls.settings_in(cls.default_grid(rows, columns))

    @classmethod
    def settings_in(cls, grid: Grid) -> list[Setting]:
        """Every combination of the grid's values. A key that the grid omits has its default."""
        return [cls(**dict(zip(grid, values, strict=True))).setting() for values in product(*grid.values())]

    @classmethod
    def check_grid(cls, grid: Mapping[str, Any]) -> None:
        for key, values in grid.items():
            if key not in cls.allowed:
                known = f"Its settings are {', '.join(cls.allowed)}." if cls.allowed else "It has none."
                raise InputError(f'{cls.__name__} has no setting "{key}". {known}', option="grid")
            allowed, subject = cls.allowed[key], f'The setting "{key}" of {cls.__name__}'
            if not isinstance(values, list | tuple) or not values:
                raise InputError(
                    f"{subject} needs a list of values in square brackets, each {allowed.wording}.",
                    option="grid",
                )
            for value in values:
                if not allowed.accepts(value):
                    raise InputError(f"{subject} must be {allowed.wording}, not {value!r}.", option="grid")

    def setting(self) -> Setting:
        setting = {key: getattr(self, key) for key in self.allowed}
        self.check_grid({key: [value] for key, value in setting.items()})
        return setting

    def caveat(self, rows: int) -> str:
        """How this setting approximates when fitted on so many rows. Empty if it does not."""
        return ""
