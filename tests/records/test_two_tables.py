"""People in one table and their offences in another. All are simulated."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics import InputError

DATES = {"id": "id", "release": "released", "offence": "offence", "until": "2021-12-31", "years": 2}


@pytest.fixture
def people():
    """Of these 100, the first 40 reoffend in time, and the last 50 have no record."""
    released = pd.Timestamp("2018-01-01") + pd.to_timedelta(np.arange(100), "D")
    return pd.DataFrame({"id": np.arange(1, 101), "released": released, "sex": ["f", "m", "m", "m"] * 25})


@pytest.fixture
def records(people):
    before = people.head(50).assign(offence=lambda rows: rows.released - pd.Timedelta(days=200), kind="theft")
    after = people.head(40).assign(
        offence=lambda rows: rows.released + pd.to_timedelta(17 * rows.index, "D"), kind="violent"
    )
    return pd.concat([before, after])[["id", "offence", "kind"]]


def followed(records, people, **options):
    return crimetrics.followup(records, people=people, **DATES | options)


def counts(*tables, **options):
    rows = followed(*tables, **options).rows
    return rows.event.sum(), len(rows)


def test_people_with_no_record_stay_in(records, people):
    found = followed(records, people)
    assert found.rows.event.tolist() == [1] * 40 + [0] * 60
    assert list(found.rows) == ["id", "released", "sex", "event", "days_at_risk", "event_date"]
    assert found.to_dict()["people_without_records"] == 50


def test_two_sheets_of_one_workbook(records, people, tmp_path):
    path = tmp_path / "both.xlsx"
    with pd.ExcelWriter(path) as book:
        people.to_excel(book, sheet_name="cohort", index=False)
        records.to_excel(book, sheet_name="offences", index=False)
    assert counts(path, None, people_sheet="cohort") == counts(path, path) == (40, 100)
    with pytest.raises(InputError, match="no sheet") as caught:
        followed(path, None, people_sheet="persons")
    assert {caught.value.option, caught.value.fixes[0].option} == {"people_sheet"}


@pytest.mark.parametrize(
    ("in_records", "in_people"),
    [("{:05}", None), (None, "{:04}"), ("{}.0", "{}"), (" ab{} ", "AB{}"), ("9{:018}", "9{:018}")],
)
def test_identifiers_match_however_a_program_wrote_them(records, people, in_records, in_people):
    for table, form in ((records, in_records), (people, in_people)):
        table["id"] = table.id.map(form.format) if form else table.id
    assert counts(records, people) == (40, 100)


def test_leading_zeros_that_tell_people_apart_are_kept(records, people):
    people["id"] = [*map(str, range(1, 100)), "01"]
    assert followed(records, people).rows.event.tolist() == [1] * 40 + [0] * 60


def test_a_few_strangers_are_counted_and_many_stop_the_run(records, people):
    found = followed(records, people.iloc[2:]).to_dict()
    assert (found["unmatched_ids"], found["unmatched_records"], found["events"]) == (2, 4, 38)
    with pytest.raises(InputError, match="10 of its 50 identifiers are not in") as caught:
        followed(records, people.iloc[10:])
    assert counts(records, people.iloc[10:], **{caught.value.fixes[0].option: True}) == (30, 90)


def test_identifiers_in_another_form_stop_the_run_even_in_a_register(records, people):
    records["id"], people["id"] = records.id.map("A-{:03}".format), people.id.map("A{}".format)
    with pytest.raises(InputError, match="but for spaces, punctuation or leading zeros"):
        followed(records, people, wider_records=True)


def test_new_people_may_all_be_absent_from_the_register(records, people):
    found = crimetrics.history(
        records,
        people=people.tail(3),
        id="id",
        offence="offence",
        at="released",
        type="kind",
        types="theft",
        wider_records=True,
    )
    assert found.rows.priors_theft.tolist() == [0, 0, 0]


def test_the_identifier_may_have_another_name(records, people):
    people = people.rename(columns={"id": "nr"})
    with pytest.raises(InputError, match="--people-id"):
        followed(records, people)
    assert counts(records, people, people_id="nr") == (40, 100)


def test_conditions_and_codes_go_to_the_table_with_the_column(records, people):
    assert counts(records, people, where="sex=f") == (10, 25)
    assert counts(records, people, where="sex=f,kind=theft") == (0, 25)
    with pytest.raises(InputError, match="could mean people or offences"):
        followed(records.merge(people[["id", "sex"]]), people.drop(columns="sex"), where="sex=f")
    records = pd.concat([records.astype("str"), pd.DataFrame({"id": ["99"], "offence": ["unknown"]})])
    found = followed(records, people.assign(total=[99, 1] * 50), missing=["total=99", "offence=unknown"])
    assert (found.rows.event.sum(), found.rows.total.count()) == (40, 50)


def test_the_file_of_people_is_never_written_over(records, people, tmp_path):
    people.to_csv(tmp_path / "people.csv", index=False)
    with pytest.raises(InputError, match="is the input"):
        followed(records, tmp_path / "people.csv", to=tmp_path / "people.csv", overwrite=True)


def test_either_command_takes_the_others_output(cli):
    cli("simulate", "records", "--rows", 400, "--to", "records.csv", "--people", "people.csv")
    both = "records.csv --id id --offence offence --type type --convicted convicted"
    steps = {
        "history": "--at released --born born",
        "followup": "--release released --until 2024-12-31 --years 2 --lag 12 --died died",
    }
    for first, second in (steps, reversed(steps)):
        for step, source, target in ((first, "people", f"{first}1"), (second, f"{first}1", f"{second}2")):
            finished = cli(
                step, *shlex.split(f"{both} {steps[step]} --people {source}.csv --to {target}.csv")
            )
            assert finished.code == 0, finished.err
    one, other = (pd.read_csv(Path(f"{step}2.csv")) for step in steps)
    pd.testing.assert_frame_equal(one, other, check_like=True)
    assert {"priors_violent", "density", "event_violent", "region"} <= set(one)
    assert "died" not in one


def test_a_reoffence_is_never_also_a_prior(records, people):
    def history(people, at):
        return crimetrics.history(records, people=people, id="id", offence="offence", at=at).rows

    with pytest.raises(InputError, match="Run history again with --at released"):
        followed(records, history(people, "2021-01-01"))
    with pytest.raises(InputError, match="would also count as a prior"):
        history(followed(records, people).rows, "2021-01-01")
    assert counts(records, history(people, "2018-01-01")) == (40, 100)
    nobody_reoffends = followed(records.head(50), people).rows
    assert history(nobody_reoffends, "released").priors.sum() == 50


def test_peoples_own_outcome_columns_do_not_excuse_lost_offences(records, people):
    with pytest.raises(InputError, match="identifiers are not in"):
        followed(records, people.iloc[10:].assign(event=0, days_at_risk=1, priors=2, density=1))


def test_derived_columns_and_comparisons_go_to_their_table(records, people):
    people = people.assign(born=pd.Timestamp("1990-02-01"))
    derive = ["age=years(born, released)", "serious=months >= 6"]
    records = records.assign(months=records.id % 10)
    found = followed(records, people, derive=derive, offence_where="serious=1", where="released<2018-02-20")
    assert found.rows.age.astype(int).tolist() == [27] * 31 + [28] * 19
    assert found.rows.event.sum() == 16
    assert "serious" not in found.rows
