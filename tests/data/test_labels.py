import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from sklearn.metrics import roc_auc_score

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.roles import Categories, as_binary, as_categories, as_ordered, as_predictor, as_ratings
from crimetrics.errors import InputError

YES_FIRST, NO_FIRST = {1: "Yes", 2: "No"}, {1: "No", 2: "Yes"}
SPLIT = [("test", "train"), ("test", "training")]


@pytest.fixture
def spss(tmp_path):
    def save(frame, labels):
        pyreadstat.write_sav(frame, tmp_path / "study.sav", variable_value_labels=labels)
        return tmp_path / "study.sav"

    return save


@pytest.fixture
def ratings(spss):
    """The numbers that items with these labels give to "No" and "Yes"."""

    def read(*labels, levels=None):
        frame = pd.DataFrame({f"h{at}": sorted(own, key=own.get) * 20 for at, own in enumerate(labels)})
        path = spss(frame, dict(zip(frame, labels, strict=True)))
        return [
            item.values[:2].tolist() for item in as_ratings(load(path, {"items": "*"}).many("items"), levels)
        ]

    return read


def test_a_checklist_with_yes_as_1_and_no_as_2_is_summed_by_its_labels(spss):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=200)
    present = pd.DataFrame(trait[:, None] + rng.normal(size=(200, 5)) > 0).add_prefix("H").astype(int)
    event = (trait + rng.normal(size=200) > 0).astype(int)
    path = spss((2 - present).assign(y=2 - event), dict.fromkeys([*present, "y"], YES_FIRST))
    coded, plain = (
        crimetrics.weigh(data, outcome="y", items="H*", methods=["unit"], repeats=1)
        for data in (path, present.assign(y=event))
    )
    auc = coded.to_dict()["methods"]["unit"]["auc"]
    assert auc == plain.to_dict()["methods"]["unit"]["auc"]
    assert auc == pytest.approx(roc_auc_score(event, present.sum(axis=1)), abs=0.02)
    risks = plain.instrument.predict(present)
    for data in (path, 2 - present):
        assert coded.instrument.predict(data) == pytest.approx(risks)


@pytest.mark.parametrize(
    "labels",
    [
        {1: "High", 2: "Moderate", 3: "Low"},
        {1: "1 = Hoch", 2: "2 = Mittel", 3: "3 = Niedrig"},
        {1: "Yes, clearly", 2: "Some signs", 3: "No (checked)"},
        {1: "Strongly agree", 3: "Strongly disagree"},
        {1: "Over 45", 2: "25-45", 3: "Under 25"},
        {1: "High", 2: "Moderate", 3: "Low", 9: "Not assessed"},
    ],
)
def test_a_scale_that_runs_downwards_is_turned(labelled, labels):
    column = labelled([1, 2, 3], labels)
    scale = as_ordered(column)
    assert (scale.values.tolist(), scale.label(3)) == ([3, 2, 1], labels[1])
    assert as_ordered(column, "up").values.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "labels",
    [
        {1: "Low", 2: "Moderate", 3: "High"},
        {0: "No problems", 1: "Some problems", 2: "Significant problems"},
        {0: "Employed", 1: "Not employed"},
        {1: "Not violent", 2: "Violent"},
        {1: "High school", 2: "College", 3: "Degree"},
    ],
)
def test_other_labelled_codes_count_as_they_are(labelled, labels):
    assert as_ordered(labelled(list(labels), labels)).values.tolist() == list(labels)


@pytest.mark.parametrize(
    "labels",
    [{1: "Male", 2: "Female"}, {1: "Violent", 2: "Not violent"}, {1: "Red", 2: "Amber", 3: "Green"}],
)
def test_an_open_direction_is_asked_about(labelled, labels):
    codes = list(labels)
    with pytest.raises(InputError, match="--levels up") as caught:
        as_ordered(labelled(codes, labels))
    found = [as_ordered(labelled(codes, labels), [fix.value]).values.tolist() for fix in caught.value.fixes]
    assert found == [codes, codes[::-1]]


def test_items_from_differently_coded_forms_get_the_same_numbers(ratings):
    assert ratings(YES_FIRST, {0: "No", 1: "Yes"}) == [[0, 1], [0, 1]]


@pytest.mark.parametrize("labels", [({0: "Yes", 1: "No"}, {0: "No", 1: "Yes"}), (YES_FIRST, NO_FIRST)])
def test_a_point_for_no_may_be_the_manuals_own(ratings, labels):
    with pytest.raises(InputError, match=r'"h0".*points'):
        ratings(*labels)
    low = min(labels[0])
    assert ratings(*labels, levels="up") == [[low + 1, low], [low, low + 1]]
    assert ratings(*labels, levels="down") == [[0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("labels", "pairs", "event"),
    [
        ({1: "Yes, reconvicted", 2: "No"}, (), "Yes, reconvicted"),
        ({0: "Not reconvicted", 1: "Reconvicted"}, (), "Reconvicted"),
        ({0: "Reconvicted", 1: "Not reconvicted"}, (), None),
        ({0: "Rückfall", 1: "Kein Rückfall"}, (), None),
        ({0: "Failure", 1: "Success"}, (), None),
        ({0: "Training sample", 1: "Test sample"}, SPLIT, "Training sample"),
        ({0: "Held out", 1: "Training"}, SPLIT, "Training"),
        ({0: "Development", 1: "Held out"}, SPLIT, None),
        ({0: "Same", 1: "Different"}, [("different", "same")], "Same"),
        ({0: "Both or neither", 1: "Exactly one"}, [("different", "same")], None),
    ],
)
def test_the_event_follows_the_labels_or_is_asked_for(labelled, labels, pairs, event):
    column = labelled(list(labels), labels)
    if event is None:
        with pytest.raises(InputError, match="--event"):
            as_binary(column, pairs=pairs)
    else:
        assert as_binary(column, pairs=pairs).event == event


def test_declared_categories_of_numbers_are_no_amounts(tmp_path):
    frame = pd.DataFrame({"x": pd.Categorical([3, 1, 2, 99] * 5)})
    frame.to_parquet(tmp_path / "x.parquet")
    polars = pl.DataFrame({"x": list(map(str, frame.x))}, schema={"x": pl.Categorical})
    for data in (frame, polars, tmp_path / "x.parquet"):
        assert as_predictor(load(data, {"predictors": "x"}).one("predictors")).labels == ("1", "2", "3", "99")


@pytest.mark.parametrize(
    ("name", "categories"),
    [
        *((name, True) for name in ("offence_type", "OffenceCode", "Region", "marital status")),
        *((name, False) for name in ("n_type", "years_in_county", "priors_same_type", "age")),
    ],
)
def test_a_name_can_show_that_numbers_are_codes(column, name, categories):
    assert isinstance(as_predictor(column([1, 2, 3, 4] * 5, name)), Categories) == categories


def test_8_1_and_8_10_are_two_codes_but_one_amount(column):
    cells = ["8.1", "8.10", "8.2", "8.10"]
    assert as_categories(column(cells)).labels == as_predictor(column(cells, "code")).labels
    assert as_categories(column(cells)).labels == ("8.1", "8.10", "8.2")
    assert as_ordered(column(cells)).labels == {8.1: "8.1", 8.2: "8.2"}
    assert [len(column(cells, where=f"x={code}")) for code in ("8.1", "8.10")] == [1, 2]
    assert as_categories(column(["8.10", "8.25"])).labels == ("8.1", "8.25")


@pytest.mark.parametrize("order", [["Yes", "No"], ["high", "low", "medium"]])
def test_an_order_made_from_codes_or_the_alphabet_yields_to_the_words(column, order):
    declared = as_ordered(column(pd.Categorical(order, order, ordered=True)))
    assert declared.values.tolist() == as_ordered(column(order)).values.tolist()


def test_kinds_stay_kinds_when_a_few_lack_a_label(labelled):
    kinds = as_predictor(labelled([1, 2, 3, 4, 5], {1: "Theft", 2: "Arson", 3: "Drugs"}))
    assert kinds.labels == ("Theft", "Arson", "Drugs", "4", "5")
    assert isinstance(
        as_predictor(labelled([1, 2, 3, 4, 5], {1: "Calm", 3: "Tense", 5: "Angry"})), np.ndarray
    )


def test_items_of_1_and_2_without_labels_are_asked_about_if_they_seem_upside_down():
    event = np.array([0.0, 1.0] * 20)
    frame = pd.DataFrame({"a": 2 - event, "b": 2 - event, "c": [1, 1, 2, 2] * 10})
    items = load(frame, {"items": "*"}).many("items")
    assert as_ratings(items, event=1 - event)[0].values.tolist() == frame.a.tolist()
    with pytest.raises(InputError, match="If 1 means yes") as caught:
        as_ratings(items, event=event)
    down, up = (as_ratings(items, fix.value, event)[0].values.tolist() for fix in caught.value.fixes)
    assert (down, up) == (event.tolist(), frame.a.tolist())
