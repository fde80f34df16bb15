import numpy as np
import pandas as pd
import pytest

import crimetrics
from crimetrics.cohort.cohort import Cohort
from crimetrics.scoring.bands import risk_bands, usual_bands
from crimetrics.stats.logistic import expit


def test_bands_lie_around_the_base_rate():
    risks = np.repeat([0.05, 0.1, 0.2, 0.3, 0.5], 20)
    event = np.concatenate([np.arange(20) < events for events in (1, 2, 3, 5, 9)])
    bands = risk_bands(risks, Cohort(event), usual_bands(0.2))
    # Odds of 1:4, times 1/3, 2/3, 3/2 and 3.
    assert [band.start for band in bands] == [0, 0.077, 0.14, 0.27, 0.43]
    assert [band.rate for band in bands] == [0.05, 0.1, 0.15, 0.25, 0.45]
    assert bands[2].name == "average"


def test_a_thin_band_shows_no_rate():
    risks = np.repeat([0.05, 0.2, 0.3, 0.9], [2, 68, 29, 1])
    bands = risk_bands(risks, Cohort(np.arange(100) % 5 == 0), usual_bands(0.2))
    assert [band.share for band in bands] == [0.02, 0, 0.68, 0.29, 0.01]
    # With both large bands shown, the base rate would give the other three people's outcomes.
    assert [band.name for band in bands if band.rate is not None] == ["average"]


def test_a_band_counts_people_and_not_their_repeated_rows():
    risks, event = np.repeat([0.05, 0.2, 0.3, 0.9], [20, 50, 27, 3]), np.arange(100) % 5 == 0
    bands = risk_bands(
        np.tile(risks, 5), Cohort(np.tile(event, 5), np.tile(np.arange(100), 5)), usual_bands(0.2)
    )
    assert [band.name for band in bands if band.rate is not None] == ["average", "above average"]


def test_overfitted_weights_do_not_give_overconfident_risks():
    def cohort(rows, rng):
        ratings = rng.integers(0, 3, (rows, 20))
        truth = expit(0.5 * ratings[:, :3].sum(axis=1) - 2.2)
        return pd.DataFrame(ratings).add_prefix("H").assign(y=rng.random(rows) < truth)

    rng = np.random.default_rng(0)
    new, slopes = cohort(5_000, rng), []
    for _ in range(8):
        options = {"methods": ["multivariate"], "keep": "multivariate", "repeats": 1, "jobs": 1}
        instrument = crimetrics.weigh(cohort(300, rng), outcome="y", items="H*", **options).instrument
        slopes.append(np.polyfit(instrument.predict(new), new.y, 1)[0])
    # The logistic fit's own risks have a slope of about 0.64 here.
    assert np.median(slopes) == pytest.approx(1, abs=0.25)
