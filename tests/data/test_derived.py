import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.data.days import elapsed
from crimetrics.data.loading import load
from crimetrics.errors import InputError

DRAW = np.random.default_rng(0)
ITEMS = pd.DataFrame(DRAW.integers(0, 3, (60, 10)).astype(float), columns=[f"H{i}" for i in range(1, 11)])
ITEMS.iloc[0, :2], ITEMS.iloc[1, :3] = np.nan, np.nan
TOTAL = (ITEMS.mean(axis=1) * 10).where(ITEMS.count(axis=1) >= 8).to_numpy()
PEOPLE = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "born": ["2000-03-15", "1996-02-29", "1980-12-31", None],
        "released": ["2018-03-15", "2014-02-28", "2013-06-30", "2015-01-01"],
        "sex": ["male", "Female", "male", None],
        "risk before": ["high", "low", "high", "low"],
        "after": ["moderate", "low", "low", None],
        "a": [0.3, 0.5, 2, np.nan],
        "b": [0.2, 0.5, 0, 1],
    }
)


def made(data, derive, **options):
    return load(data, {"x": "x"}, derive=derive, **options).one("x")


def numbers(data, derive, **options):
    return made(data, derive, **options).to_numbers()


def close(values):
    return pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    "expression", ["sum(H1:H10)", "SUM(h*)", "sum(H1 to H5; H6:H10)", "10 * mean(H1:H10)"]
)
def test_a_sum_is_prorated_up_to_a_fifth(expression):
    assert numbers(ITEMS, {"x": expression}) == close(TOTAL)


def test_words_labels_and_codes_give_the_plain_files_total(tmp_path):
    words = ITEMS.replace({0: "no", 1: "partly", 2: "yes"})
    colours = ITEMS.replace({0: "blue", 1: "pink", 2: "black"})
    labels = {name: {1: "High", 2: "Moderate", 3: "Low"} for name in ITEMS}
    pyreadstat.write_sav(3 - ITEMS, tmp_path / "down.sav", variable_value_labels=labels)
    assert numbers(words, "x=sum(H*)") == close(TOTAL)
    assert numbers(colours, "x=sum(H*)", derive_levels="blue,pink,black") == close(TOTAL)
    assert numbers(tmp_path / "down.sav", "x=sum(H*)") == close(TOTAL)
    # A total of 9 is real.
    assert 9 in TOTAL
    assert numbers(ITEMS.fillna(9), "x=sum(H*)", missing=9) == close(TOTAL)
    assert numbers(tmp_path / "down.sav", "x=H4 == 1") == close(ITEMS.H4 // 2)
    for data, expression, option in (
        (ITEMS.fillna(9), "sum(H*)", "missing"),
        (tmp_path / "down.sav", "4 - H4", "derive_levels"),
    ):
        with pytest.raises(InputError) as refusal:
            numbers(data, {"x": expression})
        assert refusal.value.fixes[0].option == option


def test_one_answer_settles_a_labelled_code_in_all_items(tmp_path):
    labels = {name: {0: "No", 1: "Partly", 2: "Yes", 9: "Omitted"} for name in ITEMS}
    pyreadstat.write_sav(ITEMS.fillna(9), tmp_path / "items.sav", variable_value_labels=labels)
    with pytest.raises(InputError) as refusal:
        numbers(tmp_path / "items.sav", "x=sum(H*)")
    assert numbers(tmp_path / "items.sav", "x=sum(H*)", missing=refusal.value.fixes[0].value) == close(TOTAL)


def test_reversed_items_and_another_limit():
    turned = ITEMS.assign(H9=2 - ITEMS.H9, H10=2 - ITEMS.H10)
    assert numbers(turned, "x=sum(H1:H8, reverse(H9, H10))") == close(TOTAL)
    assert numbers(ITEMS, "x=sum(H*, max_omitted=0)") == close(ITEMS.sum(axis=1, skipna=False))


def test_the_total_is_that_of_weighs_unit_sum():
    frame = ITEMS.assign(H10=ITEMS.H10 // 2, y=np.arange(60) % 2)
    unit = crimetrics.weigh(frame, outcome="y", items="H*", methods="unit", repeats=1).instrument
    scores = unit.scores([frame[each.name].to_numpy() for each in unit.inputs])
    assert numbers(frame, "x=sum(H*)") == close(scores)


@pytest.mark.parametrize(
    ("derive", "expected"),
    [
        ("x=after - risk before", [-1, 0, -2, np.nan]),
        ("x=a - b >= 0.1", [1, 0, 1, np.nan]),
        ('x=sex == "MALE"', [1, 0, 1, np.nan]),
        ("x=(sex = “male”) * (a > 1)", [0, 0, 1, np.nan]),
        ("x=after >= 'moderate'", [1, 0, 0, np.nan]),
        ("x=floor(years(born, released))", [18, 17, 32, np.nan]),
        ("x=days(released, 2018-03-16)", [1, 1477, 1720, 1170]),
        ("x=released >= 2014-03-01", [1, 0, 0, 1]),
        ("x=released <= 2014", [0, 1, 1, 0]),
        ("x=year(released)", [2018, 2014, 2013, 2015]),
        ("x=max(a - b, 0.05, b)", [0.2, 0.5, 2, 1]),
        (["gap=a - b", "x=sum(gap, b)"], [0.3, 0.5, 2, np.nan]),
        (['end=min(released + 365, "2015-01-01")', "x=days(released, end)"], [-1169, 307, 365, 0]),
    ],
)
def test_expressions(derive, expected):
    assert numbers(PEOPLE, derive) == close(expected)


@given(st.dates(dt.date(1930, 1, 1), dt.date(2010, 1, 1)), st.integers(0, 30_000))
def test_an_age_rises_by_the_day_and_turns_on_the_birthday(born, days):
    today = born + dt.timedelta(days)
    start = float((born - dt.date(1970, 1, 1)).days)
    age, next_day = elapsed(np.array([start] * 2), start + days + np.array([0.0, 1]), 12)
    assert int(age) == today.year - born.year - ((today.month, today.day) < (born.month, born.day))
    assert 1 / 366.01 < next_day - age < 1 / 364.99


@pytest.mark.parametrize(
    ("derive", "message"),
    [
        ("Sex=a", 'already has a column "Sex"'),
        (["x=a", "X=b"], 'an earlier --derive already has a column "X"'),
        ("x", "NAME=EXPRESSION"),
        ("x=aa + 1", 'no column "aa", named in --derive'),
        ("x=x + 1", 'no column "x"'),
        ("x=a / b", "row 3 .*x has no value there"),
        ("x=3", "uses no column"),
        ("x=sum(a, b", "not closed"),
        ("x=years(born)", "two dates"),
        ("x=years(a, released)", "not a date"),
        ("x=sex == 'man'", 'no row has the value "man"'),
        ("x=sex + 1", "order of its values"),
        ("x=released > 01/02/2014", "could be 2014-01-02 or 2014-02-01"),
        ("x=__import__('os').getcwd()", "--derive"),
        ("x=a.real()", "cannot be read"),
    ],
)
def test_what_cannot_be_derived_is_named(derive, message):
    with pytest.raises(InputError, match=message):
        made(PEOPLE, derive)


def test_a_pattern_takes_in_no_total():
    assert len(load(ITEMS, {"items": "H*"}, derive="Hist=sum(H*)").many("items")) == 10
    with pytest.raises(InputError, match=r'"Hsum".*the sum of the other items'):
        made(ITEMS.assign(Hsum=ITEMS.sum(axis=1)), "x=sum(H*)")


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("id<3", "12"),
        ("id>=2,id<4", "23"),
        ("sex=male, a ≥ 0,4", "3"),
        ("gap>=0.1", "13"),
        ("released<2014", "3"),
        ("released>28/02/2014", "14"),
        ("after>low", "1"),
        ("age<18", "2"),
    ],
)
def test_where_compares(where, ids):
    derive = {"gap": "a - b", "age": "years(born, released)"}
    assert load(PEOPLE, {"x": "id"}, where=where, derive=derive).one("x").cells() == list(ids)


def test_a_missing_code_is_not_above_anything():
    frame = pd.DataFrame({"age": [*range(15, 45), 999, 999]})
    found = load(frame, {"x": "age"}, where="age>=18", missing=999).sample
    assert found.left_out == (("age is empty", 2), ("age is not at least 18", 3))
    with pytest.raises(InputError, match="code for a missing value"):
        load(frame, {"x": "age"}, where="age>=18")


def test_rows_that_are_left_out_cannot_stop_a_derivation():
    assert numbers(PEOPLE, "x=a / b", where="id<3") == close([1.5, 1])


def test_several_columns_of_groups_are_crossed():
    groups = load(PEOPLE, {"by": "sex,after"}).one("by")
    assert (groups.name, groups.cells()) == (
        "sex × after",
        ["male, moderate", "Female, low", "male, low", None],
    )


def test_labels_and_the_unit_of_time_reach_the_sample():
    options = {
        "derive": "x=days(born, released)",
        "label": ["X=Days, in all", "a=Alpha"],
        "time_unit": "years",
    }
    dataset = load(PEOPLE, {"time": "x", "score": "x"}, **options)
    assert dataset.one("time").to_numbers() == close(dataset.one("score").to_numbers() / 365.25)
    sample = dataset.sample
    assert (sample.title("x"), sample.title("b"), sample.duration(2)) == ("Days, in all", "b", "2 years")


def test_a_command_derives_selects_crosses_and_says_so(cli):
    row = np.arange(60)
    ITEMS.assign(y=row // 4 % 2, sex=row % 2, site=row // 2 % 2).to_csv("items.csv", index=False)
    options = "--derive total=sum(H1:H10) --where total>=0 --by sex,site --outcome y --score total"
    found = cli("validate", "items.csv", *options.split(), "--json", "--out", "out").json()
    assert list(found["scores"]["total"]["groups"]) == ["0, 0", "0, 1", "1, 0", "1, 1"]
    assert found["rows"]["left_out"] == {"total is empty": 1}
    page = Path("out/report.html").read_text("utf-8")
    assert "total = sum(H1:H10), prorated where up to 2 of 10 items were omitted" in page


def test_a_column_that_is_not_used_is_not_reported():
    sample = load(ITEMS, {"x": "x"}, derive=["half=H4 / 2", "total=sum(H*)", "x=half + H5"]).sample
    assert sample.recipe.names == ["half", "x"] and not sample.notes


def test_levels_with_commas_need_no_brackets():
    words = ITEMS.replace({0: "Blue, or none", 1: "Pink, at times", 2: "Black"})
    assert numbers(words, "x=sum(H*)", derive_levels="Blue, or none,Pink, at times,Black") == close(TOTAL)
