"""Comparing what people type, and quoting it in messages."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable

# What R, SPSS, Stata, SAS, Excel, pandas and databases write for "no value". "None" is an answer.
NO_VALUE = r"(?i:|\.|na|n/a|#n/a|nan|nat|null|#null!|<na>)|\.[a-z]|\\N"
TWO_READINGS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
"""1,234 is a thousand times more in one country than in another."""
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\u00ad]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def tidy(text: str) -> str:
    """The text without padding, line breaks or control characters, which a terminal would obey."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return " ".join(_CONTROL.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).split())


def caseless(text: str) -> str:
    """The form in which two spellings of one name or answer are equal."""
    lowered = tidy(unicodedata.normalize("NFKC", text)).casefold()
    return lowered.rstrip(".") or lowered


def number_text(number: float) -> str:
    """The shortest text that reads back as this number: 2, not 2.0."""
    return repr(float(number) + 0.0).removesuffix(".0")


def value_text(value: object) -> str:
    """An option's value or a header cell, which need not be a string, as text."""
    return number_text(value) if isinstance(value, float) else tidy(str(value))


def quoted(text: str, longest: int = 60) -> str:
    text = tidy(text)
    return f'"{text}"' if len(text) <= longest else f'"{text[:longest]}…"'


def listed(texts: Iterable[str], most: int = 8) -> str:
    texts = list(texts)
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + rest


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def cell_text(cell: object) -> str:
    """Any cell as text, with dates in ISO form."""
    if isinstance(cell, dt.datetime):
        return cell.date().isoformat() if cell.time() == dt.time() else f"{cell:%Y-%m-%d %H:%M:%S}"
    if isinstance(cell, bytes):
        return tidy(cell.decode(errors="replace"))
    return cell if isinstance(cell, str) else value_text(cell)


def with_counts(reasons: Iterable[tuple[str, int]]) -> str:
    """Such as "no outcome (12); no score (3)"."""
    return "; ".join(f"{reason} ({rows:,})" for reason, rows in reasons)
