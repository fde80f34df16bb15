"""Whether new people's priors were counted as the study's were. `columns` are those an instrument reads."""

import re
from collections.abc import Iterable, Iterator, Sequence

from crimetrics.data.provenance import HISTORY_RULES, distinct_rules
from crimetrics.data.sources.table import Table
from crimetrics.data.text import caseless, quoted
from crimetrics.errors import InputError

FROM_HISTORY = re.compile(r"priors(_.+)?|disposals_.+|age_first|career_years|density|days_since_last")


def relevant_rules(rules: str, columns: Sequence[str]) -> str:
    """Without the definitions of columns that the instrument does not use."""
    used = {name for name in map(caseless, columns) if FROM_HISTORY.fullmatch(name)}
    parts = ((part, caseless(part.partition(" = ")[0])) for part in rules.split("; ") if used)
    return "; ".join(part for part, name in parts if name in used or not FROM_HISTORY.fullmatch(name))


def rules_in(table: Table) -> Iterator[str]:
    """The entries of a file's column on how `history` counted. Nothing is read until they are asked for."""
    if HISTORY_RULES in table.header:
        at = table.header.find(HISTORY_RULES, "data")
        for block in table.blocks([at]):
            yield from distinct_rules(block[at].unique())


def refuse_other_counting(own: str, columns: Sequence[str], rules: Iterable[str]) -> None:
    """`own` is the study's rules, or empty if they are not known."""
    if not own:
        return
    for other in (relevant_rules(each, columns) for each in rules):
        if caseless(other) != caseless(own):
            raise InputError(
                f"The model was built on priors that count {quoted(own, 300)}, but those in this file "
                f"count {quoted(other, 300)}, so the risks would be wrong. Run history again with the "
                "study's options, such as --convicted, --once-a-day and --without-index. If the two "
                f"do mean the same, delete the column {HISTORY_RULES}.",
                "data",
            )
