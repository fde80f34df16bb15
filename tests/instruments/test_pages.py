import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics.learners.catalog import learner
from crimetrics.report.instrument_files import instrument_pages
from crimetrics.report.score_sheet import score_sheet
from crimetrics.scoring.explanation import Explainer

ENTER = """(people) => people.map((answers) => {
  const form = document.getElementById("answers");
  answers.forEach((answer, at) => {
    const box = form.elements[`input-${at}-missing`];
    if (box) box.checked = answer === "missing";
    if (!box?.checked) form.elements[`input-${at}`].value = answer;
  });
  form.dispatchEvent(new Event("input"));
  const points = [...document.querySelectorAll("#explanation:not([hidden]) td.number")];
  const { dataset } = document.getElementById("result");
  return { ...dataset, points: points.map((cell) => Number(cell.textContent)) };
})"""


@pytest.fixture
def show(page, tmp_path):
    """Opens one of an instrument's pages, and fails on any error or request that it makes."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_page(instrument, name="calculator.html", change=lambda text: text):
        (tmp_path / name).write_bytes(change(instrument_pages(instrument)[name]))
        page.goto((tmp_path / name).as_uri())
        return page

    yield open_page
    assert faults == []


def random_people(instrument, rows, gaps):
    """As cells for `score`, and as entries for the form."""
    rng, cells, entries = np.random.default_rng(0), {}, []
    for each in instrument.inputs:
        if each.levels:
            entered = rng.integers(len(each.levels), size=rows)
            values = np.array(each.levels)[entered]
        else:
            entered = values = rng.uniform(each.low - 2, each.high + 5, rows).round(1)
        missing = (rng.random(rows) < gaps) & each.may_be_missing
        cells[each.name] = np.where(missing, "", values.astype(str))
        entries.append(np.where(missing, "missing", entered.astype(str)))
    return pd.DataFrame(cells), np.transpose(entries).tolist()


@pytest.mark.parametrize(
    "name",
    [
        "unit",
        "nuffield",
        "bivariate",
        "shrunk",
        "network",
        "logistic",
        "gam",
        "mars",
        "logitboost",
        "checklist",
        "formula",
    ],
)
def test_the_calculator_agrees_with_score(name, model, show):
    instrument = crimetrics.load(model(name))
    people, entries = random_people(instrument, 150, gaps=0.15)
    expected = crimetrics.score(model(name), people, explain=True).rows
    found = pd.DataFrame(show(instrument).evaluate(ENTER, entries))
    assert 100 < expected["risk"].count() < 150
    np.testing.assert_allclose(pd.to_numeric(found["risk"]), expected["risk"], rtol=0, atol=1e-9)
    assert list(found["band"]) == list(expected["band"])
    if (parts := expected.filter(like="part_").dropna()).size:
        shown = [points[-1 - parts.shape[1] : -1] for points in found["points"][parts.index]]
        np.testing.assert_allclose(shown, parts, rtol=0, atol=0.005 + 1e-9)


@pytest.mark.parametrize(
    ("name", "setting"),
    [("nnet", {"units": "rectified"}), ("gbm", {"leaves": 8}), ("adaboost", {"max_depth": 1})],
)
def test_the_calculator_agrees_with_a_newly_fitted_rule(name, setting, model, show):
    checklist, rng = crimetrics.load(model("network")), np.random.default_rng(0)
    ratings = rng.integers(3, size=(400, 5)).astype(float)
    event = rng.logistic(size=400) < ratings[:, 0] * ratings[:, 1] - ratings[:, 2]
    rule = learner(name)(**setting).fit_rule(ratings, event)
    instrument = replace(checklist, model=replace(checklist.model, rule=rule, intercept=0.0, slope=1.0))
    people, entries = random_people(instrument, 60, gaps=0.1)
    expected, found = instrument.predict(people), pd.DataFrame(show(instrument).evaluate(ENTER, entries))
    assert np.nanstd(expected) > 0.1
    np.testing.assert_allclose(pd.to_numeric(found["risk"]), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("name", "version"), [("aliased", 1), ("aliased", 2), ("gam", 2), ("formula", 1)])
def test_the_calculator_refuses_the_same_people_as_score(name, version, model, show):
    instrument = crimetrics.load(model(name, version))
    people, entries = random_people(instrument, 150, gaps=0.3)
    for at, (each, (least, most)) in enumerate(zip(instrument.inputs, instrument.limits, strict=True)):
        for row, value in enumerate([] if each.levels else [-5, least - 0.5, least, most, most + 0.5, 367]):
            people.loc[10 * at + row, each.name] = entries[10 * at + row][at] = str(value)
    expected = crimetrics.score(model(name, version), people, explain=True).rows
    found = pd.DataFrame(show(instrument).evaluate(ENTER, entries))
    assert expected["reason"].str.contains("not plausible").sum() >= 4
    for words in ("average over", "was not used"):
        assert expected["flags"].str.contains(words).any() == (name == "aliased")
    np.testing.assert_allclose(pd.to_numeric(found["risk"]), expected["risk"], rtol=0, atol=1e-9)
    parts = expected.filter(like="part_").dropna()
    shown = [points[-1 - parts.shape[1] : -1] for points in found["points"][parts.index]]
    np.testing.assert_allclose(shown, parts, rtol=0, atol=0.005 + 1e-9)


@pytest.mark.parametrize(
    ("name", "competing"),
    [
        ("timed", False),
        ("timed_competing", True),
        ("cox", True),
        ("weibull", False),
        ("lognormal", False),
        ("loglogistic", False),
        ("cure", True),
        ("logistic", False),
        ("gam", True),
    ],
)
def test_the_calculator_agrees_with_score_at_each_horizon(name, competing, timed, show):
    instrument = crimetrics.load(path := timed(name, competing))
    people, entries = random_people(instrument, 40, gaps=0.15)
    expected, page = crimetrics.score(path, people).rows.dropna(subset="risk"), show(instrument)
    found = pd.DataFrame(page.evaluate(ENTER, entries)).loc[expected.index]
    assert len(expected) > 20
    risks = np.array(found.risks.str.split(",").tolist(), dtype=float)
    np.testing.assert_allclose(risks, expected[["risk_12", "risk_24"]], rtol=0, atol=1e-9)
    assert list(found.band) == list(expected.band)
    page.evaluate(ENTER, [entries[expected.index[0]]])
    shown = page.locator("#result").inner_text()
    assert re.match(r"Risk [<>\d.]+% by (time )?24.*\s+The risk is [<>\d.]+% by (time )?12", shown)


def test_the_calculator_works_by_keyboard_on_a_phone(model, show, page):
    page.set_viewport_size({"width": 320, "height": 568})
    show(crimetrics.load(model("logistic")))
    headline = page.locator("#headline")
    # The inputs are age (with a box for "not known"), need, offence, priors and sex.
    for key in ["Tab", "3", "0", "Tab", "Tab", "ArrowRight", "Tab", "Space", "Tab", "2", "Enter", "Tab"]:
        page.keyboard.press(key)
        assert headline.inner_text() == "Not scored"
    page.keyboard.press("ArrowRight")
    person = pd.DataFrame([{"age": 30, "need": "moderate", "offence": "drugs", "priors": 2, "sex": "male"}])
    assert headline.inner_text().startswith(
        f"Risk {crimetrics.load(model('logistic')).predict(person)[0]:.1%}"
    )
    assert 0 < headline.bounding_box()["y"] < 568
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button").press("Enter")
    page.get_by_text("Still to answer: age, need, offence and 2 more.").wait_for()


def test_the_calculator_refuses_and_flags_as_score_does(model, show):
    page = show(crimetrics.load(model("formula")))
    page.get_by_label("female").check()
    page.get_by_label("convictions").fill("3")
    refused = [
        ("1,234", "plain number"),
        ("3o", "plain number"),
        ("99", "code for missing"),
        ("367", "not plausible"),
    ]
    for typed, words in [*refused, ("95", "outside the range")]:
        page.get_by_label("age").fill(typed)
        assert words in page.locator("#detail").inner_text()
        assert (page.locator("#headline").inner_text() == "Not scored") == (typed != "95")


def test_the_calculator_knows_codes_gaps_and_rare_categories(model, show):
    page = show(crimetrics.load(model("coded")))
    # The inputs are age, male and site. The study declared -9 as missing.
    for entries, words in [
        (["-9", "missing", "missing"], "Nothing is known"),
        (["-1", "1", "0"], "code for missing"),
        (["-9", "1", "0"], "Imputed: age"),
        (["30", "1", "2"], "Too rare a category"),
    ]:
        page.evaluate(ENTER, [entries])
        assert words in page.locator("#detail").inner_text()


def test_an_altered_calculator_gives_no_risk(model, show):
    page = show(crimetrics.load(model("formula")), change=lambda text: text.replace(b"[-0.08, ", b"[-0.07, "))
    assert "fails its self-test" in page.locator("#detail").inner_text()


@pytest.mark.parametrize("name", ["calculator.html", "score-sheet.html"])
def test_text_from_data_stays_text(name, model, show):
    instrument, markup = crimetrics.load(model("unit")), "</script><i>x</i>"
    first, *others = instrument.form.items
    items = (replace(first, name=markup, label=markup, words=(markup, "1", "2")), *others)
    card = replace(instrument.card, title=markup, outcome=markup)
    page = show(replace(instrument, card=card, form=replace(instrument.form, items=items)), name)
    assert page.locator("i").count() == 0
    assert markup in page.locator("h1").inner_text()


@pytest.mark.parametrize("name", ["unit", "nuffield", "multivariate", "logistic", "gam", "logitboost"])
def test_the_sheet_gives_the_same_risk_by_hand(name, model, show, people):
    page = show(crimetrics.load(model(name)), "score-sheet.html")
    lines = page.locator(".sheet tbody tr").evaluate_all(
        """(rows) => rows.map((row) => [row.cells[0].textContent, row.cells[2].textContent,
        Object.fromEntries([...row.querySelectorAll("b")].map((b) => [b.previousSibling.data, b.innerText]))
        ])"""
    )
    norms = page.locator(".norms tbody tr").evaluate_all(
        "(all) => all.map((row) => [...row.cells].map((c) => parseFloat(c.textContent.replace(/[<>]/, ''))))"
    )
    scored = crimetrics.score(model(name), people.convert_dtypes()).rows.query("flags == reason == ''")
    assert len(scored) > 20
    for _, person in scored.iterrows():
        total = 0.0
        for title, start, points in lines:
            names = title.removesuffix(" (reversed)").split(" with ")
            total += float(start or points[", ".join(str(person[each]) for each in names)])
        assert np.interp(total, *np.transpose(norms)[:2]) / 100 == pytest.approx(person["risk"], abs=0.008)


def test_points_taken_in_proportion_are_right_on_a_curve(model, tmp_path):
    (path := tmp_path / "wide.toml").write_text(
        model("formula").read_text(encoding="utf-8").replace("high = 60", "high = 300")
    )
    choices = score_sheet(Explainer.of(crimetrics.load(path))).lines[1].choices
    counts = np.arange(1, 301)
    by_hand = np.interp(counts, *np.array(choices, dtype=float).T)
    np.testing.assert_allclose(by_hand, 0.9 * np.log(counts), rtol=0, atol=0.015)


def test_the_sheets_curve_gives_the_exact_risk(model, people):
    curve = score_sheet(Explainer.of(crimetrics.load(model("nuffield")))).curve
    intercept, slope = map(float, re.search(r"x = (\S+) \+ (\S+) × total", curve).groups())
    rows = crimetrics.score(model("nuffield"), people).rows
    np.testing.assert_allclose(1 / (1 + np.exp(-intercept - slope * rows["score"])), rows["risk"], atol=1e-8)


def test_no_risk_is_rounded_up_into_the_next_band(model, show):
    instrument = crimetrics.load(model("unit"))
    start = instrument.bands[2].start
    flat = replace(instrument.model, intercept=np.log((start - 1e-4) / (1 - start + 1e-4)), slope=0.0)
    instrument, shown = replace(instrument, model=flat), f"{start - 0.001:.1%}"
    assert score_sheet(Explainer.of(instrument)).norms[0][1:] == (shown, "below average")
    page = show(instrument)
    page.evaluate(ENTER, [["0"] * 5])
    assert page.locator("#headline").inner_text() == f"Risk {shown}: below average"


def test_the_sheets_formula_is_exact(model, show):
    page = show(crimetrics.load(model("formula")), "score-sheet.html")
    cells = page.locator("[aria-labelledby=table-formula] td").all_inner_texts()
    assert cells[::2] == ["Intercept", "age", "age^2", "log(convictions)", "sex[male]", "sex[male]:age"]
    assert cells[1::2] == ["0.4", "-0.08", "0.0005", "0.9", "0.5", "-0.004"]


def test_other_models_have_no_pages(model):
    assert instrument_pages(crimetrics.load(model("forest"))) == {}
