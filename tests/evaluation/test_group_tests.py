import numpy as np
import pytest

import crimetrics
from crimetrics.stats.estimate import wilson
from crimetrics.stats.homogeneity import equal_proportions, no_group_effect
from crimetrics.stats.logistic import expit, fit_logistic
from crimetrics.stats.smoothing import equal_risk_at_equal_score


def test_the_tests_agree_with_r(tied):
    group, fit = (tied.people * 3 + tied.row % 2) % 4, fit_logistic(tied.a[:, None], tied.event)
    design, risk = np.column_stack([np.ones(300), tied.a]), expit(fit.intercept + fit.coefficients * tied.a)
    rao = no_group_effect(design, risk, tied.event, group, None, None)
    assert (rao.chi2, rao.df) == (pytest.approx(10.2774893), 3)
    pearson = equal_proportions(list(map(wilson, np.bincount(group, tied.event), np.bincount(group))))
    assert (pearson.chi2, pearson.p) == pytest.approx((4.21517463, 0.239147), abs=1e-6)


def test_the_robust_test_is_the_sum_of_efficient_scores_against_their_spread(tied):
    group, weights = (tied.people * 3 + tied.row % 2) % 4, 1.0 + tied.row % 3
    fit, design = fit_logistic(tied.a[:, None], tied.event, weights=weights), np.vander(tied.a, 2)
    risk, added = expit(fit.intercept + fit.coefficients * tied.a), group[:, None] == np.arange(1, 4)
    root = np.sqrt(weights * risk * (1 - risk))[:, None]
    scores = (
        (added - design @ np.linalg.lstsq(root * design, root * added)[0]).T * weights * (tied.event - risk)
    )
    for clusters, owners in ((None, tied.row), (tied.people, tied.people)):
        totals = np.array([np.bincount(owners, each) for each in scores])
        expected = totals.sum(axis=1) @ np.linalg.solve(totals @ totals.T, totals.sum(axis=1))
        assert no_group_effect(design, risk, tied.event, group, clusters, weights).chi2 == pytest.approx(
            expected
        )


def test_copies_of_people_do_not_make_groups_differ():
    rng, rows, alarms = np.random.default_rng(0), np.repeat(np.arange(300), 4), []
    for _ in range(60):
        score = rng.normal(size=300)
        copied = (rng.logistic(size=300) < score)[rows], score[rows], rows % 6
        alarms.append([equal_risk_at_equal_score(*copied, clusters).p < 0.05 for clusters in (rows, None)])
    clustered, naive = np.mean(alarms, axis=0)
    assert clustered <= 0.1 < 0.5 < naive


def test_the_regions_of_nij_differ_in_calibration_but_not_in_auc(shared):
    options = {"outcome": "Recidivism_Arrest_Year1", "score": "Supervision_Risk_Score_First"}
    result = crimetrics.validate(shared / "data/recidivism/nij_full.csv.gz", by="Residence_PUMA", **options)
    tests = result.tables["group_tests"].set_index("measure")
    assert (tests.chi2["AUC"], tests.df["AUC"]) == (pytest.approx(25.1072, abs=1e-4), 24)
    assert result.to_dict()["scores"][options["score"]]["group_tests"]["calibration"] < 0.001
    assert "differ in calibration (χ²(24)" in result.document.answer[1]
