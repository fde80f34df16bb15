"""Placing a chart's panels so that their words fit.

matplotlib's own layout engines draw the figure once more to find this out, which doubles the time.
"""

import math
from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

# All lengths are in points.
INCH = 72
LINE = 11.5
EDGE, GAP = 4, 4
TICK = 7
"""From an axis to its tick labels."""
OVERHANG = 17
"""Half of a tick label at the very end of the horizontal axis."""
NARROWEST_PANEL = 70


def text_width(texts: Iterable[str], weight: str = "normal") -> float:
    """The width of the widest line."""
    font = FontProperties(weight=weight)
    lines = {line for text in texts for line in text.splitlines()}
    return max(
        (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines), default=0
    )


def place_panels(figure: Figure, across: int, *, below: float, beside: float, foot: float) -> None:
    """Arrange the figure's axes in rows, all of one size. The figure widens if their words leave no room.

    Args:
        across: How many panels a row has.
        below: The least room under each panel.
        beside: The least room to the left of each panel.
        foot: The room under the last row, for a legend.
    """
    panels = figure.axes
    width, height = figure.get_size_inches() * INCH
    row = (height - foot) / math.ceil(len(panels) / across)
    top = EDGE + GAP + max(_text_height(axes.get_title()) for axes in panels)
    label_drop = TICK + LINE + GAP
    bottom = EDGE + max(below, *(label_drop + _text_height(axes.get_xlabel()) for axes in panels))

    def place(lefts: Sequence[float], panel_width: float, figure_width: float) -> None:
        for position, axes in enumerate(panels):
            down, column = divmod(position, across)
            x = sum(lefts[: column + 1]) + column * panel_width
            y = height - (down + 1) * row + bottom
            axes.set_position(
                (x / figure_width, y / height, panel_width / figure_width, (row - top - bottom) / height)
            )

    # The ticks, and so their labels' width, depend on a panel's height.
    place([0] * across, width / across, width)
    reaches = [TICK + text_width(_vertical_tick_labels(axes)) + GAP for axes in panels]
    needs = [
        max(reach + _text_height(axes.get_ylabel()), beside, OVERHANG) + EDGE
        for reach, axes in zip(reaches, panels, strict=True)
    ]
    lefts = [max(needs[column::across]) + (OVERHANG / 2 if column else 0) for column in range(across)]
    width = max(width, sum(lefts) + OVERHANG + across * NARROWEST_PANEL)
    figure.set_figwidth(width / INCH)
    place(lefts, (width - sum(lefts) - OVERHANG) / across, width)
    for axes, reach in zip(panels, reaches, strict=True):
        axes.xaxis.set_label_coords(0.5, 0, axes.transAxes + _shift(figure, 0, -label_drop))
        axes.yaxis.set_label_coords(0, 0.5, axes.transAxes + _shift(figure, -reach, 0))


def _text_height(text: str) -> float:
    return LINE * len(text.splitlines())


def _vertical_tick_labels(axes: Axes) -> list[str]:
    ruler = axes.yaxis
    if not ruler.get_tick_params()["labelleft"]:
        return []
    return ruler.get_major_formatter().format_ticks(list(ruler.get_majorticklocs()))


def _shift(figure: Figure, right: float, up: float) -> ScaledTranslation:
    return ScaledTranslation(right / INCH, up / INCH, figure.dpi_scale_trans)
