"""The list's prevalence less the direct question's, in each group."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Ints
from crimetrics.data.disclosure import SMALLEST_GROUP, Disclosure, group_members
from crimetrics.data.roles import Categories, as_ids
from crimetrics.stats.estimate import Estimate
from crimetrics.surveys import moments
from crimetrics.surveys.itemcount.direct.reading import Asked
from crimetrics.surveys.tally import UNTESTED, Tally, Tested


@dataclass(frozen=True)
class Gap:
    label: str
    list: Estimate
    direct: Estimate
    gap: Tested
    vs_first: Tested | None
    """This gap less that of the first group or value; None for that first one."""


def by_group(asked: Asked, groups: Categories) -> tuple[Gap, ...]:
    """Without a model. The direct answers of a group are left out where they would expose its people."""
    shown = np.where(_may_be_shown(asked, groups), asked.admits, -1)
    tally = Tally(asked.sampling, groups.codes, asked.treated, asked.count + 1, shown + 1)
    group, arm, count, said = tally.answers
    rows, gaps = [], []
    for code, label in enumerate(groups.labels):
        listed = tally.difference(count, arm == 1, (group == code) & (count > 0))
        direct = tally.mean(said - 1, (group == code) & (said > 0))
        gaps.append(listed - direct)
        # Without a standard error, an arm is one person or one answer, which the estimate would give away.
        tests = map(tally.test, (listed, gaps[-1], gaps[-1] - gaps[0]))
        own, gap, change = (each if each.value.ci else UNTESTED for each in tests)
        share = moments.within_the_scale(tally.estimate(direct), asked.sampling)
        rows.append(Gap(label, own.value, share, gap, change if code else None))
    return tuple(rows)


def _may_be_shown(asked: Asked, groups: Categories) -> Bools:
    answered, ids = np.flatnonzero(asked.admits >= 0), asked.dataset.optional("id")
    # A row of a tally stands for several people, of whom ten are enough to judge it by.
    rows = np.repeat(answered, np.minimum(asked.sampling.frequencies[answered], SMALLEST_GROUP).astype(int))
    codes, people = groups.codes[rows], None if ids is None else as_ids(ids)[rows]
    members: list[Ints] = [np.flatnonzero(codes == code) for code in range(len(groups.labels))]
    if len(rows) == len(answered):
        members = group_members(codes, len(groups.labels), people)
    rest = np.delete(np.arange(len(rows)), np.concatenate([np.zeros(0, dtype=int), *members]))
    withheld = Disclosure(asked.admits[rows] == 1, people).withheld([*members, rest])
    shown = np.zeros(len(asked.admits), dtype=bool)
    for code, own in enumerate(members):
        shown[rows[own]] = code not in withheld
    return shown
