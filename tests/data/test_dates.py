"""Dates and durations as files really hold them. All data are simulated."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.roles import as_dates, as_numbers
from crimetrics.data.sources.time_scales import time_scale
from crimetrics.errors import InputError

FOLLOW = {"release": "released", "offence": "offence", "until": "2021-12-31", "years": 1}
STATA_DAY = (dt.date(2019, 3, 4) - dt.date(1960, 1, 1)).days
SPSS_SECOND = (dt.date(2019, 3, 4) - dt.date(1582, 10, 14)).days * 86_400


def texts(dates):
    return dates.astype(str).tolist()


def spread(first, days, size, seed=0):
    return texts(np.datetime64(first) + np.random.default_rng(seed).integers(0, days, size).astype("m8[D]"))


def stored(tmp_path, suffix, display, count):
    write = {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta, ".xpt": pyreadstat.write_xport}
    path = tmp_path / f"people{suffix}"
    write[suffix](pd.DataFrame({"x": [count, np.nan], "y": 1.0}), path, variable_format={"x": display})
    return load(path, {"score": "x"}).one("score")


@pytest.mark.parametrize(
    ("suffix", "displays", "count", "date"),
    [
        (".dta", "%td %tdDD/NN/CCYY %tdnn/dd/CCYY %-tdMon_YY %d %dD_m_Y", STATA_DAY, "2019-03-04"),
        (".dta", "%tc %tC %tcDDmonCCYY_HH:MM", STATA_DAY * 86_400_000.0 + 5e7, "2019-03-04"),
        (".dta", "%tw", 59 * 52 + 9, "2019-03-05"),
        (".dta", "%tm %tmMon_CCYY", 59 * 12 + 2, "2019-03-01"),
        (".dta", "%tq", 59 * 4 + 1, "2019-04-01"),
        (".dta", "%th", -1, "1959-07-01"),
        (".sav", "DATE11 ADATE10 EDATE8 JDATE7 SDATE10 QYR8 MOYR8 WKYR10", SPSS_SECOND, "2019-03-04"),
        (".sav", "DATETIME23.2 YMDHMS19", SPSS_SECOND + 86_399, "2019-03-04"),
        (".xpt", "DATE7. DDMMYYP10. YYMMDDN8. MONYY7. WORDDATX. E8601DA. NLDATE.", STATA_DAY, "2019-03-04"),
        (".xpt", "DATETIME16. DTDATE9. E8601DT19. MDYAMPM.", STATA_DAY * 86_400 + 60, "2019-03-04"),
    ],
)
def test_every_date_format_is_a_date(tmp_path, suffix, displays, count, date):
    for display in displays.split():
        assert texts(as_dates(stored(tmp_path, suffix, display, count))) == [date, "NaT"], display


def test_other_formats_stay_numbers():
    plain = {".dta": "%9.0g %10.0gc %ty %tg %8s", ".sav": "F8.2 WKDAY3 MONTH3 DOT8", ".xpt": "BEST12 DOLLAR8"}
    assert not any(time_scale(suffix, name) for suffix, names in plain.items() for name in names.split())


@given(st.floats(allow_nan=False))
def test_no_count_wraps_round_to_a_likely_date(days):
    year = time_scale(".dta", "%td").read(np.array([days]))[0].year
    assert abs(year - np.clip(1960 + days / 365.2425, 1, 9999)) < 2


@pytest.mark.parametrize(
    ("suffix", "display", "count"),
    [(".sav", "TIME8", 1), (".sav", "DTIME11", 1), (".xpt", "TIME8.", 1), (".dta", "%tcHH:MM", 1000)],
)
def test_a_declared_duration_is_read_in_days(tmp_path, suffix, display, count):
    column = stored(tmp_path, suffix, display, 400.5 * 86_400 * count)
    np.testing.assert_array_equal(as_numbers(column), [400.5, np.nan])
    with pytest.raises(InputError, match="not a date"):
        as_dates(column)


def test_durations_in_frames_parquet_and_excel_are_days(tmp_path):
    frame = pd.DataFrame({"x": pd.to_timedelta([400.5, None, 0.25], "D"), "y": 1})
    frame.to_parquet(tmp_path / "people.parquet")
    with xlsxwriter.Workbook(tmp_path / "people.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 400.5, None, 0.25], book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(0, 1, ["y", 1, 1, 1])
    kinds = [frame.astype({"x": kind}) for kind in ("timedelta64[ns]", object, "duration[s][pyarrow]")]
    for data in [*kinds, pl.from_pandas(frame), tmp_path / "people.parquet", tmp_path / "people.xlsx"]:
        np.testing.assert_array_equal(as_numbers(load(data, {"x": "x"}).one("x")), [400.5, np.nan, 0.25])


def test_a_duration_as_the_time_at_risk_counts_in_days_and_says_so():
    draw = np.random.default_rng(2)
    frame = pd.DataFrame({"y": draw.integers(0, 2, 80), "score": draw.normal(size=80).round(1)})
    days = draw.integers(1, 900, 80)
    options = {"outcome": "y", "score": "score", "time": "t", "horizon": 365}
    plain, declared = (
        crimetrics.validate(frame.assign(t=t), **options) for t in (days, pd.to_timedelta(days, "D"))
    )
    assert declared.to_dict()["scores"] == plain.to_dict()["scores"]
    assert 'The durations in "t" were read as days.' in declared.to_dict()["notes"]


@pytest.fixture
def cohort():
    """200 people, of whom the first 59 offend within a year and the next 40 later."""
    draw = np.random.default_rng(1)
    released = pd.Series(pd.to_datetime(spread("2017-01-01", 700, 200)))
    days = np.concatenate([draw.integers(1, 360, 59), draw.integers(370, 900, 40), np.full(101, np.nan)])
    return pd.DataFrame({"released": released, "offence": released + pd.to_timedelta(days, "D")})


def events(data, tmp_path, **options):
    crimetrics.followup(data, **FOLLOW, to=tmp_path / "out.csv", overwrite=True, **options)
    return pd.read_csv(tmp_path / "out.csv").event.tolist()


def test_followup_reads_statas_own_date_formats(cohort, tmp_path):
    days = (cohort - pd.Timestamp("1960-01-01")) / pd.Timedelta(days=1)
    formats = {"released": "%tdDD/NN/CCYY", "offence": "%tdnn/dd/CCYY"}
    pyreadstat.write_dta(days, tmp_path / "people.dta", variable_format=formats)
    assert events(tmp_path / "people.dta", tmp_path) == [1] * 59 + [0] * 141


@pytest.mark.parametrize("typed", ["%d/%m/%Y", "%m/%d/%y"])
def test_dates_that_excel_half_converted_are_caught_and_can_be_mended(cohort, tmp_path, typed):
    def opened(date):
        return f"{date:{typed}}" if date.day > 12 else dt.date(date.year, date.day, date.month)

    path = tmp_path / "people.xlsx"
    cohort.map(opened, na_action="ignore").to_excel(path, index=False)
    columns = load(path, {"dates": "*"}).many("dates")
    for order in (None, "dmy" if typed[1] == "d" else "mdy"):
        with pytest.raises(InputError, match="swapped day and month") as caught:
            as_dates(columns, order)
    mend, keep = (fix.value for fix in caught.value.fixes)
    np.testing.assert_array_equal(np.transpose(as_dates(columns, mend)), cohort.to_numpy("datetime64[D]"))
    assert events(path, tmp_path, date_order=mend) == [1] * 59 + [0] * 141
    assert (as_dates(columns, keep)[0] != cohort.released.to_numpy()).any()


def test_date_cells_beside_typed_dates_are_innocent(column):
    assert len(as_dates(column([dt.date(2019, 3, 4), dt.date(2019, 3, 24), "31/03/2019"]))) == 3
    assert len(as_dates(column([dt.date(2019, 3, 4), "05/03/2019", "31/03/2019"]))) == 3
    months = column([dt.date(2019, 3, 1), dt.date(2019, 4, 1)])
    assert texts(as_dates([months, column(["31/03/2019", None])])[0]) == ["2019-03-01", "2019-04-01"]


@pytest.mark.parametrize("slip", ["31/02/2019", "2019-13-01", "04/03/219", "3/2019", 20190230, 43555])
def test_an_impossible_date_is_named_apart_from_placeholders_and_never_offered_as_missing(column, slip):
    fillers = ["unknown", "00/00/0000", "9999-12-31", "01/01/1900", -9]
    with pytest.raises(InputError, match=r'"x", row 7 \([^)]*\): this is not a date') as caught:
        as_dates(column(["31/03/2019", *fillers, slip]))
    assert not caught.value.fixes
    assert "--missing" not in str(caught.value)
    with pytest.raises(InputError, match="--missing") as caught:
        as_dates(column(["31/03/2019", *fillers]))
    assert (
        np.isnat(as_dates(column(["31/03/2019", *fillers], missing=caught.value.fixes[0].value))).sum() == 5
    )


def test_one_slip_does_not_put_the_year_first(column):
    with pytest.raises(InputError, match=r"row 3 .*31/02/19"):
        as_dates(column(["14/03/19", "25/04/18", "31/02/19"]))
    assert texts(as_dates(column(["85-03-14", "91-04-25"]))) == ["1985-03-14", "1991-04-25"]


def test_a_two_digit_year_stays_near_the_others(column):
    year = dt.date.today().year
    cells = [f"14/03/{each % 100:02}" for each in (year - 3, year - 2, year + 9)]
    assert as_dates(column(cells), "dmy")[-1].item().year == year + 9
    assert texts(as_dates(column(["14/03/58", "14/03/85", "14/03/04"]), "dmy"))[0] == "1958-03-14"


@pytest.mark.parametrize(
    "cells",
    [
        [*spread("2015-01-01", 900, 50), "1970-01-01"],
        [*spread("2015-01-01", 900, 50), "1960-01-01"],
        [*spread("1950-01-01", 18_000, 500), *["1970-01-01 01:00:00"] * 12],
    ],
)
def test_day_zero_in_place_of_no_date_is_caught(column, cells):
    with pytest.raises(InputError, match="in place of no date") as caught:
        as_dates(column(cells))
    declare, keep = (fix.value for fix in caught.value.fixes)
    assert np.isnat(as_dates(column(cells, missing=declare))).sum() == cells.count(cells[-1])
    assert not np.isnat(as_dates(column(cells, missing=keep))).any()


@pytest.mark.parametrize("size", [30, 500, 20_000])
def test_a_real_birthday_on_day_zero_passes(column, size):
    assert len(as_dates(column([*spread("1950-01-01", 18_000, size), "1970-01-01"]))) == size + 1
    assert len(as_dates(column([f"{1950 + person % 50}-01-01" for person in range(size)]))) == size


def test_a_wrong_century_is_named(column):
    with pytest.raises(InputError, match=r"row 51 .*1918.*Correct the year"):
        as_dates(column([*spread("2015-01-01", 900, 50), "1918-03-04"]))


@pytest.mark.parametrize("cells", [[None] * 3, pd.to_datetime([None] * 3)])
def test_a_column_with_no_date_at_all_is_read(column, cells):
    assert np.isnat(as_dates(column(cells))).tolist() == [True] * 3
