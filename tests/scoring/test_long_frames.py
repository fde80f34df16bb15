"""The short ways that `predict` takes through long frames of plain numbers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crimetrics
from crimetrics.scoring.points import FEWEST_LOOKED_UP, LevelPoints

ROWS = 70_000
RATINGS = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (ROWS, 5)), columns=range(1, 6)).add_prefix(
    "H"
)


@pytest.mark.parametrize(
    ("dtype", "slip"),
    [
        ("int64", 3),
        ("int64", 256),
        ("int8", -1),
        ("uint8", 7),
        ("Int64", 3),
        ("float64", 0.5),
        ("float64", np.inf),
        ("float64", 257),
        ("float32", 0.5),
        ("float32", 3),
    ],
)
def test_one_slip_in_the_last_row_costs_only_that_risk(dtype, slip):
    instrument = crimetrics.load(Path(__file__).with_name("format_1") / "unit.crimetrics")
    total = RATINGS.sum(axis=1) + 2 - 2 * RATINGS.H5
    expected = 1 / (1 + np.exp(-instrument.model.intercept - instrument.model.slope * total))
    frame = RATINGS.astype(dtype)
    np.testing.assert_allclose(instrument.predict(frame), expected, atol=1e-12)
    frame.loc[ROWS - 1, "H2"], expected[ROWS - 1] = slip, np.nan
    np.testing.assert_allclose(instrument.predict(frame), expected, atol=1e-12)


def test_gaps_are_prorated_or_refused_in_every_block():
    instrument = crimetrics.load(Path(__file__).with_name("format_1") / "unit.crimetrics")
    frame = RATINGS.mask(np.random.default_rng(1).random(RATINGS.shape) < 0.1)
    total = 5 * frame.assign(H5=2 - frame.H5).mean(axis=1).where(frame.count(axis=1) >= 4)
    expected = 1 / (1 + np.exp(-instrument.model.intercept - instrument.model.slope * total))
    for each in (frame, frame.astype("Int8"), frame.astype("float32")):
        np.testing.assert_allclose(instrument.predict(each), expected, atol=1e-12)


def test_slips_are_judged_with_all_the_ratings_in_view():
    instrument = crimetrics.load(Path(__file__).with_name("format_1") / "unit.crimetrics")
    shifted = RATINGS.assign(H2=RATINGS.H2 + 1)
    with pytest.raises(crimetrics.InputError, match='"H2": its values are "1", "2", "3"'):
        instrument.predict(shifted)
    # One 0, however late, shows that the item is coded as in the study, and that the 3s are slips.
    shifted.loc[ROWS - 1, "H2"] = 0
    np.testing.assert_array_equal(np.isnan(instrument.predict(shifted)), shifted.H2 == 3)


@given(
    st.sampled_from(["unit", "nuffield"]),
    st.sampled_from(["int64", "float32", "float64"]),
    st.lists(st.lists(st.sampled_from([0, 1, 2] * 5 + [-1, 3, 9, 300]), min_size=5, max_size=5), min_size=1),
)
@settings(max_examples=25, deadline=None, derandomize=True)
def test_the_short_ways_give_what_reading_every_cell_gives(method, dtype, ratings):
    instrument = crimetrics.load(Path(__file__).with_name("format_1") / f"{method}.crimetrics")
    frame = pd.DataFrame(ratings, columns=RATINGS.columns, dtype=dtype)
    try:
        expected = instrument.predict(frame.astype(str))
    except crimetrics.InputError as error:
        with pytest.raises(crimetrics.InputError, match=re.escape(str(error))):
            instrument.predict(frame)
    else:
        np.testing.assert_allclose(instrument.predict(frame), expected, atol=1e-12)


@given(
    st.sampled_from([[0, 1, 2], [-1, 0, 1], [3, 4, 5], [0.5, 1.5, 2.5], [0, 1, 4]]),
    st.lists(st.integers(-9, 9) | st.floats(-9, 9) | st.floats(), min_size=1),
)
def test_points_that_are_looked_up_are_the_interpolated_ones(levels, ratings):
    rule = LevelPoints((np.array(levels, float),), (np.array([0.3, -1, 7]),))
    ratings = np.resize(np.array(ratings, float), FEWEST_LOOKED_UP)
    np.testing.assert_array_equal(rule.score(ratings[:, None]), np.interp(ratings, levels, rule.points[0]))
