import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import pearsonr
from sklearn.metrics import roc_auc_score

import crimetrics
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit

ITEMS = [f"H{number}" for number in range(1, 11)]
QUICK = {"outcome": "y", "items": "H*", "methods": "multivariate", "repeats": 2}


@pytest.fixture
def people():
    return crimetrics.simulate("checklist").rows.astype(dict.fromkeys(ITEMS, float))


def with_outcome(people, weights):
    chance = expit((people[ITEMS] - people[ITEMS].mean()).to_numpy() @ weights - 1)
    return people.assign(y=np.random.default_rng(1).random(len(people)) < chance)


def test_subsets_give_the_papers_rotations_in_its_order(people):
    found = crimetrics.weigh(people, outcome="y", items=ITEMS, subsets="subset").to_dict()["methods"]
    for index, validating in enumerate(["DE", "EA", "AB", "BC", "CD"]):
        held_out = people.subset.isin(list(validating))
        new, old = people[held_out], people[~held_out]
        model = sm.Logit(old.y, sm.add_constant(old[ITEMS])).fit(disp=0)
        scores = {"unit": new.total, "multivariate": model.predict(sm.add_constant(new[ITEMS]))}
        for method, score in scores.items():
            assert found[method]["rotations"][index]["auc"] == pytest.approx(roc_auc_score(new.y, score))
    for method in found.values():
        assert method["auc"] == pytest.approx(np.mean([rotation["auc"] for rotation in method["rotations"]]))


def test_the_papers_finding_appears_under_equal_weights(people):
    result = crimetrics.weigh(people, outcome="y", items="H1:H10")
    assert result.recommended == "unit"
    assert result.summary().startswith("Add the items up")
    shrinkage = {name: method.shrinkage for name, method in result.methods.items()}
    assert abs(shrinkage["unit"]) < 0.002 < 0.03 < shrinkage["multivariate"]
    assert len(result.methods["network"].rotations) == 50


def test_very_unequal_weights_are_worth_using():
    people = with_outcome(crimetrics.simulate("checklist", rows=3000).rows, [0, 1.5, 1, 0, 0, 0, 0, 0, 0, 0])
    result = crimetrics.weigh(people, **QUICK)
    assert result.recommended == "multivariate"
    assert result.summary().startswith("Weight the items")
    # In a sample this large, held-out rates are close to those counted directly.
    scores = result.weightings["multivariate"].rule.score(people[ITEMS].to_numpy(float))
    for row in result.tables["weighted_cutoffs"].itertuples():
        assert row.sensitivity == pytest.approx((scores[people.y] >= row.cutoff).mean(), abs=0.02)


def test_the_tables_give_the_score_that_the_kept_methods_cutoffs_refer_to(people):
    result = crimetrics.weigh(people, **QUICK, keep="shrunk")
    weights = result.tables["weights"].set_index("item").shrunk
    scores = people[ITEMS] @ weights[ITEMS] + weights["Constant"]
    assert result.instrument.scores(people[ITEMS].to_numpy().T) == pytest.approx(scores)
    for row in result.tables["weighted_cutoffs"].itertuples():
        assert row.flagged == pytest.approx((scores >= row.cutoff).mean())


def test_the_verbal_label_agrees_with_the_auc_as_printed(people):
    unit = crimetrics.weigh(people, **QUICK).methods["unit"]
    assert [replace(unit, auc=Estimate(auc)).label for auc in (0.6994, 0.6996)] == ["marginal", "modest"]


def test_the_report_is_true_to_the_options(people):
    result = crimetrics.weigh(people, outcome="y", items="H*", methods="unit", reverse="H7", repeats=1)
    page = result.to_html()
    assert "reversed on H7" in page
    assert "--reverse handicaps the unit sum on H7" in page
    for untrue in ("network", "Against the unit sum", "weighting helps", "mean rating", "Name items that"):
        assert untrue not in page


def test_unequal_ranges_and_rare_ratings_are_pointed_out(people):
    people = people.assign(H1=people.index % 10 + 1, H2=np.where(people.index < 3, 1, 2 * (people.index % 2)))
    notes = " ".join(crimetrics.weigh(people, **QUICK).notes)
    assert "1 to 10 (H1)" in notes
    assert "pooled with its neighbour" in notes and re.search(r"H2 = (0 \+ 1|1 \+ 2)", notes)


def test_item_and_cutoff_tables_match_direct_counts(people):
    result = crimetrics.weigh(people, **QUICK)
    item, expected = result.items[3], pearsonr(people.H4, people.y)
    assert (item.mean, item.sd) == pytest.approx((people.H4.mean(), people.H4.std()))
    assert (item.r, item.p) == pytest.approx((expected.statistic, expected.pvalue))
    rates = result.tables["levels"].query("item == 'H4'").rate
    assert rates.tolist() == pytest.approx(people.groupby("H4").y.mean().tolist())
    row, flagged = result.tables["cutoffs"].set_index("cutoff").loc[12], people.total >= 12
    assert row.sensitivity == pytest.approx(flagged[people.y == 1].mean())
    assert row.npv == pytest.approx(1 - people.y[~flagged].mean())


def test_no_cutoff_sets_apart_fewer_than_five_people(people):
    assert people.total.value_counts().min() < 5
    flagged = crimetrics.weigh(people, **QUICK).tables["cutoffs"].flagged * len(people)
    assert np.diff([0, *flagged[::-1], len(people)]).round().min() >= 5


def test_the_order_of_rows_and_columns_changes_nothing(people):
    shuffled = people.sample(frac=1, random_state=0)[people.columns[::-1]]
    first, second = (
        crimetrics.weigh(data, outcome="y", items="H*", repeats=1) for data in (people, shuffled)
    )
    for name, method in first.methods.items():
        assert second.methods[name].auc.ci == pytest.approx(method.auc.ci, abs=1e-9)


def test_only_the_seed_changes_the_draw(people):
    runs = [crimetrics.weigh(people, **QUICK, **options) for options in ({}, {}, {"seed": 1})]
    first, same, other = (run.methods["multivariate"].auc for run in runs)
    assert first == same != other


@pytest.mark.parametrize(
    "recode", [lambda item: item + 1, lambda item: item.map({0: "no", 1: "Partially", 2: "YES"})]
)
def test_other_codings_of_the_levels_give_the_same_aucs(people, recode):
    recoded = people.assign(**{name: recode(people[name]) for name in ITEMS})
    first, second = (crimetrics.weigh(data, outcome="y", items="H*", repeats=1) for data in (people, recoded))
    for name, method in first.methods.items():
        assert second.methods[name].auc.estimate == pytest.approx(method.auc.estimate)


def test_reverse_turns_a_protective_item_round(people):
    protective = people.assign(H7=2 - people.H7)
    assert any("H7" in note and "--reverse" in note for note in crimetrics.weigh(protective, **QUICK).notes)
    turned = crimetrics.weigh(protective, **QUICK, reverse="H7")
    assert turned.total.mean == pytest.approx(people.total.mean())


def test_omitted_items_are_prorated_up_to_the_limit(people):
    people.loc[:9, ["H1", "H2"]] = np.nan
    people.loc[10:12, ["H1", "H2", "H3"]] = np.nan
    result = crimetrics.weigh(people, **QUICK)
    assert (result.n, result.prorated) == (401, 10)
    assert result.to_dict()["rows"]["left_out"] == {"more than 2 items omitted": 3}
    assert result.total.mean == pytest.approx(10 * people[ITEMS].drop([10, 11, 12]).mean(axis=1).mean())
    assert crimetrics.weigh(people, **QUICK, max_omitted=0).n == 391


def test_id_keeps_copies_of_a_person_from_flattering_the_weights(people):
    noise = with_outcome(people, np.zeros(10)).head(120).reset_index(names="person")
    options = QUICK | {"repeats": 10}
    once = crimetrics.weigh(noise, **options)
    kept_together = crimetrics.weigh(pd.concat([noise] * 5), **options, id="person")
    split_apart = crimetrics.weigh(pd.concat([noise] * 5), **options, id="none")
    honest, together, leaked = (run.methods["multivariate"].auc for run in (once, kept_together, split_apart))
    assert abs(together.estimate - honest.estimate) < 0.03 < 0.08 < leaked.estimate - honest.estimate
    assert together.se == pytest.approx(honest.se, rel=0.15)
    assert kept_together.events_per_parameter == pytest.approx(once.events_per_parameter)
    assert kept_together.items[0].p == pytest.approx(once.items[0].p, abs=0.05)


def test_rare_levels_separation_and_constants_give_finite_explained_results(people):
    people = people.head(45).assign(H9=0.0, H10=lambda rows: 2.0 * (rows.y * rows.y.cumsum()).between(1, 4))
    people.loc[people.index[-5:], "y"] = 1
    result = crimetrics.weigh(people, outcome="y", items="H*", repeats=2, levels="0,1,2")
    notes = " ".join(result.notes)
    assert all(
        text in notes for text in ("below the 5:1", "H10", "Firth", "No correlation can be estimated for H9")
    )
    assert np.isfinite(result.tables["weights"].set_index("item").loc[ITEMS]).all(axis=None)
    assert all(method.auc.ci for method in result.methods.values())


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda rows: rows, ["--id", "nobody"], "nobody"),
        (lambda rows: rows.assign(H5=rows[ITEMS].sum(axis=1) - rows.H5), [], "sum of the other items"),
        (lambda rows: rows.assign(y=0), [], "only one value"),
        (lambda rows: rows.assign(y=(rows.index < 4) * 1), [], "too few events for five subsets"),
        (lambda rows: rows.assign(y=rows.y + 1), [], "--event"),
        (lambda rows: rows.assign(H3=rows.H3.mask(rows.index == 7, 9)), [], "row 9 (9)"),
        (lambda rows: rows.assign(subset=rows.index % 4), ["--subsets", "subset"], "five values"),
        (
            lambda rows: rows.assign(y=rows.y * (rows.subset != "B")),
            ["--subsets", "subset"],
            "subset B has no",
        ),
        (lambda rows: rows.assign(p=rows.index // 2), ["--subsets", "subset", "--id", "p"], "another subset"),
        (lambda rows: rows, ["--subsets", "subset", "--repeats", "3"], "cannot be repeated"),
        (lambda rows: rows, ["--subsets", "H1"], "both --subsets and in --items"),
        (lambda rows: rows, ["--methods", "nufield"], "Did you mean nuffield?"),
        (lambda rows: rows, ["--max-omitted", "10"], "below the number of items"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, tmp_path, people, change, flags, message):
    change(people).to_csv("ratings.csv", index=False)
    finished = cli("weigh", "ratings.csv", "--outcome", "y", "--items", "H1:H10", *flags)
    assert (finished.code, finished.out) == (2, "")
    assert message in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["ratings.csv"]


def test_the_papers_finding_holds_for_the_catalan_savry(cli, shared):
    file, items = (
        shared / "data/recidivism/savry_catalonia.csv",
        "i01_violence_history:i24_low_school_commitment",
    )
    found = cli("weigh", file, "--outcome", "recid_2015", "--items", items, "--json").json()
    assert found["recommended"] == "unit"
    assert found["methods"]["unit"]["auc"] == pytest.approx(0.636, abs=0.005)
    assert found["methods"]["multivariate"]["auc"] == pytest.approx(0.605, abs=0.01)
