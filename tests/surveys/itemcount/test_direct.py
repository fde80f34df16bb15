"""The direct question beside the list, on simulated surveys."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import binom

from crimetrics.errors import InputError


@pytest.fixture
def asked(survey):
    """Of those with the trait, the logit of denying it is `-0.3 + male`."""
    frame = survey(4000)
    denies = np.random.default_rng(2).random(len(frame)) < expit(frame["male"] - 0.3)
    return frame.assign(said=(frame["trait"] & ~denies) * 1.0)


def of_others(frame):
    other = frame.index % 3 == 0
    return frame.assign(
        said=frame["said"].where(other), count=frame["count"].mask(other), treat=frame["treat"].mask(other)
    )


def values(found, key="estimate"):
    return np.array([each[key] for each in found.values()])


def test_who_misreports_is_eadys_model(fit, asked):
    result = fit(asked, direct="said", covariates="male", dependence="shift").to_dict()
    (model,) = result["direct"]["misreporters"]["models"]
    assert (
        model["misreport_coefficients"]["male"]["ci"][0]
        < 1
        < model["misreport_coefficients"]["male"]["ci"][1]
    )
    low, high = model["shares"]["denying"]["ci"]
    assert low < 1 - asked["said"].sum() / asked["trait"].sum() < high

    x, count, treat = np.c_[np.ones(len(asked)), asked["male"]], asked["count"], asked["treat"]
    trait, denies = (
        expit(x @ values(model["coefficients"])),
        expit(np.c_[x, treat] @ values(model["misreport_coefficients"])),
    )
    *slopes, by_trait, by_denying = values(model["control_coefficients"])
    other, admitter, denier = (
        binom.pmf(count - treat * has, 3, expit(x @ slopes + shift))
        for has, shift in ((0, 0), (1, by_trait), (1, by_trait + by_denying))
    )
    chances = np.where(
        asked["said"], trait * (1 - denies) * admitter, trait * denies * denier + (1 - trait) * other
    )
    assert np.log(chances).sum() == pytest.approx(model["loglik"], abs=1e-6)


def test_an_admission_that_the_count_rules_out_is_left_out_and_counted(fit, asked):
    asked.loc[asked.query("treat == 1 and count == 0").index[:3], "said"] = 1
    result = fit(asked, direct="said", covariates="male").to_dict()
    assert result["direct"]["misreporters"]["n_modelled"] == len(asked) - 3
    assert any("leaves out 3 who admit it" in note for note in result["notes"])


def test_other_people_give_gaps_by_group_and_covariate(fit, asked):
    frame = of_others(asked)
    direct = fit(frame, direct="said", by="male", covariates="age + male").to_dict()["direct"]
    men = frame[frame["male"] == 1]
    counts = men.groupby("treat")["count"]
    gap, variance = (
        counts.mean().diff()[1] - men["said"].mean(),
        (counts.sem() ** 2).sum() + men["said"].sem() ** 2,
    )
    found = direct["groups"]["1"]["gap"]["value"]
    assert (found["estimate"], found["se"]) == pytest.approx((gap, np.sqrt(variance)))

    rows = frame.dropna(subset="said")
    peer = sm.Logit(rows["said"], sm.add_constant(rows[["age", "male"]])).fit(disp=False, cov_type="HC0")
    assert values(direct["coefficients"]) == pytest.approx(peer.params.to_numpy())
    assert values(direct["coefficients"], "se") == pytest.approx(peer.bse.to_numpy())
    at = direct["at"]["male = 1"]
    assert at["gap"]["value"]["se"] == pytest.approx(np.hypot(at["list"]["se"], at["direct"]["se"]))
    assert direct["combined"]["estimate"] is None and "misreporters" not in direct


def test_the_control_arm_alone_may_be_asked(fit, asked):
    direct = fit(asked.assign(said=asked["said"].where(asked["treat"] == 0)), direct="said").to_dict()[
        "direct"
    ]
    controls = asked[asked["treat"] == 0]
    variance = (controls["count"] + controls["said"]).sem() ** 2 + asked["count"][
        asked["treat"] == 1
    ].sem() ** 2
    assert direct["misreporting"]["value"]["se"] == pytest.approx(np.sqrt(variance))


@pytest.mark.parametrize("as_tally", [False, True])
def test_a_few_direct_answers_cannot_be_read_or_worked_out(fit, asked, as_tally):
    frame = of_others(asked)[["count", "treat", "said", "region"]]
    # A large group, of which only three were asked directly.
    frame.loc[frame.index[frame["said"].isna()][:200], "region"] = "south"
    frame.loc[frame.index[frame["said"].notna()][:3], "region"] = "south"
    data = frame.value_counts(dropna=False).rename("n").reset_index() if as_tally else frame
    result = fit(data, direct="said", by="region", freq="n" if as_tally else None).to_dict()
    shown = {name: group["direct"]["estimate"] for name, group in result["direct"]["groups"].items()}
    assert shown["south"] is None and list(shown.values()).count(None) == 2
    assert any("give a few people's away" in note and "south" in note for note in result["notes"])


def test_a_failed_placebo_test_comes_first(fit, asked):
    result = fit(asked.assign(said=asked["said"].mask(asked.index % 5 == 0, 1)), direct="said")
    assert result.summary().startswith("A placebo test fails")
    assert result.document.tables[0].rows[0][0].startswith("Placebo I")


def test_answers_that_run_against_each_other_are_asked_about_and_each_fix_works(fit, asked):
    frame = asked.assign(count=asked["count"] + asked["treat"] * (1 - 2 * asked["trait"]))
    frame["said"] = pd.Series(np.where(asked["said"], "no", "yes"))
    for stated in ({}, {"direct_yes": "no"}):
        with pytest.raises(InputError, match="add --reverse") as raised:
            fit(frame, direct="said", **stated)
        assert raised.value.fixes[0].option == "reverse"
        found = fit(frame, direct="said", reverse=True, **stated).to_dict()["direct"]
        assert found["direct"]["estimate"] == pytest.approx(asked["said"].mean())
    with pytest.raises(InputError, match="run against each other"):
        fit(frame.assign(said=asked["said"]), direct="said", reverse=True)


def test_one_gap_in_a_covariate_does_not_give_that_persons_direct_answer_away(fit, asked):
    asked.loc[7, "age"] = None
    result = fit(asked, direct="said", covariates="age").to_dict()
    everyone, modelled = result["direct"]["direct"], result["direct"]["at"]["Everyone"]["direct"]
    admitters = modelled["estimate"] * (len(asked) - 11)
    assert admitters == pytest.approx(round(admitters), abs=1e-5)
    assert everyone["estimate"] == pytest.approx(asked["said"].mean())
    assert any("leaves out 11 who answered it" in note for note in result["notes"])


def test_an_interaction_does_not_give_away_a_few_direct_answers(fit, asked):
    frame = asked.drop(asked.query("region == 'west' and male == 1").index[4:])
    result = fit(frame, direct="said", covariates="region*male").to_dict()
    assert not result["direct"]["coefficients"] and "misreporters" not in result["direct"]
    assert sum("would give their direct answers away" in note for note in result["notes"]) == 2


@pytest.mark.parametrize(
    ("said", "options"), [(0, {}), ("No", {"direct_yes": "yes"}), ("Yes", {"reverse": True})]
)
def test_a_direct_question_that_nobody_admits_to(fit, asked, said, options):
    if "reverse" in options:
        asked = asked.assign(count=3 + asked["treat"] - asked["count"])
    everyone = asked.assign(said=said)
    for frame in (everyone,) if "reverse" in options else (everyone, of_others(everyone)):
        result = fit(frame, direct="said", covariates="male", by="male", **options)
        overall = result.direct.overall
        assert overall.direct.estimate == 0
        assert overall.misreporting.value.estimate == pytest.approx(result.prevalence.estimate)
        assert "Everyone gave the same direct answer" in result.summary()


def test_yes_or_nothing_is_not_read_as_everyone(fit, asked):
    with pytest.raises(InputError, match="If an empty cell stands for the other value"):
        fit(asked.assign(said=asked["said"].replace(0, np.nan)), direct="said")
