"""What workers do. Each task returns plain values, so the server loads no numerical library."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crimetrics import progress
from crimetrics.commands import catalog
from crimetrics.commands.demo import DEMOS
from crimetrics.errors import InputError
from crimetrics.report.file_names import MODEL_FILE

if TYPE_CHECKING:
    from crimetrics.data.preview import Preview

TABLES, PICTURES = ("docx", "xlsx", "tex"), ("svg", "png")
MOST_SHEETS = 12


@dataclass(frozen=True)
class Finished:
    saved: list[Path]
    """The report and the files beside it."""
    outputs: dict[str, Path]
    """The files that options asked for, by option."""
    model_holds_rows: bool


def look_at(path: Path, sheet: str | None, encoding: str | None = None) -> dict[str, Any]:
    """Without a sheet, the one with the most cells: a workbook may begin with notes or a summary."""
    from crimetrics.data.preview import preview

    if sheet is not None:
        return asdict(preview(path, sheet, encoding))
    readable: list[Preview] = []
    problems = []
    for number in (None, *range(1, MOST_SHEETS + 1)):
        if readable and number and (number > len(readable[0].sheets) or _is_seen(number, readable)):
            continue
        try:
            readable.append(preview(path, number, encoding))
        except InputError as problem:
            problems.append(problem)
    if not readable:
        raise problems[0]
    return asdict(max(readable, key=lambda each: sum(each.rows - one.missing for one in each.columns)))


def _is_seen(number: int, previews: Sequence["Preview"]) -> bool:
    return any(each.sheet == each.sheets[number - 1] for each in previews)


def write_demo(name: str, path: Path) -> dict[str, Any]:
    from crimetrics.data.writing import write_rows

    write_rows(DEMOS[name].data(), path, overwrite=False)
    return look_at(path, None)


def analyse(name: str, values: Mapping[str, Any], folder: Path, note: str) -> Finished:
    # Output files are named without a folder, as the report should show them.
    os.chdir(folder)
    command = catalog.find(name)
    result = replace(command.run(values), for_app=True)
    if note:
        result = replace(result, notes=(note, *result.notes))
    progress.advance("Writing the report", 0, 0)
    saved = result.save(folder, export=(*TABLES, *PICTURES) if result.document.tables else PICTURES)
    asked = [
        option.name for option in command.options if option.ask.kind == "output" and option.name in values
    ]
    outputs = {option: folder / values[option] for option in asked}
    instrument = getattr(result, "instrument", None) if folder / MODEL_FILE in saved else None
    return Finished(_pictures_zipped(saved), outputs, bool(instrument and instrument.holds_rows))


def _pictures_zipped(paths: list[Path]) -> list[Path]:
    pictures = [path for path in paths if path.suffix[1:] in PICTURES]
    if not pictures:
        return paths
    bundle = pictures[0].with_name("figures.zip")
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in pictures:
            archive.write(path, path.name)
    return [*(path for path in paths if path not in pictures), bundle]
