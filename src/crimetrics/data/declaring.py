"""Writing the value of an option, such as --missing, that would settle an error."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from crimetrics.data.column import Column
from crimetrics.data.typed import bracketed


def missing_entry(column: Column, codes: Mapping[str, Sequence[str]]) -> str:
    """Such as "h1:h20=8,9,age=999", for the codes of some of the columns that are in use with `column`."""
    positions = {other.name: position for position, other in column.in_use}
    ordered = sorted(codes, key=lambda name: positions.get(name, -1))
    members: dict[tuple[str, ...], list[str]] = {}
    for name in ordered:
        members.setdefault(tuple(codes[name]), []).append(name)
    return ",".join(
        f"{_ranges(names, positions)}={','.join(map(bracketed, own))}" for own, names in members.items()
    )


def typed(value: str) -> str:
    """An option's value as it must be typed in a shell."""
    return value if all(sign.isalnum() or sign in "=,._-:" for sign in value) else f'"{value}"'


def _ranges(names: Sequence[str], positions: Mapping[str, int]) -> str:
    parts = []
    for _, run in groupby(enumerate(names), lambda pair: positions.get(pair[1], -1) - pair[0]):
        adjoining = [name for _, name in run]
        parts += [f"{adjoining[0]}:{adjoining[-1]}"] if len(adjoining) > 2 else adjoining
    return ",".join(parts)
