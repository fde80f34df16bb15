"""The option --label."""

from collections.abc import Iterable, Mapping

from crimetrics.data.names import Header
from crimetrics.data.text import quoted, tidy
from crimetrics.errors import InputError

LabelSpec = str | Iterable[str] | Mapping[str, str] | None


def parse_labels(spec: LabelSpec, header: Header) -> dict[int, str]:
    """The words for each column, by its position."""
    if isinstance(spec, Mapping):
        pairs = [(str(name), str(words)) for name, words in spec.items()]
    else:
        pairs = [entry.partition("=")[::2] for entry in ([spec] if isinstance(spec, str) else spec or ())]
    for name, words in pairs:
        if not tidy(words):
            raise InputError(f"--label {quoted(name)} gives no words. Write COLUMN=Words.", "label")
    return {header.find(name, "label"): tidy(words) for name, words in pairs}
