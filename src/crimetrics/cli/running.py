"""Running a command at a terminal: progress, the summary and the output folder."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crimetrics import progress
from crimetrics.commands.command import Command
from crimetrics.commands.option import READ_KINDS
from crimetrics.files import FileInUse, check_target, expanded, unused
from crimetrics.report import painter
from crimetrics.report.file_names import EXPORTED

if TYPE_CHECKING:
    from crimetrics.report.result import Result


def run_and_report(
    command: Command,
    values: Mapping[str, Any],
    out: str | None = None,
    overwrite: bool = False,
    json: bool = False,
    export: Sequence[str] = (),
) -> int:
    by_default = export or (command.reports and not json)
    default = Path(command.name)
    folder = expanded(out) if out else unused(default) if by_default else None
    if folder:
        _check_folder(folder, command, values, export, overwrite)
    # A second process only saves loading matplotlib, and takes a second core.
    draws_elsewhere = folder and values.get("jobs") != "1" and "matplotlib" not in sys.modules
    with _progress_bar(), painter.second_process() if draws_elsewhere else nullcontext():
        result, written = command.run(values), []
        if folder:
            progress.advance("Writing the report", 0, 1)
            # Another run may have taken the default name meanwhile.
            written = _save(result, folder if out else unused(default), export, overwrite)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    print(result.to_json() if json else result.summary(width))
    if written and not json:
        report, *others = written
        print(f"\nReport: {report}\nBeside it: {', '.join(path.name for path in others)}")
    if written and (stale := _left_over(command, written)):
        print(f"From an earlier run, so not of this result: {', '.join(stale)}", file=sys.stderr)
    return result.exit_code


def _check_folder(
    folder: Path, command: Command, values: Mapping[str, Any], export: Sequence[str], overwrite: bool
) -> None:
    named = (values.get(option.name) for option in command.options if option.ask.kind in READ_KINDS)
    # A run to repeat may be named by its folder.
    inputs = [path / "result.json" if path.is_dir() else path for path in map(expanded, filter(None, named))]
    exports = [path for form in export for path in folder.glob(EXPORTED[form])]
    for path in [*(folder / name for name in ("report.html", "result.json", *command.attachments)), *exports]:
        check_target(path, overwrite=overwrite, inputs=inputs, option="out")


def _save(result: "Result", folder: Path, export: Sequence[str], overwrite: bool) -> list[Path]:
    """A file that was opened during the run keeps its folder as it was, and the run gets a new one."""
    try:
        return result.save(folder, overwrite=overwrite, export=export)
    except FileInUse:
        other = unused(folder.resolve() if folder.name in ("", "..") else folder)
        written = result.save(other, export=export)
        print(f"A file in {folder} is open in another program, so this run is in {other}.", file=sys.stderr)
        return written


def _left_over(command: Command, written: Sequence[Path]) -> list[str]:
    patterns = (*command.attachments, *EXPORTED.values())
    found = (path for pattern in patterns for path in written[0].parent.glob(pattern))
    return sorted(path.name for path in found if path not in written)


@contextmanager
def _progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            # The clock would stop for good at the end of the first stage.
            bar.tasks[0].finished_time = None

        with progress.listening(show):
            yield
