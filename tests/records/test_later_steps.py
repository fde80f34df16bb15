"""What history and followup write must be used by later commands in the sense that it was made in."""

import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics import InputError
from crimetrics.data.time_units import unit_in_name

LINK = {"id": "id", "offence": "offence"}
TIMED = {"outcome": "event", "time": "days_at_risk", "competing": 2}
QUICK = {"predictors": "age,priors,priors_grave", "split": "release_year>=2020", "jobs": 1}


@pytest.fixture(scope="module")
def made():
    return crimetrics.simulate("records", rows=900)


def history(made, **options):
    options = {"convicted": "convicted", "type": "type", "types": "grave=violent,sexual"} | options
    return crimetrics.history(
        made.rows, people=made.people, at="released", born="born", **LINK, **options
    ).rows


def follow(made, people, **options):
    return crimetrics.followup(
        made.rows, people=people, release="released", until="2024-12-31", **LINK, **options
    ).rows


@pytest.fixture(scope="module")
def cohort(made):
    return follow(made, history(made), years=[1, 2], censor=True, died="died", type="type")


@pytest.fixture(scope="module")
def models(made, cohort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    studies = {
        "cox": crimetrics.compare(cohort, **TIMED, horizon=[365, 730], models="cox", **QUICK),
        "fixed": crimetrics.compare(
            follow(made, history(made), years=2), outcome="event", models="logistic", **QUICK
        ),
    }
    for name, study in studies.items():
        (folder / name).write_bytes(study.attachments()["model.crimetrics"])
    return {name: folder / name for name in studies}


@pytest.mark.parametrize(
    "other",
    [
        {"convicted": None},
        {"once_a_day": True},
        {"without_index": True},
        {"offence_where": "type=violent"},
        {"types": "grave=violent"},
    ],
)
def test_priors_counted_otherwise_than_the_studys_are_not_scored(made, models, other, tmp_path):
    people = history(made, **other)
    with pytest.raises(InputError, match="Run history again"):
        crimetrics.score(models["cox"], people, to=tmp_path / "scored.csv")
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="Run history again"):
        crimetrics.load(models["cox"]).predict(people)
    with pytest.raises(InputError, match="Run history again"):
        crimetrics.update(models["fixed"], follow(made, people, years=2), outcome="event")


def test_the_same_counting_is_scored_whatever_else_is_counted(made, models, cohort):
    people = history(made, types=["minor=property", "grave=Sexual,violent"])
    scored = crimetrics.score(models["cox"], people).rows
    assert scored.risk.notna().all()
    unmarked = crimetrics.score(models["cox"], people.drop(columns="history_rules")).rows
    assert unmarked.risk.equals(scored.risk)
    assert crimetrics.load(models["cox"]).predict(people) == pytest.approx(scored.risk.to_numpy())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "event"}, "understate the rate.*--outcome event_2"),
        (TIMED | {"outcome": "event_violent", "horizon": 730}, "Use --time days_at_risk_violent"),
        ({"outcome": "event_2", "time": "days_at_risk", "horizon": 730}, "use --outcome event;"),
        (TIMED | {"horizon": 24, "time_unit": "months"}, "in days, but the other times are in months"),
    ],
)
def test_an_outcome_needs_its_own_time(cohort, options, message):
    with pytest.raises(InputError, match=message):
        crimetrics.validate(cohort, score="priors", **options)


def test_rows_that_were_all_followed_in_full_need_no_time(made):
    rows = follow(made, history(made), years=2, censor=True)
    early = {"score": "priors", "where": "release_year<2022"}
    plain, fixed = (crimetrics.validate(rows, outcome=name, **early) for name in ("event", "event_2"))
    assert plain.to_dict()["scores"] == fixed.to_dict()["scores"]


def test_the_conversion_that_is_offered_gives_the_same_result(cohort):
    with pytest.raises(InputError, match=r'"months=days_at_risk\*12/365"'):
        crimetrics.validate(cohort, score="priors", **TIMED, horizon=24, time_unit="months")
    in_months = TIMED | {"time": "months", "derive": "months=days_at_risk*12/365", "horizon": 24}
    months, days = (
        crimetrics.validate(cohort, score="priors", **each) for each in (in_months, TIMED | {"horizon": 730})
    )
    assert "by 24 months" in months.to_dict()["answer"] and "by 730 days" in days.to_dict()["answer"]
    assert months.scores["priors"].overall["auc"].estimate == pytest.approx(
        days.scores["priors"].overall["auc"].estimate
    )


@pytest.mark.parametrize(
    ("name", "unit"),
    [("Time (months)", "months"), ("days_to_event_5_years", "days"), ("time_2_years", None), ("TIME", None)],
)
def test_a_name_gives_its_unit_but_not_a_windows_length(name, unit):
    assert unit_in_name(name) == unit


def test_the_time_to_another_offence_is_no_predictor(cohort):
    with pytest.raises(InputError, match=r"days_at_risk_sexual.*after release"):
        crimetrics.compare(cohort, outcome="event_2", predictors="age,days_at_risk_sexual", models="logistic")


def test_a_risk_is_judged_only_at_its_own_horizon(models, cohort):
    scored = crimetrics.score(models["cox"], cohort).rows
    for options in ({"score": "risk", "outcome": "event_1"}, {"score": "risk_730", "horizon": 365} | TIMED):
        with pytest.raises(InputError, match="risks for the horizon 730"):
            crimetrics.validate(scored, **options)
    found = crimetrics.validate(scored, score="risk_365", outcome="event_1").to_dict()
    assert found["scores"]["risk_365"]["calibration"]["eo"] == pytest.approx(1, abs=0.1)


def test_an_update_needs_the_models_own_window_and_type(made, models, cohort):
    assert "The outcome covers the 24 months from release." in crimetrics.load(models["fixed"]).card.notes
    for rows, options in [
        (follow(made, history(made), years=1), {"outcome": "event"}),
        (cohort, {"outcome": "event_1"}),
        (cohort, TIMED | {"horizon": 365}),
    ]:
        with pytest.raises(InputError, match="risk within 24 months"):
            crimetrics.update(models["fixed"], rows, **options)
    violent = TIMED | {"outcome": "event_violent", "time": "days_at_risk_violent"}
    with pytest.raises(InputError, match="another type of offence"):
        crimetrics.update(models["cox"], cohort, **violent)
    assert crimetrics.update(models["fixed"], cohort, **TIMED, horizon=730).kept == "none"


def test_an_update_refuses_times_in_another_unit(models, cohort):
    rows = cohort.assign(weeks=cohort.days_at_risk / 7, hours=cohort.days_at_risk * 24)
    with pytest.raises(InputError, match="in weeks, but the other times are in days"):
        crimetrics.update(models["cox"], rows, **TIMED | {"time": "weeks"})
    many = pd.concat([rows] * 3).drop(columns="id")
    with pytest.raises(InputError, match="more than drift explains"):
        crimetrics.update(models["cox"], many, **TIMED | {"time": "hours"}, id="none")


def test_a_year_too_recent_to_judge_is_not_called_reversed(models, cohort):
    latest, risks = cohort.release_year == 2024, crimetrics.load(models["cox"]).predict(cohort)
    rows = cohort.assign(event=cohort.event.mask(latest, 0))
    rows.loc[
        pd.Series(risks)[latest & (rows.days_at_risk > 100)].sort_values().index[[0, 1, 2, -9]], "event"
    ] = 1
    rows.loc[latest & (rows.event == 1), "days_at_risk"] = 20
    notes = " ".join(crimetrics.update(models["cox"], rows, **TIMED, period="release_year").notes)
    assert "2024: nothing can be estimated" in notes and "reversed" not in notes


def test_an_event_at_the_start_counts_as_one_at_time_0():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=80), "y": np.arange(80) % 2, "start": np.arange(80) % 7})
    rows["t"] = np.where(np.arange(80) % 10 == 1, 0, rng.integers(1, 30, 80))
    rows["end"] = rows.start + rows.t
    own, shifted = (
        crimetrics.validate(rows, outcome="y", score="x", horizon=12, id="none", **times).to_dict()
        for times in ({"time": "t"}, {"time": "end", "start": "start"})
    )
    assert shifted["n"] == 80 and shifted["scores"] == own["scores"]
