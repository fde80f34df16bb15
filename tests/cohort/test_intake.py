import numpy as np
import pandas as pd
import pytest

from crimetrics import InputError
from crimetrics.cohort.intake import take_in
from crimetrics.data.loading import load

ROWS = pd.DataFrame(
    {
        "status": [1, 2, 1, 0, 1, 2, 0, 1, 0, 2, 1, 0, 1, None],
        "months": [1, 2, 2, 3, 4, 5, 6, 7, 8, 9, None, 5, 5, 5],
        "w": [*[3.0] * 11, 0, None, 1],
    }
)


def intake(rows=ROWS, time="months", **options):
    return take_in(load(rows, {"outcome": "status", "time": time, "weights": "w"}), **options)


def test_a_competing_event_is_no_censoring_and_unusable_rows_are_counted():
    found = intake(horizons=(7, 4), competing=2)
    assert dict(found.dataset.sample.left_out) == {
        "no outcome": 1,
        "no time at risk": 1,
        "no weight": 1,
        "weight of 0": 1,
    }
    cohort = found.cohort
    assert (cohort.horizons, int(cohort.censored.sum())) == ((4, 7), 2)
    for horizon, incidence in ((4, 0.3166667), (7, 0.4722222)):
        at = cohort.at(horizon)
        assert at.rate.share == pytest.approx(incidence)
        assert np.average(at.event, weights=at.weights) == pytest.approx(incidence)
    assert cohort.weights.sum() == pytest.approx(3 * len(cohort))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"competing": 3}, "no value .3."),
        ({}, 'If "2" stands for something that ends the risk, such as death, add --competing 2'),
        ({"time": None}, "add --time and --competing 2"),
        ({"competing": 2, "event": 2}, "both --event and --competing"),
        ({"competing": 2, "time": "status"}, "both --time and --outcome"),
        ({"competing": 2, "followed": 7}, "came after follow-up ended at --followed 7"),
        ({"competing": 2, "rows": ROWS.assign(months=ROWS.months * (ROWS.status != 2))}, "Fill in when"),
        ({"competing": 2, "followed": 0}, "a number above 0"),
        ({"competing": 2, "horizons": range(1, 14)}, "the limit is 12"),
        ({"competing": 2, "rows": ROWS.assign(months=-ROWS.months)}, "time at risk cannot be negative"),
        ({"competing": 2, "time": None}, "--competing needs --time"),
        ({"competing": 2, "horizons": (0.5, 7)}, "Nobody had the event by --horizon 0.5"),
        ({"competing": 2, "rows": ROWS.assign(w=-ROWS.w)}, "cannot be negative"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        _ = intake(**options).cohort


def test_competing_events_may_be_several_and_in_words():
    words = ROWS.assign(status=ROWS.status.map({0: "no", 1: "yes", 2: "died"}))
    words.loc[5, "status"] = "deported"
    with pytest.raises(InputError) as caught:
        intake(words)
    (fix,) = caught.value.fixes
    assert "--missing" not in str(caught.value)
    found = intake(words, horizons=(7,), **{fix.option: fix.value})
    assert (found.names.competing, found.cohort.rate.share) == ("deported or died", pytest.approx(0.4722222))


def test_a_code_for_missing_is_no_competing_event():
    with pytest.raises(InputError, match="--missing"):
        intake(ROWS.assign(status=ROWS.status.replace(2, 99)))


def test_followed_may_be_a_number_whatever_stands_for_no_event():
    rows = ROWS.assign(months=ROWS.months.where(ROWS.status != 0, "none yet"))
    found = intake(rows, competing=2, followed="10", horizons=(10,))
    assert found.cohort.time.tolist() == [1, 2, 2, 10, 4, 5, 10, 7, 10, 9]
    assert found.names.time == "months or else 10"


LONG = pd.DataFrame({"status": np.arange(200) % 3 == 0, "months": np.arange(200) / 2, "w": 1.0})


@pytest.mark.parametrize(
    ("horizons", "message", "fix"),
    [
        ((97,), "Too few people are still at risk at --horizon 97: 6", "95"),
        ((12, 24, 365), "Nobody", "12,24"),
    ],
)
def test_too_long_a_horizon_is_offered_one_that_works(horizons, message, fix):
    with pytest.raises(InputError, match=message) as caught:
        _ = intake(LONG, horizons=horizons).cohort
    assert [each.value for each in caught.value.fixes] == [fix]
    assert intake(LONG, horizons=list(map(float, fix.split(",")))).cohort.rate.size


@pytest.mark.parametrize("option", ["score", "items"])
def test_the_time_is_no_predictor_in_any_unit(option):
    rows = LONG.assign(days=np.round(30.4 * LONG.months * LONG.status))
    for name, message in (("months", "both --time and"), ("days", "time at risk .months. in another form")):
        with pytest.raises(InputError, match=message):
            _ = take_in(load(rows, {"outcome": "status", "time": "months", option: name})).cohort
