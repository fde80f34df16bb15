"""A list experiment's columns, checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.formula import Design, design_matrix
from crimetrics.data.roles import as_binary, as_categories
from crimetrics.data.roles.codes import says_unknown
from crimetrics.data.roles.numeric import refuse_non_numbers, stray_error
from crimetrics.data.text import listed, quoted, value_text
from crimetrics.errors import Fix, InputError
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.disclosure import in_small_category
from crimetrics.surveys.itemcount.labels import with_labels_as_counts
from crimetrics.surveys.itemcount.patterns import Merged, merge
from crimetrics.surveys.loading import refuse_reuse
from crimetrics.surveys.moments import Nonresponse, nonresponse

MAX_ARMS = 11
ARM_PAIRS = [
    *(("control", word) for word in ("treatment", "treated", "treat", "experimental", "sensitive")),
    ("baseline", "sensitive"),
    ("short", "long"),
]


@dataclass(frozen=True, eq=False)
class Answers:
    """Each row's count and arm, with its covariates and how it was sampled."""

    dataset: Dataset
    sampling: Sampling
    items: int
    """How many control items the list has."""
    count: Ints
    arm: Ints
    """Each row's place in `arms`."""
    arms: tuple[str, ...]
    """The control arm, and then an arm for each sensitive item."""
    skipped: Nonresponse | None
    """None if everyone gave a count."""
    options: Mapping[str, str]
    """The option that holds the formula of each regression in the models, by its name in `Patterns`."""
    reverse: bool = False
    """Whether the trait is saying no to the sensitive item."""
    outcome: Floats | None = None
    """What the trait may predict; NaN where it is missing."""
    admits: Bools | None = None
    """The direct answer, where the models use it."""

    @cached_property
    def treated(self) -> Bools:
        return self.arm > 0

    @cached_property
    def oriented(self) -> Ints:
        """The count that the trait raises by 1: with `reverse`, that of the items that do not apply."""
        return self.items + self.treated - self.count if self.reverse else self.count

    def design(self, option: str) -> Design:
        if option not in self._designs:
            self._designs[option] = design_matrix(self.dataset, option)
        return self._designs[option]

    @property
    def sensitive(self) -> Design:
        return self.design(self.options["sensitive"])

    @property
    def control(self) -> Design:
        return self.design(self.options["control"])

    def terms(self, regression: str) -> tuple[str, ...]:
        """A formula's terms as they are written, with its interactions and transforms."""
        terms = self.dataset.terms.get(self.options[regression], ())
        return tuple(":".join(factor.name for factor in term) for term in terms)

    def formula(self, regression: str) -> str:
        return " + ".join(self.terms(regression)) or "1"

    @cached_property
    def merged(self) -> Merged:
        designs = {name: self.design(option) for name, option in self.options.items()}
        rows = self.items, self.count, self.arm, self.sampling.mass
        return merge(*rows, designs, reverse=self.reverse, admits=self.admits, outcome=self.outcome)

    def pattern_design(self) -> Design:
        """The sensitive item's, with a row for each pattern."""
        return self.sensitive.take(self.merged.first)

    @property
    def complete(self) -> "Answers":
        """The rows that the models can use: those with every covariate, and in no very small category."""
        return self._fewer or self

    @cached_property
    def _fewer(self) -> "Answers | None":
        """None if all rows are complete: answers that held themselves would outlive the analysis."""
        used = [*self.dataset.terms, *(["predicts"] if self.outcome is not None else [])]
        columns = [column for option in used for column in self.dataset.many(option)]
        gaps = np.zeros(len(self.count), dtype=bool)
        for column in columns:
            gaps |= column.missing
        if np.bincount(self.arm, self.sampling.frequencies * ~gaps, len(self.arms)).min() < 2:
            raise max(columns, key=lambda column: column.missing.sum()).error(
                "too few people in one arm have a value for every covariate. Leave this one out."
            )
        rows = self.among(~gaps) if gaps.any() else self
        if rows.outcome is not None and not np.ptp(rows.outcome):
            raise rows.dataset.one("predicts").error("it does not vary among the people in the models.")
        small = in_small_category(rows.dataset, rows.sampling, *map(rows.design, self.dataset.terms))
        if small.any():
            return rows.among(~small).complete
        return None if rows is self else rows

    @cached_property
    def _designs(self) -> dict[str, Design]:
        return {}

    def among(self, keep: Bools) -> "Answers":
        return replace(
            self,
            dataset=self.dataset.drop(~keep, "not asked"),
            sampling=_subsample(self.sampling, keep),
            count=self.count[keep],
            arm=self.arm[keep],
            outcome=None if self.outcome is None else self.outcome[keep],
            admits=None if self.admits is None else self.admits[keep],
        )

    def item(self, arm: int) -> "Answers":
        """One sensitive item's arm, with the control arm."""
        pair = self.among((self.arm == 0) | (self.arm == arm))
        return replace(pair, arm=np.sign(pair.arm), arms=(self.arms[0], self.arms[arm]))


def read_answers(
    dataset: Dataset, sampling: Sampling, items: int, control_arm: object | None, options: Mapping[str, str]
) -> Answers:
    """Rows without a count are left out here, once the arms' shares of them have been compared."""
    refuse_reuse(dataset, "count", "treat", *(["predicts"] if dataset.many("predicts") else []))
    if (armless := dataset.one("treat").missing).any():
        dataset = dataset.drop(armless, f"no value for {dataset.one('treat').name}")
        sampling = _subsample(sampling, ~armless)
    counts, offered = dataset.one("count"), dataset.one("treat")
    answered = dataset.drop(counts.missing, f"no value for {counts.name}")
    arm, arms = _read_arms(answered.one("treat"), control_arm)
    skipped = None
    if counts.missing.any():
        arm_of_value = np.full(len(offered.numbers), -1)
        arm_of_value[offered.codes[~counts.missing]] = arm
        assigned = arm_of_value[offered.codes]
        known = assigned >= 0
        skipped = nonresponse(counts.missing[known], assigned[known] > 0, sampling.take(known))
        sampling = _subsample(sampling, ~counts.missing)
    _refuse_small_arms(answered.one("treat"), arm, arms, sampling)
    count = _read_counts(answered.one("count"), arm > 0, items)
    return Answers(answered, sampling, items, count, arm, arms, skipped, options)


def second_list(first: Answers, items: int) -> tuple[Answers, Ints]:
    """The other list of a double list, and its oriented count in each row of the first: -1 if unanswered."""
    column = first.dataset.one("second_count")
    if len(first.arms) > 2:
        raise InputError(f"A double list has two arms, not {listed(first.arms)}.", "second_count")
    arm = 1 - first.arm
    count = _read_counts(column, arm > 0, items)
    if np.bincount(arm, first.sampling.frequencies * ~column.missing).min() < 2:
        raise column.error("in a double list both arms answer both lists, but one arm has not answered this.")
    second = replace(first, items=items, count=count, arm=arm, arms=first.arms[::-1])
    return second.among(count >= 0), np.where(count >= 0, second.oriented, -1)


def _subsample(sampling: Sampling, keep: Bools) -> Sampling:
    """With weights scaled to a mean of 1 again, as the weighted log-likelihood needs."""
    part = sampling.take(keep)
    return part.weighted_by(part.weights)


def _read_arms(column: Column, control_arm: object | None) -> tuple[Ints, tuple[str, ...]]:
    if len(column.numbers) > 20 * MAX_ARMS or len((found := as_categories(column)).labels) > MAX_ARMS:
        raise column.error(
            f"it has more than {MAX_ARMS} values. Name the column that says who got which list."
        )
    labels = found.labels
    if len(labels) == 1:
        raise column.error(
            f"every usable row is in the arm {quoted(labels[0])}, so the other arm is missing. A list "
            "experiment needs people with and without the sensitive item. If an empty cell stands for one "
            "arm, fill it in."
        )
    is_control = _evident_control(column) if control_arm is None else column.equals(control_arm)
    if not is_control.any():
        start = "" if control_arm is None else f"it has no arm {quoted(value_text(control_arm))}; "
        several = " Each other value is then taken as one sensitive item's arm." if len(labels) > 2 else ""
        error = column.error(
            f"{start}its values are {listed(labels, MAX_ARMS)}. Say with --control-arm which of them got the "
            f"list without the sensitive item.{several}",
            fixes=[Fix(f"Use {quoted(label)}", "control_arm", label) for label in labels],
        )
        error.option = "control_arm"
        raise error
    rows = np.bincount(2 * found.codes + is_control, minlength=2 * len(labels)).reshape(-1, 2)
    others, (control, *_) = map(np.flatnonzero, rows.T)
    if control_arm is None:
        # Spellings of one evident value, such as "Y" and "yes", are one arm.
        others = others[:1]
    arm_of_label = np.minimum(others.searchsorted(range(len(labels))) + 1, len(others))
    return arm_of_label.take(found.codes) * ~is_control, tuple(labels[code] for code in (control, *others))


def _evident_control(column: Column) -> Bools:
    try:
        return as_binary(column, pairs=ARM_PAIRS).values == 0
    except InputError:
        return np.zeros(len(column), dtype=bool)


def _refuse_small_arms(column: Column, arm: Ints, arms: tuple[str, ...], sampling: Sampling) -> None:
    # Among several arms, a tiny one is more likely a slip of the keyboard or a code for "unknown".
    least = 2 if len(arms) == 2 else 10
    small = np.bincount(arm, sampling.frequencies) < least
    if small.any():
        values = np.isin(np.arange(len(column.numbers)), column.codes[small[arm]])
        raise stray_error(column, values, f"an arm needs at least {least} people. Check this value")
    for code, name in enumerate(arms):
        if sampling.clusters is not None and not np.ptp(sampling.clusters[arm == code]):
            raise InputError(
                f"The arm {quoted(name)} lies within a single cluster, so its sampling error cannot be "
                "estimated. Check the column given as --cluster.",
                "cluster",
            )


def _read_counts(column: Column, treated: Bools, items: int) -> Ints:
    column = with_labels_as_counts(column)
    refuse_non_numbers(column)
    impossible = (column.numbers % 1 != 0) | (column.numbers < 0) | (column.numbers > items + 1)
    ranges = (
        f"a whole number from 0 to {items} in the control arm, and to {items + 1} with the sensitive item"
    )
    if impossible.any():
        raise stray_error(column, impossible, f"a count is {ranges}. Correct it, or check --control-items")
    unknown = np.array([says_unknown(label) for label in column.shown])
    if unknown.any() and not column.codes_settled:
        raise stray_error(column, unknown, "this is labelled as unknown, so it is no count")
    count = column.per_row(column.numbers.astype(int), -1)
    too_high = (count > items) & ~treated
    if too_high.any():
        swapped = not (count[treated] > items).any()
        hint = (
            "Only this arm has such counts: are the arms swapped? Check --control-arm and"
            if swapped
            else "Correct it, or check"
        )
        raise column.error(
            f"this is too high for the control arm; a count is {ranges}. {hint} --control-items.", too_high
        )
    return count
