"""The `reliability` command."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.item_options import Levels, MaxOmitted, Reverse
from crimetrics.commands.options import Ask, Column, Columns, Data, Id, Selecting
from crimetrics.commands.shown import Shown
from crimetrics.data.text import flag, quoted
from crimetrics.errors import InputError
from crimetrics.psychometrics.forms import ICCS

if TYPE_CHECKING:
    from crimetrics.psychometrics.result import Reliability

FORM = {
    "items": Shown("A scale’s items", in_view=True),
    "scale": Shown("Subscales", in_view=True),
    "raters": Shown("Raters, a column each", in_view=True),
    "rater": Shown("Rater of each row", in_view=True),
    "score": Shown("Scores that they gave", in_view=True, when="rater"),
    "rater_items": Shown("Each rater’s items"),
    "icc": Shown(
        "ICC to report", choices={name: f"{f.label}: {f.model}, {f.unit}" for name, f in ICCS.items()}
    ),
}


@command(title="Check a scale’s or raters’ reliability", audiences=("checklists",), form=FORM)
def reliability(
    data: Data,
    *,
    items: Columns | None = None,
    scale: Annotated[Sequence[str] | Mapping[str, Any] | None, Ask("repeated")] = None,
    reverse: Reverse = None,
    levels: Levels = None,
    max_omitted: MaxOmitted = None,
    raters: Columns | None = None,
    rater: Column | None = None,
    score: Columns | None = None,
    rater_items: Annotated[Sequence[Any] | None, Ask("repeated")] = None,
    icc: Annotated[str | None, Ask("choice", choices=tuple(ICCS))] = None,
    id: Id = None,
    **reading: Unpack[Selecting],
) -> "Reliability":
    """Find out whether a scale's items hold together, or whether raters agree.

    For a scale it gives alpha, omega and each item against the rest. For raters it gives the intraclass
    correlation that fits the design, kappas and the standard error of measurement.

    Args:
        items: A scale's items: `a,b,c`, a range `first:last` or a pattern `H*`. With raters in rows, each
            item and the total get their agreement.
        scale: A subscale's name and items, such as `Historical=H1:H10`. Repeat it for each.
        raters: The columns that hold one score, a column for each rater.
        rater: The column that names the rater, if each rating has its own row. It needs --id.
        score: With --rater, the scores to compare, each as it is.
        rater_items: One rater's items, such as `H*_a`, if all raters are in one row. Repeat it for each
            rater. Subscales and reversed items go by the first rater's columns.
        icc: The form to report, in place of the one that fits the design. All six are in the report.
    """
    from crimetrics.data.loading import load
    from crimetrics.psychometrics.study import Settings, study_raters, study_scales

    columns = {"items": items, "raters": raters, "rater": rater, "score": score, "reverse": reverse, "id": id}
    _check_choice({**columns, "scale": scale, "rater_items": rater_items, "icc": icc})
    subscales = _subscales(scale)
    lists = [rater_items] if isinstance(rater_items, str) else rater_items or []
    # Each list of columns is read under a key of its own, which messages show as the option.
    keys = {name: f"scale {name}" for name in subscales}
    rater_keys = {f"rater_items {at + 1}": own for at, own in enumerate(lists)}
    columns |= {keys[name]: own for name, own in subscales.items()} | rater_keys
    settings = Settings(keys, list(rater_keys), levels, max_omitted, icc)
    study = study_raters if raters or rater or lists else study_scales
    try:
        return study(load(data, columns, **reading), settings)
    except InputError as error:
        error.option = error.option and error.option.partition(" ")[0]
        raise


def _check_choice(options: Mapping[str, Any]) -> None:
    given = {name for name, value in options.items() if value}
    layouts = [name for name in ("raters", "rater", "rater_items") if name in given]
    allowed = {
        "raters": {"icc"},
        "rater": {"items", "scale", "score", "reverse", "icc"},
        "rater_items": {"scale", "reverse", "icc"},
    }
    if not layouts and not given & {"score", "icc"}:
        if not given & {"items", "scale"}:
            raise InputError("Name the columns with one of --items, --raters or --rater.", "items")
        return
    if not layouts:
        raise InputError("Name the column of each row's --rater, or the --raters' own columns.", "rater")
    if extra := sorted(given - {layouts[0], "id"} - allowed[layouts[0]]):
        raise InputError(f"{flag(extra[0])} does not go with {flag(layouts[0])}. Leave one out.", extra[0])
    if "rater" in given and str(options["id"]).lower() == "none":
        raise InputError("With --rater, name the column that says who was rated, as --id.", "id")
    if "rater" in given and not given & {"items", "scale"} and ("score" not in given or "reverse" in given):
        raise InputError("With --rater, name the --score that was given, or the --items to add up.", "score")


def _subscales(scale: Sequence[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(scale, Mapping):
        entries = list(scale.items())
    else:
        texts = [scale] if isinstance(scale, str) else scale or []
        # Without a name, the columns as typed are the name.
        entries = [(text.partition("=")[0].strip(), text.partition("=")[2] or text) for text in texts]
    names = [name for name, _ in entries]
    for name in names:
        if not name or name == "Total" or names.count(name) > 1:
            raise InputError(
                f"Each --scale needs a name of its own, not {quoted(name)}. The total's go in --items.",
                "scale",
            )
    return dict(entries)
