"""The coefficients of the logistic or Cox model, refitted on all rows."""

from dataclasses import replace

import numpy as np

from crimetrics.comparison.fitting import Study
from crimetrics.data.encoding import Encoder
from crimetrics.data.sample import Sample
from crimetrics.evaluation.coefficients import Coefficient, Regression, coefficients, degrees_of_freedom
from crimetrics.stats.wald import Wald

MOST_COLUMNS = 100


def reference_coefficients(
    study: Study, sample: Sample, width: int, notes: list[str]
) -> tuple[Coefficient, ...]:
    """In the data's own units. `width` is about how many there are."""
    used = study.design.partitions[0] >= 0
    cohort, lineup = study.cases.cohort.take(used), study.cases.lineup
    name = lineup.named(lineup.reference)
    if width > min(MOST_COLUMNS, cohort.n_people - 2):
        notes.append(f"The ratios of {name} are not listed, because it has too many terms.")
        return ()
    if cohort.time is not None:
        # As in the comparison, what happens after the last horizon does not count.
        cohort = replace(cohort, ever=cohort.event, time=np.minimum(cohort.time, cohort.horizons[-1]))
    encoder, columns = study.cases.encoder(used)
    columns *= encoder.scale
    columns += encoder.centre
    regression = Regression.of(cohort, columns)
    if regression.fit.rank < columns.shape[1]:
        notes.append(f"The ratios of {name} are not listed, because some of its terms follow from others.")
        return ()
    if regression.fit.separated:
        notes.append(
            f"Some outcomes follow perfectly from the predictors, so the ratios of {name} are Firth's."
        )
    wald, wordings = (
        Wald.of([regression.estimates], [regression.covariance], degrees_of_freedom(cohort)),
        _wordings(encoder, sample),
    )
    return coefficients([(term, wordings.get(term, term)) for term in encoder.names], wald, regression)


def _wordings(encoder: Encoder, sample: Sample) -> dict[str, str]:
    """For the terms of one input."""
    wordings = {}
    for (part,) in (term for term in encoder.terms if len(term) == 1 and not term[0].expression):
        each = encoder.inputs[part.inputs[0]]
        title = sample.title(each.name)
        if part.kind == "flag":
            wordings[part.names[0]] = f"{title}: missing against its mean"
        elif part.table is not None and part.names:
            reference = each.levels[int(part.table.sum(axis=0).argmin())]
            wordings |= {
                f"{each.name}[{level}]": f"{title}: {level} against {reference}" for level in each.levels
            }
        elif len(each.levels) == 2:
            wordings[each.name] = f"{title}: {each.levels[1]} against {each.levels[0]}"
        else:
            wordings[each.name] = f"{title}, per step" if each.levels else title
    return wordings
