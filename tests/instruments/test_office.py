"""Sheets and calculators with an office's own title, words, order and bands."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from scipy.special import expit

import crimetrics
from crimetrics import InputError
from crimetrics.report.formula import formula_tables
from crimetrics.report.instrument_files import instrument_pages
from crimetrics.scoring.bands import NAMES
from crimetrics.scoring.office import Office

PAGES = ("score-sheet.html", "calculator.html")


def asked(page, content):
    page.set_content(content.decode())
    return page.locator(".sheet tbody th, legend, .field > label").all_inner_texts()


def test_a_saved_model_takes_a_title_words_order_and_bands_and_keeps_its_risks(model, people, tmp_path, page):
    options = {"title": "StatRisk 2", "label": ["AGE=Age at release", "y=Reconviction"], "order": "sex"}
    like = model("unit").with_name("people.csv")
    made = crimetrics.sheet(model("logistic"), bands="I,II=30%,III=0.6", like=like, **options)
    made.save(tmp_path)
    before, after = (crimetrics.score(path, people).rows for path in (model("logistic"), tmp_path))
    pd.testing.assert_series_equal(before.risk, after.risk)
    expected = pd.cut(after.risk, [0, 0.3, 0.6, 1], right=False, labels=["I", "II", "III"])
    assert after.band.dropna()[after.risk.notna()].tolist() == expected.dropna().tolist()
    for name in PAGES:
        titles = [each for each in asked(page, (tmp_path / name).read_bytes()) if "with" not in each]
        assert titles == ["sex", "Age at release (age)", "priors", "offence", "need"]
        assert "StatRisk 2" in page.locator("h1").inner_text()
        assert "For the outcome Reconviction. " in page.locator("main").inner_text()
        assert page.locator(".blanks > *").all_inner_texts() == ["Person", "Assessor", "Date"]


def test_a_new_checklist_follows_the_file_and_has_figures_for_its_own_bands(page):
    rows = crimetrics.simulate("checklist", rows=400).rows
    options = {"methods": "unit", "repeats": 1, "title": "Ours", "bands": "low,high=4 points", "jobs": 1}
    made = crimetrics.weigh(rows, outcome="y", items="H3,H1,H4,H2", **options)
    assert asked(page, made.attachments()["score-sheet.html"]) == ["H1", "H2", "H3", "H4"]
    high = rows[["H1", "H2", "H3", "H4"]].sum(axis=1) >= 4
    band = made.instrument.bands[1]
    assert (band.name, band.share, band.rate) == pytest.approx(("high", high.mean(), rows.y[high].mean()))
    assert made.instrument.card.title == "Ours"


def test_score_words_the_pages_of_an_old_model_and_keeps_its_fingerprint(model, people, page):
    result = crimetrics.score(model("gam"), people, label="sex=Sex")
    assert asked(page, result.attachments()["calculator.html"]) == [
        "age",
        "priors",
        "Sex (sex)",
        "offence",
        "need",
    ]
    assert result.to_dict()["fingerprint"] in page.locator("dl").inner_text()


@pytest.mark.parametrize(
    ("typed", "names", "starts", "in_points"),
    [
        ("20%,50%", "low moderate high", (0.2, 0.5), False),
        ([0, 0.2], "low high", (0.2,), False),
        ({"A": 0, "B": 0.005}, "A B", (0.005,), False),
        ("A,B=1%", "A B", (0.01,), False),
        ("A, B = 8 points, C = 12 points", "A B C", (8, 12), True),
        ("I,II,III,IV,V", "I II III IV V", (), False),
    ],
)
def test_bands_are_read_as_people_type_them(typed, names, starts, in_points):
    assert Office.of(None, typed) == Office("", tuple(names.split()), starts, in_points)


@pytest.mark.parametrize(
    ("name", "bands", "message"),
    [
        ("unit", "a,b=50%,c=20%", "must rise"),
        ("unit", "a,b=100%", "must rise"),
        ("unit", "a,b=20%,c=5 points", "mixes"),
        ("unit", "a,b,c", 'where "b" starts'),
        ("unit", "b=20%", "the lowest too"),
        ("unit", "a,b=much", "not a number"),
        ("unit", "20,50", "could be a risk or a total"),
        ("unit", "20 points", "only from 0 to 10 points"),
        ("logistic", "2 points", "only a checklist or a card"),
        ("norm_table", "20%", "norm table"),
    ],
)
def test_bands_that_make_no_sense_are_refused(name, bands, message, model):
    with pytest.raises(InputError, match=message):
        crimetrics.sheet(model(name, 2), bands=bands)


def test_the_original_model_is_never_replaced(model, tmp_path):
    shutil.copy(model("unit"), tmp_path / "model.crimetrics")
    with pytest.raises(InputError):
        crimetrics.sheet(tmp_path, title="New").save(tmp_path, overwrite=True)
    assert (tmp_path / "model.crimetrics").read_bytes() == model("unit").read_bytes()


def test_a_model_without_a_sheet_says_why(model, people):
    for result in (crimetrics.sheet(model("forest")), crimetrics.score(model("forest"), people)):
        assert "no score sheet or calculator: one predictor's effect" in " ".join(result.summary().split())


@pytest.mark.parametrize("name", ["logistic", "coded"])
def test_the_formula_and_its_numbering_alone_give_every_risk(name, model, people):
    instrument = crimetrics.load(model(name, 2))
    people = people.assign(site=people.site.replace({"2": "b", "-9": None}))
    coefficients, numbering = (dict(table.rows) for table in formula_tables(instrument))

    def value(term, person):
        column = re.search(r"age|priors|sex|offence|need|male|site", term)[0]
        rule, answer = numbering.get(term, ""), person[column]
        if " for " in rule:
            said = "a missing value" if pd.isna(answer) else str(answer)
            pairs = (each.split(" for ") for each in rule.split("; "))
            return next(float(number) for number, words in pairs if said in re.split(", | and ", words))
        if pd.isna(answer):
            return float(rule.split()[0])
        names = {column: answer, "I": float, "log1p": np.log1p}
        return 0 if "otherwise 0" in rule else eval(term.replace("^", "**"), names)

    intercept = coefficients.pop("Intercept")
    by_hand = [
        sum(
            b * np.prod([value(each, person) for each in term.split(":")]) for term, b in coefficients.items()
        )
        for _, person in people.iterrows()
    ]
    np.testing.assert_allclose(expit(intercept + np.array(by_hand)), instrument.predict(people), atol=1e-8)


@pytest.mark.parametrize("name", ["logistic", "points", "timed", "derived", "checklist"])
def test_the_pages_fit_a_phone_and_keep_each_question_whole_in_print(name, model, page):
    page.set_viewport_size({"width": 390, "height": 800})
    instrument = crimetrics.sheet(model(name, 2), title="Risikoeinschätzungsinstrumentenhandbuch").instrument
    for content in instrument_pages(instrument).values():
        page.emulate_media(media="screen")
        page.set_content(content.decode())
        ends = page.locator("html, .choices, .box, .norms .scroll, .closing .scroll").evaluate_all(
            "(all) => all.map((each) => each.getBoundingClientRect().left + each.scrollWidth)"
        )
        assert max(ends) <= 390
        page.emulate_media(media="print")
        breaks = page.locator(".choices, select").evaluate_all(
            "(all) => all.map((each) => getComputedStyle(each.closest('tr, fieldset, .field')).breakInside)"
        )
        assert set(breaks) == {"avoid"}


@pytest.mark.parametrize("names", [("low", "moderate", "high"), NAMES])
def test_bands_keep_their_order_and_the_highest_is_never_green(names):
    rng = np.random.default_rng(0)
    step = rng.integers(len(names), size=600)
    rows = pd.DataFrame({"band": np.array(names)[step], "months": rng.exponential(30 / (1 + step))})
    rows = rows.assign(y=rng.random(600) < 0.8, other=rng.normal(step))
    options = {"outcome": "y", "time": "months", "horizon": 6}
    by_band = crimetrics.validate(rows, score="other", by="band", **options).tables["groups"]
    assert by_band.group.tolist() == list(names)
    assert by_band.n.tolist() == np.bincount(step).tolist()
    result = crimetrics.validate(rows, score="band", **options)
    chart = next(each for each in result.document.charts if "by band" in each.title)
    assert [each.label for each in chart.panels[0].series] == list(names)
    lines = result.plot(chart.name).axes[0].lines
    (low_red, _, low_blue), *_, (red, green, blue) = (to_rgb(line.get_color()) for line in lines)
    assert low_blue > low_red and red > 2 * max(green, blue)
