import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import crimetrics
from crimetrics.learners.catalog import MODELS


@pytest.mark.parametrize("name", MODELS)
def test_every_model_reloads_to_the_same_risks(cohort, run, tmp_path, name):
    frame = cohort(400)
    frame.loc[::9, ["b", "kind"]] = None
    models = ["logistic", "tree", name] if name == "stack" else [name]
    result = run(frame, predictors="a*kind + b + c^2", models=models, keep=name, folds=2, save_rows=True)
    (tmp_path / "model.crimetrics").write_bytes(result.attachments()["model.crimetrics"])
    risks = crimetrics.load(tmp_path / "model.crimetrics").predict(frame)
    np.testing.assert_allclose(risks, result.instrument.predict(frame), atol=1e-9, rtol=0, equal_nan=False)
    assert crimetrics.auc(frame.y, risks).estimate > 0.65


@pytest.mark.parametrize("options", [{}, {"split": None}, {"protocol": "paper"}])
def test_the_kept_model_is_refitted_on_all_rows(cohort, run, options):
    frame = cohort()
    instrument = run(frame, **options).instrument
    logits = smf.logit("y ~ a + b + c + kind", frame).fit(disp=0).fittedvalues
    expected = expit(instrument.model.intercept + instrument.model.slope * logits)
    np.testing.assert_allclose(instrument.predict(frame), expected, atol=1e-8)
    assert instrument.model.slope == pytest.approx(1, abs=0.25)


def test_peoples_rows_are_neither_saved_nor_stacked_by_default(cohort, run):
    frame = cohort(600, lambda d: 4 * np.sin(2 * d.a) * np.sin(2 * d.b))
    options = {"predictors": "a,b", "models": "logistic,lda,knn,stack"}
    result = run(frame, **options)
    assert (result.recommended, result.attachments()) == ("knn", {})
    assert "a file of nearest neighbours would disclose" in " ".join(result.notes)
    assert "knn" not in result.models["stack"].params["weights"]
    allowed = run(frame, keep="stack", save_rows=True, **options)
    assert allowed.models["stack"].params["weights"]["knn"] > 0.5
    assert "confidential" in allowed.instrument.card.notes[0]


def test_a_declared_missing_code_stays_missing_in_the_saved_model(cohort, run):
    frame = cohort()
    frame.loc[::10, "a"] = 99
    instrument = run(frame, missing="a=99").instrument
    np.testing.assert_array_equal(instrument.predict(frame), instrument.predict(frame.replace(99, np.nan)))
