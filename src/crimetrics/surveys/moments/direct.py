"""A list experiment beside the direct question (Aronow, Coppock, Crawford and Green, 2015)."""

import math
from dataclasses import dataclass

from crimetrics.arrays import Bools, Ints
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.tally import UNTESTED, Linearised, Tally, Tested


@dataclass(frozen=True)
class DirectComparison:
    """The list and the direct question side by side. No estimate is limited to [0, 1]."""

    direct: Estimate
    conventional: Estimate
    """The difference in means."""
    misreporting: Tested
    """The difference in means less the direct share: those who have the trait and deny it."""
    combined: Estimate
    """Those who admit it, plus the list's estimate among the rest."""
    among_admitters: Tested
    """Placebo test I: the list's estimate among those who admit it should be 1."""
    effect_on_direct: Tested
    """Placebo test II: the arm should not move the direct answer."""
    admitters: int
    admitters_less_deniers: Tested
    """The list's estimate among those who admit it, less that among the rest. It cannot be negative."""

    @property
    def fails_a_placebo(self) -> bool:
        return self.among_admitters.is_significant or self.effect_on_direct.is_significant

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.combined.ci is None:
            notes.append(
                "Too few in each arm deny the trait directly for a combined estimate with an interval."
            )
        if self.among_admitters.p is None:
            notes.append("Too few in each arm admit the trait directly to test the list on them.")
        elif self.among_admitters.is_significant:
            notes.append(
                "Among those who admit the trait directly, the list does not find 100% (placebo test I). "
                "Some answers are untrue or careless, so distrust both the list and the combined estimate."
            )
        if self.effect_on_direct.is_significant:
            notes.append(
                "The direct answer differs between the arms (placebo test II), so distrust the combined "
                "estimate."
            )
        return tuple(notes)


def compare_with_direct(count: Ints, treated: Bools, direct: Bools, sampling: Sampling) -> DirectComparison:
    """`direct` marks those who admit the trait when asked. Both arms must have been asked."""
    tally = Tally(sampling, count, treated, direct)
    counts, arm, said = tally.answers
    admitted, admitters = tally.mean(said), tally.size(said == 1)
    conventional = tally.difference(counts, arm == 1)
    confirmed, hidden = (tally.difference(counts, arm == 1, said == answer) for answer in (1, 0))
    enough = min(admitters, tally.size(said == 0)) >= SMALLEST_GROUP
    return DirectComparison(
        tally.estimate(admitted),
        tally.estimate(conventional),
        tally.test(conventional - admitted),
        tally.estimate(_combined(tally)),
        tally.test(confirmed, null=1) if admitters >= SMALLEST_GROUP else UNTESTED,
        tally.test(tally.difference(said, arm == 1)),
        admitters,
        tally.test(confirmed - hidden) if enough else UNTESTED,
    )


def compare_with_others(count: Ints, treated: Bools, direct: Ints, sampling: Sampling) -> DirectComparison:
    """Where other people, or only one arm, were asked directly. -1 stands for no answer to either."""
    tally = Tally(sampling, count + 1, treated, direct + 1)
    counts, arm, said = tally.answers
    admitted = tally.mean(said - 1, said > 0)
    conventional = tally.difference(counts, arm == 1, counts > 0)
    return DirectComparison(
        direct=tally.estimate(admitted),
        conventional=tally.estimate(conventional),
        misreporting=tally.test(conventional - admitted),
        combined=Estimate(None),
        among_admitters=UNTESTED,
        effect_on_direct=UNTESTED,
        admitters=tally.size(said == 2),
        admitters_less_deniers=UNTESTED,
    )


def _combined(tally: Tally) -> Linearised:
    counts, arm, said = tally.answers
    admitted = tally.mean(said, bessel=False)
    denied = 1 - admitted.value

    def mean_of_deniers(in_arm: Bools) -> Linearised:
        among = in_arm & (said == 0)
        mean = tally.mean(counts, among)
        if tally.sampling.is_complex or not tally.size(among):
            return mean
        # The published variance counts the deniers expected in the arm, not those found there.
        found_to_expected = tally.size(among) / (denied * tally.size(in_arm))
        return Linearised(mean.value, mean.influence * math.sqrt(found_to_expected))

    hidden = mean_of_deniers(arm == 1) - mean_of_deniers(arm == 0)
    return Linearised(
        admitted.value + denied * hidden.value,
        (1 - hidden.value) * admitted.influence + denied * hidden.influence,
    )
