import csv
import datetime as dt

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.data.chunks import read_chunks
from crimetrics.data.loading import load
from crimetrics.data.writing import check_rows_target, write_rows
from crimetrics.errors import InputError

SUFFIXES = [".csv", ".csv.gz", ".tsv", ".xlsx", ".sav", ".dta", ".parquet"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "{=A1}"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_copied_rows_read_back_alike(write, tmp_path, suffix):
    source = write("id,town,change,long\n007,Växjö,-1.5,12345678901234567890\n010,,NA,12345678901234567891\n")
    chunks = (chunk.frame.assign(risk=[0.25, np.nan]) for chunk in read_chunks(source, ["id"]))
    write_rows(chunks, tmp_path / f"out{suffix}", overwrite=False)
    assert [column.cells() for column in load(tmp_path / f"out{suffix}", {"all": "*"}).many("all")] == [
        ["007", "010"],
        ["Växjö", None],
        ["-1.5", None],
        ["12345678901234567890", "12345678901234567891"],
        ["0.25", None],
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_type_of_cell_can_be_written(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "mixed": [1.0, "two", ""],
            "day": [dt.date(2019, 3, 4), "", dt.datetime(2019, 3, 5)],
            "stamp": pd.to_datetime(["2019-03-04", None, "2019-03-05"]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "nothing": [None] * 3,
        }
    )
    write_rows(frame, tmp_path / f"out{suffix}", overwrite=False)
    written, given = (load(data, {"all": "*"}).many("all") for data in (tmp_path / f"out{suffix}", frame))
    assert [column.cells() for column in written] == [column.cells() for column in given]


def test_text_never_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=name": [*FORMULAS, "-1,5"], "change": -2.5})
    for name in ("out.csv", "out.xlsx"):
        write_rows(frame, tmp_path / name, overwrite=False)
    names, changes = zip(
        *csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()), strict=True
    )
    assert names == ("'=name", "'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "{=A1}", "-1,5")
    assert changes[1] == "-2.5"
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][:6]] == [
        (t, "s") for t in ["=name", *FORMULAS]
    ]
    assert sheet["B2"].value == -2.5


@pytest.mark.parametrize(
    ("name", "read"), [("out.sav", pyreadstat.read_sav), ("out.dta", pyreadstat.read_dta)]
)
def test_names_are_made_legal_and_labels_kept(tmp_path, name, read):
    frame = pd.DataFrame({"prior arrests": ["1"], "prior_arrests": [2], "1st": [1]})
    write_rows(frame, tmp_path / name, overwrite=False, value_labels={"1st": {"1": "Yes"}})
    written, about = read(tmp_path / name)
    assert written.to_dict("records") == [{"prior_arrests": 1, "prior_arrests_2": 2, "v_1st": 1}]
    assert about.column_labels[0] == "prior arrests"
    assert about.variable_value_labels == {"v_1st": {1: "Yes"}}


def test_an_interruption_leaves_the_earlier_file_whole(write):
    path = write("earlier")

    def chunks():
        yield pd.DataFrame({"x": [1]})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_rows(chunks(), path, overwrite=True)
    assert path.read_text(encoding="utf-8") == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_target_is_checked_first(write):
    path = write("x\n1\n")
    with pytest.raises(InputError, match="never overwritten"):
        write_rows(pd.DataFrame({"x": [2]}), path, overwrite=True, inputs=[path])
    with pytest.raises(InputError, match=r"End its name with \.csv"):
        check_rows_target(path.with_suffix(".doc"), overwrite=False)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_leaves_the_earlier_file_whole(write, suffix):
    resource = pytest.importorskip("resource")
    path = write("earlier", f"rows{suffix}")
    rows = pd.DataFrame({"x": np.random.default_rng(0).random(20_000)})
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            write_rows(rows, path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert path.read_text(encoding="utf-8") == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_an_unwritable_folder_is_found_before_the_data_are_read(cli, write):
    finished = cli(
        "validate", "absent.csv", "--outcome", "y", "--score", "x", "--out", write("a file") / "out"
    )
    assert finished.code == 2
    assert "Cannot write" in finished.err


def test_padded_numbers_are_written_as_numbers(write, tmp_path):
    (chunk,) = read_chunks(write("x, y\n1, 2.5\n2, \n"), ["x"])
    write_rows(chunk.frame, tmp_path / "rows.parquet", overwrite=False)
    np.testing.assert_array_equal(pd.read_parquet(tmp_path / "rows.parquet")["y"], [2.5, np.nan])


@given(
    st.lists(
        st.tuples(st.text('a,"\r\n é', max_size=4), st.none() | st.integers(-9, 9)), min_size=1, max_size=6
    )
)
def test_a_csv_is_what_pandas_would_write(tmp_path_factory, cells):
    texts, numbers = zip(*cells, strict=True)
    whole = pd.array(numbers, dtype="Int64")
    frame = pd.DataFrame(
        {"a,b": [f"x{text}" for text in texts], "whole": whole, "third": whole.astype(float) / 3}
    )
    frame["day"] = pd.Timestamp("2020-03-01") + pd.to_timedelta(whole, "D")
    path = tmp_path_factory.mktemp("csv") / "rows.csv"
    for rows in (frame, frame[["whole"]]):
        write_rows(rows, path, overwrite=True)
        assert path.read_bytes().decode("utf-8-sig") == rows.to_csv(index=False, lineterminator="\r\n")
