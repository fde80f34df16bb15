"""Choosing the reader for a file or a data frame."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from crimetrics.data import limits
from crimetrics.data.sources import frames
from crimetrics.data.sources.encodings import check_encoding
from crimetrics.data.sources.table import HeaderFit, Table, empty_error
from crimetrics.errors import InputError
from crimetrics.files import expanded

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_STATISTICAL = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_R = (".rds", ".rda", ".rdata")


def path_of(data: Any) -> Path | None:
    return expanded(data) if isinstance(data, str | os.PathLike) else None


def open_table(
    data: Any, fit: HeaderFit, sheet: str | int | None = None, encoding: str | None = None
) -> Table:
    path = path_of(data)
    if sheet is not None and (path is None or path.suffix.lower() not in _WORKBOOKS + _R):
        raise InputError("Only a workbook or an R file has sheets. Leave out --sheet.", "sheet")
    if encoding:
        check_encoding(encoding)
    table = _open_file(path, fit, sheet, encoding) if path else _open_frame(data)
    limits.check_width(table.source, len(table.header.names))
    return table


def open_for(
    data: Any, names: Collection[str], sheet: str | int | None = None, encoding: str | None = None
) -> Table:
    """The table whose header has the most of these columns."""
    return open_table(
        data, lambda header: sum(name in header for name in names) / max(len(names), 1), sheet, encoding
    )


def _open_frame(data: Any) -> Table:
    if isinstance(data, pd.DataFrame):
        return frames.open_pandas(data)
    if type(data).__module__.startswith("polars.") and hasattr(data, "collect_schema"):
        return frames.open_polars(data)
    raise InputError(
        f"The data must be a file's path or a pandas or Polars data frame, not {type(data).__name__}.", "data"
    )


def _open_file(path: Path, fit: HeaderFit, sheet: str | int | None, encoding: str | None) -> Table:
    _check_readable(path)
    suffix = path.suffix.lower()
    # Each format's library takes a moment to import, so only the one in use is loaded.
    if suffix in _WORKBOOKS:
        from crimetrics.data.sources.workbook import open_workbook

        return open_workbook(path, fit, sheet)
    if suffix in _STATISTICAL:
        from crimetrics.data.sources.statistical import open_statistical

        return open_statistical(path, encoding)
    if suffix in _R:
        from crimetrics.data.sources.r_data import open_r_data

        return open_r_data(path, fit, sheet, encoding)
    if suffix in (".parquet", ".pq"):
        return frames.open_parquet(path)
    from crimetrics.data.sources.delimited import open_delimited

    return open_delimited(path, fit, encoding)


def _check_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name the data file itself.", "data")
        with path.open("rb") as stream:
            empty = not stream.read(1)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}. Check its name and folder.", "data") from error
    except OSError as error:
        problem = f"Cannot read {path}: {error.strerror}. Close it in other programs, or use a copy."
        raise InputError(problem, "data") from error
    if empty:
        raise empty_error(path.name)
