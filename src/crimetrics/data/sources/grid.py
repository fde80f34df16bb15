"""What text files and worksheets share: a header somewhere near the top, and totals at the bottom."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from crimetrics.data import limits
from crimetrics.data.marks import unguarded_text
from crimetrics.data.names import Header
from crimetrics.data.numerals import DecimalMark, marks_shown
from crimetrics.data.sources.table import HeaderFit, empty_error
from crimetrics.data.text import NO_VALUE, caseless, cell_text, listed, quoted, tidy
from crimetrics.errors import InputError

Row = Sequence[object]

TOP_ROWS = 300
TAIL_ROWS = 50
_SUMMARY = re.compile(
    r"((grand|sub) ?)?(totals?|totaal|totalt|totale|totaux|totales|sum|summe|summa|somme|suma|soma|gesamt"
    r"|insgesamt|gesamtergebnis|razem|yhteensä|i alt|итого|всего|合计|合計|mean|average|mittelwert|moyenne"
    r"|gemiddelde|promedio)( ?[:(].*)?"
)
_FIGURE = re.compile(r"\s*[-+−]?[.,]?\d[-\d.,/:% ]*(?:[eE][-+]?\d+)?\s*")
_QUALTRICS_NAMES = {"startdate", "enddate", "recordeddate", "responseid", "duration(inseconds)"}
_QUALTRICS_IDS = re.compile(r"""\{\s*["']ImportId["']""")


@dataclass(frozen=True)
class Heading:
    """A table's header, and what lies directly below it."""

    header: Header
    index: int
    """The header's place among the rows, from 0."""
    end: int
    """The number of rows above the data."""
    labels: Mapping[int, str]
    body: Sequence[Row]
    """The first rows of data that are not blank."""


def is_figure(cell: object) -> bool:
    """Whether a cell is a number or a date in digits, however it is written."""
    return bool(_FIGURE.fullmatch(cell_text(cell)))


def is_blank(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in row)


def find_header(top: Sequence[Row], fit: HeaderFit, source: str) -> tuple[int, Header]:
    """The row that holds the named columns; failing that, the first one about as full as any."""
    filled = {
        index: sum(bool(cell_text(cell).strip()) for cell in row)
        for index, row in enumerate(top[: limits.MAX_HEADER_ROW])
        if not is_blank(row)
    }
    if not filled:
        raise empty_error(source)
    full = 0.6 * max(filled.values())
    headers, fits = {}, {}
    for index in sorted(filled, key=lambda index: filled[index] <= full):
        headers[index] = Header([tidy(unguarded_text(cell_text(cell))) for cell in top[index]], source)
        fits[index] = fit(headers[index])
        if fits[index] == 1:
            break
    best = max(fits, key=fits.__getitem__)
    return best, headers[best]


def find_heading(top: Sequence[Row], fit: HeaderFit, source: str) -> Heading:
    index, header = find_header(top, fit, source)
    extra = _qualtrics_rows(header, top[index + 1 : index + 3])
    questions = [tidy(cell_text(cell)) for cell in top[index + 1]] if extra else []
    labels = {
        position: question
        for position, question in enumerate(questions[: len(header.names)])
        if question and not _QUALTRICS_IDS.match(question)
    }
    end = index + 1 + extra
    body = [row for row in top[end:] if not is_blank(row)]
    if not fit(header) and _is_data(header.names, body):
        raise InputError(
            f"{source} has no header: row {index + 1} holds {listed(header.names, most=4)}, like the rows "
            "below it. Add a first row that names the columns.",
            "data",
        )
    return Heading(header, index, end, labels, body)


def _qualtrics_rows(header: Header, below: Sequence[Row]) -> int:
    """Qualtrics puts the questions below the names and, except in Excel, a row of its own ids below those."""
    for count, row in enumerate(below, 1):
        if any(_QUALTRICS_IDS.match(cell_text(cell)) for cell in row):
            return count
    pairs = zip(header.names, below[0] if below else (), strict=False)
    repeated = {caseless(name) for name, cell in pairs if _unspaced(name) == _unspaced(cell_text(cell))}
    return int(any(_unspaced(name) in _QUALTRICS_NAMES for name in repeated))


def _unspaced(text: str) -> str:
    return caseless(text).replace(" ", "")


def _is_data(names: Sequence[str], body: Sequence[Row]) -> bool:
    """Whether a would-be header is like the rows below. Items may be named 1, 2, 3, and waves by year."""
    alike = []
    for position, name in enumerate(names):
        below = [tidy(cell_text(row[position])) for row in body if position < len(row)]
        figures = [cell for cell in below if is_figure(cell)]
        if not name or re.fullmatch(NO_VALUE, name) or not any(below):
            continue
        if len(figures) > len(below) / 2 and not is_figure(name):
            return False
        lengths = set(map(len, figures)) if is_figure(name) else ()
        alike.append(name in below or len(name) in lengths)
    numbered = len(names) > 2 and list(names[-3:]) == [str(len(names) - back) for back in (2, 1, 0)]
    return len(body) >= 3 and sum(alike) >= len(alike) / 2 > 0 and not numbered


def decimal_mark(body: Sequence[Row]) -> DecimalMark:
    """The decimal mark that the text cells of these rows prove, if they prove just one."""
    texts = {cell.strip() for row in body for cell in row if isinstance(cell, str)}
    marks = marks_shown(pd.Index(list(texts), dtype="str"))
    return "." if marks == {"."} else "," if marks == {","} else "?"


def refuse_totals(tail: Sequence[tuple[int, Row]], source: str) -> None:
    """Refuse a row among the last that starts with a word like "Total", which no row above it has."""
    for place, (number, row) in list(enumerate(tail))[-3:]:
        position = next(index for index, cell in enumerate(row) if not is_blank([cell]))
        word = caseless(cell_text(row[position]))
        if not _SUMMARY.fullmatch(word):
            continue
        above = [caseless(cell_text(other[position])) for _, other in tail[:place] if position < len(other)]
        # Among a few repeated answers (low, average, high), it is one more answer.
        is_answer = word == "average" and len(set(above)) <= 7 and any(map(str.isalpha, above))
        if word not in above and not is_answer:
            raise totals_error(source, number, f"it starts with {quoted(cell_text(row[position]))}")


def totals_error(source: str, row: int, evidence: str) -> InputError:
    return InputError(
        f"{source}, row {row} is a totals row, not a person: {evidence}. Delete that row.", "data"
    )
