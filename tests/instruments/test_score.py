import tracemalloc
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.errors import InputError
from crimetrics.scoring.model_file import to_bytes

RATINGS = """id,H1,H2,H3,H4,H5,remark
007,0,1,2,1,2,=1+1
008,2,,2,2,0,@x
009,0,7,0,0,0,
010,,,1,1,1,1.50
011,0,0.5,x,0,0,ok
"""


@pytest.fixture
def ratings(tmp_path):
    (path := tmp_path / "new.csv").write_text(RATINGS)
    return path


def test_rows_are_copied_as_typed_with_their_results(cli, model, ratings):
    found = cli("score", model("unit"), ratings, "--to", "out.csv", "--json").json()
    rows = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert list(rows) == [*RATINGS.splitlines()[0].split(","), "risk", "band", "score", "reason", "flags"]
    assert list(rows["id"]) == ["007", "008", "009", "010", "011"]
    assert list(rows["remark"]) == ["'=1+1", "'@x", "", "1.50", "ok"]
    # H5 is reversed, and the omitted H2 is prorated.
    assert list(rows["score"]) == ["4.0", "10.0", "", "", ""]
    assert list(rows["risk"][2:]) == list(rows["band"][2:]) == ["", "", ""]
    assert list(rows["reason"]) == [
        "",
        "",
        'H2 = "7" is not an allowed value',
        "2 items omitted (the limit is 1)",
        'H2 = "0.5" is not an allowed value; H3 = "x" is not an allowed value',
    ]
    assert list(rows["flags"]) == ["", "H2 is omitted, and was prorated", "", "", ""]
    assert (found["n"], found["scored"], found["unscored"], found["flagged"]) == (5, 2, 3, 1)
    assert sorted(found["reasons"].values()) == [1, 1, 2]


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "parquet"])
def test_every_format_is_written(suffix, model, ratings, tmp_path):
    path = tmp_path / f"out.{suffix}"
    crimetrics.score(model("unit"), ratings, to=path, explain=True)
    readers = {"sav": pd.read_spss, "dta": pd.read_stata, "parquet": pd.read_parquet}
    rows = readers.get(suffix, lambda path: pd.read_excel(path, dtype={"id": str}, engine="openpyxl"))(path)
    assert list(rows["id"]) == ["007", "008", "009", "010", "011"]
    np.testing.assert_allclose(rows["risk"], crimetrics.load(model("unit")).predict(ratings), atol=1e-12)
    if suffix == "xlsx":
        cell = openpyxl.load_workbook(path).active["G2"]
        assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_an_absent_column_stops_it(cli, model, people, tmp_path):
    people.drop(columns=["H2", "H4"]).to_csv("new.csv", index=False)
    finished = cli("score", model("unit"), "new.csv", "--to", "out.csv")
    assert finished.code == 2
    assert 'no column "H2", "H4"' in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]
    with pytest.raises(InputError, match='no column "H2", "H4"'):
        crimetrics.load(model("unit")).predict("new.csv")


def test_the_input_is_never_replaced(cli, model, ratings):
    assert cli("score", model("unit"), ratings, "--to", ratings, "--overwrite").code == 2
    assert ratings.read_text(encoding="utf-8") == RATINGS


@pytest.mark.parametrize(
    ("change", "reason", "flag"),
    [
        ({"offence": "arson"}, 'offence = "arson" is an unseen category', ""),
        ({"need": "very high"}, 'need = "very high" is not an allowed value', ""),
        ({"sex": None}, "sex is missing", ""),
        ({"age": "old"}, 'age = "old" is not a usable number', ""),
        ({"age": np.inf}, 'age = "inf" is not a usable number', ""),
        ({"age": 1e300}, 'age = "1e+300" is not a usable number', ""),
        ({"age": 999}, 'age = "999" looks like a code for missing', ""),
        ({"priors": 99}, 'priors = "99" looks like a code for missing', ""),
        ({"priors": -1}, 'priors = "-1" looks like a code for missing', ""),
        ({"age": 77}, "", "age is outside the range that it was built on, 18 to 69"),
        ({"priors": -5}, 'priors = "-5" is not plausible: the study had 0 to 15', ""),
        ({"age": 367}, 'age = "367" is not plausible: the study had 18 to 69', ""),
        ({"age": 0}, 'age = "0" is not plausible: the study had 18 to 69', ""),
        ({"priors": 5000}, 'priors = "5000" is not plausible: the study had 0 to 15', ""),
        ({"priors": 120}, "", "priors is outside the range that it was built on, 0 to 15"),
        ({"age": 15}, "", "age is outside the range that it was built on, 18 to 69"),
        ({"age": 95}, "", "age is outside the range that it was built on, 18 to 69"),
        ({"age": np.nan}, "", "age is missing, and was imputed"),
        ({"sex": " MALE ", "need": "medium"}, "", ""),
    ],
)
@pytest.mark.parametrize("name", ["logistic", "gbm"])
def test_what_the_model_does_not_know_is_never_guessed(name, change, reason, flag, model):
    person = {"age": 30, "priors": 2, "sex": "male", "offence": "theft", "need": "moderate"}
    frame = pd.DataFrame([person, person | change], index=["a", "b"])
    rows = crimetrics.score(model(name), frame).rows
    assert (rows.loc["b", "reason"], rows.loc["b", "flags"]) == (reason, flag)
    assert list(rows["risk"].isna()) == [False, bool(reason)]
    np.testing.assert_allclose(crimetrics.load(model(name)).predict(frame), rows["risk"], atol=1e-12)
    if not (reason or flag):
        assert rows.loc["b", "risk"] == pytest.approx(rows.loc["a", "risk"], abs=1e-12)


@given(
    st.lists(st.lists(st.sampled_from([0, 1, 2, 0, 1, 2, 3, 0.5, None]), min_size=5, max_size=5), min_size=1)
)
def test_predict_and_score_agree_whatever_the_types(model, rows):
    frame = pd.DataFrame(rows, columns=["H1", "H2", "H3", "H4", "H5"], dtype=float)
    frame.loc[len(frame)] = 0
    instrument, scored = crimetrics.load(model("nuffield")), crimetrics.score(model("nuffield"), frame).rows
    unscorable = frame.isin([3, 0.5]).any(axis=1) | (frame.isna().sum(axis=1) > 1)
    assert list(scored["risk"].isna()) == list(scored["reason"] != "") == list(unscorable)
    for form in (
        frame,
        frame.convert_dtypes(),
        frame.astype("str"),
        pl.from_pandas(frame),
        frame.iloc[:, ::-1],
    ):
        np.testing.assert_allclose(instrument.predict(form), scored["risk"], atol=1e-12)


@pytest.mark.parametrize("name", ["knn", "svm-rbf", "nnet", "forest", "stack"])
def test_a_wild_number_is_refused_without_overflow(name, model, people):
    rows = crimetrics.score(model(name), people[:3].assign(age=[1e15, 1e40, 1e90])).rows
    assert rows["risk"].isna().all()
    assert rows["reason"].str.contains("is not plausible").all()


def test_no_rows_give_no_risks(model, people):
    assert crimetrics.load(model("forest")).predict(people[:0]).shape == (0,)


def test_missing_codes_are_remembered_from_the_study(tmp_path):
    rng = np.random.default_rng(0)
    cohort = pd.DataFrame({"age": rng.integers(18, 60, 300), "priors": rng.poisson(2, 300)})
    cohort["y"] = rng.random(300) < cohort["priors"] / 6
    cohort.loc[:20, "age"] = 99
    options = {"models": ["logistic"], "folds": 2, "repeats": 1, "jobs": 1}
    crimetrics.compare(cohort, outcome="y", predictors="age,priors", missing="age=99", **options).save(
        tmp_path
    )
    new = pd.DataFrame({"age": [99, np.nan], "priors": 40})
    rows = crimetrics.score(tmp_path, new).rows
    assert rows["flags"][0] == rows["flags"][1]
    assert rows["flags"][0].startswith("age is missing, and was imputed; priors is outside")
    np.testing.assert_array_equal(crimetrics.load(tmp_path).predict(new), rows["risk"][[1, 1]])
    assert "age is outside" in crimetrics.score(tmp_path, new, missing="none").rows["flags"][0]


def test_an_undeclared_code_is_scored_only_once_the_user_has_settled_it(model, people):
    people, instrument = people.dropna()[:1].assign(age=99), crimetrics.load(model("logistic"))
    assert "--missing" in crimetrics.score(model("logistic"), people).summary()
    assert np.isnan(instrument.predict(people.astype(str)))
    assert instrument.predict(people, missing="age=99") == instrument.predict(people.assign(age=np.nan))
    assert instrument.predict(people, missing="none") == pytest.approx(
        instrument.predict(people.assign(age=99 + 1e-9))
    )


def test_two_valued_numbers_and_rare_categories(model):
    person = {"male": 1, "site": "a", "age": 30}
    changes = [{}, {"male": 2}, {"male": 0.5}, {"site": "rare"}]
    frame = pd.DataFrame([person | change for change in changes])
    rows = crimetrics.score(model("coded"), frame).rows
    assert list(rows["reason"]) == ["", *(f'male = "{v}" is not an allowed value' for v in (2, 0.5)), ""]
    assert list(rows["flags"].str.contains("site is a rare category")) == [False, False, False, True]
    np.testing.assert_allclose(crimetrics.load(model("coded")).predict(frame), rows["risk"], atol=1e-12)


def test_nothing_known_is_not_scored(model):
    frame = pd.DataFrame({"male": [None, 1], "site": None, "age": [-9, None]})
    assert list(crimetrics.score(model("coded"), frame).rows["reason"]) == ["every value is missing", ""]
    assert list(np.isnan(crimetrics.load(model("coded")).predict(frame))) == [True, False]


def test_our_bands_can_be_validated(model, people):
    rows = crimetrics.score(model("logistic"), people).rows
    rows["y"] = rows["risk"] > 0.36
    assert {"well below average", "well above average"} <= set(rows["band"])
    assert crimetrics.validate(rows, outcome="y", score="band").to_dict()["scores"]["band"]["auc"] > 0.95


def test_labelled_ratings_are_matched_by_label_before_code(tmp_path):
    def spss(frame, name, labels):
        pyreadstat.write_sav(frame, tmp_path / name, variable_value_labels=dict.fromkeys("ab", labels))
        return tmp_path / name

    rng = np.random.default_rng(0)
    cohort = pd.DataFrame(rng.integers(1, 4, (120, 2)), columns=["a", "b"]).assign(y=np.arange(120) % 2)
    study = spss(cohort, "study.sav", {1: "No", 2: "Maybe", 3: "Yes"})
    crimetrics.weigh(study, outcome="y", items="a,b", methods=["unit"], repeats=1, jobs=1).save(tmp_path)

    def totals(data):
        return list(crimetrics.score(tmp_path, data).rows["score"].fillna(-1))

    assert totals(pd.DataFrame({"a": [1, 3, 0], "b": ["no", "yes", "no"]})) == [2, 6, -1]
    recoded = pd.DataFrame({"a": [0, 2, 3], "b": [0, 2, 0]})
    assert totals(spss(recoded, "new.sav", {0: "No", 1: "Maybe", 2: "Yes", 3: "Refused"})) == [2, 6, -1]


@pytest.mark.parametrize(
    "name", ["unit", "nuffield", "multivariate", "logistic", "gam", "mars", "logitboost"]
)
def test_the_parts_of_an_additive_model_sum_exactly(name, model, people):
    result = crimetrics.score(model(name), people, explain=True)
    rows = result.rows.dropna(subset="risk")
    total = rows["start"] + rows.filter(like="part_").sum(axis=1)
    np.testing.assert_allclose(total, rows["score" if "score" in rows else "logit"], rtol=0, atol=1e-12)
    if "logit" in rows:
        np.testing.assert_allclose(1 / (1 + np.exp(-total)), rows["risk"], rtol=0, atol=1e-12)
        assert rows.groupby("priors")["part_priors"].std().max() < 1e-12
    assert "exactly" in result.notes[0]


def test_other_models_say_what_cannot_be_traced(model, people):
    people = people.dropna()
    result = crimetrics.score(model("network"), people, explain=True)
    lowered = result.rows["risk"] - crimetrics.load(model("network")).predict(people.assign(H5=2))
    np.testing.assert_allclose(result.rows["whatif_H5"], lowered, atol=1e-12)
    assert "cannot be split" in result.notes[0]
    assert "part_age" not in crimetrics.score(model("forest"), people, explain=True).rows


@pytest.mark.parametrize(
    ("meaning", "theirs"),
    [
        ("risk", lambda rows: rows["risk"].round(3)),
        ("risk", lambda rows: rows["risk"].astype("float32")),
        ("percent", lambda rows: (100 * rows["risk"]).round()),
        ("score", lambda rows: rows["score"]),
        ("band", lambda rows: rows["band"].str.upper()),
    ],
)
def test_check_finds_the_rows_that_differ(meaning, theirs, cli, model, people):
    people["theirs"] = theirs(crimetrics.score(model("unit"), people).rows)
    people.to_csv("good.csv", index=False)
    check = cli("score", model("unit"), "good.csv", "--check", "theirs", "--json").json()["check"]
    assert (check["compared_with"], check["differing"]) == (meaning, 0)

    first, second, third = people.dropna().index[:3]
    people.loc[first, "H1"] = 0 if people.loc[first, "H1"] else 2
    people.loc[first, "H2"] = people.loc[first, "H4"] = people.loc[first, "H1"]
    people.loc[second, "theirs"] = None
    people.loc[third, ["H1", "H2"]] = None
    people.to_csv("bad.csv", index=False)
    assert cli("score", model("unit"), "bad.csv", "--check", "theirs").code == 1
    result = crimetrics.score(model("unit"), "bad.csv", check="theirs")
    assert [row - 2 for row in result.to_dict()["check"]["rows"]] == [first, second, third]
    assert list(np.flatnonzero(result.rows["differs"] == "yes")) == [first, second, third]


def test_no_report_holds_one_persons_result(model, people):
    people["theirs"] = 0.123456
    result = crimetrics.score(model("logistic"), people.dropna()[:1], check="theirs")
    risk, band = result.rows.iloc[0][["risk", "band"]]
    assert result.to_dict()["check"]["rows"] == [1]
    for text in (result.to_json(), result.to_html(), result.summary()):
        assert not any(own in text for own in ("0.1234", str(risk)[:6], f"{risk:.1%}", band))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_empty_rows_keep_their_places(suffix, cli, model, people):
    people = people.dropna()[:8].reset_index(drop=True)
    spaced = people.set_axis([1, 2, 5, 6, 7, 8, 9, 11]).reindex(range(12))
    spaced.to_csv("new.csv", index=False) if suffix == "csv" else spaced.to_excel("new.xlsx", index=False)
    found = cli("score", model("logistic"), f"new.{suffix}", "--to", "out.csv", "--json").json()
    rows, instrument = pd.read_csv("out.csv"), crimetrics.load(model("logistic"))
    assert (found["n"], found["scored"], found["empty_rows"]) == (8, 8, 4)
    assert list(rows.index[rows["reason"] == "the row is empty"]) == [0, 3, 4, 10]
    np.testing.assert_allclose(rows["risk"], instrument.predict(spaced), atol=1e-12)
    np.testing.assert_allclose(rows["risk"], instrument.predict(f"new.{suffix}"), atol=1e-12)


def test_check_catches_a_slightly_wrong_coefficient_and_keeps_their_column(model, people):
    people["risk"] = crimetrics.load(model("logistic")).predict(people.assign(age=people["age"] * 1.001))
    result = crimetrics.score(model("logistic"), people, check="risk")
    assert result.tally.check.differing > 20
    assert result.rows["risk"].equals(people["risk"])
    assert "risk_2" in result.rows
    assert "risk_2" in result.notes[0]
    assert crimetrics.score(model("logistic"), people, check="risk", tolerance=0.1).exit_code == 0


def test_memory_does_not_grow_with_the_length_of_a_csv(model, people, tmp_path, monkeypatch):
    monkeypatch.setattr("crimetrics.data.sources.delimited.BLOCK_ROWS", 1_000)
    header, body = people.to_csv(index=False, lineterminator="\n").split("\n", 1)

    def peak(copies):
        (tmp_path / "new.csv").write_text(f"{header}\n{body * copies}")
        tracemalloc.start()
        result = crimetrics.score(model("unit"), tmp_path / "new.csv", to=tmp_path / "o.csv", overwrite=True)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.tally.rows == len(pd.read_csv(tmp_path / "o.csv")) == copies * len(people)
        return most

    peak(1)
    # Both files are longer than the reader's buffers.
    assert peak(600) < 1.1 * peak(200)


def test_the_history_rules_are_found_in_capitals_too(model, people, tmp_path):
    saved = crimetrics.load(model("logistic"))
    basis = replace(saved.basis, history_rules="convictions")
    (tmp_path / "model.crimetrics").write_bytes(to_bytes(replace(saved, basis=basis)))
    with pytest.raises(InputError, match="Run history again"):
        crimetrics.score(tmp_path, people.assign(HISTORY_RULES="arrests"))


def test_an_answer_is_not_said_to_be_another_with_the_same_points(tmp_path):
    (path := tmp_path / "own.toml").write_text(
        'title = "t"\noutcome = "y"\npopulation = "Invented."\n[logistic]\nintercept = 0\nslope = 1\n'
        "[items]\nH1 = { points = { 1 = 0, 2 = 0, 3 = 4 } }\n"
    )
    result = crimetrics.score(path, pd.DataFrame({"H1": [1, 2, 3] * 3}))
    assert list(result.rows["score"][:3]) == [0, 0, 4]
    assert not any("were read as" in note for note in result.notes)
