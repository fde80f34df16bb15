"""The `sheet` command."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from crimetrics.commands.command import command
from crimetrics.commands.office import Bands, Title
from crimetrics.commands.options import Ask, File, Label, Model
from crimetrics.commands.shown import Shown
from crimetrics.report.file_names import INSTRUMENT_FILES

if TYPE_CHECKING:
    from crimetrics.instruments.adoption import Adopted

FORM = {
    "title": Shown(in_view=True),
    "label": Shown("Words for the questions", in_view=True),
    "bands": Shown(in_view=True),
    "order": Shown("Order of the questions"),
    "like": Shown("File whose order to follow"),
    "time_unit": Shown("Unit of time"),
}


@command(
    title="Make an office’s score sheet",
    audiences=("instruments",),
    form=FORM,
    attachments=INSTRUMENT_FILES,
)
def sheet(
    model: Model,
    *,
    title: Title = None,
    label: Label = None,
    bands: Bands = None,
    order: Annotated[Sequence[str] | None, Ask("text")] = None,
    like: File | None = None,
    time_unit: Literal["days", "weeks", "months", "years"] | None = None,
) -> "Adopted":
    """Give a saved instrument your own title, words and risk bands, and make its sheet and calculator.

    No risk changes. A new model file is written beside the pages, so that `score` gives the same bands.

    Args:
        label: What the pages call a question or the outcome: `COL=Words`.
        order: The questions that come first, such as `sex,age`.
        like: A data file. The questions follow the order of its columns.
        time_unit: The unit of the model's horizons, if its study did not state one.
    """
    from crimetrics.instruments.adoption import adopt

    return adopt(model, title, label, bands, order, like, time_unit)
