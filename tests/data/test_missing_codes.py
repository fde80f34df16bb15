import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.roles import as_numbers, as_ordered, as_ratings
from crimetrics.data.roles.codes import far_codes
from crimetrics.data.roles.unknown import says_unknown
from crimetrics.errors import InputError

TOTALS = [*range(26)] * 8
RATINGS = [0, 1, 2] * 40


def found_in(cells):
    values, counts = np.unique(np.array(cells, dtype=float), return_counts=True)
    return values[far_codes(values, counts)].tolist()


@pytest.mark.parametrize(
    ("usual", "codes"),
    [
        (TOTALS, [96, 97, 98, 99]),
        (TOTALS, [995, 999]),
        (TOTALS, [-77, -66]),
        (TOTALS, [66]),
        (TOTALS, [255]),
        (TOTALS, [80, 99]),
        (TOTALS, [-9, -1, 99, 9999]),
        (RATINGS, [8]),
        (RATINGS, [6, 7, 8, 9]),
        ([*range(1, 6)] * 30, [7, 8, 9]),
        ([*range(18, 70)] * 3, [-5, -4, -3, -2, -1]),
        ([*range(1950, 2000)] * 3, [0]),
        (np.linspace(-3, 3, 90).tolist(), [-66, 995]),
    ],
)
def test_a_detached_cluster_is_found_whole(usual, codes):
    assert found_in(usual + codes * 4) == codes


@given(st.sets(st.integers(60, 70), min_size=1, max_size=5), st.sampled_from([1, -1]), st.integers(0, 5000))
def test_the_digits_do_not_matter(cluster, sign, further):
    codes = sorted(sign * (code + further) for code in cluster)
    assert found_in(TOTALS + codes * 3) == codes


@pytest.mark.parametrize(
    "cells",
    [
        [*range(18, 70)] * 3 + [92],
        [50, 100, 200, 500, 1000, 5000] * 20,
        [6, 12, 18, 24, 36, 60, 120, 360] * 20,
        [-5, -3, -1, 0, 4, 12] * 20,
        [-7, -4, 0, 3, 7] * 20,
        [0, 2, 10] * 20,
        [0] * 99 + [*range(100, 200)],
    ],
)
def test_real_values_that_lie_apart_pass(cells):
    assert found_in(cells) == []


def test_one_long_follow_up_for_all_is_no_code():
    frame = pd.DataFrame({"days": [*range(1, 100), *[730] * 90]})
    assert as_numbers(load(frame, {"time": "days"}).one("time")).max() == 730


def test_a_family_of_codes_is_settled_in_one_step():
    rng = np.random.default_rng(0)
    total = rng.binomial(25, rng.beta(2, 2, 300))
    event = rng.random(300) < total / 30
    frame = pd.DataFrame({"y": event, "total": np.append(total[:260], rng.integers(96, 100, 40))})
    with pytest.raises(InputError, match="--missing total=96,97,98,99") as caught:
        crimetrics.validate(frame, outcome="y", score="total")
    result = crimetrics.validate(frame, outcome="y", score="total", missing=caught.value.fixes[0].value)
    assert result.to_dict()["scores"]["total"]["auc"] == pytest.approx(
        roc_auc_score(event[:260], total[:260])
    )


@pytest.mark.parametrize(
    "label",
    [
        *("Not assessed", "9 = Don't know/Refused", "Unable to rate", "Missing (system)", "N/A"),
        *("Nicht beurteilbar", "Weiß nicht", "Ej bedömd", "Niet gescoord", "Non évalué", "No consta"),
    ],
)
def test_a_label_shows_a_code_that_adjoins_the_scale(labelled, label):
    with pytest.raises(InputError, match=r"labelled as unknown.*x=3"):
        as_ordered(labelled([0, 1, 2, 3] * 9, {0: "No", 1: "Partly", 2: "Yes", 3: label}))


@pytest.mark.parametrize(
    "label", ["No", "None", "Not present", "No evidence", "Refused treatment", "No/unknown"]
)
def test_an_answer_is_not_unknown(label):
    assert not says_unknown(label)


def test_a_lone_label_beyond_a_gap_is_a_code_in_any_language(labelled):
    with pytest.raises(InputError, match="x=30"):
        as_numbers(labelled([*TOTALS, 30], {30: "Heb ei asesu"}))
    assert as_numbers(labelled([*TOTALS, 30], {30: "30 or more"})).max() == 30


@pytest.fixture
def checklist():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (120, 24)), columns=[f"h{at}" for at in range(1, 25)])
    return frame.assign(y=rng.integers(0, 2, 120), age=rng.integers(18, 60, 120))


@pytest.mark.parametrize("code", [9, "Not assessed"])
@pytest.mark.parametrize("words", [{}, {0: "no", 1: "partly", 2: "yes"}])
def test_one_fix_settles_a_code_in_every_item(checklist, code, words):
    items = checklist.iloc[:, :24].astype(object).replace(words).mask(np.eye(120, 24, dtype=bool), code)
    with pytest.raises(InputError, match='"h24"') as caught:
        as_ratings(load(items, {"items": "h*"}).many("items"))
    fix = caught.value.fixes[0]
    assert fix.value == f"h1:h24={code}"
    ratings = as_ratings(load(items, {"items": "h*"}, missing=fix.value).many("items"))
    assert [np.isnan(item.values).sum() for item in ratings] == [1] * 24


def test_one_fix_settles_different_codes_in_every_role(checklist):
    frame = checklist.rename(columns={"age": "Age, years"})
    frame.loc[:2, ["h1", "h3", "h5", "y", "Age, years"]] = [9, -9, -9, 9, 999]
    frame.loc[3:5, ["h1", "h3", "h5", "Age, years"]] = [9, -9, -9, 999]
    options = {"outcome": "y", "score": ["h1:h5", "Age, years"]}
    with pytest.raises(InputError) as caught:
        crimetrics.validate(frame, **options)
    assert caught.value.fixes[0].value == "h1,y=9,h3,h5=-9,Age, years=999"
    scores = crimetrics.validate(frame, **options, missing=caught.value.fixes[0].value).to_dict()["scores"]
    assert [score["n"] for score in scores.values()] == [114, 117, 114, 117, 114, 114]


def test_a_code_for_all_columns_never_blanks_a_real_value_unasked():
    frame = pd.DataFrame({"total": [*TOTALS[:197], 99, 99, 99], "days": range(1, 201)})

    def gaps(frame, *missing):
        columns = load(frame, {"score": "total,days"}, missing=missing).many("score")
        return [int(column.missing.sum()) for column in columns]

    with pytest.raises(InputError, match=r'"days", row 99 \(99\).*real value') as caught:
        gaps(frame, 99)
    assert [gaps(frame, 99, fix.value) for fix in caught.value.fixes] == [[3, 0], [3, 1]]
    # Twenty times as common as its neighbours, it is a code there too.
    assert gaps(frame.assign(days=[*range(1, 181), *[99] * 20]), 99) == [3, 21]


def test_a_heap_of_99s_amid_real_values_is_a_code(column):
    with pytest.raises(InputError, match=r"more common than its neighbours.*x=99"):
        as_numbers(column([*range(300), *[99] * 20]))


def test_the_word_none_can_be_declared_missing_but_a_label_is_no_word(column, labelled):
    assert column(["3", "None", "4"], missing="x=None").missing.tolist() == [False, True, False]
    assert not column(["3", "None", "4"], missing="none").missing.any()
    assert not labelled([0, 1], {0: "None", 1: "Some"}, missing="x=none").missing.any()
