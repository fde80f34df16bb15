"""Saving runs in one file, and opening it again.

A study is a zip of `study.json` and `files/SHA256`. It may come from anyone: nothing in it is run, no name
in it is used as a path, and it may unpack to no more than an upload may hold.
"""

import json
import time
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crimetrics.app.forms import Form
from crimetrics.app.jobs import Job, Outcome
from crimetrics.app.store import Store, Stored
from crimetrics.app.wording import FORMATS
from crimetrics.errors import InputError

SUFFIX, INDEX, FORMAT = ".crimetrics-study", "study.json", 1
MOST_FILES, LARGEST_INDEX, LARGEST_RESULT = 20_000, 20 * 10**6, 200 * 10**6
# A result is offered for download, so it must not be a program.
RESULT_SUFFIXES = (".html", ".json", ".docx", ".tex", ".txt", ".zip", ".crimetrics", *FORMATS)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)


def save_study(jobs: Sequence[Job], store: Store, path: Path, *, with_data: bool) -> None:
    """Without the data, the study holds no file that was read, and none with a row for each person."""
    runs = []
    contents: dict[str, Path] = {}
    for job in jobs:
        if not job.outcome:
            continue
        inputs, saved, outputs = job.form.files(store.files), job.outcome.saved, job.outcome.outputs
        if not with_data:
            outputs = {}
            if job.outcome.model_holds_rows:
                saved = {name: file for name, file in saved.items() if not file.is_model}
        packed = [*saved.values(), *outputs.values(), *(inputs.values() if with_data else ())]
        contents |= {file.sha256: file.path for file in packed}
        uploads = {option.name for option in job.form.uploads}
        entries = {name: texts for name, texts in job.form.entries.items() if name not in uploads}
        files = {"saved": _named(saved), "outputs": _named(outputs)}
        about = {"started": job.started, "entries": entries, "model_holds_rows": job.outcome.model_holds_rows}
        runs.append(about | files)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(INDEX, json.dumps({"format": FORMAT, "runs": runs}, indent=1))
        for sha256, source in contents.items():
            archive.write(source, f"files/{sha256}")


def open_study(study: Stored, store: Store, most_bytes: int) -> list[Job]:
    try:
        with zipfile.ZipFile(study.path) as archive:
            return _Unpacking(archive, study.name, store, most_bytes).jobs()
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{study.name} is damaged, or is not a study that the app saved.") from error


def _named(files: Mapping[str, Stored]) -> dict[str, dict[str, str]]:
    return {key: {"name": file.name, "sha256": file.sha256} for key, file in files.items()}


class _Unpacking:
    def __init__(self, archive: zipfile.ZipFile, name: str, store: Store, room: int) -> None:
        self._archive, self._name, self._store, self._room = archive, name, store, room
        self._members = set(archive.namelist())
        self._files: dict[tuple[str, str], Stored] = {}

    def jobs(self) -> list[Job]:
        index = json.loads(self._archive.read(self._admitted(INDEX, LARGEST_INDEX)))
        if index["format"] > FORMAT:
            raise InputError(f"{self._name} was saved by a newer crimetrics. Update this one to open it.")
        if len(index["runs"]) > MOST_FILES:
            raise self._too_large()
        return [self._job(run) for run in index["runs"]]

    def _job(self, run: Mapping[str, Any]) -> Job:
        saved = {file.name: file for file in map(self._result, run["saved"].values())}
        outputs = {str(option): self._result(each) for option, each in run["outputs"].items()}
        outcome = Outcome.of(saved, outputs, bool(run["model_holds_rows"]))
        sources = outcome.record.sources
        form = Form(outcome.record.command).filled(run["entries"])
        inputs = {
            option: [self._file(source.name, source.sha256).key]
            for option, source in sources.items()
            if f"files/{source.sha256}" in self._members
        }
        form = form.filled({option.name: inputs.get(option.name, ()) for option in form.uploads})
        started = float(run["started"])
        # The start page could not show a time that this refuses.
        time.localtime(started)
        return Job(replace(form, earlier=sources), started, "done", outcome, self._name)

    def _result(self, named: Mapping[str, str]) -> Stored:
        if not named["name"].endswith(RESULT_SUFFIXES):
            raise ValueError(named["name"])
        return self._file(named["name"], named["sha256"])

    def _file(self, name: str, sha256: str) -> Stored:
        if (name, sha256) not in self._files:
            largest = LARGEST_RESULT if name == "result.json" else self._room
            with self._archive.open(self._admitted(f"files/{sha256}", largest)) as content:
                file = self._files[name, sha256] = self._store.receive(name, content)
            if file.sha256 != sha256:
                raise ValueError(name)
        return self._files[name, sha256]

    def _admitted(self, name: str, largest: int) -> zipfile.ZipInfo:
        """zipfile reads no more of a member than its stated size, if it is packed as we pack it."""
        member = self._archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(name)
        self._room -= member.file_size
        if member.file_size > largest or self._room < 0 or len(self._files) >= MOST_FILES:
            raise self._too_large()
        return member

    def _too_large(self) -> InputError:
        return InputError(f"{self._name} unpacks to more than the app accepts. Its guide gives the limits.")
