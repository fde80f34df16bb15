import inspect
import io
import json
import runpy
import subprocess
import sys
import zipfile
from dataclasses import field, make_dataclass, replace
from pathlib import Path
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics.checklists.catalog import METHODS
from crimetrics.data.predictors import load_with_predictors, read_predictors
from crimetrics.learners.catalog import MODELS
from crimetrics.scoring.hazards import Hazards
from crimetrics.scoring.model_card import Basis
from crimetrics.scoring.model_file import archive, fingerprint, from_bytes, to_bytes
from crimetrics.scoring.model_file.kinds import KINDS, NAMES
from crimetrics.scoring.model_file.migrations import ADDED, migrated
from crimetrics.scoring.model_file.records import Source, decode, encode
from crimetrics.scoring.risk_curves import RiskCurves
from crimetrics.scoring.rule import Rule

FORMATS = [Path(__file__).with_name(f"format_{version}") for version in range(1, archive.VERSION + 1)]
MAKE = runpy.run_path(str(Path(__file__).with_name("make_files.py")))
KEPT = [
    pytest.param(folder, name, code, id=f"{folder.name}-{name}")
    for folder in FORMATS
    for name, code in pd.read_csv(folder / "fingerprints.csv", dtype=str).to_numpy()
]


@pytest.fixture(scope="module")
def cohort():
    return MAKE["people"](300, seed=1)


def risks_as_in_the_study(result, cohort):
    """Through the study's own reading of the columns, which shares no code with `predict`'s."""
    form, model = result.instrument.form, result.instrument.model
    if result.kept in METHODS:
        ratings = cohort.filter(like="H").to_numpy(float)
        return np.where(form.too_many_omitted(ratings), np.nan, model.risk(form.complete(ratings)))
    read = read_predictors(load_with_predictors(cohort, MAKE["PREDICTORS"], {}))
    values = {each.name: line for each, line in zip(read.inputs, read.values, strict=True)}
    return model.risk(form.transform([values[each.name] for each in form.inputs]))


@pytest.mark.parametrize("name", MAKE["NAMES"])
def test_every_method_and_model_reloads_to_the_same_risks(name, cohort):
    result = MAKE["study"](name, cohort)
    content = result.attachments()["model.crimetrics"]
    reloaded = from_bytes(content, name)
    expected = risks_as_in_the_study(result, cohort)
    assert np.nanstd(expected) > 0.05
    np.testing.assert_allclose(reloaded.predict(cohort), expected, rtol=0, atol=1e-9)
    assert to_bytes(reloaded) == content


@pytest.mark.parametrize(("folder", "name", "code"), KEPT)
def test_kept_files_keep_their_risks_and_fingerprints_for_good(folder, name, code):
    """The JSON's keys are the records' field names, so a changed field without a migration fails here."""
    instrument = crimetrics.load(folder / f"{name}.crimetrics")
    assert fingerprint(instrument) == fingerprint(from_bytes(to_bytes(instrument), name)) == code
    risks = instrument.predict(folder / "people.csv")
    np.testing.assert_allclose(risks, pd.read_csv(folder / "risks.csv")[name], rtol=0, atol=1e-9)


def test_older_files_get_the_basis_that_the_same_study_now_records():
    for folder, name in [(FORMATS[0], "unit"), (FORMATS[1], "timed_competing"), (FORMATS[1], "updated_mars")]:
        old, new = (crimetrics.load(each / f"{name}.crimetrics").basis for each in (folder, FORMATS[-1]))
        assert old == replace(new, time="time", sha256=old.sha256)
        assert (old.rows > 250, len(old.sha256), old.outcome, old.event) == (True, 64, "y", "1")
        assert old.competing == (name == "timed_competing")
    assert crimetrics.load(FORMATS[1] / "norm_table.crimetrics").basis == Basis()


def test_format_2_gave_the_history_rules_and_the_window_only_as_notes():
    instrument = crimetrics.load(FORMATS[1] / "logistic.crimetrics")
    notes = (
        "The record before the index date counts: convictions; priors_5y = the last 5 years.",
        "The outcome covers the 24 months from release.",
    )
    card = replace(
        instrument.card, population="For its last update, 1,234,567 rows (a.csv), of which", notes=notes
    )
    basis = migrated(replace(instrument, card=card), 2).basis
    assert basis.history_rules == "convictions; priors_5y = the last 5 years"
    assert (basis.rows, basis.months) == (1_234_567, 24)


def test_a_field_is_added_by_a_default_and_one_line(monkeypatch):
    newer = make_dataclass("Newer", [("name", str), ("parent", str, field(default=""))], frozen=True)
    old_file = Source(1, {}.get)
    with pytest.raises(ValueError, match="must have the fields name, parent"):
        decode({"name": "a"}, newer, old_file, "record")
    monkeypatch.setitem(ADDED, (newer, "parent"), 2)
    assert decode({"name": "a"}, newer, old_file, "record") == newer("a", "")
    assert encode(newer("a"), newer, brief=True) == {"name": "a"}
    assert encode(newer("a", "b"), newer, brief=True) == {"name": "a", "parent": "b"}
    with pytest.raises(ValueError, match="must have the fields name, parent"):
        decode({"name": "a"}, newer, Source(3, {}.get), "record")


def test_the_kept_files_cover_every_model_kind_of_rule_and_added_field():
    paths = list(FORMATS[-1].glob("*.crimetrics"))
    assert {*METHODS, *MODELS} <= set(MAKE["NAMES"]) <= {path.stem for path in paths}
    texts = "".join(zipfile.ZipFile(path).read("model.json").decode() for path in paths)
    for kind, name in ADDED:
        default = encode(getattr(kind, name), get_type_hints(kind)[name])
        assert texts.count(f'"{name}": ') > texts.count(f'"{name}": {json.dumps(default)}'), name
    assert [name for name in KINDS if f'"type": "{name}"' not in texts] == []
    rules = [rule for base in (Rule, RiskCurves, Hazards) for rule in base.__subclasses__()]
    concrete = [rule for rule in rules if ".scoring." in rule.__module__ and not inspect.isabstract(rule)]
    assert [rule for rule in concrete if rule not in NAMES] == []


def test_the_same_study_gives_the_same_bytes(cohort):
    assert MAKE["study"]("network", cohort).attachments() == MAKE["study"]("network", cohort).attachments()


def test_the_file_says_what_it_was_built_on(cohort):
    result = MAKE["study"]("nuffield", cohort)
    saved = json.loads(zipfile.ZipFile(io.BytesIO(to_bytes(result.instrument))).read("model.json"))
    card = saved["instrument"]["card"]
    assert saved["format_version"] == archive.VERSION
    assert card["outcome"] == "y = 1"
    assert card["population"].startswith(f"{result.n} rows")
    assert card["performance"][0]["estimate"] == result.methods["nuffield"].auc.estimate
    assert saved["instrument"]["form"]["items"][0]["levels"] == [0, 1, 2]


def test_a_model_made_of_rows_is_not_saved_by_default(cohort):
    options = {"grid": {"knn": {"k": [9]}}, "split": "part", "folds": 2, "jobs": 1}
    result = crimetrics.compare(cohort, outcome="y", predictors="age,priors", keep="knn", **options)
    assert result.attachments() == {}
    assert any("people's rows" in note for note in result.notes)


def test_a_model_too_large_to_save_leaves_the_report(cohort, monkeypatch, tmp_path):
    monkeypatch.setattr(archive, "MOST_BYTES", 1_000)
    result = MAKE["study"]("forest", cohort)
    assert [path.name for path in result.save(tmp_path)] == ["report.html", "result.json"]
    assert result.kept is None
    assert "the model is too large" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_number_that_was_only_0_or_1_is_saved_as_two_levels():
    inputs = {each.name: each.levels for each in MAKE["coded"]().inputs}
    assert inputs == {"age": (), "male": ("0", "1"), "site": ("a", "b", "rare")}


@pytest.mark.parametrize("method", ["unit", "nuffield", "multivariate"])
def test_a_checklists_mean_risk_is_the_base_rate(method, cohort):
    result = MAKE["study"](method, cohort)
    assert np.nanmean(result.instrument.predict(cohort)) == pytest.approx(result.events / result.n, abs=1e-6)


def test_scoring_does_not_import_scikit_learn():
    script = (
        "import crimetrics, pathlib, sys; folder = pathlib.Path(sys.argv[1])\n"
        "for path in folder.glob('*.crimetrics'): crimetrics.load(path).predict(folder / 'people.csv')\n"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, FORMATS[-1]], check=True)
