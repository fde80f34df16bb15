"""Finding from its first lines how a text file's rows are laid out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from io import StringIO
from itertools import groupby, islice

from crimetrics.data import limits
from crimetrics.data.names import Header
from crimetrics.data.sources.grid import TOP_ROWS, Heading, Row, find_heading, is_blank, is_figure
from crimetrics.data.sources.splitting import Layout
from crimetrics.data.sources.table import HeaderFit
from crimetrics.errors import InputError

# The first wins a tie: cells often hold a comma, and seldom a tab.
_DELIMITERS = "\t;|,"
# A file of one column has no delimiter, and a comma in it is part of a cell.
_NO_DELIMITER = "\x1f"
_QUOTED = re.compile(r'"(?<![^\s,;|]")[^"]*"(?:"[^"]*")*')
_QUOTED_NAMES = re.compile(r'"[^"]*"(?: "[^"]*")+\n')


def find_layout(top: str, fit: HeaderFit, source: str) -> tuple[Heading, Layout]:
    delimiter = _delimiter(top, source)
    # In CSV, a backslash before a quote is the last character of its cell.
    escaped = top.startswith('"') and bool(re.search(rf'\\"[^"{re.escape(delimiter)}\n]', top))
    layout = Layout(source, delimiter, 0, 0, escaped_quotes=escaped)
    rows = list(islice(layout.rows(StringIO(top)), TOP_ROWS))
    limits.check_width(source, max(map(len, rows), default=0))
    heading = find_heading(rows, fit, source)
    names, body = heading.header.names, heading.body
    width = _width(names, body)
    if width == len(names) and heading.end == 1 and _has_row_names(top, body, width, delimiter):
        heading, width = replace(heading, header=Header(["", *names], source)), width + 1
    return heading, replace(layout, header_row=heading.end, width=width, body=body)


def _delimiter(top: str, source: str) -> str:
    """The one that splits the most rows into equally many cells."""
    if _QUOTED_NAMES.match(top):
        return " "
    lines = list(islice(filter(str.strip, _QUOTED.sub('""', top).split("\n")), TOP_ROWS))
    agreeing = {delimiter: _agreeing_rows(lines, delimiter) for delimiter in _DELIMITERS}
    if any(agreeing.values()):
        return max(agreeing, key=agreeing.__getitem__)
    if _is_fixed_width([line.rstrip() for line in lines]):
        raise InputError(
            f"{source} is a fixed-width file: its columns are lined up, with nothing to separate them. "
            "Open it in Excel, SPSS or Stata, where you can mark the columns, and save it from there.",
            "data",
        )
    # Spaces separate numbers, but not the words of an answer.
    with_figures = sum(any(map(is_figure, line.split())) for line in lines)
    spaced = with_figures > len(lines) / 2 and _agreeing_rows([line.strip() for line in lines], " ")
    return " " if spaced else _NO_DELIMITER


def _agreeing_rows(lines: Sequence[str], delimiter: str) -> int:
    """The longest run of equally wide rows; 0 unless this delimiter makes a table of the text."""
    rows = [line.split(delimiter) for line in lines]
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    start = next(index for index, row in enumerate(rows) if len(row) > 1)
    # Lines above the first that splits may be a title.
    if len(split) < (len(rows) - start) / 2:
        return 0
    # Below a name that does not split, 1,5 is one number.
    has_header = any(not all(map(is_figure, row)) for row in split)
    if start and delimiter in ", " and not has_header:
        return 0
    return max(len(list(run)) for width, run in groupby(rows, len) if width > 1)


def _is_fixed_width(lines: Sequence[str]) -> bool:
    aligned = [line for line in lines if len(line.split()) > 1 and re.search("^ |  ", line)]
    packed = len(set(map(len, lines))) == 1 and all(re.fullmatch(r"[\d .]{8,}", line) for line in lines)
    return len(lines) > 2 and (len(aligned) > len(lines) / 4 or (packed and " " not in lines[0]))


def _width(names: Sequence[str], body: Sequence[Row]) -> int:
    """The cells that each row must have. The header, or else every row, may end with a spare delimiter."""
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(names)
    only_blanks_differ = is_blank(names[usual:]) and all(is_blank(row[len(names) :]) for row in body)
    return usual if only_blanks_differ else len(names)


def _has_row_names(top: str, body: Sequence[Row], names: int, delimiter: str) -> bool:
    """R's write.table starts each row with its name, and gives that column no header."""
    if not body or any(len(row) != names + 1 for row in body):
        return False
    firsts = [row[0] for row in body]
    if top.startswith('"') and all(f'\n"{first}"{delimiter}' in top for first in firsts):
        return len(set(firsts)) == len(firsts)
    # With commas, the extra cell could come from a decimal comma.
    return delimiter != "," and firsts == [str(number) for number in range(1, len(body) + 1)]
