import io
import json
from dataclasses import dataclass
from itertools import combinations, pairwise
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pytest
from matplotlib.colors import to_rgb

from crimetrics import InputError
from crimetrics.data.sample import Sample
from crimetrics.files import write_together
from crimetrics.report.chart import Axis, Chart, Counts, Curves, Dots, Series
from crimetrics.report.document import Document
from crimetrics.report.drawing import COLOURS, draw
from crimetrics.report.exports import exported
from crimetrics.report.painter import second_process
from crimetrics.report.result import Result
from crimetrics.report.table import Field, Table
from crimetrics.report.terminal import summary
from crimetrics.report.wording import with_interval
from crimetrics.stats.estimate import Estimate

HOSTILE = "=1+1 <script>alert(1)</script> $\\frac$ [bold]"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Example(Result):
    name: str = "plain"

    def numbers(self):
        return {"count": np.int64(3), "unknown": float("nan"), "curve": np.array([0.5, np.inf])}

    def describe(self):
        rates = [Estimate(0.123456, (0.1, 0.15)), Estimate(None)]
        fields = [Field("name", "Name"), Field("rate", "Rate", "percent")]
        table = Table(
            "rates", "Rates", fields, list(zip([self.name, "b"], rates, strict=True)), headline=True
        )
        chart = Chart("dots", "Dots", [Dots(Axis("Rate"), [self.name, "b"], {"": rates})])
        return Document("Title", [f"It is {self.name}."], charts=[chart], tables=[table])


def test_one_table_feeds_every_form():
    result = Example()
    assert "12.3% (10.0% to 15.0%)" in result.summary()
    assert "(10.0% to 15.0%)" in result.to_html()
    record = {"name": "plain", "rate": 0.123456, "rate_low": 0.1, "rate_high": 0.15}
    assert result.to_dict()["tables"]["rates"][0] == record == result.tables["rates"].iloc[0].to_dict()
    assert result.plot().axes[0].get_xlabel() == "Rate"


def test_a_narrow_terminal_gets_every_number_whole():
    auc = Estimate(0.7, (0.635, 0.757))
    fields = [Field("method", "Method"), *(Field(key, "Validation AUC", "signed") for key in "abc")]
    table = Table("methods", "Methods", fields, [("Multivariate logistic", auc, auc, auc)], headline=True)
    text = summary(Document("Title", ["word " * 40], tables=[table]), [], ["note " * 40], width=80)
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("+0.700") == text.count("(+0.635 to +0.757)") == 3


def test_an_interval_that_just_includes_zero_shows_it():
    assert with_interval(Estimate(-1e-17, (-0.0002, 0.02)), "signed") == "+0.000 (-0.000 to +0.020)"


def test_forty_long_names_stay_apart_inside_the_figure():
    names = [f"{'A long description of a risk factor, ' * 4}level {number}" for number in range(40)]
    figure = draw(Chart("dots", "Dots", [Dots(Axis("Rate"), names, {"": [Estimate(1, (0, 2))] * 40})]))
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert len({label.get_text() for label in labels}) == 40
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(boxes))
    assert min(box.x0 for box in boxes) >= 0


LONG = "A long description of a risk factor, such as an office might write it out in full, " * 2
LINES = [Series(f"Band number {number}", (0, 24), (0, 2e6)) for number in range(3)]
AT_RISK = Counts("Still at risk", (0, 24), [("10,000", "5")] * 3)


def rows_named(name):
    return Dots(Axis(LONG[:80], (0, 1), percent=True), [name, "b"], {"": [Estimate(0.5)] * 2}, title="I²")


@pytest.mark.parametrize(
    "panels",
    [
        [rows_named(LONG)],
        [rows_named(f"{number} {LONG}") for number in range(3)],
        [Curves(Axis("Months"), Axis(LONG[:60]), LINES, LONG, AT_RISK)],
        [Curves(Axis("Risk", (0, 1), percent=True), Axis("People"), LINES, LONG[:50])] * 5,
    ],
)
def test_panels_and_legend_stay_apart_inside_the_figure(panels):
    figure = draw(Chart("chart", "Chart", panels))
    figure.draw_without_rendering()
    boxes = [each.get_tightbbox() for each in (*figure.axes, *figure.legends)]
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("ends", [(0.8, 1.3), (0.6, 4), (0.02, 9), (0.001, 1000)])
def test_an_axis_of_ratios_has_ticks_however_short(ends):
    axes = draw(
        Chart("dots", "Dots", [Dots(Axis("Ratio", log=True), ["a"], {"": [Estimate(1, ends)]})])
    ).axes[0]
    low, high = axes.get_xlim()
    assert 3 <= sum(low <= tick <= high for tick in axes.get_xticks()) <= 10


def test_charts_are_drawn_here_if_the_second_process_fails(monkeypatch):
    expected = Example().to_html()
    monkeypatch.setenv("PYTHONHASHSEED", "so that Python cannot start")
    with second_process():
        assert Example().to_html() == expected


def test_no_series_is_green():
    assert not any(green > max(red, blue) for red, green, blue in map(to_rgb, COLOURS))


def test_a_notebook_shows_a_chart_without_pyplot():
    assert Example().plot()._repr_png_().startswith(b"\x89PNG")


def test_word_and_excel_carry_the_notes(tmp_path):
    sample = Sample("bad \udcff name.csv", "", 9, left_out=(("no outcome", 2),))
    Example(notes=("Take care.",), sample=sample).save(tmp_path, export=["docx", "xlsx"])
    in_word = {paragraph.text for paragraph in docx.Document(tmp_path / "tables.docx").paragraphs}
    in_excel = {cell.value for cell in openpyxl.load_workbook(tmp_path / "tables.xlsx")["Notes"]["A"]}
    assert {"Take care.", "2 rows left out: no outcome (2)."} <= in_word & in_excel


def test_json_is_strict():
    content = json.loads(Example().to_json())
    assert (content["count"], content["unknown"], content["curve"]) == (3, None, [0.5, None])


def test_users_text_stays_text():
    result = Example(name=HOSTILE)
    assert "<script" not in result.to_html()
    assert "[bold]" in result.summary()
    assert "\x1b" not in Example(name="\x1b[2J").summary()
    files = exported(result.document, ["docx", "xlsx", "svg", "png"])
    assert docx.Document(io.BytesIO(files["tables.docx"])).tables[0].cell(1, 0).text == HOSTILE
    name, rate, *_ = openpyxl.load_workbook(io.BytesIO(files["tables.xlsx"])).active[3]
    assert (name.value, name.data_type, rate.value) == (HOSTILE, "s", 0.123456)
    assert "<script>" in "".join(ElementTree.fromstring(files["figure-1.svg"]).itertext())
    assert files["figure-1.png"].startswith(b"\x89PNG")


def test_saving_overwrites_only_when_told_and_never_the_input(tmp_path):
    Example().save(tmp_path)
    with pytest.raises(InputError, match="already exists"):
        Example(name="second").save(tmp_path)
    Example(name="third").save(tmp_path, overwrite=True)
    from_there = Example(sample=Sample("result.json", "", 1, path=tmp_path / "result.json"))
    with pytest.raises(InputError, match="is the input"):
        from_there.save(tmp_path, overwrite=True)
    assert "It is third." in (tmp_path / "report.html").read_text()


def test_a_failed_write_leaves_earlier_files_whole(tmp_path):
    earlier = tmp_path / "earlier"
    earlier.write_text("whole")
    with pytest.raises(InputError, match="Cannot write"):
        write_together({earlier: b"new", earlier / "impossible": b""})
    assert earlier.read_text() == "whole"
    assert list(tmp_path.iterdir()) == [earlier]
