import contextlib
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import crimetrics
from crimetrics import InputError


def study(data, score="total", **options):
    return crimetrics.validate(data, outcome="y", score=score, **options)


def numbers(data, score="total", **options):
    return study(data, score, **options).to_dict()["scores"][score]


def intervals(content, path=""):
    """Every interval in a result's JSON, by its path."""
    pairs = enumerate(content) if isinstance(content, list) else content.items()
    for key, value in pairs:
        if str(key).endswith("ci") and value:
            yield f"{path}/{key}", value[1] - value[0]
        elif str(key).endswith("_low") and value is not None:
            yield f"{path}/{key}", content[key.replace("_low", "_high")] - value
        elif isinstance(value, dict | list):
            yield from intervals(value, f"{path}/{key}")


def test_the_command_writes_a_report_and_the_promised_keys(cli, cohort, tmp_path):
    cohort.to_csv("cohort.csv", index=False)
    options = "--outcome y --score risk,rating --cutoff 0.4,rating=high --by sex --time when --horizon 0.5"
    finished = cli("validate", "cohort.csv", *options.split())
    assert finished.out.startswith("risk has an AUC of")
    assert "Calibration by sex" in (tmp_path / "validate/report.html").read_text(encoding="utf-8")
    result = json.loads((tmp_path / "validate/result.json").read_text(encoding="utf-8"))
    assert {"a", "b", "n", "difference", "ci", "p"} <= result["comparisons"][0].keys()
    for found in (result["scores"]["risk"], result["scores"]["risk"]["groups"]["female"]):
        values = [found[key] for key in ("n", "auc", "auc_ci", "c_index")]
        values += [found["cutoff"][key] for key in ("sensitivity", "specificity", "ppv", "npv")]
        values += [found["calibration"][key] for key in ("eo", "eo_ci", "intercept", "slope", "brier")]
        assert None not in values
    assert result["scores"]["rating"]["calibration"] is None


def test_words_are_ordered_by_meaning_or_by_levels(cohort):
    steps = cohort.rating.map({"low": 0, "moderate": 1, "high": 2})
    expected = numbers(cohort.assign(rating=steps), "rating", cutoff=2)
    colours = cohort.assign(rating=np.array(["green", "amber", "red"])[steps])
    for found in (
        numbers(cohort, "rating", cutoff="High"),
        numbers(colours, "rating", cutoff="red", levels="green,amber,red"),
    ):
        assert (found["auc"], found["cutoff"]) == (expected["auc"], expected["cutoff"])


def test_a_number_is_no_cutoff_for_words(cohort):
    result = study(cohort, "total,rating", cutoff=1)
    assert result.scores["rating"].overall.cutoff is None
    assert any("no cut-off for rating" in note for note in result.notes)


def test_a_yes_no_rating_gets_its_one_cutoff_and_no_calibration(cohort):
    found = numbers(cohort.assign(total=(cohort.total > 10).astype(int)))
    assert found["cutoff"]["ppv"] == pytest.approx(cohort.y[cohort.total > 10].mean())
    assert found["calibration"] is None


def test_risks_in_per_cent_and_the_poisson_interval(cohort):
    plain = numbers(cohort, "risk")["calibration"]
    found = numbers(cohort.assign(risk=100 * cohort.risk), "risk", percent="risk", eo_interval="poisson")[
        "calibration"
    ]
    assert found["slope"] == pytest.approx(plain["slope"])
    assert found["eo_ci"][1] == pytest.approx(plain["eo"] * np.exp(1.96 / np.sqrt(cohort.y.sum())))


def test_per_cent_holds_only_for_the_scores_named_and_for_their_cutoffs(cohort):
    data = cohort.assign(risk=100 * cohort.risk)
    scores = study(data, "total,risk", percent="risk", cutoff="risk=40%").scores
    assert scores["total"].overall.expected is None
    assert scores["risk"].overall.flagged == (cohort.risk >= 0.4).mean()


@pytest.mark.parametrize(
    ("named", "plain", "score"),
    [
        ("a,b=8 points,c=13 points", "8,13", "total"),
        ({"a": 0, "b": 8, "c": 13}, "8 points,13 points", "total"),
        (["a,b=20%", "c=50%"], "0.2,0.5", "risk"),
    ],
)
def test_bands_may_be_named_as_for_an_instrument(cohort, named, plain, score):
    found = study(cohort, "total,risk", bands=named).to_dict()["scores"]
    expected = numbers(cohort, score, bands=plain)["bands"]
    assert found.pop(score)["bands"] == [each | {"band": "abc"[at]} for at, each in enumerate(expected)]
    assert {band["band"] for other in found.values() for band in other["bands"]} == {""}


def test_named_bands_of_a_protective_score_count_downwards(cohort):
    bands = numbers(cohort.assign(total=20 - cohort.total), reverse="total", bands="low,high=7")["bands"]
    assert [(each["band"], each["scores"]) for each in bands] == [("low", "8 or more"), ("high", "7 or less")]


def test_a_bin_with_one_risk_is_named_with_few_digits(cohort):
    risks = np.array([0.2531072, 0.5171234, 0.5174321])[cohort.index % 3]
    bands = numbers(cohort.assign(risk=risks), "risk")["bands"]
    assert [band["scores"] for band in bands] == ["0.253", "0.5171", "0.5174"]


def test_the_order_of_scores_changes_no_fold(cohort):
    first, second = (study(cohort, names).scores["total"] for names in ("total,rating", "rating,total"))
    assert first.net_benefit.tolist() == second.net_benefit.tolist()


def test_the_tripod_table_follows_the_options(cohort):
    plain, full = study(cohort).document.tripod, study(cohort, "risk", by="sex").document.tripod
    assert full.keys() - plain.keys() == {"14"}
    assert ["recalibration" in each["24"] for each in (plain, full)] == [False, True]


def test_a_reversed_score_is_reported_and_never_flipped(cohort):
    result = study(cohort.assign(risk=1 - cohort.risk, total=-cohort.total), "total,risk")
    found = result.to_dict()["scores"]
    assert found["total"]["reversed"]
    assert found["total"]["auc"] == pytest.approx(1 - numbers(cohort)["auc"])
    assert "is reversed" in result.document.answer[0]
    assert result.scores["total"].net_benefit is None
    assert all(each["slope"] > 0 for each in found["risk"]["recalibration"])
    assert all(each.auc_gain is None for each in result.added_value)


def test_each_score_uses_its_own_rows_and_a_pair_those_with_both(cohort):
    holed = cohort.assign(
        total=cohort.total.mask(cohort.index < 40), rating=cohort.rating.mask(cohort.index % 10 == 0)
    )
    result = study(holed, "total,rating").to_dict()
    assert (result["n"], result["scores"]["total"]["n"], result["scores"]["rating"]["n"]) == (596, 560, 540)
    assert result["comparisons"] == study(holed.dropna(), "total,rating").to_dict()["comparisons"]


def test_the_order_of_rows_changes_nothing(cohort):
    options = {"by": "sex", "cutoff": 10, "time": "when", "horizon": 0.7}
    first, second = (
        study(each, "total,risk,rating", **options)
        for each in (cohort, cohort.sample(frac=1, random_state=1))
    )
    assert first.to_dict()["tables"] == second.to_dict()["tables"]


def test_repeated_people_widen_every_interval(cohort):
    censored = cohort.assign(when=np.minimum(cohort.when, np.linspace(0.3, 3, 600)), person=cohort.index)
    censored["y"] = censored.when == cohort.when
    copies = pd.concat([censored] * 4)
    options = {"score": "risk,rating", "by": "sex", "cutoff": "0.4,rating=high", "time": "when", "horizon": 1}
    naive, clustered = (study(copies, id=ids, **options).to_dict() for ids in ("none", "person"))
    for result in (naive, clustered):
        # Sparse scores pool by people, so these rows differ; their intervals are made as the bands' are.
        result["tables"] = {
            name: rows
            for name, rows in result["tables"].items()
            if name not in ("norms", "cutoffs", "risk_over_time")
        }
    narrow, wide = dict(intervals(naive)), dict(intervals(clustered))
    assert len(narrow) > 150
    assert {path for path in narrow if "over_time" not in path and wide[path] < 1.5 * narrow[path]} == set()


def test_recalibration_recovers_a_known_distortion_and_gains_nothing_otherwise(make_cohort):
    data = make_cohort(20_000)
    logit = np.log(data.risk / (1 - data.risk))
    _, both = numbers(data.assign(risk=1 / (1 + np.exp(-2 * logit - 1))), "risk")["recalibration"]
    assert (both["intercept"], both["slope"]) == pytest.approx((-0.5, 0.5), abs=0.04)
    assert both["change_ci"][1] < -0.01
    changes = [numbers(make_cohort(100, seed), "risk")["recalibration"][1]["change"] for seed in range(30)]
    # Judged on the rows that it was fitted to, the change would be below 0.
    assert np.mean(changes) > 0


def test_added_value_agrees_with_statsmodels_and_is_nil_for_a_noisy_copy(make_cohort):
    data = make_cohort(5000)
    data["noisy"] = data.total + np.random.default_rng(1).normal(0, 5, len(data))
    noisy, total = study(data, "total,noisy").added_value
    columns = data[["total", "noisy"]]
    fit = sm.Logit(data.y, sm.add_constant(columns / columns.std(ddof=0))).fit(disp=False)
    assert total.odds_ratio.ci == pytest.approx(np.exp(fit.conf_int().loc["total"]).tolist())
    assert noisy.p == pytest.approx(fit.pvalues["noisy"])
    assert abs(noisy.auc_gain) < 0.003 < 0.05 < total.auc_gain


def test_local_norms_count_everyone_and_show_nobody(cohort):
    small = cohort.head(70).assign(total=lambda rows: rows.total.mask(rows.index == 0, 37))
    result = study(small, cutoff=12, bands="8,14")
    norms, flagged = result.tables["norms"], result.tables["cutoffs"]["flagged"] * 70
    assert (norms.n.sum(), norms.events.sum()) == (70, small.y.sum())
    assert norms.n.min() >= 5
    assert flagged.tolist() == pytest.approx((70 - norms.n.cumsum())[:-1].tolist())
    assert norms.scores.iloc[-1].endswith("or more")
    assert result.tables["bands"].scores.tolist() == ["7 or less", "8 to 13", "14 or more"]
    assert norms.percentile[0] == norms.n[0] / 2 / 70


def test_small_groups_are_pooled_and_a_missing_value_is_a_group(cohort):
    site = np.repeat(["big", "mid", None, "few", "one"], [400, 150, 39, 9, 2])
    found = numbers(cohort.assign(site=site), by="site", reference="MID")
    sizes = {name: group["n"] for name, group in found["groups"].items()}
    assert sizes == {"big": 400, "mid": 150, "(missing)": 39, "(small groups)": 11}
    assert numbers(cohort.assign(site=site), by="site", reference="site=mid") == found
    gap = found["groups"]["big"]["vs_reference"]["auc"]
    assert gap == pytest.approx(found["groups"]["big"]["auc"] - found["groups"]["mid"]["auc"])


def test_a_group_is_small_if_few_of_its_people_have_the_score(cohort):
    data = cohort.assign(risk=cohort.risk.mask((cohort.sex == "female") & (cohort.index > 5)))
    scores = study(data, "total,risk", by="sex").to_dict()["scores"]
    assert (list(scores["total"]["groups"]), list(scores["risk"]["groups"])) == (
        ["female", "male"],
        ["male"],
    )


def test_a_group_without_events_has_nulls_with_reasons(cohort):
    result = study(cohort.assign(y=cohort.y * (cohort.sex == "male")), "risk", by="sex", cutoff=0.4)
    women = result.to_dict()["scores"]["risk"]["groups"]["female"]
    assert [women["auc"], women["cutoff"]["sensitivity"], women["calibration"]["eo"]] == [None] * 3
    assert sum(note.startswith("risk in female") for note in result.notes) >= 3


@pytest.mark.parametrize("recall", [0, 0.2])
def test_measures_at_the_horizon_are_those_of_complete_follow_up(make_cohort, recall):
    data = make_cohort(40_000)
    end = np.random.default_rng(2).exponential(1.5 * np.exp(-recall * (data.total - 10)))
    seen = data.assign(y=data.when <= end, when=np.minimum(data.when, end))
    truth, result = numbers(data, "risk", cutoff=0.5), study(seen, "risk", cutoff=0.5, time="when", horizon=1)
    found = result.to_dict()["scores"]["risk"]
    assert found["auc"] == pytest.approx(truth["auc"], abs=0.008)
    assert found["cutoff"]["ppv"] == pytest.approx(truth["cutoff"]["ppv"], abs=0.02)
    assert found["calibration"]["eo"] == pytest.approx(1, abs=0.02)
    assert (abs(result.cohort.crude - truth["observed"]) > 0.03) == bool(recall)


def test_times_may_come_from_two_columns(cohort):
    whole = cohort.assign(when=np.minimum(cohort.when, 1))
    split = cohort.assign(when=cohort.when * cohort.y, until=1)
    assert numbers(split, time="when", followed="until") == numbers(whole, time="when")
    with pytest.raises(InputError, match="--followed"):
        study(split, time="when")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 1}, "--horizon needs --time"),
        ({"time": "when", "horizon": 1e6}, "Nobody was followed"),
        ({"time": "when", "horizon": 0}, "Nobody had the event"),
        ({"time": "minus"}, "cannot be negative"),
        ({"cutoff": "high"}, "not on the scale"),
        ({"cutoff": "totl=3"}, "not a --score"),
        ({"cutoff": [3, 4]}, "several cut-offs"),
        ({"cutoff": "3,4"}, "several cut-offs"),
        ({"bands": list(range(1, 19))}, "more than 12 bands"),
        ({"bands": "low,high=20%"}, "fits no score"),
        ({"bands": "low,mid=9,high=5"}, "fits no score"),
        ({"bands": "totl=5,8"}, "not a --score"),
        ({"score": "rating", "cutoff": 1}, "one of"),
        ({"score": "y"}, "both --outcome and in --score"),
        ({"score": "sex"}, "--levels"),
        ({"score": "minus", "percent": "minus"}, "from 0 to 100"),
        ({"percent": "risk"}, "not a --score"),
        ({"score": "risk", "percent": "risk"}, "already reads as risks"),
        ({"by": "sex", "reference": "men"}, "not a group"),
    ],
)
def test_bad_options_get_a_message(cohort, options, message):
    with pytest.raises(InputError, match=message):
        study(cohort.assign(minus=cohort.when.where(cohort.index > 0, -0.5)), **options)


@settings(max_examples=80)
@given(
    st.integers(0, 10**6),
    st.integers(2, 40),
    st.sets(st.sampled_from(["by", "id", "time", "horizon", "cutoff"])),
)
def test_tiny_and_odd_samples_give_strict_json_or_a_message(seed, n, asked):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {name: rng.integers(0, rng.integers(1, 7), n) for name in ("total", "risk", "group", "when")}
    )
    data = data.assign(y=rng.random(n) < rng.random(), risk=data.risk / 5, person=rng.integers(0, n, n))
    data["total"] = data.total.mask(rng.random(n) < rng.random())
    options = {"by": "group", "id": "person", "time": "when", "horizon": 2, "cutoff": 0.5}
    with contextlib.suppress(InputError):
        result = study(data, "total,risk", **{key: options[key] for key in asked})
        content = json.loads(result.to_json())
        assert "None" not in result.summary()
        assert "nan" not in result.summary()
        for name, found in content["scores"].items():
            assert found["auc_ci"] or any(note.startswith(f"{name}:") for note in content["notes"])
