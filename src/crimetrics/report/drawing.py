"""Drawing a chart with matplotlib, in colours and shapes that differ without colour vision."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from crimetrics.report.chart import Axis, Chart, Counts, Curves, Dots, Panel, Series
from crimetrics.report.margins import GAP, INCH, LINE, place_panels, text_width

# Okabe and Ito's palette, without its pale yellow. A violet replaces its green, which would read as "safe"
# where the groups are levels of risk.
COLOURS = ("#0072B2", "#D55E00", "#5D3A9B", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "D", "^", "v")
GRADES = ("#0072B2", "#9467A8", "#E69F00", "#A3200F")
GREY = "#777777"
WIDTH = 7.5
ROW_NAME_WIDTH = 38
# In points. The counts' title stands on their line 0, this many lines under the axis.
LEGEND_LINE, COUNTS_LINE, COUNTS_INDENT, COUNTS_DROP = 15.5, 13, 16, 3.6
STYLE: Any = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9.5,
    # A title at a set height saves measuring the ticks to find one.
    "axes.titley": 1,
    # Ticks show whole numbers, with no "1e6" in a corner.
    "axes.formatter.limits": (-12, 12),
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    # A dollar sign in a column's name is text.
    "text.parse_math": False,
}


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure as a picture only after pyplot has been used."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def draw(chart: Chart) -> Figure:
    with _styled(chart):
        return _figure(chart)


def picture(chart: Chart, form: str) -> bytes:
    """The chart as an SVG or PNG file."""
    buffer = io.BytesIO()
    undated = dict.fromkeys(("Date", "Creator", "Format", "Type")) if form == "svg" else None
    with _styled(chart):
        _figure(chart).savefig(buffer, format=form, dpi=200, metadata=undated)
    return buffer.getvalue()


def _figure(chart: Chart) -> Figure:
    across = 1 if len(chart.panels) == 1 else 2 if len(chart.panels) in (2, 4) else 3
    names = [name for panel in chart.panels if isinstance(panel, Dots) for name in panel.names]
    letters = min(84, 98 - min(max(map(len, names), default=0), ROW_NAME_WIDTH)) // across
    figure = _NotebookFigure()
    legend: dict[str, Any] = {}
    for position, panel in enumerate(chart.panels):
        axes = figure.add_axes((0, 0, 1, 1))
        legend |= _dots(axes, panel) if isinstance(panel, Dots) else _curves(axes, panel)
        if position % across and _has_same_rows(panel, chart.panels[position - 1]):
            axes.tick_params(labelleft=False)
        axes.set_title(textwrap.fill(panel.title, letters))
        axes.set_xlabel(textwrap.fill(panel.x.label, letters))
    legend.pop("", None)
    foot = _legend(figure, legend) if len(legend) > 1 else 0
    rows = math.ceil(len(chart.panels) / across)
    figure.set_size_inches(WIDTH, rows * max(_height(panel, across) for panel in chart.panels) + foot / INCH)
    below, beside = np.max([_room_for_counts(panel) for panel in chart.panels], axis=0)
    place_panels(figure, across, below=below, beside=beside, foot=foot)
    return figure


def _legend(figure: Figure, handles: dict[str, Any]) -> float:
    """Put it at the foot of the figure, and return its height in points."""
    labels = [textwrap.fill(label, 80) for label in handles]
    columns = max(1, min(4, 90 // (max(map(len, labels)) + 7)))
    figure.legend(handles.values(), labels, loc="lower center", ncols=columns, borderaxespad=0.1)
    wrapped = sum(label.count("\n") for label in labels)
    return LEGEND_LINE * math.ceil(len(labels) / columns) + LINE * wrapped + GAP


@contextmanager
def _styled(chart: Chart) -> Iterator[None]:
    with matplotlib.rc_context(STYLE | {"svg.hashsalt": chart.name}), warnings.catch_warnings():
        # The browser, not matplotlib, supplies the glyphs of other scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _has_same_rows(panel: Panel, other: Panel) -> bool:
    return isinstance(panel, Dots) and isinstance(other, Dots) and panel.names == other.names


def _height(panel: Panel, across: int) -> float:
    if isinstance(panel, Curves):
        below = (len(panel.counts.lines) + 1.5) * COUNTS_LINE / INCH if panel.counts else 0
        return {1: 4.0, 2: 3.4, 3: 2.4}[across] + below
    lines = max(_row_name(name).count("\n") + 1 for name in panel.names)
    return 1.0 + len(panel.names) * max(0.08 + 0.16 * lines, 0.1 + 0.11 * len(panel.series))


def _row_name(name: str) -> str:
    lines = textwrap.wrap(name, ROW_NAME_WIDTH)
    if len(lines) > 3:
        # Long names often differ only at the end, where the category is.
        lines[2:] = ["…" + name[1 - ROW_NAME_WIDTH :]]
    return "\n".join(lines)


def _scale(axes: Axes, side: str, axis: Axis) -> None:
    axes.set(
        **{f"{side}scale": "log"} if axis.log else {}, **{f"{side}lim": axis.limits} if axis.limits else {}
    )
    ruler = axes.xaxis if side == "x" else axes.yaxis
    if axis.percent:
        ruler.set_major_formatter(PercentFormatter(1))
    elif axis.log:
        ruler.set_major_formatter("{x:g}")
        ruler.set_minor_formatter("")
        low, high = ruler.get_view_interval()
        # Powers of ten alone would give ratios from 0.8 to 1.3 a single tick.
        if high < 10 * low:
            ruler.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
        elif high < 1000 * low:
            ruler.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _curves(axes: Axes, panel: Curves) -> dict[str, Any]:
    colours = _graded(len(panel.series)) if panel.graded else COLOURS
    looks = zip(cycle(colours), cycle(DASHES), cycle(MARKERS))
    handles: dict[str, Any] = {}
    stacked: Any = 0
    for series in panel.series:
        if series.mark == "guide":
            handle: Any = axes.plot(series.x, series.y, color=GREY, linestyle=(0, (4, 3)), linewidth=0.9)[0]
        elif series.mark == "bars":
            width = 0.85 * (np.diff(series.x).min() if len(series.x) > 1 else 1)
            handle = axes.bar(series.x, series.y, width, bottom=stacked, color=next(looks)[0])
            stacked = stacked + np.asarray(series.y)
        else:
            handle = _trace(axes, series, *next(looks))
        handles[series.label] = handle
    axes.set_ylabel(textwrap.fill(panel.y.label, 32))
    axes.grid()
    if any(series.mark == "bars" for series in panel.series):
        axes.locator_params("x", integer=True, min_n_ticks=1)
    _scale(axes, "x", panel.x)
    _scale(axes, "y", panel.y)
    if panel.counts:
        _counts(axes, panel.counts, [series.label for series in panel.series], colours)
    return handles


def _graded(count: int) -> list[str]:
    """Green would read as safe, and only the lowest band could have it."""
    ramp = LinearSegmentedColormap.from_list("risk", GRADES)
    return [to_hex(ramp(share)) for share in np.linspace(0, 1, count)]


def _counts(axes: Axes, counts: Counts, labels: list[str], colours: Sequence[str]) -> None:
    def write(text: str, x: float | None, line: int, **style: Any) -> None:
        """At a value of the axis, or else in the margin."""
        place = ("axes fraction" if x is None else "data", "axes fraction")
        offset = -COUNTS_INDENT if x is None else 0, -COUNTS_LINE * (line + COUNTS_DROP)
        side = "right" if x is None else "center"
        axes.annotate(
            text, (x or 0, 0), offset, place, "offset points", ha=side, annotation_clip=False, **style
        )

    axes.set_xticks(counts.x)
    write(counts.title, None, 0, weight="bold")
    for line, (label, cells, colour) in enumerate(zip(labels, counts.lines, cycle(colours), strict=False), 1):
        write(_count_name(label), None, line, color=colour)
        for x, cell in zip(counts.x, cells, strict=False):
            write(cell, x, line)


def _count_name(label: str) -> str:
    return textwrap.shorten(label, 28, placeholder="…")


def _room_for_counts(panel: Panel) -> tuple[float, float]:
    """The points that they take under the panel, and to its left."""
    if isinstance(panel, Dots) or not panel.counts:
        return 0, 0
    names = text_width(_count_name(series.label) for series in panel.series)
    beside = COUNTS_INDENT + max(names, text_width([panel.counts.title], "bold"))
    return COUNTS_LINE * (len(panel.counts.lines) + COUNTS_DROP) + GAP, beside


def _trace(axes: Axes, series: Series, colour: str, dash: str, marker: str) -> Any:
    bounds = None if series.low is None or series.high is None else (series.low, series.high)
    if series.mark == "points":
        if bounds:
            axes.vlines(series.x, *bounds, color=colour, linewidth=1)
        return axes.plot(series.x, series.y, color=colour, marker=marker, linestyle="", markersize=4)[0]
    steps = series.mark == "steps"
    if bounds:
        axes.fill_between(series.x, *bounds, step="post" if steps else None, color=colour, alpha=0.15, lw=0)
    drawstyle = "steps-post" if steps else "default"
    return axes.plot(series.x, series.y, color=colour, linestyle=dash, drawstyle=drawstyle, linewidth=1.5)[0]


def _dots(axes: Axes, panel: Dots) -> dict[str, Any]:
    handles = {}
    looks = zip(panel.series.items(), cycle(COLOURS), cycle(MARKERS))
    for index, ((label, values), colour, marker) in enumerate(looks):
        rows = np.arange(len(values)) + 0.7 * ((index + 0.5) / len(panel.series) - 0.5)
        ends = np.array([value.ci or (None, None) for value in values], dtype=float)
        centres = np.array([value.estimate for value in values], dtype=float)
        own = len(values) - panel.summaries
        axes.hlines(rows[:own], *ends[:own].T, color=colour, linewidth=1.4)
        handles[label] = axes.plot(centres[:own], rows[:own], marker, color=colour, markersize=5)[0]
        if panel.summaries:
            axes.hlines(rows[own:], *ends[own:].T, color=COLOURS[1], linewidth=2.6)
            axes.plot(centres[own:], rows[own:], "D", color=COLOURS[1], markersize=7)
            axes.axhline(own - 0.5, color=GREY, linewidth=0.6)
    if panel.reference is not None:
        axes.axvline(panel.reference, color=GREY, linestyle=(0, (4, 3)), linewidth=0.9)
    axes.set_yticks(range(len(panel.names)), [_row_name(name) for name in panel.names])
    axes.set_ylim(len(panel.names) - 0.5, -0.5)
    axes.grid(axis="x")
    _scale(axes, "x", panel.x)
    return handles
