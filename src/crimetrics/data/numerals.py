"""Reading numbers as they are written in different countries. Nothing here raises."""

from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crimetrics.arrays import Bools, Floats
from crimetrics.data.text import TWO_READINGS

DecimalMark = Literal[".", ",", "?"]
"""What the rest of a file suggests its decimal mark is."""

_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_SPACES = " \u00a0\u202f\u2009'’"
_TO_ASCII = str.maketrans("−–－＋．，％０１２３４５６７８９", "---+.,%0123456789")
_PLAIN = rf"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}"
NUMBER_LIKE = r"[-+(~$€£ ]*[0-9][0-9.,]*[-)*?%$€£ ]*"
"""Meant as a number, though perhaps not read as one: (0.54), 0.54-, $12 or an ambiguous 1,234."""


def _written_with(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+)"
    return rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"


_WITH_POINT = _written_with(".", ",")
_WITH_COMMA = _written_with(",", ".")
_FIGURES = rf"[-+−–－＋]?[0-9０-９.,．，{_SPACES}]+(?:[eE][-+−–－＋]?[0-9０-９]+)?\s*[%％]?"
"""Every number matches this, and words and most dates do not."""


def parse_numbers(texts: pd.Index, mark: DecimalMark = ".") -> Floats:
    """The numbers in one column's texts; NaN for a word, and for a 1,234 that nothing settles."""
    if mark == "." and matches(texts, _PLAIN).all():
        return _to_floats(texts)
    numbers = np.full(len(texts), np.nan)
    if (figures := matches(texts, _FIGURES)).any():
        numbers[figures] = _local_numbers(texts[figures], mark)
    return numbers


@lru_cache(maxsize=4096)
def parse_number(text: str) -> float:
    """One number typed in an option, or NaN."""
    return float(parse_numbers(pd.Index([text.strip()], dtype="str"))[0])


def _local_numbers(texts: pd.Index, mark: DecimalMark) -> Floats:
    if matches(texts, ".*[−–－＋．，％０-９].*").any():
        texts = texts.str.translate(_TO_ASCII)
    percent = np.asarray(texts.str.endswith("%"))
    if percent.any():
        texts = texts.str.replace(r"\s*%$", "", regex=True)
    point, comma = matches(texts, _WITH_POINT), matches(texts, _WITH_COMMA)
    unclear = matches(texts, TWO_READINGS)
    shown = _marks(point, comma)
    if len(shown) == 1:
        (comma if shown == {"."} else point)[unclear] = False
    else:
        settled = matches(texts, rf".*[{mark}].*") & (not shown)
        point[unclear] = settled[unclear] & (mark == ".")
        comma[unclear] = settled[unclear] & (mark == ",")
    numbers = np.full(len(texts), np.nan)
    numbers[comma] = _to_floats(
        texts[comma].str.replace(f"[.{_SPACES}]", "", regex=True).str.replace(",", ".", regex=False)
    )
    numbers[point] = _to_floats(texts[point].str.replace(f"[,{_SPACES}]", "", regex=True))
    # Beside a bare 15, a 12% could be meant as 12 or as .12.
    bare = np.nan_to_num(numbers[~percent]).any()
    numbers[percent] = np.nan if bare else np.round(numbers[percent] / 100, 15)
    return numbers


def marks_shown(texts: pd.Index) -> set[str]:
    """The decimal marks that these texts prove to be in use."""
    return _marks(matches(texts, _WITH_POINT), matches(texts, _WITH_COMMA))


def _marks(point: Bools, comma: Bools) -> set[str]:
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def matches(texts: pd.Index | pd.Series, pattern: str) -> Bools:
    """As `str.fullmatch`, which inspects the pattern for longer than a short column takes to match."""
    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), f"^(?:{pattern})$")
    return np.array(found, dtype=bool)


def _to_floats(texts: pd.Index) -> Floats:
    # Arrow rounds correctly, so a CSV file gives the very numbers that were saved in it.
    return np.array(pa.array(texts, pa.large_string()).cast(pa.float64()))
