import numpy as np
import pandas as pd
import pytest

from crimetrics.data.loading import load
from crimetrics.data.roles import as_ratings
from crimetrics.errors import InputError


@pytest.fixture
def items():
    return pd.DataFrame(np.random.default_rng(0).integers(0, 3, (200, 5)), dtype=float).add_prefix("h")


def ratings(frame, levels=None, **options):
    return as_ratings(load(frame, {"items": "*"}, **options).many("items"), levels)


@pytest.mark.parametrize("stray", [9, 3, 22, -1, 1.5])
def test_a_stray_rating_is_named(items, stray):
    items["wide"] = np.resize(range(1, 11), 200)
    items.loc[16, "h2"] = stray
    with pytest.raises(InputError, match=rf'"h2", row 17 \({stray}\)'):
        ratings(items)


def test_saying_there_are_no_missing_codes_does_not_make_a_slip_a_rating(items):
    items.loc[16, "h2"] = 3
    with pytest.raises(InputError, match="--levels 0,1,2,3"):
        ratings(items, missing="none")
    assert ratings(items, "0,1,2,3")[2].values[16] == 3


def test_a_code_used_in_every_item_is_caught(items):
    items.iloc[:20] = 9
    with pytest.raises(InputError, match="--missing"):
        ratings(items)
    assert np.isnan(ratings(items, missing=9)[0].values).sum() == 20


@pytest.mark.parametrize("scale", [range(1, 11), [0, 1], [0, 1, 2, 3], [-2, 0, 3], [0, 5]])
def test_an_item_may_have_its_own_scale(items, scale):
    items["own"] = np.resize(scale, 200)
    assert list(ratings(items)[-1].labels) == list(scale)


def test_a_slip_in_a_wide_item_is_named(items):
    items["wide"] = [*np.resize(range(1, 11), 199), 55]
    with pytest.raises(InputError, match=r"row 200 \(55\)"):
        ratings(items)


def test_words_get_the_same_numbers_in_every_item():
    frame = pd.DataFrame(
        {"a": ["no", "Partially", "yes"], "b": ["YES", "no", "no"], "c": ["low", "high", "low"]}
    )
    assert [item.values.tolist() for item in ratings(frame)] == [[0, 1, 2], [2, 0, 0], [0, 1, 0]]


def test_with_levels_any_other_value_is_refused(items):
    with pytest.raises(InputError, match="not one of the --levels"):
        ratings(items, [0, 1])


@pytest.mark.parametrize(
    ("cells", "message"), [(range(200), "identifier"), ([*range(40)] * 5, "too many"), (np.nan, "empty")]
)
def test_what_is_no_rating_is_refused(items, cells, message):
    with pytest.raises(InputError, match=message):
        ratings(items.assign(other=cells))
