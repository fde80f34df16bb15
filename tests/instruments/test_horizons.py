"""A risk at each horizon: in the scored file, on the sheet and in the calculator."""

import math
import re

import numpy as np
import pytest

import crimetrics
from crimetrics.report.instrument_files import instrument_pages
from crimetrics.report.score_sheet import score_sheet
from crimetrics.scoring.explanation import Explainer

HORIZONS = ["risk_12", "risk_24"]


@pytest.mark.parametrize("name", ["timed", "cox", "curves"])
def test_score_adds_a_risk_for_each_horizon(name, timed, people):
    instrument = crimetrics.load(path := timed(name))
    result = crimetrics.score(path, people.assign(H2=people.H2 // 2))
    rows = result.rows.dropna(subset="risk")
    assert len(rows) > 20
    assert rows.risk.tolist() == pytest.approx(rows.risk_24.tolist(), abs=1e-12)
    assert (rows.risk_12 <= rows.risk_24).all()
    assert rows.risk_12.tolist() == pytest.approx(instrument.predict(rows, horizon=12).tolist())
    assert result.to_dict()["horizons"]["12"]["mean_risk"] == pytest.approx(rows.risk_12.mean())
    assert result.rows.risk_12.isna().equals(result.rows.risk.isna())


def test_a_check_finds_its_horizon_unless_its_name_states_one(timed, people):
    instrument = crimetrics.load(path := timed("timed"))
    early = instrument.predict(people, horizon=12).round(3)
    found = crimetrics.score(path, people.assign(theirs=early), check="theirs")
    assert "agrees with the instrument's risk by 12 months" in found.summary().replace("\n", " ")
    assert crimetrics.score(path, people.assign(theirs_24=early), check="theirs_24").exit_code == 1


def test_a_renamed_column_is_not_mistaken_for_a_horizon(timed, people):
    rows = crimetrics.score(timed("timed"), people.assign(risk=0)).rows
    assert list(rows.filter(like="risk")) == ["risk", "risk_new2", *HORIZONS]


def test_a_model_with_trees_has_no_pages(timed):
    assert instrument_pages(crimetrics.load(timed("curves"))) == {}


@pytest.mark.parametrize("name", ["timed_competing", "cox", "weibull", "lognormal"])
def test_the_sheets_table_gives_each_horizons_risk(name, timed, people):
    instrument = crimetrics.load(path := timed(name))
    rows = crimetrics.score(path, people.assign(H2=people.H2 // 2), explain=True).rows
    rows = rows.dropna(subset="risk")
    norms = score_sheet(Explainer.of(instrument)).norms
    totals, *risks = np.array([[cell.strip("<>%") for cell in row[:-1]] for row in norms], dtype=float).T
    for column, line in zip(HORIZONS, risks, strict=True):
        by_hand = np.interp(rows["score" if instrument.is_checklist else "total"], totals, line) / 100
        np.testing.assert_allclose(by_hand, rows[column], rtol=0, atol=0.008)
    assert instrument_pages(instrument)["score-sheet.html"].count(b">Risk by ") >= 3


def test_the_sheets_formula_is_exact(timed, people):
    instrument = crimetrics.load(path := timed("timed"))
    curve = score_sheet(Explainer.of(instrument)).curve
    pattern = r"1 − exp\(−exp\(x\)\), where x = a \+ (\S+) × total, and a is (\S+) by 12 months and (\S+) by"
    slope, *constants = map(float, re.search(pattern, curve).groups())
    person = crimetrics.score(path, people).rows.dropna(subset="risk").iloc[0]
    by_hand = [1 - math.exp(-math.exp(each + slope * person.score)) for each in constants]
    assert by_hand == pytest.approx(person[HORIZONS].tolist(), abs=1e-8)


def test_without_a_unit_the_pages_name_the_column_of_times_until_one_is_given(timed, tmp_path):
    rng = np.random.default_rng(0)
    rows = crimetrics.simulate("checklist", rows=200).rows.assign(fu=rng.integers(1, 1500, 200))
    options = {"time": "fu", "horizon": 730, "methods": "unit", "repeats": 1, "jobs": 1}
    files = crimetrics.weigh(rows, outcome="y", items="H1:H3", **options).attachments()
    assert b"Risk by fu = 730" in files["score-sheet.html"]
    assert b"time 730" not in files["score-sheet.html"]
    (tmp_path / "model.crimetrics").write_bytes(files["model.crimetrics"])
    assert "--time-unit" in crimetrics.sheet(tmp_path).notes[0]
    assert (
        b"Risk by 730 days" in crimetrics.sheet(tmp_path, time_unit="days").attachments()["score-sheet.html"]
    )
    with pytest.raises(crimetrics.InputError, match="are in months"):
        crimetrics.sheet(timed("timed"), time_unit="days")
