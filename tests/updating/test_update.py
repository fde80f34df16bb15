import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit, logit

import crimetrics
from crimetrics import InputError
from crimetrics.report.instrument_files import instrument_pages
from crimetrics.scoring.model_file import fingerprint, to_bytes
from crimetrics.stats.shrinkage import shrunk_corrections
from crimetrics.updating.changes import Fitter
from crimetrics.updating.inputs import prepare, read
from crimetrics.updating.models import Stated

KEPT = Path(__file__).parents[1] / "scoring"
FORMULA = """
title = "Formula"
outcome = "y = 1"
population = "Simulated."
[inputs]
a = { low = -9, high = 9 }
b = { low = -9, high = 9 }
[logistic]
intercept = -0.8
[logistic.coefficients]
a = 0.9
b = 0.4
[bands]
low = 0
medium = 0.2
high = 0.5
"""
NORMS = """
title = "Norms"
outcome = "Any reconviction"
population = "Simulated."
norms = [{ from = 0, risk = 0, band = "low" }, { from = 1, risk = 0.3, band = "low" },
         { from = 3, risk = 0.6, band = "high" }]
[items]
H1 = { points = [0, 1, 2] }
H2 = { points = [0, 1, 2] }
"""


def stated(rows):
    return -0.8 + 0.9 * rows.a + 0.4 * rows.b


def people(count=2000, truth=stated, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(count, 2)).round(3), columns=["a", "b"])
    rows["year"] = 2020 + np.arange(count) % 3
    return rows.assign(y=(rng.logistic(size=count) < truth(rows)).astype(int))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "formula.toml"
    path.write_text(FORMULA, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        (stated, "none"),
        (lambda rows: stated(rows) + np.log(0.5), "intercept"),
        (lambda rows: 0.4 * stated(rows), "slope"),
        (lambda rows: stated(rows) - 1.1 * rows.b, "refit"),
    ],
)
def test_each_drift_gets_the_least_change_that_mends_it(model, truth, expected):
    result = crimetrics.update(model, people(truth=truth), outcome="y")
    assert result.to_dict()["recommended"] == result.to_dict()["kept"] == expected
    new = people(seed=1)
    assert np.abs(result.instrument.predict(new) - expit(truth(new))).mean() < 0.02


def test_the_saved_model_names_its_parent_and_its_table_of_bands_is_true(model, cli):
    rows = people(truth=lambda rows: stated(rows) + np.log(0.5))
    rows.to_csv("new.csv", index=False)
    assert cli("update", model, "new.csv", "--outcome", "y").code == 0
    found, new = json.loads(Path("update/result.json").read_text(encoding="utf-8")), crimetrics.load("update")
    assert found["parent"] == new.parent.fingerprint == fingerprint(crimetrics.load(model))
    assert all(found["parent"] in page.read_text(encoding="utf-8") for page in Path("update").glob("*.html"))
    assert len(list(Path("update").glob("*.html"))) == 3

    shift = brentq(lambda shift: expit(stated(rows) + shift).mean() - rows.y.mean(), -3, 3)
    assert new.predict(rows) == pytest.approx(expit(stated(rows) + shift), abs=1e-6)
    assert found["before"]["brier"] == pytest.approx(np.mean((expit(stated(rows)) - rows.y) ** 2))
    assert found["before"]["eo"] == pytest.approx(expit(stated(rows)).mean() / rows.y.mean())
    before, after = (crimetrics.score(each, rows).rows.band for each in (model, "update"))
    assert found["bands"]["changed"] == found["bands"]["down"] == (before != after).sum()
    assert found["bands"]["moves"]["high"]["medium"] == ((before == "high") & (after == "medium")).sum()

    again = crimetrics.update("update", people(seed=2), outcome="y")
    assert (again.instrument.parent.fingerprint, again.instrument.parent.origin) == (
        fingerprint(new),
        "Simulated.",
    )
    with pytest.raises(InputError, match=r"model\.crimetrics"):
        again.save("update", overwrite=True)


def test_a_trend_shows_by_year_from_years_or_dates(model):
    rows = people(6000, lambda rows: stated(rows) - 0.5 * (rows.year - 2020))
    result = crimetrics.update(model, rows, outcome="y", period="year")
    periods = result.to_dict()["periods"]
    assert (
        periods["2020"]["eo_ci"][0]
        < 1
        < periods["2020"]["eo_ci"][1]
        < periods["2021"]["eo"]
        < periods["2022"]["eo"]
    )
    assert "In the last year, 2022, the new model's risks are too high" in result.to_dict()["answer"]
    dated = rows.assign(year=[f"{year}-03-{1 + at % 28:02}" for at, year in enumerate(rows.year)])
    assert crimetrics.update(model, dated, outcome="y", period="year").to_dict()["periods"] == periods


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_order_of_the_rows_changes_nothing(model, seed):
    rows = people(300, seed=seed).round(1)
    first, second = (
        crimetrics.update(model, each, outcome="y", id="none").choice.briers
        for each in (rows, rows.sample(frac=1, random_state=seed))
    )
    assert first == pytest.approx(second, abs=1e-9)


def test_censored_people_do_not_pass_for_a_fall_in_risk(model):
    rng, rows = np.random.default_rng(3), people(3000)
    for odds, expected in ((1, "none"), (0.5, "intercept")):
        until = 24 * rng.exponential(size=len(rows)) / np.log1p(odds * np.exp(stated(rows)))
        leaving = rng.exponential(40 * np.exp(-0.4 * rows.a))
        timed = rows.assign(y=(until < leaving).astype(int), months=np.minimum(until, leaving))
        result = crimetrics.update(model, timed, outcome="y", time="months", horizon=24)
        assert result.kept == expected
        assert logit(result.instrument.predict(rows))[0] - stated(rows)[0] == pytest.approx(
            np.log(odds), abs=0.15
        )


@pytest.fixture(scope="module")
def newcomers():
    rng = np.random.default_rng(4)
    rows = pd.read_csv(KEPT / "format_2/people.csv").sample(600, replace=True, random_state=0)
    rows["y"] = (rng.logistic(size=600) < (rows.sex == "male") + rows.H2 - rows.H4 / 2 - 1).astype(int)
    return rows.assign(months=rng.uniform(1, np.where(rows.y, 30, 60))).reset_index(drop=True)


@pytest.mark.parametrize(
    "name",
    [
        "format_1/gam",
        *(f"format_2/{n}" for n in ("nuffield", "points", "tree", "derived", "timed_competing", "curves")),
    ],
)
def test_a_saved_refit_gives_the_risks_that_were_judged(name, newcomers, tmp_path):
    path = KEPT / f"{name}.crimetrics"
    old = crimetrics.load(path)
    columns = {"outcome": "y", "id": "none", "time": "months" if old.horizons else None}
    inputs = prepare(old, *read(old, newcomers, columns, None, {}), None, None)
    everyone = np.ones(len(inputs.cohort), dtype=bool)
    change = Fitter(Stated(old, inputs.values), inputs.cohort).fit("refit", everyone)
    assert change.corrections.any()

    crimetrics.update(path, newcomers, keep="refit", **columns).save(tmp_path)
    saved = Stated(crimetrics.load(tmp_path), inputs.values).risks
    assert saved == pytest.approx(change.risks(everyone), abs=1e-6)


def test_a_cohort_too_young_for_the_last_horizon_updates_the_first(newcomers):
    young = newcomers.assign(y=newcomers.y * (newcomers.months < 15), months=newcomers.months.clip(upper=15))
    path, options = KEPT / "format_2/timed.crimetrics", {"outcome": "y", "time": "months", "id": "none"}
    with pytest.raises(InputError, match="such as 12"):
        crimetrics.update(path, young, **options)
    result = crimetrics.update(path, young, horizon=12, keep="intercept", **options)
    assert result.instrument.horizons == (12, 24)
    assert np.nanmean(result.instrument.predict(young, horizon=12)) == pytest.approx(
        result.cohort.observed.estimate, abs=0.01
    )
    assert "no outcomes for the risks by 24 months" in result.instrument.card.notes[-1]
    assert {band.rate for band in result.instrument.bands} == {None}


def test_a_norm_table_keeps_its_rows_and_its_risk_of_zero_can_rise(tmp_path):
    (path := tmp_path / "norms.toml").write_text(NORMS, encoding="utf-8")
    rng = np.random.default_rng(5)
    rows = pd.DataFrame(rng.integers(0, 3, (3000, 2)), columns=["H1", "H2"])
    truth = np.array([0.05, 0.12, 0.12, 0.33, 0.33])[rows.H1 + rows.H2]
    result = crimetrics.update(path, rows.assign(y=rng.random(3000) < truth), outcome="y", id="none")
    assert result.instrument.model.risks == pytest.approx((0.05, 0.12, 0.33), abs=0.025)
    assert result.moved == (0, 0)
    assert any("outcome is “Any reconviction”" in note for note in result.notes)


def test_rows_that_cannot_be_scored_are_counted_by_cause(model):
    rows = people(500).astype({"a": object})
    rows.loc[:29, "a"], rows.loc[25:39, "b"], rows.loc[39:44, "y"] = "unclear", np.nan, np.nan
    result = crimetrics.update(model, rows, outcome="y")
    assert result.to_dict()["rows"]["left_out"] == {
        "no outcome": 6,
        "a has a value that the model does not allow": 30,
        "no b, which the model needs": 9,
    }
    clean = crimetrics.update(model, people(500)[45:], outcome="y")
    assert result.to_dict()["options"] == clean.to_dict()["options"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (people(500), {"event": 0}, "had fewer events"),
        (people(500).drop(columns="b"), {}, 'no column "b"'),
        (people(20), {}, "at least 10 people"),
        (people(500).assign(t=np.arange(1, 501)), {"time": "t"}, "needs --horizon"),
        (people(500).assign(t=np.arange(1, 501)), {"time": "t", "horizon": [100, 200]}, "give one --horizon"),
    ],
)
def test_bad_input_is_named(model, rows, options, message):
    with pytest.raises(InputError, match=message):
        crimetrics.update(model, rows, outcome="y", **options)


def test_validate_points_here_only_where_the_risks_are_off():
    for odds, points in ((1, False), (0.5, True)):
        rows = people(truth=lambda rows, odds=odds: stated(rows) + np.log(odds))
        notes = crimetrics.validate(rows.assign(risk=expit(stated(rows))), outcome="y", score="risk").notes
        assert any("the command update" in note for note in notes) == points


def test_corrections_shrink_noise_and_keep_signal():
    rng = np.random.default_rng(6)
    terms = rng.normal(size=(20_000, 8))
    score = terms[:, :4].sum(axis=1) / 2
    noise = shrunk_corrections(score, terms, rng.logistic(size=20_000) < score)
    signal = shrunk_corrections(score, terms, rng.logistic(size=20_000) < score + terms[:, 7] / 2)
    assert np.abs(noise).max() < 0.02
    assert signal == pytest.approx(np.eye(8)[7] / 2, abs=0.05)


@pytest.mark.parametrize("kind", ["revised", "revised_curves"])
def test_the_calculator_of_a_refit_passes_its_self_test(kind, page, tmp_path):
    path = KEPT / "format_2/updated_mars.crimetrics"
    if kind == "revised_curves":
        rows, path = crimetrics.simulate("competing", rows=900).rows, tmp_path / "model.crimetrics"
        options = {"outcome": "y", "time": "months", "horizon": [12, 24], "competing": 2}
        old = crimetrics.compare(rows, predictors="age,total", models="cox", folds=2, jobs=1, **options)
        path.write_bytes(old.attachments()["model.crimetrics"])
        later = rows.assign(age=rows.age.max() + rows.age.min() - rows.age)
        path.write_bytes(to_bytes(crimetrics.update(path, later, keep="refit", **options).instrument))
    calculator = instrument_pages(crimetrics.load(path))["calculator.html"]
    assert f'"{kind}"'.encode() in calculator
    (tmp_path / "calculator.html").write_bytes(calculator)
    page.goto((tmp_path / "calculator.html").as_uri())
    assert page.evaluate("isSound") is True


def test_sampling_weights_undo_the_oversampling_of_reoffenders(model):
    rows = people(6000)
    rows = rows[(rows.y == 1) | (rows.index % 3 == 0)].assign(w=lambda d: np.where(d.y, 1, 3))
    result = crimetrics.update(model, rows, outcome="y", weights="w", keep="intercept")
    assert result.choice.recommended == "none"
    assert np.average(result.instrument.predict(rows) - rows.y, weights=rows.w) == pytest.approx(0, abs=1e-6)
    assert not any("same event" in note for note in result.notes)


def test_a_cards_refit_keeps_to_the_points_that_a_card_may_have(newcomers, tmp_path):
    old = crimetrics.load(KEPT / "format_2/points.crimetrics")
    doubled = replace(old.points_card, points=tuple(2 * points for points in old.points_card.points))
    (tmp_path / "model.crimetrics").write_bytes(
        to_bytes(replace(old, model=replace(old.model, rule=doubled)))
    )
    rows = newcomers.assign(y=np.random.default_rng(0).logistic(size=600) < 7 * (newcomers.age < 30) - 2)
    result = crimetrics.update(tmp_path, rows, outcome="y", keep="refit", id="none")
    assert result.instrument.points_card.points[0].max() == 20
    assert np.mean(result.instrument.predict(rows)) == pytest.approx(rows.y.mean(), abs=1e-6)


def test_a_copy_of_a_model_made_of_rows_says_so(newcomers):
    for name, holds_rows in {"knn": True, "svm-rbf": True, "svm": False}.items():
        path = KEPT / f"format_2/{name}.crimetrics"
        updated = crimetrics.update(path, newcomers, outcome="y", keep="refit", id="none")
        assert updated.instrument.holds_rows == holds_rows
        for result in (updated, crimetrics.sheet(path)):
            assert any("confidential" in note for note in result.notes) == holds_rows


def test_a_labelled_outcome_is_still_known_by_its_column(newcomers, tmp_path):
    crimetrics.sheet(KEPT / "format_1/logistic.crimetrics", label="y=Reconviction").save(tmp_path)
    result = crimetrics.update(tmp_path, newcomers, outcome="y", id="none")
    assert result.instrument.card.outcome == "Reconviction"
    assert not any("same event" in note for note in result.notes)
    assert crimetrics.sheet(tmp_path, label="y=Rearrest").instrument.card.outcome == "Rearrest"
