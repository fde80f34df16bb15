"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from crimetrics.data import limits
from crimetrics.data.sources.grid import (
    TAIL_ROWS,
    TOP_ROWS,
    Row,
    decimal_mark,
    find_header,
    find_heading,
    is_blank,
    refuse_totals,
)
from crimetrics.data.sources.hidden import hidden_rows
from crimetrics.data.sources.labels import LABEL_SHEET, LABEL_SHEET_HEADER, labels_on_sheet
from crimetrics.data.sources.merged import Merge, fill_merged, open_document_merges
from crimetrics.data.sources.sheets import best_sheet, named_sheet, sheet_source
from crimetrics.data.sources.table import HeaderFit, Table, damage_explained, empty_error
from crimetrics.data.text import quoted, tidy
from crimetrics.errors import InputError

# In the old format and the new.
_FULL_SHEETS = (2**16, 2**20)


def open_workbook(path: Path, fit: HeaderFit, sheet: str | int | None) -> Table:
    errors = CalamineError, zipfile.BadZipFile, ParseError
    with damage_explained(path.name, "a workbook", *errors), _opened(path) as book:
        sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        if label_rows := _label_rows(book, path):
            sheets = [entry for entry in sheets if entry.name != LABEL_SHEET]
        names = tuple(entry.name for entry in sheets)
        visible = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]
        name = (
            _with_columns(book, visible, fit, path) if sheet is None else named_sheet(names, sheet, path.name)
        )
        rows, merges = _read(book, name, path)
        hidden = hidden_rows(path, name)
    source = sheet_source(path.name, names, name)
    heading = find_heading(rows[:TOP_ROWS], fit, source)
    # The data start below a name that is merged over several rows.
    start = max([heading.end, *(merge.last_row + 1 for merge in merges if merge.row <= heading.index)])
    return Table(
        heading.header,
        partial(_blocks, rows, start, source),
        len(rows),
        labels={**heading.labels, **labels_on_sheet(label_rows, heading.header.names)},
        decimal_mark=decimal_mark(heading.body),
        first_row=start + 1,
        sheets=names,
        sheet=name,
        notes=tuple(_notes(rows, start, hidden)),
    )


def _notes(rows: Sequence[Row], start: int, hidden: set[int]) -> Iterator[str]:
    if count := sum(start < number <= len(rows) and not is_blank(rows[number - 1]) for number in hidden):
        yield f"Rows that the sheet hides or filters out were read too ({count:,}). Choose rows with --where."
    if len(rows) in _FULL_SHEETS:
        yield "The sheet has just as many rows as Excel can hold, so it has probably lost the rest."


def _opened(path: Path) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        limits.check_unpacked(path.name, size, limits.MAX_WORKBOOK_BYTES)
    try:
        return CalamineWorkbook.from_path(path)
    except PasswordError as error:
        problem = f"{path.name} is password-protected. Save a copy without the password."
        raise InputError(problem, "data") from error


def _read(
    book: CalamineWorkbook, name: str, path: Path, most: int | None = None
) -> tuple[Sequence[Row], list[Merge]]:
    """A sheet's rows, with a merged cell's value in each of its rows."""
    is_open_document = path.suffix.lower() == ".ods"
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_open_document)
        rows = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    except CalamineError as error:
        # The library has one kind of error for a damaged sheet and for one that is too large.
        raise InputError(
            f"{path.name}, sheet {quoted(name)} cannot be read ({tidy(str(error))[:200]}). It is damaged, or "
            "spans more than 100,000,000 cells, the limit. Delete any stray cell far from the table "
            "(Ctrl+End finds it), or save the sheet again.",
            "data",
        ) from error
    if is_open_document:
        merges = open_document_merges(path, name)
    else:
        merges = [
            Merge(row, column, last_row) for (row, column), (last_row, _) in sheet.merged_cell_ranges or ()
        ]
    fill_merged(rows, merges)
    return rows, merges


def _label_rows(book: CalamineWorkbook, path: Path) -> Sequence[Row]:
    """The rows of the sheet of variable labels that crimetrics writes after the data, if there is one."""
    rows = _read(book, LABEL_SHEET, path)[0] if LABEL_SHEET in book.sheet_names[1:] else []
    return rows if rows and tuple(rows[0]) == LABEL_SHEET_HEADER else []


def _with_columns(book: CalamineWorkbook, names: Sequence[str], fit: HeaderFit, path: Path) -> str:
    if len(names) == 1:
        return names[0]
    tops = {name: _read(book, name, path, limits.MAX_HEADER_ROW)[0] for name in names}
    headers = {
        name: find_header(top, fit, path.name)[1] for name, top in tops.items() if not all(map(is_blank, top))
    }
    if not headers:
        raise empty_error(path.name)
    return best_sheet(headers, fit, path.name)


def _blocks(rows: Sequence[Row], skip: int, source: str, positions: Sequence[int]) -> Iterator[pd.DataFrame]:
    filled = [(number, row) for number, row in enumerate(rows[skip:], skip + 1) if not is_blank(row)]
    refuse_totals(filled[-TAIL_ROWS:], source)
    cells = {position: [_plain(row[position]) for _, row in filled] for position in positions}
    yield pd.DataFrame(cells, index=[number for number, _ in filled], dtype=object)


def _plain(cell: object) -> object:
    """#DIV/0! as the text that a CSV file would hold, so that it is not taken for an empty cell."""
    return cell.value if isinstance(cell, CellError) else cell
