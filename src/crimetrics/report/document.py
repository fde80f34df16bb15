"""What a result says, in the order that a reader needs it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crimetrics.report.bibliography import Work, cited
from crimetrics.report.chart import Chart
from crimetrics.report.painter import Pending, begin_svg, pictures
from crimetrics.report.table import Table


@dataclass(frozen=True)
class Document:
    title: str
    answer: Sequence[str]
    """Two or three plain sentences: the answer and its uncertainty."""
    basis: str = ""
    """Who was analysed, and which value is the event."""
    charts: Sequence[Chart] = ()
    """The first goes with the answer."""
    tables: Sequence[Table] = ()
    methods: Sequence[str] = ()
    """Paragraphs for a methods section, true to the options used."""
    tripod: Mapping[str, str] | None = None
    """For a prediction study, where it supplies each TRIPOD+AI item that depends on the analysis."""
    notes: Sequence[str] = ()
    appendix: Sequence[Table] = ()
    """The result adds these and the notes, for the page and the exports."""

    def reworded(self, reword: Callable[[str], str]) -> "Document":
        """With every sentence and title changed. Cells and drawings stay as they are."""

        def tables(given: Sequence[Table]) -> list[Table]:
            return [replace(each, title=reword(each.title), note=reword(each.note)) for each in given]

        return Document(
            reword(self.title),
            list(map(reword, self.answer)),
            reword(self.basis),
            [replace(each, title=reword(each.title), caption=reword(each.caption)) for each in self.charts],
            tables(self.tables),
            list(map(reword, self.methods)),
            self.tripod,
            list(map(reword, self.notes)),
            tables(self.appendix),
        )

    @property
    def references(self) -> list[Work]:
        shown = [f"{table.title}. {table.note}" for table in (*self.tables, *self.appendix)]
        shown += [f"{chart.title}. {chart.caption}" for chart in self.charts]
        return cited([*self.answer, self.basis, *self.notes, *self.methods, *shown])

    def begin_drawing(self) -> Pending:
        """If a second process is there to draw the charts, it starts now."""
        return self._pending_svg

    @cached_property
    def _pending_svg(self) -> Pending:
        return begin_svg(self.charts)

    @cached_property
    def svg(self) -> list[bytes]:
        """The charts, drawn once for all the files that show them."""
        return self._pending_svg()

    @cached_property
    def png(self) -> list[bytes]:
        return pictures(self.charts, "png")
