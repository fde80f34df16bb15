"""What every analysis returns."""

import dataclasses
import html
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from crimetrics.data.sample import Sample
from crimetrics.data.text import with_counts
from crimetrics.errors import InputError
from crimetrics.files import check_target, expanded, write_together
from crimetrics.report.call import Call
from crimetrics.report.document import Document
from crimetrics.report.exports import exported
from crimetrics.report.field_names import FieldNames, in_form_words
from crimetrics.report.labels import Labels
from crimetrics.report.table import Field, Table
from crimetrics.report.tripod import tripod_table
from crimetrics.report.wording import counted, listed, with_minus

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """The finished numbers of one analysis. It holds no person's row and never refits."""

    notes: tuple[str, ...] = ()
    """Cautions, and the reason for each number that is None."""
    sample: Sample | None = None
    call: Call | None = None
    field_names: FieldNames = dataclasses.field(default_factory=dict)
    """What the app's form calls the command's options."""
    for_app: bool = False
    """Whether the report names options as the form does, and not by their flags."""

    @abstractmethod
    def numbers(self) -> dict[str, Any]:
        """The keys of `to_dict` that are particular to this analysis."""

    @abstractmethod
    def describe(self) -> Document: ...

    def labelled(self, labels: Labels) -> Self:
        """A copy to describe, in which the names that go into sentences are the words of --label."""
        return self

    def attachments(self) -> dict[str, bytes]:
        """Files that `save` writes beside the report, by name."""
        return {}

    @property
    def exit_code(self) -> int:
        return 0

    @cached_property
    def document(self) -> Document:
        sample = self.sample
        labels = Labels(sample) if sample and (sample.titles or sample.time_unit) else None
        described = self.labelled(labels).describe() if labels else self._described
        document = dataclasses.replace(described, notes=self.notes)
        if labels:
            document = labels.of_document(document)
        return dataclasses.replace(document, methods=[*(sample.methods if sample else ()), *document.methods])

    def summary(self, width: int | None = None) -> str:
        """The answer in plain words, with the main table and any notes. `width` narrows its lines."""
        from crimetrics.report import terminal

        return terminal.summary(self.document, self._facts(), self.document.notes, width)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        content = {**self.numbers(), "answer": " ".join(self.document.answer), "notes": self.notes}
        if sample := self.sample:
            left_out = dict(sample.left_out)
            content["rows"] = {"read": sample.rows_read, "left_out": left_out, "used": sample.rows_used}
            content["notes"] = [*self.notes, *sample.notes]
            if sample.recipe:
                content["derived"] = {each.name: each.wording for each in sample.recipe.definitions}
        content["tables"] = {table.name: table.records() for table in self._described.tables}
        return _plain(content | {"run": self._run()})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_html(self) -> str:
        """The content of `report.html`."""
        from crimetrics.report.page import render

        return render("report.html", document=self._page_document, run=self._run())

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Every table of the report as a DataFrame of unrounded numbers, by name."""
        import pandas as pd

        return {table.name: pd.DataFrame(table.records()) for table in self._described.tables}

    def plot(self, name: str | None = None) -> "Figure":
        """One of the report's charts as a matplotlib figure: the first, unless another is named."""
        from crimetrics.report.drawing import draw

        for chart in self.document.charts:
            if name in (None, chart.name):
                return draw(chart)
        names = listed(chart.name for chart in self.document.charts) or "none"
        raise InputError(f"This result has no such chart. Its charts: {names}.", "name")

    def save(
        self, folder: str | os.PathLike[str], *, overwrite: bool = False, export: Sequence[str] | None = None
    ) -> list[Path]:
        """Write `report.html`, `result.json` and any model into the folder, and return their paths.

        `export` adds the whole report as `docx`, the tables as `xlsx` or `tex`, and the figures as `svg` or
        `png`.
        """
        self._page_document.begin_drawing()
        beside = {"result.json": self.to_json().encode(), **self.attachments()}
        # A file's name may hold bytes that are not text.
        named = {"report.html": self.to_html().encode(errors="replace"), **beside}
        named |= exported(self._form_document, export) if export else {}
        contents = {expanded(folder) / name: content for name, content in named.items()}
        for path in contents:
            check_target(
                path, overwrite=overwrite, inputs=[self.sample.path] if self.sample else [], option="out"
            )
        write_together(contents)
        return list(contents)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        # The frame keeps the report's styles away from the notebook's.
        # There, a bare link within the page would lead to the notebook's own address.
        page = html.escape(self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width:100%;height:45rem;border:0"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{page}"></iframe>'

    @cached_property
    def _described(self) -> Document:
        """With the columns' own names, by which programs look up the tables' rows."""
        return self.describe()

    @cached_property
    def _full_document(self) -> Document:
        """All that the page shows."""
        basis, appendix = " ".join(self._facts()).strip(), list(self._appendix())
        whole = dataclasses.replace(self.document, basis=basis, appendix=appendix)
        return whole.reworded(with_minus)

    @cached_property
    def _form_document(self) -> Document:
        """For the app and the exports, whose readers type no flags."""
        return self._full_document.reworded(lambda text: in_form_words(text, self.field_names))

    @property
    def _page_document(self) -> Document:
        return self._form_document if self.for_app else self._full_document

    def _facts(self) -> list[str]:
        return [self.document.basis, *self._left_out(), *(self.sample.notes if self.sample else ())]

    def _left_out(self) -> list[str]:
        if not (self.sample and self.sample.left_out):
            return []
        reasons = with_counts(self.sample.left_out)
        left_out = counted(self.sample.rows_read - self.sample.rows_used, "row")
        return [f"{left_out} left out: {reasons}."]

    def _appendix(self) -> Iterator[Table]:
        if sample := self.sample:
            left_out = [(f"Left out: {reason}", rows) for reason, rows in sample.left_out]
            steps = [("Read", sample.rows_read), *left_out, ("Analysed", sample.rows_used)]
            yield Table(
                "flow", "Flow of rows", [Field("step", "Step"), Field("rows", "Rows", "count")], steps
            )
            if sample.labels:
                fields = [Field("column", "Column"), Field("label", "Label")]
                yield Table("labels", "The columns' labels", fields, sample.labels)
        if (tripod := self.document.tripod) is not None:
            yield tripod_table({item: in_form_words(text, self.field_names) for item, text in tripod.items()})

    def _run(self) -> dict[str, Any]:
        return {
            "version": version("crimetrics"),
            "command": self.call and self.call.shell,
            "python": self.call and self.call.python,
            "seed": self.call and self.call.keywords.get("seed"),
            "input": self.sample and self.sample.name,
            "sha256": self.sample and self.sample.sha256,
            "other_inputs": self.call and self.call.digests,
        }


def _plain(value: Any) -> Any:
    """The value in strict JSON's types."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return value
