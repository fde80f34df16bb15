"""Whether the newer cohort measures what the model predicts. If not, an update would save wrong risks."""

from collections.abc import Sequence

from crimetrics.data.dataset import Dataset
from crimetrics.data.provenance import Provenance
from crimetrics.data.sample import duration
from crimetrics.data.text import caseless, quoted
from crimetrics.data.time_units import may_be_same_time
from crimetrics.errors import Fix, InputError
from crimetrics.report.wording import number
from crimetrics.scoring.history_rules import refuse_other_counting
from crimetrics.scoring.instrument import Instrument
from crimetrics.stats.estimate import Estimate

MOST_DRIFT = 5
"""The factor by which a rate may differ from the model's before another unit or outcome is likelier."""


def refuse_other_meaning(instrument: Instrument, dataset: Dataset, horizons: Sequence[float] | None) -> None:
    known, outcome = dataset.sample.provenance or Provenance(), dataset.one("outcome")
    refuse_other_counting(instrument.basis.history_rules, instrument.columns, known.history_rules)
    own, given = caseless(instrument.basis.outcome), caseless(outcome.name)
    # Whatever its window, an outcome for any offence is the same kind of event.
    kinds = {name: name for name in known.times} | dict.fromkeys(known.windows, "event")
    if own in kinds and given in kinds and kinds[own] != kinds[given]:
        raise outcome.error(
            f"the model predicts {quoted(own)}, which is another type of offence. Use --outcome {own}, or "
            "build a model for this one with compare."
        )
    if (months := instrument.basis.months) is None:
        return
    time, unit = (
        (horizons[-1], dataset.sample.time_unit) if horizons else (known.months_covered(given), "months")
    )
    if time and not may_be_same_time(months, "months", time, unit):
        raise InputError(
            f"The model gives the risk within {duration(months, 'months')}, but these are the events by "
            f"{duration(time, unit)}. Give an outcome or a --horizon that covers the same time.",
            "horizon" if horizons else "outcome",
        )


def refuse_other_rate(eo: Estimate) -> None:
    if eo.ci and (eo.ci[0] > MOST_DRIFT or eo.ci[1] < 1 / MOST_DRIFT):
        raise InputError(
            f"The model expects {number(eo.estimate, digits=2)} times as many events as there were, which is "
            "more than drift explains. Check that the outcome is the model's, over the same time and in the "
            "same unit. If it is, name the change to make, such as --keep intercept.",
            "keep",
            [Fix("The outcome is the same: give it a new intercept", "keep", "intercept")],
        )
