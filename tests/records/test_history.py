import datetime as dt
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics import InputError

RECORDS = """id,offence,convicted,type,sentence
1,2010-01-01,2010-07-01,Violent,fine
1,2014-01-01,2014-07-01,public order,custody
1,2014-01-01,2014-07-01,violent,custody
1,2017-12-01,2018-06-01,violent,fine
1,2018-01-01,2018-03-01,sexual,custody
2,2019-05-05,2019-09-09,violent,fine
4,2016-01-01,,violent,
4,2015-01-01,2015-02-01,,fine
"""
PEOPLE = """id,born,out,sex
3,2000-02-29,2018-02-28,f
1,1990-01-02,2018-01-01,m
2,1980-01-01,2018-01-01,m
4,,2018-01-01,m
5,1985-05-05,,f
"""


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def history(records=RECORDS, people=PEOPLE, **options):
    tables = [frame(each) if isinstance(each, str) else each for each in (records, people)]
    return crimetrics.history(
        tables[0], people=tables[1], **{"id": "id", "offence": "offence", "at": "out"} | options
    )


def row(result, person):
    return result.rows.set_index("id").loc[person].dropna().to_dict()


def test_the_predictors_of_a_career_worked_by_hand():
    found = history(born="born", type="type")
    assert found.rows.id.tolist() == ["3", "1", "2", "4", "5"]
    expected = {"priors": 4, "priors_violent": 3, "priors_public_order": 1, "priors_sexual": 0}
    expected |= {"age": 27, "age_first": 19, "career_years": 8, "density": 0.4444, "days_since_last": 31}
    assert {name: row(found, "1")[name] for name in found.predictors} == expected
    none = {"priors": 0, "age": 17, "age_first": 17, "career_years": 0, "density": 0}
    assert none.items() <= row(found, "3").items()
    assert row(found, "2")["priors"] == 0
    assert "days_since_last" not in row(found, "2")
    assert "age" not in row(found, "4")
    assert set(row(found, "5")) == {"born", "sex", "history_rules"}
    assert "1990" not in found.to_json() + found.to_html().split("<main")[-1]


def test_an_offence_is_a_prior_only_once_it_is_convicted():
    found = history(convicted="convicted", born="born", disposal="sentence")
    expected = {"priors": 3, "disposals_custody": 2, "disposals_fine": 1, "age_first": 20}
    assert (expected | {"days_since_last": 1280}).items() <= row(found, "1").items()
    assert row(found, "4")["priors"] == 1


@pytest.mark.parametrize(
    ("options", "priors", "violent", "days"),
    [
        ({"once_a_day": True}, 3, 3, 31),
        ({"without_index": True}, 3, 2, 1461),
        ({"without_index": True, "convicted": "convicted"}, 1, 1, 2741),
        ({"offence_where": "sentence=custody"}, 2, 1, 1461),
        ({"offence_where": "sentence=custody", "without_index": True}, 2, 1, 1461),
        ({"at": "2014-01-02"}, 3, 2, 1),
        ({"at": dt.date(2014, 1, 1)}, 1, 1, 1461),
    ],
)
def test_what_counts(options, priors, violent, days):
    found = row(history(type="type", **options), "1")
    assert (found["priors"], found["priors_violent"], found["days_since_last"]) == (priors, violent, days)


def test_named_types_have_columns_although_the_file_lacks_them():
    found = history(type="type", types=["drug,Public Order", "contact=violent,sexual"], at="2020-01-01")
    assert found.predictors[:4] == ("priors", "priors_drug", "priors_public_order", "priors_contact")
    assert found.rows.loc[1, list(found.predictors[:4])].tolist() == [5, 0, 1, 4]
    assert any('No offence has "drug"' in note for note in found.notes)


def test_the_printed_types_give_the_same_columns_next_year():
    this_year = history(type="type")
    types = next(note for note in this_year.notes if "--types" in note).split()[-1].rstrip(".")
    next_year = history(frame(RECORDS).head(2), type="type", types=types)
    assert next_year.predictors == this_year.predictors
    assert row(next_year, "1")["priors_public_order"] == 1


def test_one_table_gives_what_two_do():
    together = frame(PEOPLE).merge(frame(RECORDS), how="left")
    options = {"born": "born", "type": "type", "disposal": "sentence", "convicted": "convicted"}
    found = history(together, None, **options)
    pd.testing.assert_frame_equal(found.rows, history(**options).rows)
    assert found.to_dict()["rows"]["left_out"] == {}


def test_each_index_date_of_a_person_gets_a_row():
    found = history(people=PEOPLE + "1,1990-01-02,2011-01-01,m\n")
    assert found.rows.query("id == '1'").priors.tolist() == [4, 1]


def test_a_year_of_birth_will_do():
    assert history(people=frame(PEOPLE).assign(born=1990), born="born").rows.age[1] == 27


def test_no_input_column_is_written_over_or_named_twice():
    people = frame(PEOPLE).assign(index_date="mine", priors="old", priors_original="older")
    found = row(history(people=people, at="2020-01-01"), "1")
    expected = {"index_date_original": "mine", "priors_original_2": "old", "priors_original": "older"}
    assert (expected | {"index_date": pd.Timestamp("2020-01-01"), "priors": 5}).items() <= found.items()


def test_an_input_column_that_makes_way_keeps_its_own_labels(cli):
    import pyreadstat

    people = frame(PEOPLE).assign(priors=[1.0, 2, 2, 1, 1])
    pyreadstat.write_sav(people, "people.sav", variable_value_labels={"priors": {1: "few", 2: "many"}})
    history(people=Path("people.sav"), to="out.sav")
    assert list(pyreadstat.read_sav("out.sav")[1].variable_value_labels) == ["priors_original"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": "01/02/2020"}, "day or the month first"),
        ({"at": "soon"}, 'no column "soon"'),
        ({"at": "1999-01-01", "born": "born"}, "row 1 .*birth is after the index date"),
        ({"types": "violent"}, "--types needs --type"),
        ({"born": "convicted"}, "people with no record would lack it"),
        ({"offence": "convicted", "convicted": "offence"}, "wrong way round"),
        ({"id": "none"}, "--id is needed"),
    ],
)
def test_bad_input_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        history(**options)


INDEX = pd.Timestamp("2015-06-15")
who, kind, lag = st.integers(0, 3), st.sampled_from("abc"), st.integers(0, 3)
earlier = st.lists(
    st.tuples(who, st.integers(-6, -1) | st.integers(-2000, -1), lag, kind), min_size=1, max_size=12
)
later = st.lists(st.tuples(who, st.integers(0, 2), lag, st.sampled_from("abd")), min_size=1, max_size=6)
PERSONS = pd.DataFrame({"id": range(4), "born": pd.Timestamp("1980-06-16"), "out": INDEX})


def as_records(entries):
    rows = [
        (person, INDEX + pd.Timedelta(days=day), INDEX + pd.Timedelta(days=day + wait), name)
        for person, day, wait, name in entries
    ]
    return pd.DataFrame(rows, columns=["id", "offence", "convicted", "type"])


@given(earlier, later, st.sampled_from([None, "convicted"]), st.booleans(), st.booleans(), st.booleans())
def test_later_records_change_no_value(before, after, convicted, once_a_day, without_index, one_table):
    options = {"convicted": convicted, "once_a_day": once_a_day, "without_index": without_index}
    if convicted:
        after = [*after, (0, -5, 5, "a")]
    found = []
    for records in (as_records(before), as_records(after + before)):
        tables = (PERSONS.merge(records, how="left"), None) if one_table else (records, PERSONS)
        found.append(history(*tables, born="born", type="type", **options))
    columns = list(found[0].predictors)
    pd.testing.assert_frame_equal(found[0].rows[columns], found[1].rows[columns])
    assert not found[1].rows[[name for name in found[1].predictors if name not in columns]].any(axis=None)


@given(earlier, later)
def test_it_agrees_with_a_count_person_by_person(before, after):
    found = history(as_records(before + after), PERSONS, born="born", type="type", types="a")
    for each in found.rows.itertuples():
        own = [(day, name) for person, day, _, name in before if person == each.id]
        first = min([day for day, _ in own], default=0)
        assert (each.priors, each.priors_a) == (len(own), sum(name == "a" for _, name in own))
        assert each.density == pytest.approx(len(own) / (1 - first / 365.25), abs=1e-4)
        began = INDEX + pd.Timedelta(days=first)
        assert (each.age, each.age_first) == (34, began.year - 1980 - ((began.month, began.day) < (6, 16)))
        assert -max(own)[0] == each.days_since_last if own else pd.isna(each.days_since_last)


def test_types_that_differ_by_a_sign_stay_apart():
    records = frame(RECORDS).assign(type=["-1", "1", "A+", "A-", "<6", ">6", "a", "A"])
    parts = [name.removeprefix("priors_") for name in history(records, type="type").predictors[1:-3]]
    assert parts == ["1", "a", "a_minus", "a_plus", "minus_1", "over_6", "under_6"]


def test_a_type_may_hold_a_comma():
    found = history(
        frame(RECORDS).replace("public order", "Theft, other"), type="type", types="theft, other,sexual"
    )
    assert found.predictors[1:3] == ("priors_theft_other", "priors_sexual")
    assert row(found, "1")["priors_theft_other"] == 1
