"""Analysing a file that crimetrics wrote equals analysing the file that it came from."""

import datetime as dt
from itertools import cycle, islice

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crimetrics.data.chunks import read_chunks
from crimetrics.data.loading import load
from crimetrics.data.roles import as_numbers
from crimetrics.data.roles.categories import as_ids
from crimetrics.data.roles.dates import as_dates
from crimetrics.data.writing import write_rows
from crimetrics.errors import InputError

SUFFIXES = [".csv", ".tsv", ".xlsx", ".sav", ".dta", ".parquet"]
each_format = pytest.mark.parametrize("suffix", SUFFIXES)


def copy(source, path):
    (chunk,) = read_chunks(source, [])
    about = {"labels": chunk.labels, "value_labels": chunk.value_labels, "decimal_mark": chunk.decimal_mark}
    return write_rows(chunk.frame, path, overwrite=True, **about)


def columns(data):
    return {column.name: column for column in load(data, {"all": "*"}).many("all")}


def meaning(column):
    """All that an analysis can learn from a column."""
    ranks = [column.order.index(cell) for cell in column.cells() if cell in column.order]
    return {
        "cells": column.cells(),
        "numbers": [None if np.isnan(number) else number for number in column.to_numbers()],
        "labelled": column.is_labelled,
        "order": (ranks, len(column.order)) if ranks else None,
        "no quantity": column.nominal and not np.isnan(column.numbers).all(),
    }


def meanings(data):
    return {name: meaning(column) for name, column in columns(data).items()}


WORDS = [
    "Theft",
    "=1+1",
    "'=2",
    "-2+3",
    "@home",
    "'t Zand",
    "Växjö",
    "a, b",
    'say "no"',
    "[x]",
    "007",
    "1,2,3",
]
NUMBERS = [0, 1, -3, 1.234, 0.7, 1234, 8.1, 1e-9, 123456789012]
KINDS = {
    "number": NUMBERS,
    "word": WORDS,
    "code": ["8.1", "8.10", "007", "7", "12345678901234567890", "12%"],
    "mixed": [1.234, 1234, "unknown", "-x"],
    "day": [dt.date(2019, 3, 4), dt.date(1899, 12, 31), dt.date(9999, 12, 31)],
    "stamp": [dt.datetime(2019, 3, 4, 10, 30), dt.datetime(2019, 3, 5)],
    "truth": [True, False],
    "labelled": [1, 2, 3, 2.5],
    "ends": [1, 2, 3, 4, 5],
    "letter": ["M", "F", "X"],
    "ordered": ["mild", "grave", "10"],
    "site": [10, 20, 30],
}
VALUE_LABELS = {
    "labelled": {"1": "Theft", "2": "Assault, [armed]", "3": "é" * 100, "2.5": "=Other"},
    "ends": {"1": "Never", "5": "Always"},
    "letter": {"M": "Male", "F": "Female"},
}


def frame_of(cells):
    frame = pd.DataFrame(cells)
    return frame.assign(
        row=range(len(frame)),
        ordered=pd.Categorical(cells["ordered"], ["mild", "10", "unused", "grave"], ordered=True),
        site=pd.Categorical(cells["site"]),
    )


frames = st.fixed_dictionaries(
    {
        name: st.lists(st.sampled_from([*values, None]), min_size=4, max_size=4)
        for name, values in KINDS.items()
    }
).map(frame_of)


@pytest.fixture(scope="module", params=SUFFIXES)
def source(request, tmp_path_factory):
    """A file with every kind of value, and what it means."""
    frame = frame_of({name: list(islice(cycle([*values, None]), 13)) for name, values in KINDS.items()})
    path = tmp_path_factory.mktemp("source") / f"rows{request.param}"
    write_rows(frame, path, overwrite=False, value_labels=VALUE_LABELS)
    return path, meanings(path)


@each_format
def test_a_copy_means_what_its_source_means(source, suffix, tmp_path):
    path, meant = source
    copy(path, tmp_path / f"copy{suffix}")
    assert meanings(tmp_path / f"copy{suffix}") == meant


@each_format
@settings(max_examples=4, phases=[Phase.generate])
@given(frame=frames)
def test_a_file_means_what_its_frame_means(suffix, frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("written") / f"rows{suffix}"
    write_rows(frame, path, overwrite=False, value_labels=VALUE_LABELS)
    written = columns(path)
    for name, given_column in columns(frame).items():
        labels = VALUE_LABELS.get(name)
        if labels:
            assert written[name].cells() == [labels.get(cell, cell) for cell in given_column.cells()]
            assert meaning(written[name])["numbers"] == meaning(given_column)["numbers"]
        elif name == "truth":
            # SPSS and Stata have 1 and 0, labelled True and False.
            assert written[name].cells() == given_column.cells()
        else:
            assert meaning(written[name]) == meaning(given_column)


@each_format
def test_labels_and_declared_missing_values_of_spss_survive(suffix, tmp_path):
    source, target = tmp_path / "in.sav", tmp_path / f"out{suffix}"
    pyreadstat.write_sav(
        pd.DataFrame({"kind": [1.0, 2, 3, 9], "age": [20.0, 31, -1, 44]}),
        source,
        column_labels={"kind": "Kind of offence"},
        variable_value_labels={"kind": {1: "Theft", 2: "Fraud", 3: "Assault", 9: "Refused"}},
        missing_ranges={"kind": [9], "age": [-1]},
    )
    notes = copy(source, target)
    assert meanings(target) == meanings(source)
    kind = columns(target)["kind"]
    assert kind.cells() == ["Theft", "Fraud", "Assault", None]
    assert kind.equals(2).tolist() == kind.equals("Fraud").tolist() == [False, True, False, False]
    if suffix in (".csv", ".tsv"):
        assert "variable labels are left out" in notes[0]
    else:
        assert (kind.label, notes) == ("Kind of offence", [])


@each_format
def test_decimal_commas_and_codes_keep_their_meaning(suffix, write, tmp_path):
    source = write("dose;pay;share;some;code\n1,234;1.234;0,5;1,234;8,1\n2,500;2.500,0;1,5;none;8,10\n")
    copy(source, tmp_path / f"out{suffix}")
    written = columns(tmp_path / f"out{suffix}")
    assert [written[name].cells() for name in ("dose", "pay", "share", "some")] == [
        ["1.234", "2.5"],
        ["1234", "2500"],
        ["0.5", "1.5"],
        ["1.234", "none"],
    ]
    assert len(set(as_ids(written["code"]))) == 2


@each_format
def test_numbers_that_the_input_leaves_open_stay_open_and_keep_their_mark(suffix, write, tmp_path):
    source, target = write("pay;share\n1.234;0,5\n-2.500;1,5\n950;2\n"), tmp_path / f"out{suffix}"
    assert "left open" in copy(source, target)[0]
    copy(target, tmp_path / "again.csv")
    for path in (source, target, tmp_path / "again.csv"):
        pay = columns(path)["pay"]
        assert pay.cells() == ["1.234", "-2.500", "950"]
        with pytest.raises(InputError, match="the mark is ambiguous"):
            as_numbers(pay)


@pytest.mark.parametrize("suffix", SUFFIXES[2:])
def test_dates_are_written_as_dates(suffix, write, tmp_path):
    source, path = (
        write("iso,local,vague\n2019-03-04,31/12/2019,1.2.19\n,01/02/2020,3.4.19\n"),
        tmp_path / f"o{suffix}",
    )
    copy(source, path)
    read = {
        ".xlsx": lambda: [cell.value for cell in openpyxl.load_workbook(path).active[2]],
        ".sav": lambda: pyreadstat.read_sav(path)[0].iloc[0],
        ".dta": lambda: pd.read_stata(path).iloc[0],
        ".parquet": lambda: pd.read_parquet(path).iloc[0],
    }
    iso, local, vague = read[suffix]()
    assert isinstance(iso, dt.date) and isinstance(local, dt.date)
    assert (f"{iso:%d %m %Y}", f"{local:%d %m %Y}", vague) == ("04 03 2019", "31 12 2019", "1.2.19")
    assert as_dates(columns(path)["local"])[1] == np.datetime64("2020-02-01")


@each_format
def test_durations_are_written_as_days(suffix, tmp_path):
    frame = pd.DataFrame({"free": pd.to_timedelta([36, 48], "h")})
    assert "days" in write_rows(frame, tmp_path / f"out{suffix}", overwrite=False)[0]
    assert columns(tmp_path / f"out{suffix}")["free"].cells() == ["1.5", "2"]


@pytest.mark.parametrize("suffix", [".xlsx", ".sav"])
def test_text_too_long_for_the_format_is_refused(suffix, tmp_path):
    frame = pd.DataFrame({"note": ["short", "x" * 40_000], "risk": [0.1, 0.2]})
    with pytest.raises(InputError, match='column "note", the text of data row 2 is longer'):
        write_rows(frame, tmp_path / f"out{suffix}", overwrite=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_a_long_label_is_cut_with_a_note_and_long_value_labels_stay_apart(suffix, tmp_path):
    answers, path = {"1": "é" * 70 + " yes", "2": "é" * 70 + " no"}, tmp_path / f"out{suffix}"
    about = {"labels": {"q": "Hé " * 150}, "value_labels": {"q": answers}}
    (note,) = write_rows(pd.DataFrame({"q": [1, 2]}), path, overwrite=False, **about)
    assert 'the labels of "q" are cut' in note
    column = columns(path)["q"]
    assert column.label.startswith("Hé Hé") and column.label.endswith("…")
    assert column.cells() == list(answers.values())


@pytest.mark.parametrize(
    "cells",
    [["[18-25] years", "[26-35] years"], ["[1] see note", "none"], ["[1] a", "[1] b"], ["[redacted]", "4"]],
)
def test_stray_brackets_stay_text(cells):
    assert columns(pd.DataFrame({"x": cells}))["x"].cells() == cells


def test_a_guarded_number_is_still_a_number(tmp_path):
    write_rows(pd.DataFrame({"x": ["-12 500", "7"], "y": 1}), tmp_path / "out.csv", overwrite=False)
    assert columns(tmp_path / "out.csv")["x"].numbers.tolist() == [-12_500, 7]


def test_a_guarded_name_is_found_again(tmp_path):
    write_rows(pd.DataFrame({"+/- score": [1], "b": [2]}), tmp_path / "out.csv", overwrite=False)
    assert list(columns(tmp_path / "out.csv")) == ["+/- score", "b"]


def test_numbers_that_pandas_saved_as_categories_stay_categories(tmp_path):
    pd.DataFrame({"court": pd.Categorical([10, 20, 30])}).to_parquet(tmp_path / "in.parquet")
    copy(tmp_path / "in.parquet", tmp_path / "out.csv")
    assert columns(tmp_path / "out.csv")["court"].nominal


def test_three_decimals_between_tabs_are_not_thousands(tmp_path):
    write_rows(pd.DataFrame({"id": [1, 2], "dose": [1.234, 2.345]}), tmp_path / "out.tsv", overwrite=False)
    assert columns(tmp_path / "out.tsv")["dose"].numbers.tolist() == [1.234, 2.345]
