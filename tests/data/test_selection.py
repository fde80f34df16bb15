import numpy as np
import pandas as pd
import pytest

from crimetrics.data.loading import load
from crimetrics.errors import InputError

FRAME = pd.DataFrame(
    {
        "id": [9, 10, 11, 99],
        "H1": [0, 9, 2, 1],
        "H2": [9, 1, 99, 0],
        "Age, years": [20, 99, 40, 50],
        "site": ["North", "south ", "East, upper", None],
        "a": [1, 1, 2, 2],
        "A": [1, 2, 1, 2],
    }
)


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("h2, h1", ["H2", "H1"]),
        ("id:h2", ["id", "H1", "H2"]),
        ("h*", ["H1", "H2"]),
        (["site", "H1:H2", "h1"], ["site", "H1", "H2"]),
        ("H1,age, years,site", ["H1", "Age, years", "site"]),
        ("A,a", ["A", "a"]),
    ],
)
def test_lists_ranges_and_patterns(spec, names):
    assert [column.name for column in load(FRAME, {"items": spec}).many("items")] == names


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("stie", 'no column "stie".*Did you mean "site"'),
        ("H1:zzz", 'no column "zzz".*Its columns are "id"'),
        ("H2:H1", "Write the range as H1:H2"),
        ("X*", 'no column "X\\*"'),
        ("", "names no column"),
    ],
)
def test_a_wrong_name_is_explained(spec, message):
    with pytest.raises(InputError, match=message) as caught:
        load(FRAME, {"items": spec})
    assert caught.value.option == "items"


def test_an_option_for_one_column_refuses_two():
    data = load(FRAME, {"outcome": "H*", "by": None})
    assert data.optional("by") is None
    with pytest.raises(InputError, match="--outcome takes one column"):
        data.one("outcome")


@pytest.mark.parametrize(
    ("missing", "counts"),
    [
        ("9,99", [1, 2, 1]),
        ([9, 99.0], [1, 2, 1]),
        ("H2=9,99", [0, 2, 0]),
        ("9,h2=99", [1, 2, 0]),
        (["H2=9", "99"], [0, 2, 1]),
        ("H1,H2=9", [1, 1, 0]),
        ({"H*": 9, "Age, years": [99, 20]}, [1, 1, 2]),
        ("none", [0, 0, 0]),
    ],
)
def test_missing_codes(missing, counts):
    data = load(FRAME, {"items": "H1:Age, years", "id": "id"}, missing=missing)
    assert [column.missing.sum() for column in data.many("items")] == counts
    assert not data.one("id").missing.any()


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("site=SOUTH", ["10"]),
        ("site=north,south", ["9", "10"]),
        ("site=East, upper", ["11"]),
        ("site!=north", ["10", "11", "99"]),
        ("site=", ["99"]),
        ("a=1,A=2", ["10"]),
        ("H1=0,2", ["9", "11"]),
        (["a=2.0", "site!="], ["11"]),
        ({"H1": [1, 2]}, ["11", "99"]),
    ],
)
def test_where(where, ids):
    data = load(FRAME, {"id": "id"}, where=where)
    assert (data.one("id").cells(), data.n) == (ids, len(ids))


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("site!=Nort", 'no row has the value "Nort"'),
        ("9<id<11", "give two"),
        ("id=9,a=2", "No row"),
        ({"site": []}, 'no value for "site"'),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(where, message):
    with pytest.raises(InputError, match=message):
        load(FRAME, {"id": "id"}, where=where)


def test_rows_left_out_are_counted_by_reason():
    data = load(FRAME, {"score": "H1"}, where="site!=north")
    data = data.drop(np.zeros(3, dtype=bool), "nothing").drop(data.one("score").equals(9), "a nine")
    assert data.sample.left_out == (("site is north", 1), ("a nine", 1))
    assert (data.one("score").rows.tolist(), sorted(data.one("score").shown)) == ([3, 4], ["1", "2"])
