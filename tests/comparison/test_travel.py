import numpy as np
import pytest

import crimetrics
from crimetrics import InputError
from crimetrics.learners.catalog import learner


@pytest.fixture(scope="module")
def regions(cohort):
    """The north has a third of the odds of the other three regions."""
    region = np.resize(["north", "east", "south", "west"], 2400)
    frame = cohort(2400, lambda d: d.a + 0.5 * d.b - 0.5 - np.log(3) * (region == "north"))
    return frame.assign(region=region, year=2010 + np.arange(2400) // 400)


def test_a_condition_gives_what_a_column_of_train_and_test_gives(regions, run, figures):
    marked = regions.assign(part=np.where(regions.year >= 2014, "test", "train"))
    by_column = figures(run(marked))["models"]
    dated = regions.assign(released=[f"{year}-06-13" for year in regions.year])
    for split in ("year>=2014", "YEAR > 2013", "year=2014,2015", "released>=2014", "released>2013-12-31"):
        result = run(dated, split=split)
        assert figures(result)["models"] == by_column
        assert f"the 800 with {split} tested them" in result.document.basis
    assert figures(run(marked.rename(columns={"part": "set=test"}), split="set=test"))["models"] == by_column


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "year>=2030"}, "leaves no test rows"),
        ({"split": "year>=2000"}, "leaves no training rows"),
        ({"split": "year>="}, "Cannot read --split"),
        ({"split": "yeer>=2014"}, "yeer"),
        ({"split": "region=nord"}, "named in --split"),
        ({"split": "year"}, "year>=VALUE"),
        ({"site": "region"}, "leave out --split"),
        ({"site": "region", "split": None, "where": "region=north"}, "at least two sites"),
    ],
)
def test_what_cannot_be_split_is_named(regions, run, options, message):
    with pytest.raises(InputError, match=message):
        run(regions, **options)


def test_people_may_return_in_a_later_year(regions, run):
    result = run(regions.assign(person=np.arange(2400) % 2000), split="year>=2014", id="person")
    assert any("400 people in the test rows had a training row too" in note for note in result.notes)


def test_each_site_is_scored_by_a_fit_to_the_others(regions, risks):
    result, predicted = risks(regions, split=None, site="region", models="logistic,tree,stack")
    found = result.to_dict()["models"]["logistic"]
    assert list(found["sites"]) == ["east", "north", "south", "west"]
    assert found["sites"]["north"]["calibration"]["eo_ci"][0] > 1.3
    assert found["pooled"]["eo_q_p"] < 0.001 < 0.05 < found["pooled"]["q_p"]
    assert "The sites differ in E/O." in result.to_dict()["answer"]
    assert result.plot("sites").axes[0].get_title().startswith("I²")

    north = (regions.region == "north").to_numpy()
    alone = crimetrics.auc(regions.y[north], predicted.logistic[north])
    assert found["sites"]["north"]["auc_ci"] == pytest.approx(alone.ci)
    # Not even the tuning has seen the north's outcomes.
    turned = regions.assign(y=np.where(north, 1 - regions.y, regions.y))
    _, again = risks(turned, split=None, site="region", models="logistic,tree,stack")
    assert again.logistic[north].to_numpy() == pytest.approx(predicted.logistic[north], abs=1e-9)
    assert again["stack"][north].to_numpy() == pytest.approx(predicted["stack"][north], abs=1e-9)


def test_a_member_that_fails_at_a_later_site_does_not_stop_the_stack(cohort, run, monkeypatch):
    frame = cohort(2000, lambda d: 2 * d.a + 3.0 * (d.b * d.c > 0) + 2 * abs(d.c) - 3)
    frame["region"], fit = np.repeat(["a", "b", "c"], [900, 900, 200]), learner("mars").fit_rules

    def fail_without_the_last_site(columns, *arguments):
        return 1 / 0 if len(columns) == 1800 else fit(columns, *arguments)

    monkeypatch.setattr(learner("mars"), "fit_rules", fail_without_the_last_site)
    result = run(frame, split=None, site="region", models="logistic,tree,mars,stack", folds=2)
    assert (result.recommended, list(result.failed), result.kept) == ("stack", ["mars"], "stack")


def test_a_person_at_two_sites_never_trains_the_model_that_tests_them(regions, risks):
    frame = regions.assign(person=np.where(np.arange(2400) < 800, np.arange(2400) // 2, np.arange(2400)))
    north = (frame.region == "north").to_numpy()
    elsewhere = frame.person.isin(frame.person[north]).to_numpy() & ~north
    options = {"split": None, "site": "region", "id": "person"}
    _, first = risks(frame, **options)
    _, second = risks(frame.assign(y=np.where(elsewhere, 1 - frame.y, frame.y)), **options)
    assert second.logistic[north].to_numpy() == pytest.approx(first.logistic[north], abs=1e-9)
    assert not np.allclose(second.logistic[~north], first.logistic[~north], atol=0.01)


def test_sites_under_censoring_and_the_disclosure_rule():
    rows = crimetrics.simulate("censored", rows=1500).rows
    rows["site"] = ["tiny"] * 3 + list(np.resize(["a", "b", "c"], 1497))
    options = {"time": "months", "horizon": [12, 24], "models": "cox", "site": "site", "jobs": 1}
    result = crimetrics.compare(rows, outcome="y", predictors="age,log_convictions,total", **options)
    found = result.to_dict()["models"]["cox"]
    assert list(found["sites"]) == ["a", "b", "c"]
    assert sum(each["n"] for each in found["sites"].values()) == 1487
    assert found["pooled"]["eo_ci"][0] < 1 < found["pooled"]["eo_ci"][1]
    assert "tiny" not in result.to_html()
