"""A row is not always a person. All files here are simulated, but those from `shared`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.units import excerpt
from crimetrics.errors import InputError

VALIDATE = {"outcome": "y", "score": "total"}
COMPARE = {"outcome": "y", "predictors": "age,served,priors"}
DATES = {"release": "released", "offence": "offence"}
LIST = {"count": "count", "treat": "arm", "freq": None}


def question(data, columns, **reading):
    """The answers on offer, or None if nothing is asked."""
    try:
        load(data, {"id": None} | columns, **reading)
    except InputError as error:
        assert error.fixes, error
        return [(fix.option, fix.value) for fix in error.fixes]
    return None


def about(key):
    return [("id", key), ("id", "none")]


def people(n, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Prison number": [f"A{1000 + number}" for number in range(n)],
            "age": rng.integers(220, 650, n),
            "served": rng.integers(3, 90, n),
            "priors": rng.poisson(2, n),
            "total": rng.integers(0, 41, n),
            "y": rng.integers(0, 2, n),
        }
    )


def reassessed(n, waves=3, seed=0):
    first, rng = people(n, seed), np.random.default_rng(seed)
    later = [
        first.assign(age=first.age + 3 * wave, total=first.total + rng.integers(-6, 7, n))
        for wave in range(waves)
    ]
    return pd.concat(later, ignore_index=True)


def tally():
    counts = [140, 321, 358, 150, 31, 123, 363, 338, 141, 30, 5]
    return pd.DataFrame({"arm": [0] * 5 + [1] * 6, "count": [*range(5), *range(6)], "Anzahl": counts})


@pytest.mark.parametrize(
    "command",
    [
        ("compare", "--predictors", "age,served,priors"),
        ("validate", "--score", "total"),
        ("weigh", "--items", "priors,served"),
    ],
)
def test_every_command_asks_about_reassessed_people(cli, command):
    reassessed(150).to_csv("in.csv", index=False)
    finished = cli(command[0], "in.csv", "--outcome", "y", *command[1:])
    assert finished.code == 2
    assert all(way in " ".join(finished.err.split()) for way in ('--id "Prison number"', "--id none"))


def test_either_answer_settles_it():
    ask = {"data": reassessed(150), "outcome": "y", "score": "total"}
    apart, together = (
        np.ptp(crimetrics.validate(**ask, id=id).to_dict()["scores"]["total"]["auc_ci"])
        for id in ("None", "Prison number")
    )
    assert together > 1.5 * apart


@pytest.mark.parametrize("seed", range(5))
def test_the_key_may_be_a_number_anywhere_in_a_file_in_any_order(seed):
    frame = reassessed(60, 2 + 2 * seed, seed).sample(frac=1, random_state=seed)
    frame["løpenr"] = frame.pop("Prison number").str[1:].astype(int)
    assert question(frame, VALIDATE) == question(frame, COMPARE) == about("løpenr")


@pytest.mark.parametrize(("retest", "asked"), [(0.6, about("number")), (0.3, None)])
def test_many_items_that_are_each_only_fairly_alike(retest, asked):
    rng, key = np.random.default_rng(0), np.repeat(np.arange(400), 2)
    traits = retest**0.5 * rng.normal(size=(400, 10))[key] + (1 - retest) ** 0.5 * rng.normal(size=(800, 10))
    frame = pd.DataFrame(np.digitize(traits, [-0.2, 1.2])).add_prefix("H")
    frame = frame.assign(number=rng.permutation(400)[key], y=rng.integers(2, size=800))
    assert question(frame, {"outcome": "y", "items": "H*"}) == asked


@pytest.mark.parametrize("written", ["{}.0", "12.{}", "{},00"])
def test_a_key_may_be_written_like_a_decimal(written, write):
    frame = reassessed(100)
    frame["nr"] = frame.pop("Prison number").str[2:].map(lambda digits: written.format(int(digits) + 100))
    assert question(write(frame.to_csv(sep=";", index=False)), VALIDATE) == about("nr")


def test_a_few_repeaters_are_found():
    frame = people(500)
    assert question(pd.concat([frame, frame.head(8).assign(y=0)]), COMPARE) == about("Prison number")


@pytest.mark.parametrize("times", [2, 3, 4])
def test_rows_that_are_all_repeated_are_found_without_a_key(times):
    frame = pd.concat([people(200)[["total", "y"]]] * times).sample(frac=1, random_state=0)
    assert question(frame, VALIDATE) == [("id", "none")]
    assert question(frame, VALIDATE | {"id": "none"}) is None


def test_rows_rebuilt_from_published_counts_are_no_copies():
    counts = people(3000).groupby(["total", "y"]).size()
    for published in (counts, counts // 5 * 5, 2 * counts.head(12)):
        assert question(counts.index[: len(published)].repeat(published).to_frame(False), VALIDATE) is None


def test_waves_far_apart_in_a_long_wide_file_are_found_in_an_excerpt(monkeypatch):
    monkeypatch.setattr(excerpt, "FEWEST_ROWS", 100)
    monkeypatch.setattr(excerpt, "MOST_OTHER_COLUMNS", 12)
    frame = reassessed(10_000, 2).assign(**{f"v{number}": 0 for number in range(40)})
    frame["last"] = frame.pop("Prison number")
    assert question(frame, VALIDATE) == about("last")


def test_only_the_selected_rows_count():
    frame = reassessed(100).assign(wave=np.repeat([1, 2, 3], 100))
    assert question(frame, VALIDATE, where="wave=2") is None
    assert question(frame, VALIDATE, where="wave!=2") == about("Prison number")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("units", "rows"), [(15, 8), (40, 10), (300, 3)])
def test_sites_officers_and_postcodes_are_not_people(units, rows, seed):
    rng, frame = np.random.default_rng(seed), people(units * rows, seed)
    unit = rng.integers(units, size=len(frame))
    frame["total"] += np.round(rng.normal(0, 5, units)[unit])
    frame["unit"], frame["region"] = [f"U{each}" for each in unit], rng.integers(9, size=units)[unit]
    frame["deprivation"] = rng.normal(size=units)[unit]
    frame = frame.sort_values("total")
    assert question(frame, VALIDATE | {"by": "region"}) is None
    assert question(frame, {"outcome": "y", "predictors": "age,priors,deprivation"}) is None


def test_a_quantity_that_fixes_other_columns_is_no_key():
    frame = people(200)[["total", "y"]]
    frame["risk"] = 1 / (1 + np.exp(3 - 0.1 * frame.total))
    assert question(frame, {"outcome": "y", "score": "risk"}) is None


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d", "days"])
def test_a_date_is_never_a_key(written):
    days = np.random.default_rng(0).integers(365, size=600)
    released = pd.Timestamp("2017-01-01") + pd.to_timedelta(days, "D")
    again = 2000 - days if written == "days" else released.strftime(written)
    assert question(pd.DataFrame({"again": again, "released": released, "offence": None}), DATES) is None


def test_people_numbered_in_order_of_release_are_found():
    rng = np.random.default_rng(0)
    released = pd.Timestamp("2017-01-01") + pd.to_timedelta(np.sort(rng.integers(365, size=3000)), "D")
    frame = pd.DataFrame({"nr": range(3000), "released": released, "offence": None})
    assert question(pd.concat([frame, frame.sample(300, random_state=0)]), DATES) == about("nr")


def test_a_release_date_on_only_a_persons_first_row():
    frame = pd.DataFrame({"nr": np.repeat(range(60), 2), "offence": None})
    frame["released"] = [day for each in pd.date_range("2017-01-01", periods=60) for day in (each, None)]
    assert question(frame, DATES) == about("nr")


def test_a_respondent_with_a_row_for_each_question():
    asked = people(200)[["Prison number", "age", "priors"]].merge(pd.Series([*"abc"], name="q"), how="cross")
    frame = asked.assign(a=np.random.default_rng(0).integers(2, size=600), town=asked.index // 60)
    assert question(frame, {"answer": "a"}) == about("Prison number")
    assert question(frame, {"answer": "a", "cluster": "town"}) is None


def test_numbers_that_start_again_at_each_site_are_not_people():
    frame = people(300).assign(id=np.tile(range(100), 3), site=np.repeat([*"abc"], 100))
    assert question(frame, VALIDATE) is None


def test_a_column_that_cannot_be_read_stops_nothing_unless_it_is_used():
    gaps = {"day": pd.NaT, "count": pd.array([None] * 50, "Int64"), "kind": pd.Categorical([None] * 50)}
    assert question(people(50).assign(notes=[[1, 2]] * 50, **gaps), VALIDATE) is None


@pytest.mark.parametrize("extra", [{}, {"percent": lambda frame: frame.Anzahl / 20, "": range(1, 12)}])
def test_a_tally_is_asked_about(extra):
    frame = tally().assign(**extra)
    assert question(frame, LIST) == [("freq", "Anzahl"), ("unweighted", "true")]
    assert question(frame, LIST | {"freq": "Anzahl"}) is question(frame, LIST, unweighted=True) is None


def test_a_tally_in_a_command_without_frequencies(cli):
    people(900).groupby(["total", "y"]).size().to_csv("in.csv")
    command = "validate", "in.csv", "--outcome", "y", "--score", "total", "--json"
    assert "repeat each row" in " ".join(cli(*command).err.split())
    assert cli(*command, "--unweighted").json()["n"] == 82


def test_a_tally_of_one_answer():
    assert question(pd.DataFrame({"a": [0, 1], "n": [70, 30]}), {"answer": "a", "freq": None})


def test_a_file_that_spss_weights(tmp_path):
    def weighted(weights):
        path = Path(tmp_path, "weighted.sav")
        pyreadstat.write_sav(pd.DataFrame({"a": [1, 1, 0, 0], "w": weights}), path)
        content = bytearray(path.read_bytes())
        content[76] = 2
        path.write_bytes(content)
        return path

    survey, no = {"answer": "a", "freq": None, "weights": None}, ("unweighted", "true")
    assert question(weighted([1, 1, 2, 2]), survey) == [("freq", "w"), ("weights", "w"), no]
    path = weighted([0.5, 1, 1, 2])
    assert question(path, survey) == [("weights", "w"), no]
    assert question(path, {"outcome": "a", "id": "none"}) == [no]
    assert question(path, survey | {"weights": "w"}) is question(path, survey, unweighted=True) is None
    assert question(weighted([1, 1, 1, 1]), survey) is None


@pytest.mark.parametrize(
    ("file", "columns", "where", "asked"),
    [
        ("recidivism/savry_catalonia.csv", {"outcome": "recid_2015", "items": "i0*,i1*,i2*"}, None, None),
        ("recidivism/savry_catalonia.csv", {"outcome": "recid_2015", "score": "total_score"}, None, None),
        (
            "recidivism/compas_two_year.csv",
            {"outcome": "two_year_recid", "score": "decile_score"},
            None,
            None,
        ),
        ("recidivism/compas_two_year.csv", {"outcome": "event", "score": "age", "time": "end"}, None, None),
        ("recidivism/nc_1978.csv", {"outcome": "RECID", "predictors": "WHITE:TSERVD"}, "FILE!=3", None),
        (
            "recidivism/nij_full.csv.gz",
            {"outcome": "*Year1", "predictors": "Gender:Condition_Other"},
            None,
            None,
        ),
        *[
            (f"list/{name}.csv", {"count": "y", "treat": "treat"}, None, None)
            for name in ("race", "affirm", "multi", "mis")
        ],
        ("list/combinedListExps.csv", {"count": "list1N", "treat": "list1treat"}, None, None),
        ("list/mexico.csv", {"count": "mex.y.all", "treat": "mex.t", "x": "mex.age,mex.age2"}, None, None),
        ("list/gender.csv.gz", {"count": "y", "treat": "treatment"}, None, None),
        ("list/double_list_california.csv", {"count": "listA", "treat": "trt_A"}, "experiment=X", None),
        ("list/stolen_goods.csv", {"count": "count", "treat": "treat", "freq": None}, None, "freq"),
        ("rr/nigeria_forced.csv", {"answer": "rr.q1"}, None, None),
        ("rr/unrelated_question_students.csv", {"answer": "copied"}, None, None),
        ("rr/plagiarism_crosswise.csv", {"answer": "response"}, "question=3", None),
        ("rr/plagiarism_crosswise.csv", {"answer": "response"}, "RRmodel=Crosswise", "id"),
        ("rr/mturk.csv.gz", {"answer": "answer"}, "question=shoplifting", None),
        ("rr/mturk.csv.gz", {"answer": "answer"}, None, "id"),
    ],
)
def test_real_files(shared, file, columns, where, asked):
    found = question(shared / "data" / file, columns, where=where)
    assert (found and found[0][1]) == asked
