"""Writing the rows that a command has made from records."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from crimetrics.data.sources.opening import path_of
from crimetrics.data.sources.table import Table
from crimetrics.data.writing import check_rows_target, write_rows
from crimetrics.errors import InputError
from crimetrics.records.reading import Roster
from crimetrics.records.rows import displaced
from crimetrics.records.tables import Request
from crimetrics.report.result import Result

Made = TypeVar("Made", bound=Result)


@dataclass(frozen=True)
class Targets:
    paths: Mapping[str, Path]
    """By option."""
    overwrite: bool

    @classmethod
    def checked(cls, request: Request, overwrite: bool, **files: Any) -> "Targets":
        paths = {option: Path(path) for option, path in files.items() if path}
        if len({path.resolve() for path in paths.values()}) < len(paths):
            raise InputError("--to and --excluded name the same file. Choose another name.", "excluded")
        inputs = [path_of(request.data), path_of(request.people)]
        for option, path in paths.items():
            check_rows_target(path, overwrite=overwrite, inputs=inputs, option=option)
        return cls(paths, overwrite)

    def write(self, result: Made, roster: Roster, **frames: pd.DataFrame) -> Made:
        """The result, with the writer's notes."""
        notes, source = list(result.notes), roster.table
        ids = roster.dataset.optional("id")
        for option, path in self.paths.items():
            frame = frames[option]
            names = [_name_in(frame, name, source) for name in source.header.names]
            labels = {names[at]: label for at, label in source.labels.items()} | dict(
                roster.dataset.sample.titles
            )
            notes += write_rows(
                frame,
                path,
                overwrite=self.overwrite,
                option=option,
                labels={name: label for name, label in labels.items() if name in frame},
                value_labels={names[at]: labels for at, labels in source.value_labels.items()},
                decimal_mark=source.decimal_mark,
                identifier=None if ids is None else ids.name,
            )
        return replace(result, notes=tuple(dict.fromkeys(notes)))


def _name_in(frame: pd.DataFrame, name: str, source: Table) -> str:
    """A column that made way for one of ours takes its labels along."""
    renamed = displaced(name, source.header)
    return renamed if renamed in frame else name
