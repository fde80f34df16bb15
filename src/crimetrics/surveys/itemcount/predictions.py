"""A list experiment's prevalence by group or covariate value."""

from crimetrics.arrays import Bools, Ints
from crimetrics.data.roles import Categories
from crimetrics.stats.estimate import Estimate
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.limited import limited, limited_difference
from crimetrics.surveys.predictions import Prevalence, compared
from crimetrics.surveys.scenarios import Scenario, matrices
from crimetrics.surveys.tally import Linearised, Tally


def predict_at(fitted: Fitted, blocks: list[list[Scenario]]) -> tuple[Prevalence, ...]:
    """The mean prediction if everyone had these values, and kept their others."""
    rows: list[Prevalence] = []
    for block in matrices(fitted.answers.pattern_design(), blocks):
        rows += compared(fitted, ((name, fitted.mean(design=matrix)) for name, matrix in block))
    return tuple(rows)


def predict_groups(fitted: Fitted, groups: Categories) -> tuple[Prevalence, ...]:
    """The mean prediction for each group's own people."""
    means = ((name, fitted.mean(among=groups.codes == code)) for code, name in enumerate(groups.labels))
    return tuple(compared(fitted, means))


def compare_groups(
    answers: Answers, groups: Categories, second: Ints | None = None
) -> tuple[Prevalence, ...]:
    """Each group's headline. `second` is a double list's other count, -1 where it is unanswered."""
    counts = [answers.oriented] if second is None else [answers.oriented, second]
    tally = Tally(answers.sampling, groups.codes, answers.treated, *(count + 1 for count in counts))
    effects = [_effect(tally, tally.answers[0] == code) for code in range(len(groups.labels))]
    # Without a standard error, an arm is one person or one answer, which the estimate would give away.
    found = [limited(each) if each.ci else Estimate(None) for each in map(tally.estimate, effects)]
    rows = []
    for code, name in enumerate(groups.labels):
        gap = tally.estimate(effects[code] - effects[0])
        difference = limited_difference(found[0], found[code], gap, answers.sampling) if code else None
        rows.append(Prevalence(name, found[code], difference, tally.size(tally.answers[0] == code)))
    return tuple(rows)


def _effect(tally: Tally, among: Bools) -> Linearised:
    """The difference in means, averaged over the lists. A second list has its arms the other way round."""
    _, arm, *lists = tally.answers
    effects = [
        tally.difference(count, arm != other, among & (count > 0)) for other, count in enumerate(lists)
    ]
    return sum(effects[1:], effects[0]) * (1 / len(effects))
