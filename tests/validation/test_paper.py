"""The tables of a validation paper: the sample, several outcomes, protective scales and weights."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.stats.descriptive import cohens_d, median_follow_up


def validated(rows, **options):
    return crimetrics.validate(rows, **{"outcome": "y", "score": "total"} | options)


def test_the_first_table_equals_pandas(cohort):
    result = validated(cohort, score="total,risk")
    found, by_outcome = result.to_dict()["scores"]["total"], cohort.groupby("y").total
    assert (found["mean"], found["sd"]) == pytest.approx((cohort.total.mean(), cohort.total.std()))
    for key, outcome in (("without_event", 0), ("with_event", 1)):
        expected = by_outcome.agg(["size", "mean", "std"]).loc[outcome]
        assert list(found[key].values())[:3] == pytest.approx(expected.tolist())
    pooled = np.sqrt(((by_outcome.size() - 1) * by_outcome.var()).sum() / (len(cohort) - 2))
    assert found["cohens_d"] == pytest.approx(by_outcome.mean().diff()[1] / pooled)
    assert result.tables["correlations"].r_total[0] == pytest.approx(cohort.total.corr(cohort.risk))


def ranges(by_outcome):
    return [
        (by_outcome[key]["lowest"], by_outcome[key]["highest"]) for key in ("with_event", "without_event")
    ]


def test_ranges_by_outcome_are_exact_where_many_people_share_the_ends():
    total = np.repeat(np.arange(6), 20)
    rows = pd.DataFrame({"total": total, "y": (total > 0) & ((total == 5) | (np.arange(120) % 2 == 0))})
    assert ranges(validated(rows).to_dict()["scores"]["total"]) == [(1, 5), (0, 4)]
    protective = validated(rows.assign(total=9 - total), reverse="total")
    assert ranges(protective.to_dict()["scores"]["total"]) == [(4, 8), (5, 9)]


def test_ranges_do_not_show_the_outcome_of_the_highest_scorer_or_the_longest_followed():
    total = np.append(np.repeat(np.arange(6), 20), 6)

    def found(last_two):
        y = np.append(np.arange(119) % 2, last_two)
        rows = pd.DataFrame({"total": total, "y": y, "months": np.append(np.arange(120) % 7 + 1, 8)})
        content = validated(rows, time="months").to_dict()
        return ranges(content["scores"]["total"]), ranges(content["follow_up"]["time_at_risk"])

    assert found([0, 1]) == found([1, 0]) == ([(0, "5 or more")] * 2, [(1, "7 or more")] * 2)


def test_a_score_that_some_lack_is_set_against_acting_on_its_own_people(cohort):
    referred = cohort.total > 10
    rows = cohort.assign(risk=cohort.risk.where(referred))
    at_20 = validated(rows, score="total,risk").tables["net_benefit"].set_index("threshold").loc[0.2]
    for key, share in (("everyone", rows.y.mean()), ("everyone_risk", rows.y[referred].mean())):
        assert at_20[key] == pytest.approx(share - (1 - share) / 4)
    # All of their risks are above 20%, so the score adds nothing there.
    assert at_20.net_benefit_risk == pytest.approx(at_20.everyone_risk)


def test_cohens_d_is_covered_for_skewed_scores_of_unequal_spread_in_clusters():
    rng, covered = np.random.default_rng(0), []
    truth = (1.5 - 1) / np.sqrt(0.3 * 1.5**2 + 0.7)
    people = np.repeat(np.arange(400), 2)
    for _ in range(1000):
        event = rng.random(400) < 0.3
        values = rng.exponential(np.where(event, 1.5, 1))
        low, high = cohens_d(values[people], event[people], clusters=people).ci
        covered.append(low <= truth <= high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_median_follow_up_is_the_reverse_kaplan_meier():
    # Leavers at 2, 4, 5 and 7 of 6, 4, 3 and 1 at risk: 5/6, 5/8, then 5/12.
    ended = np.array([1, 0, 1, 0, 0, 1, 0], dtype=bool)
    assert median_follow_up(np.arange(1.0, 8), ended) == 5
    assert median_follow_up(np.arange(1.0, 8), np.ones(7, dtype=bool)) is None


def test_means_by_outcome_allow_for_censoring(make_cohort):
    rows = make_cohort(20_000)
    left = np.random.default_rng(1).uniform(0, 2, len(rows))
    cut = rows.assign(time=np.minimum(rows.when, left), y=(rows.when <= left).astype(int))
    found = validated(cut, time="time", horizon=1).to_dict()
    assert found["scores"]["total"]["with_event"]["mean"] == pytest.approx(
        rows.total[rows.y == 1].mean(), abs=0.1
    )
    assert found["follow_up"]["median"] == pytest.approx(1, abs=0.03)


def test_a_few_people_with_the_event_are_not_described(cohort):
    rows = pd.concat([cohort[cohort.y == 0], cohort[cohort.y == 1].head(4)])
    found = validated(rows).to_dict()["scores"]["total"]
    assert found["with_event"] == {"n": 4, "mean": None, "sd": None, "lowest": None, "highest": None}
    assert (found["without_event"]["mean"], found["cohens_d"]) == (None, None)


def test_a_protective_score_is_judged_downwards_and_shown_on_its_own_scale(cohort):
    rows = cohort.assign(strengths=20 - cohort.total)
    plain = validated(rows, cutoff=12, bands="8,13", by="sex").to_dict()["scores"]["total"]
    result = validated(rows, score="strengths", reverse="strengths", cutoff=8, bands="7,12", by="sex")
    found = result.to_dict()["scores"]["strengths"]
    assert (found["auc"], found["cohens_d"]) == pytest.approx((plain["auc"], plain["cohens_d"]))
    assert found["mean"] == pytest.approx(rows.strengths.mean())
    assert found["cutoff"] == plain["cutoff"] | {"value": 8}
    assert found["cutoff"]["sensitivity"] == pytest.approx((rows.strengths[rows.y == 1] <= 8).mean())
    assert [band["scores"] for band in found["bands"]] == ["13 or more", "8 to 12", "7 or less"]
    assert [band["n"] for band in found["bands"]] == [band["n"] for band in plain["bands"]]
    assert result.tables["at_cutoff"].cutoff[0] == "8 or less"
    assert "scored lower than one without it" in " ".join(result.document.answer)
    assert min(result.plot("norms").axes[0].lines[-1].get_xdata()) > 0


def test_a_risk_cannot_be_protective(cohort):
    with pytest.raises(crimetrics.InputError, match="cannot be protective"):
        validated(cohort.assign(total=100 * cohort.risk), percent="total", reverse="total")


@given(st.integers(0, 100))
def test_whole_weights_give_the_d_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    values, event, copies = rng.normal(size=40), np.arange(40) < 15, rng.integers(1, 4, 40)
    rows = np.repeat(np.arange(40), copies)
    # Each has its own n − 2 in the pooled SD.
    weighted = cohens_d(values, event, copies * 0.37).estimate * np.sqrt(40 / 38)
    repeated = cohens_d(values[rows], event[rows]).estimate * np.sqrt(len(rows) / (len(rows) - 2))
    assert weighted == pytest.approx(repeated)


def test_weights_undo_oversampling(make_cohort):
    everyone = make_cohort(30_000)
    kept = everyone[(everyone.y == 1) | (np.random.default_rng(1).random(len(everyone)) < 0.2)]
    found = validated(kept.assign(w=np.where(kept.y == 1, 1, 5)), score="risk", weights="w").to_dict()
    assert found["scores"]["risk"]["observed"] == pytest.approx(everyone.y.mean(), abs=0.01)
    assert found["scores"]["risk"]["mean"] == pytest.approx(everyone.risk.mean(), abs=0.01)
    assert found["scores"]["risk"]["calibration"]["eo"] == pytest.approx(1, abs=0.03)


def test_several_outcomes_give_each_one_s_own_study(cohort):
    rows = cohort.assign(soon=(cohort.when <= 0.4).astype(float).mask(cohort.index < 30))
    result = validated(rows, outcome="y,soon", score="total,rating")
    for outcome in ("y", "soon"):
        alone = validated(rows, outcome=outcome, score="total,rating").to_dict()
        assert result.to_dict()["outcomes"][outcome]["scores"] == alone["scores"]
        cells = result.tables["scores_by_outcomes"][f"for_{outcome}"].tolist()
        assert cells == [alone["scores"][name]["auc"] for name in ("total", "rating")]
    assert "Left out for soon: no outcome (30)" in result.summary(width=1000)
    assert "soon: Telling people apart" in result.to_html()


def test_each_outcome_needs_its_own_time(cohort):
    rows = cohort.assign(
        t=cohort.when.clip(upper=1), late=(cohort.when <= 2).astype(int), t_late=cohort.when.clip(upper=2)
    )
    with pytest.raises(crimetrics.InputError, match="a time for y and late, in that order"):
        validated(rows, outcome="y,late", time="t")
    both = validated(rows, outcome="late,y", time="t_late,t").to_dict()["outcomes"]
    assert both["late"]["scores"] == validated(rows, outcome="late", time="t_late").to_dict()["scores"]


def test_the_answer_gives_the_likelihood_ratio_of_what_a_score_adds(cohort):
    rows = cohort.assign(noise=np.random.default_rng(3).normal(size=len(cohort)))
    both, alone = (smf.logit(formula, rows).fit(disp=0).llf for formula in ("y ~ noise + total", "y ~ noise"))
    answer = validated(rows, score="noise,total").to_dict()["answer"]
    assert f"total (χ²(1) = {2 * (both - alone):.1f}, p < 0.001) adds to noise" in answer
    assert "does not clearly add to total" in validated(rows, score="total,noise").to_dict()["answer"]


def test_savry(shared):
    result = crimetrics.validate(
        shared / "data/recidivism/savry_catalonia.csv",
        outcome="recid_2015",
        score="total_score,professional_rating",
        missing="total_score=99",
    )
    assert "professional_rating (χ²(1) = 31.2, p < 0.001) adds to total_score" in result.to_dict()["answer"]
    assert "marginal" not in result.to_html()


def test_north_carolina_with_weights(shared):
    rows = pd.read_csv(shared / "data/recidivism/nc_1978.csv").query("FILE == 1")
    result = validated(rows.assign(w=1 + 2 * rows.WHITE), outcome="RECID", score="PRIORS", weights="w")
    assert result.to_dict()["scores"]["PRIORS"]["auc"] == pytest.approx(0.5920949, abs=1e-7)
