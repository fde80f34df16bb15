import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

import crimetrics
from crimetrics.errors import InputError
from crimetrics.psychometrics.intraclass import intraclass
from crimetrics.psychometrics.layouts import wide_layout

ROWS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
SHROUT_FLEISS = pd.DataFrame(ROWS, columns=list("abcd"), dtype=float)
LONG = {"score": "value", "rater": "variable", "id": "index"}


def long(wide):
    return wide.reset_index().melt("index").sample(frac=1, random_state=0)


def iccs(result):
    return [each["estimate"] for each in result.to_dict()["icc"].values()]


def rated(n=80, k=2, seed=0):
    draw = np.random.default_rng(seed)
    return pd.DataFrame(np.digitize(draw.normal(size=(n, 1)) + draw.normal(0, 0.7, (n, k)), [-1, 0, 1]))


def test_shrout_and_fleiss_wide_and_long():
    expected = [0.1657418, 0.2897638, 0.7148407, 0.4427971, 0.6200505, 0.9093155]
    wide = crimetrics.reliability(SHROUT_FLEISS, raters="a:d")
    assert iccs(wide) == iccs(crimetrics.reliability(long(SHROUT_FLEISS), **LONG)) == pytest.approx(expected)
    found = wide.to_dict()
    assert found["icc"]["icc2"]["ci"] == pytest.approx([0.0187865, 0.7610844], abs=1e-7)
    assert "ICC(2,1) = 0.29" in found["answer"]
    pair = crimetrics.reliability(SHROUT_FLEISS, raters="a,d")
    assert pair.to_dict()["weighted_kappa"] == pytest.approx(0.6052632)


def test_gaps_and_changing_raters_agree_with_lme4():
    gapped = SHROUT_FLEISS.copy()
    gapped.loc[0, "b"] = gapped.loc[3, "d"] = np.nan
    assert iccs(crimetrics.reliability(gapped, raters="a:d"))[1] == pytest.approx(0.3491031, abs=2e-5)
    at = np.arange(120)
    person = at // 3
    rater = (person * 3 + at % 3 * (1 + person % 2)) % 7
    rows = pd.DataFrame(
        {"index": person, "variable": rater, "value": person * 7 % 11 + rater % 3 + at**2 * 5 % 13 % 4}
    )
    found = crimetrics.reliability(rows[(at % 7 != 2) & (at % 5 != 1)], **LONG)
    assert found.n == 40
    assert [*iccs(found)[:3], found.to_dict()["sem"]] == pytest.approx(
        [0.8149699, 0.8110124, 0.8719801, 1.5659759], abs=2e-6
    )


def test_people_with_raters_of_their_own_get_the_one_way_form():
    rows = long(SHROUT_FLEISS).assign(variable=[f"r{at}" for at in range(24)])
    found = crimetrics.reliability(rows, **LONG).to_dict()
    assert (found["recommended"], found["icc"]["icc2"]["estimate"]) == ("icc1", None)
    assert found["icc"]["icc1"]["estimate"] == pytest.approx(0.1657418)
    assert "each person had other raters" in found["answer"]


@given(st.integers(0, 999))
def test_kappas_and_their_errors_agree_with_statsmodels(seed):
    rows = rated(k=4, seed=seed).add_prefix("r")
    found = crimetrics.reliability(rows, raters="r0,r1", id="none").scores[0].kappas
    table = pd.crosstab(rows["r0"], rows["r1"]).to_numpy()
    for kappa, weights in ((found.plain, None), (found.linear, "linear"), (found.quadratic, "quadratic")):
        expected = inter_rater.cohens_kappa(table, wt=weights)
        assert kappa.estimate == pytest.approx(expected.kappa)
        if weights is None:
            assert kappa.se == pytest.approx(expected.std_kappa * (80 / 79) ** 0.5)
    fleiss = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(rows)[0])
    assert crimetrics.reliability(rows, raters="r*", id="none").to_dict()["kappa"] == pytest.approx(fleiss)


def test_words_share_one_scale_and_categories_get_kappa_alone():
    rows = rated().clip(upper=2).add_prefix("r").assign(r1=lambda rows: rows["r1"].replace(1, 0))
    expected = crimetrics.reliability(rows, raters="r*").to_dict()
    ordered, kinds = (
        crimetrics.reliability(rows.map(words.__getitem__), raters="r*").to_dict()
        for words in (["low", "moderate", "high"], ["theft", "arson", "fraud"])
    )
    assert ordered["icc"] == expected["icc"]
    assert kinds["kappa"] == pytest.approx(expected["kappa"])
    assert kinds["weighted_kappa"] is kinds["icc"]["icc1"]["estimate"] is None


def test_items_and_their_prorated_total_agree_in_both_layouts():
    base = rated(k=10).astype(float)
    first, second = (base.iloc[:, at::2].set_axis(range(5), axis=1).add_prefix("h") for at in (0, 1))
    first.loc[3, "h2"] = np.nan
    tall = pd.concat([first, second], keys=["a", "b"], names=["who", "person"]).reset_index()
    found = crimetrics.reliability(tall, items="h*", scale="Part=h0:h1", rater="who", id="person")
    assert list(found.to_dict()["scores"]) == ["Total", "Part", *first]
    sums = pd.DataFrame({"a": first.mean(axis=1) * 5, "b": second.sum(axis=1)})
    assert iccs(found) == pytest.approx(iccs(crimetrics.reliability(sums, raters="a,b")))
    wide = first.add_suffix("_a").join(second.add_suffix("_b"))
    side_by_side = crimetrics.reliability(wide, rater_items=["*_a", "*_b"], scale="Part=h0_a,h1_a")
    pd.testing.assert_frame_equal(*(each.tables["icc"].iloc[:, 1:] for each in (found, side_by_side)))


@given(st.integers(0, 9999), st.integers(4, 12), st.integers(2, 4), st.sampled_from([0, 0.3]), st.booleans())
def test_tiny_studies_give_numbers_or_reasons(seed, n, k, gaps, alike):
    draw = np.random.default_rng(seed)
    values = draw.integers(0, 3, (n, 1 if alike else k)) + np.zeros((n, k))
    values[2:][draw.random((n - 2, k)) < gaps], values[:2] = np.nan, [[0], [1]]
    found = crimetrics.reliability(pd.DataFrame(values).add_prefix("r"), raters="r*", id="none").to_dict()
    for each in found["icc"].values():
        assert each["ci"][0] <= each["estimate"] <= each["ci"][1] <= 1 if each["ci"] else found["notes"]
    assert not alike or found["icc"]["icc2"]["estimate"] == found["kappa"] == 1


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (SHROUT_FLEISS, {"raters": "a"}, '"a": it is the only rater'),
        (long(SHROUT_FLEISS[["b"]]), LONG, 'only rater is "b"'),
        (pd.concat([long(SHROUT_FLEISS)] * 2), LONG, "same person more than once"),
        (long(SHROUT_FLEISS).assign(value=1), LONG, '"value": every rating of it is the same'),
        (long(SHROUT_FLEISS), LONG | {"id": None}, "who was rated"),
        (SHROUT_FLEISS, {"rater_items": ["a,b", "c"]}, "2 columns and 1 column"),
    ],
)
def test_bad_input_is_named(rows, options, message):
    with pytest.raises(InputError, match=message):
        crimetrics.reliability(rows, **options)


def test_the_interval_for_raters_in_general_covers_with_two_raters():
    draw, covered = np.random.default_rng(0), []
    for _ in range(300):
        table = draw.normal(0, 2, (200, 1)) + draw.normal(0, 1, 2) + draw.normal(size=(200, 2))
        found = intraclass(wide_layout(200, ["a", "b"]).ratings(table.T.ravel()))
        covered.append(
            [each["icc2"].ci[0] < 4 / 6 < each["icc2"].ci[1] for each in (found.icc, found.for_any_raters)]
        )
    usual, general = np.mean(covered, axis=0)
    assert usual < 0.85 and 0.92 < general < 0.99
    alike = table - table.mean(axis=0) + [0, 0.2]
    result = crimetrics.reliability(pd.DataFrame(alike, columns=["a", "b"]), raters="a,b").to_dict()
    assert result["icc_for_any_raters"]["icc2"]["ci"][0] < 0.5 < result["icc"]["icc2"]["ci"][0]
    assert "for raters in general, it runs from" in result["answer"]


def test_raters_items_with_the_same_labels_on_other_codes_agree(tmp_path):
    first = rated(k=3).clip(upper=2).set_axis(["a1", "a2", "a3"], axis=1)
    both = first.join((first + 1).set_axis(["b1", "b2", "b3"], axis=1))
    labels = {name: dict(enumerate(["Low", "Moderate", "High"], int(name[0] == "b"))) for name in both}
    pyreadstat.write_sav(both, tmp_path / "two.sav", variable_value_labels=labels)
    result = crimetrics.reliability(tmp_path / "two.sav", rater_items=["a1:a3", "b1:b3"]).to_dict()
    assert [each["icc"]["icc2"]["estimate"] for each in result["scores"].values()] == [1] * 4


def labelled(path, rows, labels):
    pyreadstat.write_sav(rows, path / "rated.sav", variable_value_labels=labels)
    return path / "rated.sav"


def test_bare_numbers_are_matched_with_words_or_labels_only_where_they_clearly_can_be(tmp_path):
    codes = rated()[0].clip(upper=2)
    same, words = pd.DataFrame({"a": codes + 1, "b": codes + 1}), ["Low", "Moderate", "High"]
    in_words = same.assign(a=codes.map(words.__getitem__))
    for data in (in_words.assign(b=codes), labelled(tmp_path, same, {"a": dict(enumerate(words, 1))})):
        assert crimetrics.reliability(data, raters="a,b", id="none").to_dict()["kappa"] == 1
    turned = labelled(tmp_path, same, {"a": dict(enumerate(words[::-1], 1))})
    for data in (in_words, turned, same.assign(a=codes.map(["theft", "arson", "fraud"].__getitem__))):
        with pytest.raises(InputError, match=r'"b".*bare numbers'):
            crimetrics.reliability(data, raters="a,b", id="none")


def test_labelled_kinds_get_no_icc_from_their_codes(tmp_path):
    rows, kinds = rated().clip(upper=2).add_prefix("r"), {0: "theft", 1: "arson", 2: "fraud"}
    path = labelled(tmp_path, rows, dict.fromkeys(rows, kinds))
    found, plain = (crimetrics.reliability(each, raters="r*").to_dict() for each in (path, rows))
    assert (found["icc"]["icc2"]["estimate"], found["kappa"]) == (None, pytest.approx(plain["kappa"]))
    assert crimetrics.reliability(path, raters="r*", levels="up").to_dict()["icc"] == plain["icc"]
