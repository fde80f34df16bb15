"""Which models run, and the settings that each tries."""

import difflib
import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crimetrics.comparison.lineup import YES_OR_NO, Lineup
from crimetrics.errors import Fix, InputError
from crimetrics.learners.catalog import CARD
from crimetrics.learners.settings import Grid, Setting
from crimetrics.report.wording import listed

STACK = "stack"
MAX_SETTINGS = 500
MAX_GRID_BYTES = 2**20
EXAMPLE = '{"logistic": {}, "tree": {"max_depth": [2, 4]}}'


def read_grid(source: str | os.PathLike[str] | Mapping[str, Any] | None, lineup: Lineup) -> dict[str, Grid]:
    if source is None:
        return {}
    content = source if isinstance(source, Mapping) else _read_json(Path(source))
    if not (
        content and isinstance(content, Mapping) and all(isinstance(g, Mapping) for g in content.values())
    ):
        raise InputError(f"--grid needs a set of settings for each model, as in {EXAMPLE}.", "grid")
    grids = {str(name).strip().lower(): dict(grid) for name, grid in content.items()}
    for name in grids:
        _check_name(name, lineup, "grid")
    if grids.get(STACK):
        raise InputError("In --grid, stack takes no settings: it combines the other models.", "grid")
    return grids


def choose_models(
    named: Sequence[str] | None, grids: Mapping[str, Grid], keep: str | None, lineup: Lineup, notes: list[str]
) -> list[str]:
    for name in named or ():
        _check_name(name, lineup, "models")
    names = set(named or grids or (lineup.models.keys() - {CARD}) | ({keep} & {CARD}))
    if names - {CARD} == {STACK}:
        names |= set(lineup.usual_members)
        added = listed(map(lineup.named, lineup.usual_members))
        notes.append(f"A stack needs models to combine, so {added} were added.")
    if names == {CARD}:
        names.add(lineup.reference)
        notes.append(f"To show what the card's simplicity costs, {lineup.named(lineup.reference)} was added.")
    ordered = [name for name in lineup.models if name in names]
    if keep and keep not in names:
        raise InputError(f"--keep {keep} is not among the models compared: {', '.join(ordered)}.", "keep")
    return ordered


def with_questions(grids: dict[str, Grid], questions: int | None, names: Sequence[str]) -> dict[str, Grid]:
    if questions is None:
        return grids
    if CARD not in names:
        fix = Fix("Add the card", "models", ",".join([*names, CARD]))
        raise InputError(f"--questions belongs to the card. Add {CARD} to --models.", "questions", [fix])
    if "questions" in grids.get(CARD, {}):
        raise InputError("--questions and --grid both set the card's questions. Leave one out.", "questions")
    from crimetrics.learners.points.learner import Points

    return grids | {CARD: {"questions": [questions]} | (grids.get(CARD) or Points.default_grid(0, 0))}


def _check_name(name: str, lineup: Lineup, option: str) -> None:
    if name in lineup.models:
        return
    if name not in Lineup.of(not lineup.timed).models:
        near = difflib.get_close_matches(name, lineup.models, 1)
        problem = f"--{option} has no model {name!r}." + "".join(f" Did you mean {each}?" for each in near)
    elif lineup.timed:
        problem = f"{name} learns only from a yes/no outcome, so it cannot be used with --time."
    else:
        problem = f"{name} learns from the time to the event, so it needs --time and --horizon."
    raise InputError(f"{problem} Choose from: {', '.join(lineup.models)}.", option)


def settings_to_try(
    name: str, grid: Grid | None, rows: int, columns: int, lineup: Lineup = YES_OR_NO
) -> list[Setting]:
    model = lineup.learner(name)
    if not grid:
        return model.default_settings(rows, columns)
    model.check_grid(grid)
    if (count := math.prod(map(len, grid.values()))) > MAX_SETTINGS:
        raise InputError(f"--grid gives {name} {count:,} settings; the limit is {MAX_SETTINGS}.", "grid")
    return model.settings_in(grid)


def _read_json(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            return json.loads(stream.read(MAX_GRID_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check --grid.", "grid") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}). Write it like {EXAMPLE}.", "grid") from error
