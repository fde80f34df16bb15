"""A finished instrument: what it reads, how it scores, and what is known about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.data.derived.recipe import Recipe
from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input, Values
from crimetrics.data.missing import MissingSpec
from crimetrics.data.sample import duration
from crimetrics.data.sources.opening import open_for
from crimetrics.errors import InputError
from crimetrics.scoring.bands import Band
from crimetrics.scoring.blocks import ROWS_IN_CACHE, score_in_blocks
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.checklist import Checklist, Item
from crimetrics.scoring.encoded import encoded_blocks
from crimetrics.scoring.gaps import STAND_INS, with_stand_ins, without_unexpected_answers
from crimetrics.scoring.history_rules import refuse_other_counting, rules_in
from crimetrics.scoring.kernel import Kernel
from crimetrics.scoring.model_card import UNKNOWN_BASIS, Basis, Card, Parent
from crimetrics.scoring.neighbours import Neighbours
from crimetrics.scoring.normed import Normed
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.points_card import PointsCard
from crimetrics.scoring.profile import Profile
from crimetrics.scoring.reader import Reader
from crimetrics.scoring.recoding import CodesSpec
from crimetrics.scoring.rule import Rule
from crimetrics.scoring.support import Support, inferred_support
from crimetrics.scoring.whole_totals import by_total, is_plain_sum
from crimetrics.stats.cutoffs import steps_reached
from crimetrics.stats.logistic import expit


@dataclass(frozen=True, eq=False, repr=False)
class Instrument:
    """Values are one array for each input: NaN where it is missing, and infinite where it is not allowed."""

    card: Card
    form: Checklist | Encoder
    """Turns the values into the columns that the rule scores."""
    model: Calibrated | Normed | OverTime
    bands: tuple[Band, ...] = ()
    """A norm table has its own."""
    missing_codes: tuple[tuple[str, ...], ...] = ()
    """For each input, the codes that were declared missing when the instrument was made."""
    support: Support | None = None
    """None for a checklist, and where it was not recorded."""
    recipe: Recipe | None = None
    """How the inputs that were derived follow from a file's own columns."""
    order: tuple[str, ...] = ()
    """The columns that its pages ask about first. The others follow as the form has them."""
    profile: Profile | None = None
    """Of the people that it was built or last updated on."""
    parent: Parent | None = None
    basis: Basis = UNKNOWN_BASIS

    def predict(
        self,
        data: Any,
        *,
        horizon: float | None = None,
        missing: MissingSpec = None,
        codes: CodesSpec = None,
        date_order: str | None = None,
    ) -> Floats:
        """Each row's risk, in order; NaN for a row that cannot be scored.

        Args:
            data: A pandas or Polars data frame, or a file's path.
            horizon: One of the model's `horizons`. By default, the last.
            missing: Further codes that mean missing, as for `score`, which also gives each NaN's reason.
            codes: What the data's values stand for, as for `score`, if they are not the study's.
            date_order: `dmy` or `mdy`, if an input is derived from dates that do not show it.
        """
        if not self.gives_risk:
            raise InputError(f"{self.card.title} gives scores but no risks. Use crimetrics.score.", "model")
        risks_of, reader = self._risks_at(horizon), self.reader(codes, date_order)
        table = open_for(data, reader.names)
        refuse_other_counting(self.basis.history_rules, self.columns, rules_in(table))
        blocks = [(places, risks_of(values)) for places, values in reader.blocks(table, missing)]
        rows = blocks[-1][0][-1] + 1 if blocks else 0
        if len(blocks) == 1 and len(blocks[0][0]) == rows:
            return blocks[0][1]
        # A file's empty rows keep their places.
        risks = np.full(rows, np.nan)
        for places, found in blocks:
            risks[places.to_numpy()] = found
        return risks

    def _risks_at(self, horizon: float | None) -> Callable[[Values], Floats]:
        if horizon is None:
            return self._risks_of
        if horizon not in self.horizons:
            known = ", ".join(f"{each:g}" for each in self.horizons)
            way_out = f"Choose from: {known}." if known else "It has a single risk, so leave the horizon out."
            raise InputError(
                f"{self.card.title} gives no risk at the horizon {horizon!r}. {way_out}", "horizon"
            )
        return lambda values: self.risks_by_horizon(values)[self.horizons.index(horizon)]

    def _risks_of(self, values: Values) -> Floats:
        if isinstance(self.form, Checklist) and is_plain_sum(self.rule, values):
            return by_total(self.form, self.rule, values, self.risks)
        return score_in_blocks(self.scores(values), ROWS_IN_CACHE, self.risks)

    def reader(self, codes: CodesSpec = None, date_order: str | None = None) -> Reader:
        missing_codes = self.missing_codes or [()] * len(self.inputs)
        return Reader(self.inputs, missing_codes, self.limits, self.form, self.recipe, codes, date_order)

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        if isinstance(self.form, Encoder):
            return self.form.inputs
        return tuple(_as_input(item, self.form.max_omitted > 0) for item in self.form.items)

    @cached_property
    def known_support(self) -> Support:
        """As recorded, or else as far as the model shows it."""
        if self.support or isinstance(self.form, Checklist):
            return self.support or Support()
        return inferred_support(self.form, self.rule, self.basis.rows)

    @property
    def limits(self) -> list[tuple[float, float]]:
        """The least and most that each input can plausibly be."""
        known = {each.input: (each.least, each.most) for each in self.known_support.limits}
        return [known.get(at, (-LARGEST_NUMBER, LARGEST_NUMBER)) for at in range(len(self.inputs))]

    @property
    def most_gaps(self) -> int:
        """How many inputs one person may lack."""
        if isinstance(self.form, Checklist):
            return self.form.max_omitted
        recorded = self.known_support.most_gaps
        return len(self.inputs) - 1 if recorded is None else min(recorded, len(self.inputs) - 1)

    @property
    def is_checklist(self) -> bool:
        return isinstance(self.form, Checklist)

    @property
    def points_card(self) -> PointsCard | None:
        return self.model.rule if isinstance(self.model.rule, PointsCard) else None

    @property
    def has_total(self) -> bool:
        """Whether its score is the total of a checklist or a card."""
        return self.is_checklist or self.points_card is not None

    @cached_property
    def columns(self) -> list[str]:
        """The names of its inputs and of what they are derived from, in the order of its pages."""
        own = [*(each.name for each in self.inputs), *(self.recipe.columns if self.recipe else ())]
        return list(dict.fromkeys([*(name for name in self.order if name in own), *own]))

    @property
    def gives_risk(self) -> bool:
        return not isinstance(self.model, Normed) or bool(self.model.risks)

    @property
    def holds_rows(self) -> bool:
        """Whether its model is made of people's rows."""
        return _holds_rows(self.model)

    @property
    def horizons(self) -> tuple[float, ...]:
        """The times by which it gives risks, rising. Elsewhere, a risk is that of the last."""
        return self.model.horizons if isinstance(self.model, OverTime) else ()

    @property
    def periods(self) -> list[str]:
        """Each horizon in words, such as "by 12 months"."""
        return [f"by {duration(each, self.card.time_unit, self.basis.time)}" for each in self.horizons]

    @property
    def rule(self) -> Rule:
        """Gives a total, such as a checklist's, or else a model's logit."""
        return self.model if isinstance(self.model, Calibrated) and not self.has_total else self.model.rule

    @property
    def band_names(self) -> Sequence[str]:
        return self.model.bands if isinstance(self.model, Normed) else [band.name for band in self.bands]

    @property
    def band_starts(self) -> tuple[float, ...]:
        """Risks, or a norm table's scores."""
        if isinstance(self.model, Normed):
            return self.model.starts if self.model.bands else ()
        return tuple(band.start for band in self.bands)

    def scores(self, values: Values) -> Floats:
        return self.by_row(values, self.rule.score)

    def risks(self, scores: Floats) -> Floats:
        if isinstance(self.model, Calibrated):
            return expit(self.model.intercept + self.model.slope * scores if self.has_total else scores)
        if isinstance(self.model, OverTime):
            return self.model.risks_of_totals(scores)[-1] if self.model.total else expit(scores)
        risks = np.take(self.model.risks, self.model.rows(scores)) if self.gives_risk else np.nan
        return np.where(np.isnan(scores), np.nan, risks)

    def risks_by_horizon(self, values: Values) -> Floats:
        """A line for each of the `horizons`."""
        model = self.model
        if not isinstance(model, OverTime):
            return np.empty((0, len(values[0])))
        if model.total:
            return model.risks_of_totals(self.scores(values))
        return expit(
            self.by_row(values, lambda block: model.curves.logits(block).T, (len(model.horizons),)).T
        )

    def band_numbers(self, scores: Floats) -> Ints:
        """Each score's place in `band_names`, or -1."""
        if not self.band_names:
            return np.full(len(scores), -1)
        if isinstance(self.model, Normed):
            places = self.model.rows(scores)
        else:
            places = steps_reached(self.risks(scores), np.array([band.start for band in self.bands[1:]]))
        return np.where(np.isnan(scores), -1, places)

    def by_row(
        self, values: Values, result: Callable[[Floats], Floats], shape: tuple[int, ...] = ()
    ) -> Floats:
        """A function of the encoded columns, of this shape for each row. NaN where a row cannot be scored."""

        def as_given(lines: Values) -> Floats:
            results = np.empty((len(lines[0]), *shape))
            for rows, columns, unusable in encoded_blocks(self.form, self.inputs, self.most_gaps, lines):
                results[rows] = result(columns)
                results[rows][unusable] = np.nan
            return results

        if not (patterns := self.known_support.gap_patterns):
            return as_given(values)
        values = without_unexpected_answers(patterns, values)
        results, (rows, turns) = as_given(values), with_stand_ins(patterns, values)
        if len(rows):
            results[rows] = np.where(np.isnan(results[rows]), np.nan, sum(map(as_given, turns)) / STAND_INS)
        return results

    def __repr__(self) -> str:
        return f"Instrument({self.card.title!r}, outcome {self.card.outcome!r}, {len(self.inputs)} inputs)"


def _holds_rows(part: object) -> bool:
    if isinstance(part, Neighbours | Kernel):
        return True
    if is_dataclass(part):
        part = tuple(getattr(part, each.name) for each in fields(part))
    return isinstance(part, tuple) and any(map(_holds_rows, part))


def _as_input(item: Item, may_be_omitted: bool) -> Input:
    ends = item.levels[0], item.levels[-1]
    codes = item.codes or item.words
    return Input(item.name, item.label, "ordered", *ends, may_be_omitted, item.words, item.levels, codes)
