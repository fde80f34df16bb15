"""Text files with commas, semicolons, tabs, bars or spaces between the cells."""

import codecs
import csv
import gzip
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, cast

import numpy as np
import pandas as pd

from crimetrics.data import limits
from crimetrics.data.sources.encodings import encoding_fixes
from crimetrics.data.sources.grid import TOP_ROWS, decimal_mark
from crimetrics.data.sources.layout import find_layout
from crimetrics.data.sources.splitting import Layout, split_rows
from crimetrics.data.sources.table import BLOCK_ROWS, HeaderFit, Table, damage_explained
from crimetrics.errors import InputError

# With more to choose from, such as cp1250 or cp1251, Western files with few accents are misread.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")
_DETECTION_BYTES = 2**25
_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_TOP_CHARACTERS = 2**18
_PIECE_BYTES = 2**16
_BLOCK_CELLS = 2_000_000


def open_delimited(path: Path, fit: HeaderFit, encoding: str | None = None) -> Table:
    with damage_explained(path.name, "a text table", EOFError, gzip.BadGzipFile, zlib.error):
        lines = _count_lines(path)
    encoding = encoding or _detect(path)
    is_utf8 = codecs.lookup(encoding).name in _UTF8
    # A name or value that is not found may have been misread, so messages say how the file was read.
    source = path.name if is_utf8 else f"{path.name} (read with --encoding {encoding})"
    with _opened(path, encoding) as stream:
        # A questionnaire's header alone may run over hundreds of lines.
        top = "".join([*islice(stream, TOP_ROWS), *stream.readlines(_TOP_CHARACTERS)])
        heading, layout = find_layout(_without_nulls(top, path, encoding), fit, source)
    note = f"{path.name} was read as {encoding} text. If letters look wrong, name another with --encoding."
    return Table(
        heading.header,
        partial(_blocks, path, encoding, layout),
        lines - layout.header_row,
        labels=heading.labels,
        decimal_mark="." if layout.delimiter == "," else decimal_mark(heading.body),
        first_row=layout.header_row + 1,
        encoding=None if is_utf8 else encoding,
        notes=() if is_utf8 else (note,),
    )


def _detect(path: Path) -> str:
    with _unpacked(path) as stream:
        start = stream.read(_DETECTION_BYTES)
    # chardet would load its language models even for plain ASCII.
    if start.isascii() and b"\0" not in start:
        return "ascii"
    import chardet

    encoding = chardet.detect(start, include_encodings=_DETECTED, max_bytes=_DETECTION_BYTES)["encoding"]
    if encoding is None:
        raise _not_a_table(path)
    return encoding


def _blocks(path: Path, encoding: str, layout: Layout, positions: Sequence[int]) -> Iterator[pd.DataFrame]:
    with _opened(path, encoding) as stream:
        deque(islice(layout.rows(stream), layout.header_row), maxlen=0)
        lines = min(BLOCK_ROWS, _BLOCK_CELLS // layout.width)
        pieces = (_without_nulls(text, path, encoding) for text in _pieces(stream, lines))
        yield from split_rows(pieces, layout, positions)


def _pieces(stream: TextIOWrapper, lines: int) -> Iterator[str]:
    """Whole lines, about this many at a time. Reading by length is much faster than line by line."""
    text = "".join(islice(stream, lines))
    length = len(text)
    while text:
        yield text
        text = stream.read(length - 1) + stream.readline()


def _unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        packed = stream.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[TextIOWrapper]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name in _UTF8 else encoding
    try:
        with (
            damage_explained(path.name, "a text table", csv.Error),
            TextIOWrapper(_unpacked(path), encoding=codec) as stream,
        ):
            yield stream
    except UnicodeError as error:
        fixes = encoding_fixes(besides=codecs.lookup(codec).name.removesuffix("-sig"))
        raise InputError(
            f"{path.name} holds characters that are not {encoding} text. Name its encoding, as in "
            f"--encoding {fixes[0].value}, or save it again as CSV UTF-8.",
            "encoding",
            fixes,
        ) from error


def _without_nulls(text: str, path: Path, encoding: str) -> str:
    """Null bytes are what an interrupted copy leaves in place of rows."""
    if "\0" in text:
        raise InputError(
            f"{path.name} is not plain text in {encoding}: it is damaged, or needs another --encoding, such "
            "as utf-16. Save or copy it again.",
            "encoding",
        )
    return text


def _count_lines(path: Path) -> int:
    """The number of lines, so that a file past the limits is refused before its rows are read."""
    size = lines = 0
    with _unpacked(path) as stream:
        while piece := stream.read(_PIECE_BYTES):
            rest = stream.readline(limits.MAX_LINE_BYTES)
            if len(rest) == limits.MAX_LINE_BYTES and b"\r" not in rest:
                raise _not_a_table(path)
            piece += rest
            size += len(piece)
            limits.check_unpacked(path.name, size, limits.MAX_TEXT_BYTES)
            # NumPy counts several times as fast as `bytes.count`.
            lines += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) or piece.count(b"\r")
    return lines


def _not_a_table(path: Path) -> InputError:
    return InputError(
        f"{path.name} is not plain text in rows: it is damaged, or its name ends wrongly for its format. "
        "Save it again as CSV, Excel (.xlsx), SPSS (.sav), Stata (.dta) or Parquet.",
        "data",
    )
