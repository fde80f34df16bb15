"""One model of censoring serves whether or not leaving depends on the predictors.

The numbers come from R's riskRegression 2022.11, cmprsk and survival, on the rows of `followed`.
"""

import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics.cohort.intake import take_in
from crimetrics.data.loading import load


def followed(rows=3000, deaths=0.0, recall=0.0, seed=15):
    """Exponential times, whose hazard `risk` overstates by a fifth. `recall` censors high risks sooner."""
    x, event, death, end = np.random.default_rng(seed).random((4, rows))
    x = 4 * x - 2
    hazard = 0.02 * np.exp(0.8 * x)
    times = -np.log([end, event, death]) / [0.03 * np.exp(recall * x), hazard, np.full(rows, deaths + 1e-12)]
    either = hazard + deaths
    return pd.DataFrame(
        {
            "status": times.argmin(axis=0),
            "months": times.min(axis=0),
            "x": x,
            "risk": -np.expm1(-1.2 * 24 * hazard),
            "truth": hazard / either * -np.expm1(-24 * either),
        }
    )


def validated(rows, **options):
    options = {"score": "risk", "horizon": 24, "competing": 2 if (rows.status == 2).any() else None} | options
    return crimetrics.validate(rows, outcome="status", time="months", **options)


def cohort_of(rows, score="x", horizons=(24,)):
    return take_in(load(rows, {"outcome": "status", "time": "months", "score": score}), None, horizons)


@pytest.mark.parametrize(
    ("deaths", "recall", "auc", "brier", "crude"),
    [
        (0, 0, (0.7958073, 0.01036209), (0.1839489, 0.004854307), 0.441341988),
        (0, 0.7, (0.7902473, 0.01799533), (0.1888239, 0.009980685), 0.378650747),
        (0.01, 0, (0.779665, 0.01049529), (0.1927549, 0.00486402), 0.400299535),
        (0.01, 0.7, (0.7668002, 0.01693273), (0.2026191, 0.009836884), 0.343346218),
    ],
)
def test_measures_agree_with_risk_regression_and_cmprsk(deaths, recall, auc, brier, crude):
    """`Score(Hist(months, status) ~ risk, cens.model = "cox")`, with nobody censored after the horizon.

    Its weights need not sum to n, as ours do, which shows when they vary much.
    """
    rows = followed(deaths=deaths, recall=recall)
    result = validated(rows)
    found = result.scores["risk"].overall
    for key, (estimate, se) in (("auc", auc), ("brier", brier)):
        assert found[key].estimate == pytest.approx(estimate, abs=se / 4 if recall else 1e-4)
        assert found[key].se == pytest.approx(se, rel=0.08)
    assert result.cohort.crude == pytest.approx(crude)
    assert found.observed.ci[0] < rows.truth.mean() < found.observed.ci[1]


def test_bands_agree_with_survival_and_cmprsk():
    result = validated(followed(deaths=0.01), bands="0.3,0.6", horizon="12,24")
    found = result.to_dict()["scores"]["risk"]
    assert (found["log_rank"]["chi2"], found["log_rank"]["df"]) == (pytest.approx(586.808411), 2)
    assert [band["hazard_ratio"] for band in found["bands"]] == pytest.approx([1, 2.98659919, 6.88337945])
    assert found["proportional_hazards"]["p"] == pytest.approx(0.869704396)
    at_24 = result.tables["risk_over_time"].query("time == 24")
    assert at_24.at_risk.tolist() == [329, 199, 109]
    assert at_24.observed.tolist() == pytest.approx([0.136182792, 0.383829034, 0.663799053])
    assert at_24.at_risk.min() >= result.tables["risk_over_time"].at_risk.min() >= 10
    assert any("hazards may be proportional" in note for note in result.notes)


def test_an_effect_that_fades_is_put_in_words():
    rng = np.random.default_rng(3)
    x = rng.normal(size=2000)
    early = rng.exponential(20 * np.exp(-x))
    time = np.where(early < 8, early, 8 + rng.exponential(20, 2000))
    result = validated(pd.DataFrame({"risk": x, "months": np.minimum(time, 30), "status": time < 30}))
    check = result.scores["risk"].over_time.proportionality
    assert check.early.ci[0] < np.e < check.early.ci[1]
    assert check.late.estimate < 1.2
    assert any("hazards are not proportional (p < 0.001)" in note for note in result.notes)


def test_a_horizons_figures_do_not_depend_on_the_other_horizons():
    rows = followed(800, recall=0.7)
    alone, both = (validated(rows, horizon=each).to_dict()["scores"]["risk"] for each in (12, "12,24"))
    assert both["horizons"]["12"]["auc"] == pytest.approx(alone["auc"], abs=1e-6)


def test_a_predictor_that_settles_the_length_of_follow_up_loses_nobody():
    """Nobody released in the later year reaches the horizon, so plain inverse weights would drop them."""
    rng = np.random.default_rng(4)
    late, time = rng.random(20_000) < 0.5, rng.exponential(40, 20_000)
    end = np.where(late, 6, 30) + rng.uniform(0, 12, 20_000)
    rows = pd.DataFrame({"status": time <= end, "months": np.minimum(time, end), "x": late})
    cohort = cohort_of(rows).cohort
    assert cohort.weights.sum() == pytest.approx(20_000)
    assert cohort.rate.share == pytest.approx(1 - np.exp(-24 / 40), abs=0.015)


def test_rows_kept_apart_have_no_part_in_each_others_model():
    rows, training = followed(600, recall=0.7), np.arange(600) < 400
    changed = rows.assign(months=rows.months.where(training, rows.months / 2))
    first, second = (cohort_of(each).censoring_indices(apart=training)[24] for each in (rows, changed))
    assert (first[training] == second[training]).all()
    assert np.corrcoef(first[training], rows.x[training])[0, 1] > 0.99
    assert (first[~training] != second[~training]).any()


def test_an_event_at_time_0_and_heavy_ties_work():
    rows = followed(4000, recall=0.7)
    # Yearly records, in which an event is dated to the start of its year.
    rng = np.random.default_rng(5)
    event, end = (
        12 * np.floor(rng.exponential(1 / rate) / 12)
        for rate in (0.02 * np.exp(0.8 * rows.x), 0.02 * np.exp(0.5 * rows.x))
    )
    rows = rows.assign(status=(event <= end) * 1, months=np.minimum(event, end))
    found = validated(rows.assign(months=rows.months.where(rows.status == 1, rows.months + 1)), score="x")
    assert found.n == 4000
    assert found.cohort.observed.estimate == pytest.approx(np.mean(event <= 24), abs=0.012)
