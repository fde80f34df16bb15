import datetime as dt
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics import InputError

ONE_ROW_EACH = """who,out,again,total
007,2015-03-01,2016-03-01,5
last day,2015-03-01,2017-03-01,4
day after,2015-03-01,2017-03-02,3
before,2015-03-01,2015-02-28,2
same day,2015-03-01,2015-03-01,6
leap,2016-02-29,,1
just in time,2018-01-01,,2
too recent,2018-01-02,2018-02-01,9
undated,,2016-01-01,1
"""
MANY_ROWS = """id,out,again,total,in,free
1,2015-03-01,2014-01-01,5,,
2,2016-06-01,2018-01-01,7,,
1,2015-03-01,2016-05-01,,2015-04-01,2015-05-01
1,,2016-03-01,,2015-04-15,2015-05-11
2,2015-01-01,,2,2016-12-22,
"""
FLAGS = ("--release", "out", "--offence", "again", "--until", "2020-01-01", "--years", "2")


def followed(data, **options):
    frame = pd.read_csv(io.StringIO(data), dtype=str) if isinstance(data, str) else data
    return crimetrics.followup(
        frame, **{"release": "out", "offence": "again", "until": "2020-01-01", "years": 2} | options
    )


def test_one_window_for_everyone(cli):
    Path("in.csv").write_text(ONE_ROW_EACH)
    finished = cli("followup", "in.csv", *FLAGS, "--to", "rows.csv", "--excluded", "left.csv")
    rows, left = pd.read_csv("rows.csv", index_col="who"), pd.read_csv("left.csv", index_col="who")
    assert {who: (row.event, row.days_at_risk) for who, row in rows.iterrows()} == {
        "007": (1, 366),
        "last day": (1, 731),
        "day after": (0, 731),
        "before": (0, 731),
        "same day": (1, 0),
        "leap": (0, 730),
        "just in time": (0, 730),
    }
    reasons = {"too recent": "released less than 2 years before 2020-01-01", "undated": "no release date"}
    assert left.excluded_because.to_dict() == reasons
    assert all(f"Excluded: {reason}" in finished.out for reason in reasons.values())
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "left.csv", "rows.csv"]
    assert cli("validate", "rows.csv", "--outcome", "event", "--score", "total", "--json").json()["n"] == 7


def test_identifiers_are_copied_as_typed(cli):
    Path("in.csv").write_text("id,out,again\n007,2015-01-01,\n007,2015-01-01,2016-01-01\n012,2015-01-01,\n")
    cli("followup", "in.csv", *FLAGS, "--id", "id", "--to", "rows.csv")
    assert pd.read_csv("rows.csv", dtype=str).id.tolist() == ["007", "012"]


@pytest.mark.parametrize("heading", ["Offender No.", "inmate_number"])
def test_a_repeated_person_number_is_not_counted_as_several_people(heading):
    with pytest.raises(InputError, match="--id"):
        followed(MANY_ROWS.replace("id,", f"{heading},"))


def test_many_rows_become_one_and_overlapping_custody_counts_once():
    result = followed(MANY_ROWS, id="id", custody_start="in", custody_end="free")
    columns = ["id", "total", "event", "days_at_risk", "days_in_custody"]
    assert result.rows[columns].to_numpy().tolist() == [["1", "5", 1, 326, 40], ["2", "2", 0, 721, 10]]
    assert result.to_dict()["rows"] == {"read": 5, "left_out": {}, "used": 5}
    assert "2016-03-01" not in result.to_json() + result.to_html()


def test_only_the_rows_of_excluded_people_are_left_out():
    rows = followed(MANY_ROWS, id="id", until="2017-02-01").to_dict()["rows"]
    assert (rows["left_out"], rows["used"]) == ({"released less than 2 years before 2017-02-01": 3}, 2)


def test_each_release_can_be_followed():
    rows = followed(MANY_ROWS, id="id", each_release=True).rows
    assert rows[["id", "total", "event"]].to_numpy().tolist() == [["1", "5", 1], ["2", "7", 1], ["2", "2", 0]]


def test_offences_may_stand_in_several_columns_and_a_name_in_the_way_is_kept():
    result = followed("out,a1,a2,event\n2015-01-01,2014-01-01,2015-01-11,x\n", offence="a*", years=0.5)
    assert result.rows.loc[0, ["event_original", "event", "days_at_risk"]].tolist() == ["x", 1, 10]


def test_a_cohort_in_which_nobody_reoffended():
    assert followed("out,again\n2015-01-01,\n2016-01-01,\n").rows.event.tolist() == [0, 0]


def test_dates_that_read_two_ways_are_never_guessed():
    data = "out,again\n01/02/2015,03/02/2015\n"
    with pytest.raises(InputError, match="day first or month first"):
        followed(data)
    assert [followed(data, date_order=order).rows.days_at_risk[0] for order in ("dmy", "mdy")] == [2, 59]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": None}, "Add --id id"),
        ({"until": "01/02/2020"}, "day or the month first"),
        ({"until": "soon"}, "not a date"),
        ({"until": "2015-06-01"}, "Nobody"),
        ({"years": 0}, "whole number of months"),
        ({"offence": "out"}, "both --release and --offence"),
        ({"custody_start": "in"}, "go together"),
        ({"custody_start": "free", "custody_end": "in"}, "no start"),
        ({"custody_start": "out", "custody_end": "out,in"}, "as many columns"),
    ],
)
def test_bad_input_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        followed(MANY_ROWS, **{"id": "id"} | options)


def test_no_file_is_overwritten_by_accident(cli):
    Path("in.csv").write_text(ONE_ROW_EACH)
    command = ("followup", "in.csv", *FLAGS, "--to")
    assert "is the input" in cli(*command, "in.csv", "--overwrite").err
    assert [cli(*command, "rows.csv", *extra).code for extra in ((), (), ("--overwrite",))] == [0, 2, 0]


days = st.integers(0, 900)


@given(st.lists(st.tuples(st.integers(0, 3), days, days, days, st.integers(0, 200)), min_size=1, max_size=12))
def test_it_agrees_with_a_count_day_by_day(records):
    def date(day):
        return dt.date(2015, 1, 1) + dt.timedelta(day)

    rows = [
        (who, date(out), date(again), date(jail), date(jail + stay))
        for who, out, again, jail, stay in records
    ]
    frame = pd.DataFrame(rows, columns=["id", "out", "again", "jail", "free"])
    found = followed(
        frame, id="id", years=1, until=dt.date(2020, 1, 1), custody_start="jail", custody_end="free"
    )
    assert len(found.rows) == frame.id.nunique()
    for row in found.rows.itertuples():
        own = frame[frame.id == row.id]
        start = own.out.min()
        end = (pd.Timestamp(start) + pd.DateOffset(years=1)).date()
        offences = [day for day in own.again if start <= day <= end]
        span = [start + dt.timedelta(day) for day in range((min([*offences, end]) - start).days)]
        spells = list(zip(own.jail, own.free, strict=True))
        free = sum(not any(first <= day < last for first, last in spells) for day in span)
        assert (row.event, row.days_at_risk) == (bool(offences), free)
