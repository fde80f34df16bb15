import csv
import gzip
import io
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from crimetrics.data import limits
from crimetrics.data.chunks import read_chunks
from crimetrics.data.loading import load
from crimetrics.data.roles import as_categories, as_ids, as_numbers, as_ordered, as_predictor
from crimetrics.data.sources import delimited
from crimetrics.errors import InputError

CLEAN = "town,âge,risk\nMalmö,31,0.25\nNone,45,1.5\nGöteborg,,0.125\nMalmö,19,2\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": SEMICOLONS.encode(),
    "Excel's hint": f"sep=;\n{SEMICOLONS}".encode(),
    "padded": CLEAN.replace(",", " , ").encode(),
    "padded and quoted": CLEAN.replace(",", '", "').replace("\n", '"\n"').join('""')[:-2].encode(),
    "other case": CLEAN.replace("town,âge", "TOWN,Âge").replace("Malmö,19", "malmö ,19").encode(),
    "title": f"Cohort of 2010, all towns\n\n{CLEAN}".encode(),
    "empty rows": (CLEAN.replace("\nNone", "\n\n,,\nNone") + "\n \n").encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "spare comma after the rows": CLEAN.replace("\n", ",\n").replace("risk,", "risk").encode(),
    "spare comma after the header": CLEAN.replace("risk", "risk,").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    **{f"missing as {mark}": CLEAN.replace(",,", f",{mark},").encode() for mark in ("NA", ".", "#N/A")},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(write, variant):
    data = load(write(VARIANTS[variant]), {"by": "town", "age": "âge", "score": "risk"})
    towns = as_categories(data.one("by"))
    assert (towns.labels, towns.codes.tolist()) == (("Göteborg", "Malmö", "None"), [1, 2, 0, 1])
    np.testing.assert_array_equal(as_numbers(data.one("age")), [31, 45, np.nan, 19])
    assert as_numbers(data.one("score")).tolist() == [0.25, 1.5, 0.125, 2]


def test_row_numbers_count_titles_and_empty_rows(write):
    data = load(write('A title\n\nx,note\n1,"two\nlines"\n\n2,\n'), {"score": "x"})
    assert data.one("score").rows.tolist() == [4, 6]


def test_a_row_empty_only_in_the_needed_columns_is_a_row(write):
    assert load(write("x,y\n1,a\n,b\n"), {"score": "x"}).one("score").missing.tolist() == [False, True]


def test_an_accent_in_the_last_row_of_a_long_file_is_read(write):
    path = write("town,x\n" + "Stockholm,1\n" * 30_000 + "Växjö,2\n", encoding="cp1252")
    assert as_categories(load(path, {"by": "town"}).one("by")).labels == ("Stockholm", "Växjö")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,z\n1,2,3\n4,5,6\n7,8\n", "row 4 has 2 cells where the header has 3"),
        ("x,y,z\n1,2,3\n4,5,5,6\n7,8,9\n", "row 3 has 4 cells"),
        ("x,y,z\n1,2,3\n4,5,5,\n7,8,9\n", "row 3 has 4 cells"),
        ('x,a,b,c\n1,2,3,"a\n2,2,3,b\n3,2,3,c\n4,2,3,"d"\n', "row 2 has a quote that is not closed"),
        ('x,y\n1,"a\n2,b\n3,c"\n4,d\n', "row 2 has a quote that is not closed"),
        ('x,y\n1,a\n2,"b\n3,c\n', "row 3 has a quote that is not closed"),
        ("x,y\n1,a\n \n,,,\n2\n", "row 5 has 1 cell"),
        ("name,x\nAnn,1\nBo,2\nTotal,3\n", 'row 4 is a totals row.*"Total"'),
        ("x,y\n" + "2,1\n" * 9 + "18,9\n", "row 11 is a totals row.*sum"),
        ("x,y,x\n1,2,3\n", "columns 1 and 3 are each called"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("x,y\n", "a header but no rows"),
        ("x,y\n1\x005,2\n", "not plain text"),
        (gzip.compress(b"x,y\n" + b"1,2\n" * 99)[:-12], "truncated"),
    ],
)
def test_a_fault_is_named(write, content, message):
    with pytest.raises(InputError, match=message):
        load(write(content), {"score": "x"})


def test_honest_last_rows_are_not_totals(write):
    assert load(write("level,x\nlow,1\nhigh,1\nAverage,2\n"), {"score": "x"}).n == 3
    assert load(write("x\n-5\n4\n-3\n6\n-2\n1\n1\n"), {"score": "x"}).n == 7


def test_duplicate_headers_matter_only_in_use(write):
    assert load(write("x,y,y\n1,2,3\n"), {"score": "x"}).n == 1


@pytest.mark.parametrize(
    ("cells", "beside", "numbers"),
    [
        (["1,234", "0,5"], "a", [1.234, 0.5]),
        (["1,234", "0.5"], "a", [1234, 0.5]),
        (["1.234", "12.345,5"], "a", [1234, 12345.5]),
        (["1,234", "7"], "0,5", [1.234, 7]),
        (["1.234", "7"], "0.5", [1.234, 7]),
        (["1,5", "2.5"], "a", [1.5, 2.5]),
        (["1\u00a0234", "−2"], "a", [1234, -2]),
        (["１．５", "2"], "a", [1.5, 2]),
        (["12,5 %", "7%"], "a", [0.125, 0.07]),
    ],
)
def test_the_column_or_its_file_settles_the_decimal_mark(write, cells, beside, numbers):
    path = write("x;y;z\n" + "".join(f"{cell};{beside};b\n" for cell in cells))
    assert as_numbers(load(path, {"score": "x"}).one("score")).tolist() == numbers


@pytest.mark.parametrize("content", ['x,y\n7,a\n"1,234",b\n', "x;y\n7;a\n1.234;b\n", "x;y\n7;0,5\n1.234;1\n"])
@pytest.mark.parametrize("role", [as_numbers, as_ordered, as_predictor])
def test_a_number_with_two_readings_is_refused(write, content, role):
    with pytest.raises(InputError, match=r"row 3 \(.1[.,]234.\).*ambiguous"):
        role(load(write(content), {"score": "x"}).one("score"))


def test_incomes_with_two_readings_are_not_called_identifiers(write):
    path = write("x,y\n" + "".join(f'"{row},500",a\n' for row in range(1, 60)))
    with pytest.raises(InputError, match="ambiguous"):
        as_predictor(load(path, {"score": "x"}).one("score"))


def test_identifiers_that_excel_has_shortened_do_not_become_one_person(write):
    with pytest.raises(InputError, match=r"row 3 .* row 4 .*Excel has shortened"):
        as_ids(load(write("id,x\n1.9803E+11,1\n1.98501E+11,1\n1.98501E+11,2\n"), {"id": "id"}).one("id"))
    assert as_ids(load(write("id,x\n1e+05,1\n1e+05,2\n"), {"id": "id"}).one("id")).tolist() == [0, 0]


def test_many_empty_lines_do_not_hide_the_separator(write):
    assert load(write("x,y\n1,2\n3,4\n" + " \n" * 9000), {"score": "x"}).n == 2


def test_chunks_keep_every_cell_as_typed(write, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_ROWS", 2)
    path = write("id,x,note\n007,1.50,NA\n008,oops,\n\n\n\n009,99,=1\n")
    chunks = list(read_chunks(path, ["X"], missing=99))
    rows = [row for chunk in chunks for row in chunk.frame.itertuples(name=None)]
    assert rows == [(2, "007", "1.50", "NA"), (3, "008", "oops", ""), (7, "009", "99", "=1")]
    assert [chunk.columns["X"].missing.tolist() for chunk in chunks] == [[False, False], [True]]
    np.testing.assert_array_equal(chunks[0].columns["X"].to_numbers(), [1.5, np.nan])


@given(
    rows=st.lists(st.lists(st.text('ab,;"\n é', max_size=4), min_size=2, max_size=2), min_size=1, max_size=9),
    delimiter=st.sampled_from(",;\t"),
    block_rows=st.sampled_from([1, 3, 1000]),
)
def test_any_quoted_text_comes_back_in_its_row(tmp_path_factory, rows, delimiter, block_rows):
    # A cell that goes on like a whole row is refused, as it may be two stray quotes.
    assume(not any(cell.partition("\n")[2].count(delimiter) == 2 for row in rows for cell in row))
    rows = [[str(number), *row] for number, row in enumerate([["a", "b"]] * 10 + rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([["n", "x", "y"], *rows])
    path = tmp_path_factory.mktemp("quoted") / "people.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    with mock.patch.object(delimited, "BLOCK_ROWS", block_rows):
        frame = pd.concat(chunk.frame for chunk in read_chunks(path, ["n"]))
    assert frame.to_numpy().tolist() == rows
    assert frame.index.tolist() == list(range(2, len(rows) + 2))


def test_a_quoted_cell_after_a_space_may_hold_the_separator(write):
    data = load(write('x, name\n1, "Berg, Ann"\n2, ""\n3, "Dahl, Bo"'), {"id": "name"})
    assert data.one("id").cells() == ["Berg, Ann", None, "Dahl, Bo"]


def test_blocks_join_into_one_column(write, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_ROWS", 70)
    path = write("few,many\n" + "".join(f"{row // 100},{row}.5\n" for row in range(400)))
    data = load(path, {"few": "few", "many": "many"})
    assert as_numbers(data.one("few")).tolist() == [row // 100 for row in range(400)]
    assert as_numbers(data.one("many")).tolist() == [row + 0.5 for row in range(400)]


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns"), ("MAX_CELLS", "cells"), ("MAX_TEXT_BYTES", "unpacks")],
)
def test_a_table_past_a_limit_is_refused(write, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"{message}.*the limit"):
        load(write(gzip.compress(CLEAN.encode())), {"score": "risk"})


def test_control_characters_never_reach_a_message(column):
    with pytest.raises(InputError) as caught:
        as_numbers(column(["1", "\x1b[2Jb"]))
    assert "[2Jb" in str(caught.value)
    assert "\x1b" not in str(caught.value)


@given(
    st.lists(st.integers(0, 12) | st.integers(0, 10**17), min_size=1, max_size=20),
    st.sampled_from(["", "07"]),
)
def test_whole_numbers_read_alike_with_or_without_padding(numbers, other):
    texts = [*map(str, numbers), *filter(None, [other])]
    plain, padded = (
        load(pd.DataFrame({"x": cells}), {"by": "x"}).one("by") for cells in (texts, [f" {t}" for t in texts])
    )
    assert (plain.codes.tolist(), plain.texts.tolist()) == (padded.codes.tolist(), padded.texts.tolist())
    np.testing.assert_array_equal(plain.numbers, padded.numbers)
