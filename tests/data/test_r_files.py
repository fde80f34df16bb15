"""Files saved by R itself, with r/make.R."""

from pathlib import Path

import numpy as np
import pytest

from crimetrics.data.loading import load
from crimetrics.data.preview import preview
from crimetrics.data.roles import as_dates, as_ordered
from crimetrics.errors import InputError

FOLDER = Path(__file__).with_name("r")
CELLS = {
    "count": ["1", None, "3"],
    "row": ["1", "2", "3"],
    "town": ["Malmö", None, "Lund"],
    "event": ["True", None, "False"],
    "site": ["20", "10", None],
    "served": ["7", "14", None],
    "violent": ["Yes", "No", None],
    "scaled": ["-1", "0", "1"],
    "sorted": ["1", "2", "3"],
}


@pytest.mark.parametrize("name", ["people.rds", "workspace.RData"])
def test_every_kind_of_column(name):
    data = load(FOLDER / name, {name: name for name in [*CELLS, "level", "released", "arrested"]})
    assert {name: data.one(name).cells() for name in CELLS} == CELLS
    assert data.one("site").nominal
    assert as_ordered(data.one("level")).values.tolist() == [0, 2, 1]
    assert (data.one("violent").label, data.one("sorted").label) == ("Any violence", "Sorted")
    np.testing.assert_array_equal(data.one("violent").to_numbers(), [1, 2, np.nan])
    for dates in as_dates([data.one("released"), data.one("arrested")]):
        assert dates.astype(str).tolist() == ["2019-03-04", "NaT", "2019-12-31"]


def test_a_workspace_is_like_a_workbook():
    path = FOLDER / "workspace.RData"
    with pytest.raises(InputError, match="several data frames") as caught:
        load(path, {"x": "count"})
    assert [fix.value for fix in caught.value.fixes] == ["later", "people"]
    assert load(path, {"x": "count"}, sheet="later").one("x").cells() == ["7", "8"]
    assert load(FOLDER / "old.rda", {"x": "count"}).one("x").cells() == ["7", "8"]


def test_a_matrix_column_hinders_only_its_own_use():
    assert preview(FOLDER / "people.rds").rows == 3
    with pytest.raises(InputError, match="lists or tables"):
        load(FOLDER / "people.rds", {"x": "pairs"})


def test_what_is_no_data_frame_is_named(write):
    cut = write((FOLDER / "people.rds").read_bytes()[:200], "cut.rds")
    cases = {FOLDER / "vector.rds": "no data frame", cut: "truncated", write("x,y\n1,2\n", "a.rda"): "R file"}
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            load(path, {"x": "x"})
