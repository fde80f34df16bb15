"""Files as survey software saves them: with labels, repeated people and small groups."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import crimetrics
from crimetrics.errors import InputError
from crimetrics.surveys.itemcount.demo import stolen_goods

LIST = {"count": "count", "treat": "treat", "control_items": 3, "control": "binomial", "dependence": "none"}
FORCED = {"answer": "answer", "design": "forced", "p": 0.7, "forced_yes": 0.15}
BOTH = pytest.mark.parametrize(
    ("command", "options"), [(crimetrics.itemcount, LIST), (crimetrics.randomized, FORCED)]
)


@pytest.fixture
def labelled(tmp_path):
    def write(frame, **labels):
        pyreadstat.write_sav(frame, tmp_path / "survey.sav", variable_value_labels=labels)
        return tmp_path / "survey.sav"

    return write


def crosswise(data, **options):
    return crimetrics.randomized(data, answer="a", design="crosswise", p=0.25, **options)


@pytest.mark.parametrize("codes", [(0, 1), (1, 0), (1, 2)])
@pytest.mark.parametrize(
    "words",
    [
        ("Both or neither", "Exactly one"),
        ("The answers are the same", "The answers are different"),
        ("Both yes or both no", "One yes, one no"),
        ("Same", "Not the same"),
    ],
)
def test_crosswise_labels_outrank_their_codes(labelled, codes, words):
    path = labelled(pd.DataFrame({"a": np.repeat(codes, [190, 110])}), a=dict(zip(codes, words, strict=True)))
    assert crosswise(path).prevalence.estimate == pytest.approx(7 / 30)


def test_crosswise_labels_that_leave_the_direction_open_are_asked_about(labelled):
    path = labelled(pd.DataFrame({"a": np.repeat([0, 1], [190, 110])}), a={0: "Option A", 1: "Option B"})
    with pytest.raises(InputError, match="--event"):
        crosswise(path)
    assert crosswise(path, event="Option A").prevalence.estimate == pytest.approx(7 / 30)


def test_a_crosswise_majority_from_bare_codes_gives_the_other_reading():
    rows = pd.DataFrame({"a": np.repeat([0, 1], [190, 110])})
    assert "the prevalence is 23.3%: add --event 0" in crosswise(rows).to_dict()["answer"]
    assert "--event" not in crosswise(rows, event=1).to_dict()["answer"]


def test_labels_of_arms_counts_and_direct_answers_outrank_their_codes(labelled, complex_survey):
    rows = complex_survey[["count", "treat", "direct"]]
    path = labelled(
        rows.assign(count=rows["count"] + 1, treat=1 - rows["treat"], direct=1 - rows["direct"]),
        count={1: "None", 2: "One", 3: "2 items", 4: "3", 5: "4 of them"},
        treat={0: "Long list", 1: "Short list"},
        direct={0: "Yes, I have", 1: "No, never"},
    )
    found, clean = (crimetrics.itemcount(data, direct="direct", **LIST).to_dict() for data in (path, rows))
    for key in ("prevalence", "models", "direct"):
        assert found[key] == clean[key]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"treat": {0: "Version A", 1: "Version B"}}, "--control-arm"),
        ({"direct": {0: "Agree", 1: "Disagree"}}, "--direct-yes"),
        ({"count": {4: "Don't know"}}, "--missing count=4"),
        ({"count": {0: "1", 1: "2", 2: "3", 3: "All of them"}}, "other counts than the codes"),
    ],
)
def test_labels_that_leave_a_lists_meaning_open_are_asked_about(labelled, complex_survey, labels, message):
    path = labelled(complex_survey[["count", "treat", "direct"]], **labels)
    with pytest.raises(InputError, match=message):
        crimetrics.itemcount(path, direct="direct", **LIST)


def test_a_tally_is_asked_about():
    rows = stolen_goods()
    with pytest.raises(InputError, match="--freq"):
        crimetrics.itemcount(rows, **LIST | {"control_items": 5})


def test_an_spss_weight_is_asked_about(labelled):
    path = labelled(pd.DataFrame({"w": np.repeat([2, 1], [180, 120]), "a": np.repeat([0, 1], [180, 120])}))
    content = bytearray(path.read_bytes())
    content[76] = 1  # The header's weight variable, counted from 1.
    path.write_bytes(content)
    options = {"answer": "a", "design": "forced", "p": "2/3", "forced_yes": "1/6"}
    with pytest.raises(InputError, match="--freq w"):
        crimetrics.randomized(path, **options)
    assert crimetrics.randomized(path, freq="w", **options).prevalence.estimate == pytest.approx(0.125)


def test_skipping_the_list_with_the_sensitive_item_reaches_the_answer(complex_survey):
    def answer(skips):
        rows = complex_survey.assign(count=complex_survey["count"].mask(skips))
        found = crimetrics.itemcount(rows, weights="weight", **LIST).to_dict()
        complete = crimetrics.itemcount(rows.dropna(), weights="weight", **LIST).to_dict()
        assert found["models"][0]["loglik"] == pytest.approx(complete["models"][0]["loglik"])
        return found["answer"]

    some = complex_survey.groupby("treat").cumcount() % 8 == 0
    assert "Publish this figure and" in answer(some)
    assert "skipped the list with the sensitive item, against 0.0%" in answer(
        some & (complex_survey["treat"] == 1)
    )


@BOTH
def test_repeated_people_are_asked_about(complex_survey, command, options):
    twice = pd.concat([complex_survey.assign(panelist=np.arange(600) + 1000)] * 2)
    with pytest.raises(InputError, match="--id"):
        command(twice, **options)
    assert command(twice, id="none", **options).n == 1200
    with pytest.raises(InputError, match="more than one value in the column given as --strata"):
        command(twice.assign(wave=np.arange(1200) // 600), id="panelist", strata="wave", **options)


@BOTH
def test_a_person_with_several_rows_is_a_cluster(complex_survey, command, options):
    once = complex_survey.assign(respondent=np.arange(600))
    found = command(pd.concat([once] * 3), id="respondent", **options)
    assert found.prevalence.ci == pytest.approx(command(once, **options).prevalence.ci, abs=0.001)
    assert "1,800 answers from 600 people" in found.document.basis
    assert command(once, id="respondent", **options).prevalence == command(once, **options).prevalence


@BOTH
def test_no_report_shows_a_small_group_or_merges_it_into_a_real_one(complex_survey, command, options):
    rows = complex_survey.assign(sex=complex_survey["male"].map({0: "woman", 1: "man"}))
    rows.loc[:3, "sex"] = "unsaid"
    found = command(rows, by="sex", covariates="sex", **options)
    assert "unsaid" not in found.to_json()
    assert {group.label: group.people for group in found.groups} == dict(rows["sex"][4:].value_counts())
    assert len(found.tables["predictions"]) == 2
    with pytest.raises(InputError, match="would give their answers away"):
        command(rows.assign(rare=rows.index < 4), covariates="rare", **options)
