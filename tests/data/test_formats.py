import datetime as dt
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from crimetrics.data import limits, roles
from crimetrics.data.loading import load
from crimetrics.data.preview import preview
from crimetrics.data.sources import statistical
from crimetrics.data.sources.opening import open_table
from crimetrics.errors import InputError

SAVERS = {
    "people.csv": lambda frame, path: frame.to_csv(path, index=False),
    "people.txt": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="utf-16"
    ),
    "people.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "people.sav": pyreadstat.write_sav,
    "people.dta": pyreadstat.write_dta,
    "people.parquet": lambda frame, path: frame.to_parquet(path),
}
FRAMES = {
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda frame: frame.astype("category").assign(risk=frame.risk),
    "objects": lambda frame: frame.astype(object),
    "single precision": lambda frame: frame.astype({"risk": "float32"}),
    "timestamps": lambda frame: frame.assign(
        release=pd.to_datetime(frame.release).dt.tz_localize("Asia/Tokyo")
    ),
    "named index": lambda frame: frame.set_index("person"),
    "repeated index": lambda frame: frame.set_axis([0] * len(frame)),
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
}


def people(seed):
    draw = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "person": draw.integers(1, 30, 40),
            "outcome": draw.permutation(["yes", "no"] * 20),
            "h1": draw.permutation([0, 1, 2, np.nan] * 10),
            "h2": draw.choice(["no", "partially", "yes"], 40),
            "risk": draw.random(40).round(3),
            "town": draw.choice(["Malmö", "None", "Lund", None], 40, p=[0.5, 0.3, 0.1, 0.1]),
            "release": [dt.date(2010, 1, 1) + dt.timedelta(int(days)) for days in draw.integers(0, 900, 40)],
        }
    )


def read(data):
    """Every role's values row by row, and its labels."""
    names = ("person", "outcome", "risk", "town", "release")
    found = load(data, {"items": "h1,h2"} | {name: name for name in names})
    items, groups = roles.as_ratings(found.many("items")), roles.as_groups(found.one("town"))
    values = [
        roles.as_ids(found.one("person")),
        roles.as_binary(found.one("outcome")).values,
        *(item.values for item in items),
        roles.as_predictor(found.one("risk")),
        groups.codes,
        roles.as_dates(found.one("release")).astype(int),
    ]
    return np.column_stack(values), [groups.labels, *(item.labels for item in items)]


@pytest.mark.parametrize("name", SAVERS)
@settings(max_examples=4)
@given(seed=st.integers(0, 999), rows=st.permutations(range(40)), columns=st.permutations(range(7)))
def test_format_row_order_and_column_order_change_nothing(tmp_path_factory, name, seed, rows, columns):
    path = tmp_path_factory.mktemp("formats") / name
    SAVERS[name](people(seed).iloc[rows, columns], path)
    (values, labels), (expected, expected_labels) = read(path), read(people(seed))
    np.testing.assert_array_equal(values, expected[rows])
    assert labels == expected_labels


@pytest.mark.parametrize("kind", FRAMES)
def test_any_kind_of_frame_reads_alike(kind):
    np.testing.assert_equal(read(FRAMES[kind](people(1))), read(people(1)))


@pytest.mark.parametrize("name", ["people.xlsx", "people.sav", "people.dta", "people.parquet"])
def test_a_truncated_file_is_named(tmp_path, name):
    path = tmp_path / name
    SAVERS[name](people(1), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name} cannot be read.*truncated"):
        read(path)


def test_what_is_no_table_is_named(tmp_path, write):
    locked = write(b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV\x15" + bytes(99), "locked.sav")
    cases = {
        tmp_path: "not an ordinary file",
        tmp_path / "a.csv": "no file",
        3: "not int",
        locked: "password",
        Path(__file__).with_name("locked.xlsx"): "password-protected",
    }
    for data, message in cases.items():
        with pytest.raises(InputError, match=message):
            load(data, {"score": "x"})


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number + 1, 1, row)
        return path

    return save


def test_the_sheet_and_row_with_the_named_columns_are_found(workbook):
    path = workbook(notes=[["x", "is the total"]], data=[["Cohort"], ["x", "y"], [1, "a"], [], ["2,5", "b"]])
    score = load(path, {"score": "x", "by": "y"}).one("score")
    assert (roles.as_numbers(score).tolist(), score.rows.tolist()) == ([1, 2.5], [4, 6])


def test_two_sheets_with_the_columns_need_a_choice(workbook):
    path = workbook(men=[["x"], [1]], women=[["x"], [2]])
    with pytest.raises(InputError, match="--sheet") as caught:
        load(path, {"score": "x"})
    assert [fix.value for fix in caught.value.fixes] == ["men", "women"]
    for sheet in ("Women", 2):
        assert load(path, {"score": "x"}, sheet=sheet).one("score").cells() == ["2"]
    with pytest.raises(InputError, match='no sheet "all"'):
        load(path, {"score": "x"}, sheet="all")


def test_text_cells_in_a_workbook_do_not_guess_the_decimal_mark(workbook):
    with pytest.raises(InputError, match="ambiguous"):
        roles.as_numbers(load(workbook(data=[["x"], [0.5], ["23.658"]]), {"score": "x"}).one("score"))


def test_a_failed_spreadsheet_formula_is_not_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write_formula(2, 0, "=NA()", None, "#N/A")
        sheet.write_formula(3, 0, "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match=r'"x", row 4 \("#DIV/0!"\):'):
        roles.as_numbers(load(tmp_path / "book.xlsx", {"score": "x"}).one("score"))


def test_a_workbook_that_unpacks_too_far_is_refused(workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks"):
        load(workbook(data=[["x"], [1]]), {"score": "x"})


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write("XFD1048576", "?")
    with pytest.raises(InputError, match="cells, the limit"):
        load(tmp_path / "book.xlsx", {"score": "x"})


def test_spss_labels_and_declared_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"h1": [3, 1, 9, 2]}),
        tmp_path / "people.sav",
        column_labels={"h1": "Previous violence"},
        variable_value_labels={"h1": {1: "No", 2: "Maybe", 3: "Yes", 9: "Omitted"}},
        missing_ranges={"h1": [9]},
    )
    data = load(tmp_path / "people.sav", {"items": "H1"})
    item = data.one("items")
    assert data.sample.labels == (("h1", "Previous violence"),)
    assert item.label == "Previous violence"
    assert item.cells() == ["Yes", "No", None, "Maybe"]
    assert roles.as_ordered(item).labels == {1: "No", 2: "Maybe", 3: "Yes"}
    assert item.equals("yes").tolist() == item.equals(3).tolist() == [True, False, False, False]


def test_sas_value_labels_come_from_the_catalogue_beside_the_file(tmp_path, monkeypatch):
    # Nothing but SAS writes these formats, so files of other formats stand in for them.
    path, catalogue = tmp_path / "people.sas7bdat", tmp_path / "formats.sas7bcat"
    pyreadstat.write_xport(pd.DataFrame({"x": [2.0, 1.0]}), path, variable_format={"x": "YESNO3."})
    formats = SimpleNamespace(value_labels={"YESNO": {1.0: "Yes", 2.0: "No"}})
    monkeypatch.setitem(statistical._READERS, ".sas7bdat", ("", pyreadstat.read_xport))
    monkeypatch.setitem(statistical._READERS, ".sas7bcat", ("", lambda path: (None, formats)))
    assert load(path, {"x": "x"}).one("x").cells() == ["2", "1"]
    catalogue.touch()
    assert load(path, {"x": "x"}).one("x").cells() == ["No", "Yes"]


def test_an_spss_file_says_by_which_column_it_is_weighted(tmp_path):
    path = tmp_path / "weighted.sav"
    frame = pd.DataFrame({"a": [1.0], "town": ["x" * 20], "w": [2.0], "b": [1.0]})
    pyreadstat.write_sav(frame, path, column_labels={"a": "Answer"}, missing_ranges={"a": [8, 9]})
    assert open_table(path, lambda header: 0).weight is None
    content = bytearray(path.read_bytes())
    content[76] = 5  # The 20 letters take three of the records that this counts.
    path.write_bytes(content)
    assert open_table(path, lambda header: 0).weight == 2


def test_preview_describes_columns_without_listing_identifiers():
    seen = {column.name: column for column in preview(people(1).assign(ID=range(40))).columns}
    kinds = {name: seen[name].type for name in ("outcome", "h1", "town", "release", "ID")}
    assert kinds == {
        "outcome": "binary",
        "h1": "number",
        "town": "text",
        "release": "date",
        "ID": "identifier",
    }
    assert (seen["h1"].missing, seen["h1"].values, seen["ID"].values) == (10, ("0", "1", "2"), ())
