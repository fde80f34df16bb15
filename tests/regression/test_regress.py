"""Unless said otherwise, reference values are from R's glm, survival and survey on the same rows."""

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthCoxPH, FirthLogisticRegression
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import crimetrics
from crimetrics.errors import InputError


@pytest.fixture
def frame(tied):
    columns = {"a": tied.a, "b": tied.b, "time": tied.time, "y": tied.event * 1, "w": 1 + tied.row % 4}
    return pd.DataFrame(columns).assign(site=np.array(list("xyz"))[tied.row // 7 % 3], person=tied.people)


def regress(data, *blocks, **options):
    return crimetrics.regress(data, block=blocks, **{"outcome": "y", "id": "none", **options}).to_dict()


def each(found, key):
    return [block[key] for block in found["blocks"]]


def last(found, key):
    return {term: own[key] for term, own in found["blocks"][-1]["coefficients"].items()}


def test_logistic_blocks(frame):
    found = regress(frame, "a", "b", "site", "a:site")
    assert each(found, "chi2") == approx([56.627180, 0.092330, 0.055743, 0.223554], abs=1e-6)
    assert (each(found, "df"), set(each(found, "test"))) == ([1, 1, 2, 2], {"likelihood ratio"})
    terms = found["blocks"][-1]["coefficients"]
    assert [terms["a:site[z]"][key] for key in ("estimate", "se", "p")] == approx(
        [-0.07103867315, 0.2046382334, 0.7284841]
    )
    assert terms["Intercept"]["se"] == approx(0.4010941071)
    assert regress(frame, "a", "b", "site", "a*site")["blocks"] == found["blocks"]


def test_cox_blocks(frame):
    found = regress(frame, "a", "b", "site", time="time")
    assert each(found, "chi2") == approx([157.08153, 1.05848, 0.47363], abs=1e-5)
    assert (each(found, "r2")[-1], each(found, "auc")[-1]) == approx((0.4127610989, 0.7918910832))
    assert found["proportional_hazards"]["overall"] == approx(0.9851883020)
    assert found["proportional_hazards"]["by_term"]["site"] == approx(0.8743048309)


def test_a_competing_event_ends_the_risk(frame):
    died = frame.assign(y=frame.y.mask((frame.y == 0) & (frame.w == 1), 2))
    result = crimetrics.regress(died, outcome="y", block="a,b", time="time", competing=2, id="none")
    assert result.to_dict()["blocks"] == regress(frame, "a,b", time="time")["blocks"]
    assert "cause-specific" in " ".join(result.document.methods)


def test_people_and_weights_get_design_based_errors_and_tests(frame):
    found = regress(frame, "a", "b,site", id="person", weights="w")
    assert list(last(found, "se").values()) == approx(
        [0.3681880411, 0.1355365538, 0.234416984, 0.4427132545, 0.4539703852]
    )
    assert np.log(last(found, "ratio_ci")["b"]) == approx([-0.7569695440, 0.1732987629])
    assert last(found, "p")["b"] == approx(0.2160922080)
    block = found["blocks"][1]
    assert (block["test"], block["chi2"]) == ("robust Wald", approx(1.627649216))
    assert block["p"] == approx(stats.f.sf(1.627649216 * 97 / (3 * 99), 3, 97))
    found = regress(frame, "a", "b,site", id="person", weights="w", time="time")
    assert list(last(found, "se").values()) == approx(
        [0.1177483433, 0.1665102390, 0.2484684643, 0.3149282549]
    )
    assert found["blocks"][1]["chi2"] == approx(3.602663209)


@pytest.mark.parametrize("time", [None, "time"])
def test_separation_gets_firths_estimate_and_the_penalised_test(time):
    """The reference is the package firthmodels."""
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {"age": rng.normal(30, 8, 90), "safe": (np.arange(90) < 15) * 1, "time": rng.random(90)}
    )
    data["y"] = (rng.random(90) < 0.6) * (1 - data.safe)
    found = regress(data, "age", "safe", time=time)
    columns, outcome = data[["age", "safe"]].to_numpy(), data.y.to_numpy()
    peer = (FirthCoxPH if time else FirthLogisticRegression)(backend="numpy")
    peer.fit(columns, (outcome == 1, data.time.to_numpy()) if time else outcome).lrt()
    assert each(found, "test") == ["likelihood ratio", "penalised likelihood ratio"]
    assert last(found, "estimate")["safe"] == approx(peer.coef_[1], abs=1e-4)
    assert [found["blocks"][1]["p"], last(found, "p")["safe"]] == approx([peer.lrt_pvalues_[1]] * 2, rel=1e-3)
    assert np.log(last(found, "ratio_ci")["safe"]) == approx(peer.conf_int(method="pl")[1], abs=2e-3)
    assert any("follows perfectly from safe" in note for note in found["notes"])
    # The plain sandwich would be several times too small here.
    weighted = regress(data.assign(w=rng.uniform(0.9, 1.1, 90)), "age", "safe", time=time, weights="w")
    assert last(weighted, "se")["safe"] == approx(last(found, "se")["safe"], rel=0.1)


def test_all_blocks_use_the_same_rows(frame):
    gapped = frame.assign(b=frame.b.mask(frame.w == 2))
    found = regress(gapped, "a", "b")
    assert (found["n"], found["rows"]["left_out"], found["missing"]) == (
        225,
        {"a predictor is missing": 75},
        {"b": 75},
    )
    assert found["blocks"][0] == regress(gapped.dropna(), "a")["blocks"][0]


def test_words_are_steps_or_categories_with_a_reference(frame):
    words = frame.assign(b=np.array(["low", "moderate", "high"])[frame.b.astype(int) % 3])
    assert last(regress(words, "b"), "ratio") == approx(
        last(regress(frame.assign(b=frame.b % 3), "b"), "ratio")
    )
    assert list(last(regress(words, "C(b)"), "p")) == ["Intercept", "b[moderate]", "b[high]"]
    usual, other = (
        regress(frame, "site"),
        regress(frame, "site", reference="site=Z", label={"site": "Prison"}),
    )
    assert last(other, "ratio")["site[x]"] == approx(1 / last(usual, "ratio")["site[z]"])
    assert (
        regress(frame, "a,site", reference="z")["blocks"]
        == regress(frame, "a,site", reference="site=z")["blocks"]
    )
    assert other["tables"]["coefficients"][2]["term"] == "Prison: y against z"


def test_no_ratio_gives_away_a_few_peoples_outcomes(frame):
    frame.loc[:2, "site"] = "a few"
    found = regress(frame, "a,site")
    assert last(found, "ratio")["site[a few]"] is None
    assert sum(ratio is not None for ratio in last(found, "ratio").values()) == 4
    assert not any("perfectly from site" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("blocks", "options", "message"),
    [
        (["a,b", "site", "B"], {}, r'Block 3 \("B"\) only repeats block 1'),
        (
            ["a", "b", "c"],
            {"derive": "c=a + b"},
            r'block 3 \("c"\), "c" follows exactly from a \(block 1\) and b',
        ),
        (["a,w"], {"where": "w=2"}, '"w" is the same in every row'),
        (["a:y"], {}, '"y" is both --outcome and in --block'),
        (["a", "bb"], {}, 'no column "bb", named in --block'),
        (["a,b"], {"reference": "a=1"}, r"write C\(a\)"),
        (["site"], {"reference": "site=q"}, 'no value "q"'),
        (["site"], {"reference": "q"}, "a value of no predictor"),
        (["C(a),C(w)"], {"reference": "1"}, "a value of a and w"),
        (["log(a)"], {}, "log1p"),
        (["C(a)*C(b)*site"], {"where": "person<12"}, "too few for"),
        ([], {}, "--block is needed"),
        (["a"], {"competing": 2}, "needs --time"),
    ],
)
def test_what_cannot_be_fitted_is_named(frame, blocks, options, message):
    with pytest.raises(InputError, match=message):
        regress(frame, *blocks, **options)


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.booleans())
def test_the_blocks_add_up_in_any_order_of_rows_and_blocks(seed, timed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(120, 3)), columns=list("abc")).assign(time=rng.integers(1, 9, 120))
    data["y"], time = (rng.logistic(data.a) > 0) * 1, "time" if timed else None
    one, other = (
        regress(data, "a", "b,c", time=time),
        regress(data[::-1].assign(a=1e4 * data.a), "c", "b", "a", time=time),
    )
    assert sum(each(one, "chi2")) == approx(sum(each(other, "chi2")))
    assert (each(one, "auc")[-1], sum(each(one, "r2_change"))) == approx(
        (each(other, "auc")[-1], each(other, "r2")[-1])
    )


def test_the_command_writes_a_report(cli, frame, tmp_path):
    frame.to_csv("people.csv", index=False)
    finished = cli(
        "regress", "people.csv", "--outcome", "y", "--block", "a,b", "--block", "site", "--id", "person"
    )
    assert finished.out.startswith("Block 1 (a and b) predicts y")
    assert "Block 2 (site) does not clearly add to it" in " ".join(finished.out.split())
    assert "clustered by person" in (tmp_path / "regress/report.html").read_text("utf-8")


def test_savry(shared):
    derive = {
        "historical": "sum(i0*, i10*, max_omitted=0)",
        "social": "sum(i11_peer_delinquency:i16_community_disorganization, max_omitted=0)",
        "individual": "sum(i17_negative_attitudes:i24_low_school_commitment, max_omitted=0)",
        "protective": "sum(p1_prosocial_involvement:p6_resilience, max_omitted=0)",
    }
    blocks = "historical,social,individual", "protective", "professional_rating"
    found = regress(
        shared / "data/recidivism/savry_catalonia.csv", *blocks, outcome="recid_2015", derive=derive
    )
    assert [found["n"], *each(found, "chi2")] == approx([855, 49.26563, 3.09357, 27.07644], abs=1e-5)
    rating = found["blocks"][2]["coefficients"]["professional_rating"]
    assert (rating["estimate"], rating["se"], each(found, "r2")[2]) == approx(
        (0.7559528, 0.1477023, 0.1209046), abs=1e-6
    )


def test_north_carolina_with_weights(shared):
    options = {"outcome": "RECID", "where": "FILE=1", "derive": "w=1 + 2 * WHITE", "weights": "w"}
    found = regress(shared / "data/recidivism/nc_1978.csv", "AGE + PRIORS", **options)
    assert (last(found, "estimate")["PRIORS"], last(found, "se")["PRIORS"]) == approx(
        (0.1818779, 0.0287338), abs=1e-6
    )


@pytest.mark.parametrize("time", [None, "time"])
def test_compare_shows_the_same_table(frame, time):
    options = {"outcome": "y", "id": "person", "time": time, "label": "a=Total"}
    models = {"models": "cox", "horizon": 9} if time else {"models": "logistic"}
    compared = crimetrics.compare(frame, predictors="a,b,site", repeats=1, jobs=1, **options, **models)
    ended = frame.assign(y=frame.y * (frame.time <= 9), time=frame.time.clip(upper=9)) if time else frame
    expected = crimetrics.regress(ended, block="a,b,site", **options).tables["coefficients"]
    pd.testing.assert_frame_equal(compared.tables["coefficients"], expected)
