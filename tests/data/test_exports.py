"""Files as Excel, Qualtrics, R and old systems export them. All data are simulated."""

import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.preview import preview
from crimetrics.errors import InputError

ARMS = list(zip([0, 1] * 50, [1, 1, 2, 2, 3, 3, 0, 1] * 12 + [2, 2, 1, 1], strict=True))
QUALTRICS = 'Which list?,"How many\napply?"\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'


def lines(form):
    return "".join(form.format(number, *row) + "\n" for number, row in enumerate(ARMS, 1))


def cells(data, spec="*", **options):
    return [column.cells() for column in load(data, {"all": spec}, **options).many("all")]


EXPORTS = {
    "Qualtrics": "arm,count\n" + QUALTRICS + lines("{1},{2}"),
    "Qualtrics without ids": "ResponseId,arm,count\nResponse ID,List?,How many?\n" + lines("R_{0},{1},{2}"),
    "write.table": '"arm" "count"\n' + lines('"{0}" {1} {2}'),
    "write.table with text": '"note" "arm" "count"\n' + lines('"{0}" "a \\"b\\", c" {1} {2}'),
    "write.table with decimal commas": '"x" "arm" "count"\n' + lines('"p{0}" 0,5 {1} {2}'),
    "write.table with commas": '"arm","count"\n' + lines('"{0}",{1},{2}'),
    "write.table with tabs and no quotes": "arm\tcount\n" + lines("{0}\t{1}\t{2}"),
    "write.table without row names": "arm count\n" + lines("{1} {2}"),
    "notes of two lines": "arm,count,note\n"
    + lines('{1},{2},"At work, so; will call.\nNext: visit, test, review."'),
    "notes above": 'Survey, wave 2\n"Drawn in May,\nby post"\n\narm;count\n' + lines("{1};{2}"),
    "titles and decimal commas": "Wave 2, north\nMay 3, 2020\nx;arm;count\n" + lines("0,5;{1};{2}"),
    "commas in every line": "Name, first;arm;count\n" + lines("Berg, Ann;{1};{2}"),
    "semicolons in every row": "tags,arm,count\n" + lines("a;b;c;d,{1},{2}"),
    "a backslash that ends a cell": '"folder","arm","count"\n' + lines('"C:\\",{1},{2}'),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_reads_as_the_clean_file(write, kind):
    path = write(EXPORTS[kind])
    assert cells(path, "arm,count") == np.transpose(ARMS).astype(str).tolist()
    assert {"arm", "count"} <= {column.name for column in preview(path).columns}


def test_qualtrics_questions_are_labels_and_its_rows_keep_their_numbers(write):
    count = load(write(EXPORTS["Qualtrics"]), {"count": "count"}).one("count")
    assert (count.label, count.rows[0]) == ("How many apply?", 4)


def test_an_answer_that_repeats_its_columns_name_is_a_row(write):
    assert cells(write("Theft,Fraud\nTheft,Fraud\n,Fraud\n"), "Theft") == [["Theft", None]]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x\n1,5\n2,5\n3\n", ["1.5", "2.5", "3"]),
        ("x\n   1\n  22\n 333\n", ["1", "22", "333"]),
        ("x\nvery high\nvery low\nnot known\n", ["very high", "very low", "not known"]),
        ("x\n2019-03-04 10:00\n2019-03-05 11:00\n", ["2019-03-04 10:00", "2019-03-05 11:00"]),
    ],
)
def test_one_column_is_not_split(write, content, values):
    assert cells(write(content), "x") == [values]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id  arm count\n" + lines("{0:<4}{1:<4}{2}"), "fixed-width"),
        (lines("{0:3}{1:2}{2:2}"), "fixed-width"),
        (lines("{0:06}{1}{2}"), "fixed-width"),
        (lines("{0},{1},{2}"), "no header: row 1"),
        (lines("P{0};{1};0,{2}"), "no header"),
        ("yes,no\nno,no\nyes,yes\nno,yes\n", "no header"),
        ("arm,count\n" + lines("{0},{1},{2}"), "row 2 has 3 cells"),
    ],
)
def test_a_layout_that_cannot_be_read_is_named(write, content, message):
    with pytest.raises(InputError, match=message):
        cells(write(content), "arm")


@pytest.mark.parametrize("header", ["1,2,3", "id,1,2", "2017,2018,2019"])
def test_numbers_may_be_names(write, header):
    assert preview(write(f"{header}\n" + lines("{0},{1},{2}"))).rows == len(ARMS)


@given(
    rows=st.lists(st.lists(st.sampled_from(["1", "2,5", "a;b", "a|b", "x y", ""]), min_size=3, max_size=3)),
    delimiter=st.sampled_from(",;\t|"),
)
def test_the_delimiter_is_found_whatever_the_cells_hold(tmp_path_factory, rows, delimiter):
    frame = pd.DataFrame([["7", "8", "9"], *rows], columns=["a", "b", "c"]).assign(n="x")
    path = tmp_path_factory.mktemp("delimiters") / "people.csv"
    frame.to_csv(path, sep=delimiter, index=False)
    assert cells(path) == cells(frame)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "kön"),
        ("cp1252", "âge"),
        ("utf-16-le", "kön"),
        ("gb18030", "性别和年龄"),
        ("cp932", "性別と年齢"),
    ],
)
def test_an_encoding_is_detected_and_named(write, encoding, name):
    path = write(f"{name};count\n" + lines("{1};{2}"), encoding=encoding)
    seen = preview(path)
    assert seen.columns[0].name == name
    assert name.encode(encoding).decode(seen.encoding) == name


def test_the_summary_names_an_encoding_that_is_not_utf8(write):
    content = "kön;y;total\n" + "".join(f"{1 + row % 2};{row % 3 // 2};{row % 7}\n" for row in range(60))
    windows, unicode = (
        crimetrics.validate(write(content, encoding=encoding), outcome="y", score="total", by="kön")
        for encoding in ("cp1252", "utf-8")
    )
    assert windows.to_dict()["scores"] == unicode.to_dict()["scores"]
    assert "Windows-1252" in windows.summary()
    assert "--encoding" not in unicode.summary()


def test_utf8_and_plain_letters_are_not_remarked_on(write):
    for content in ("x,y\n1,2\n", "ö,y\n1,2\n", "\ufeffx,y\n1,2\n"):
        assert preview(write(content)).encoding is None


def test_an_encoding_can_be_named(write):
    with pytest.raises(InputError, match=r"--encoding Windows-1252.* has no column"):
        cells(write("płeć,x\n1,1\n", encoding="cp1250"), "płeć")
    assert cells(write("town,x\nŁódź,1\n", encoding="cp1250"), encoding="cp1250")[0] == ["Łódź"]
    assert cells(write('"x","y"\n1,2\n', encoding="utf-8-sig"), "x", encoding="UTF8") == [["1"]]


@pytest.mark.parametrize(
    ("saved", "named", "message"),
    [
        ("cp1252", "utf-8", "not utf-8 text.*--encoding cp1252"),
        ("cp1252", "utf-16", "not utf-16 text"),
        ("utf-16", "cp1252", "another --encoding"),
        ("utf-8", "swedish", "not the name of an encoding"),
        ("utf-8", "hex", "not the name of an encoding"),
    ],
)
def test_a_wrong_encoding_is_named(write, saved, named, message):
    with pytest.raises(InputError, match=message) as caught:
        cells(write("kön,x\n1,2\n", encoding=saved), encoding=named)
    assert caught.value.option == "encoding"


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    """Of 100 people with an earlier offence, 40 have a second row, with a reoffence."""
    path, row = tmp_path / "people.xlsx", 3
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 0, 2, "Releases of 2017")
        for at, name in enumerate(["person", "released", "offence"]):
            sheet.merge_range(1, at, 2, at, name)
        for person in range(100):
            offences = ["2016-01-20", "2018-01-20"][: 1 + (person < 40)]
            for at, cell in enumerate([f"B{person}", "2017-06-20"]):
                if len(offences) > 1:
                    sheet.merge_range(row, at, row + 1, at, cell)
                sheet.write(row, at, cell)
            sheet.write_column(row, 2, offences)
            row += len(offences)
    assert [column.name for column in preview(path).columns] == ["person", "released", "offence"]
    dates = {"release": "released", "offence": "offence", "until": "2021-12-31"}
    crimetrics.followup(path, **dates, years=2, id="person", to=tmp_path / "out.csv")
    events = pd.read_csv(tmp_path / "out.csv").event
    assert (events.sum(), len(events)) == (40, 100)


def test_rows_that_a_filter_hides_are_read_and_counted(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "people.xlsx") as book:
        book.add_worksheet("notes").set_row(1, options={"hidden": True})
        sheet = book.add_worksheet("data")
        sheet.write_column(0, 0, ["x", 1, 2, 3])
        for row in (2, 3, 9):
            sheet.set_row(row, options={"hidden": True})
    data = load(tmp_path / "people.xlsx", {"x": "x"})
    assert data.n == 3
    assert "were read too (2)" in data.sample.notes[0]


def test_a_merged_cell_in_an_open_document_sheet(tmp_path):
    def cell(text, span=1):
        kind = f'office:value-type="string" table:number-rows-spanned="{span}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    rows = [cell("x") + cell("id"), cell("a") + cell("B1", 2), cell("b") + "<table:covered-table-cell/>"]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "people.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="A">{table}</table:table>'
            "</office:document-content>",
        )
    assert cells(tmp_path / "people.ods") == [["a", "b"], ["B1", "B1"]]
