"""The benchmarks and simulations are too long to run here, but must keep up with the package."""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = sorted(
    f"{folder}/{path.stem}"
    for folder in ("benchmarks", "simulations")
    for path in (ROOT / folder).glob("*.py")
)
# One sample of each simulation that calls more than the public commands.
ONE_SAMPLE = {
    "compare": lambda script, rng: next(script.coverage(1)),
    "itemcount": lambda script, rng: script.headline_cell(300, 0.05, 0, "skewed, independent", 5, rng),
    "randomized": lambda script, rng: next(script.complex_designs(rng, 1)),
    "regress": lambda script, rng: script.without_effect(rng, 60, 2, True, True),
    "survival": lambda script, rng: next(script.coverage(1)),
    "update": lambda script, rng: [script.recommended(rng, censored=True)],
    "validate": lambda script, rng: script.false_alarms(script.DESIGNS[2], 200, 2, 1, rng),
    "weigh": lambda script, rng: script.one_sample(script.CELLS[3], 0),
}


@pytest.fixture
def imported(monkeypatch):
    """The scripts import one another by bare names, some of which both folders use."""

    def load(script):
        folder, name = script.split("/")
        monkeypatch.syspath_prepend(ROOT / folder)
        return import_module(name)

    yield load
    for script in SCRIPTS:
        sys.modules.pop(Path(script).name, None)


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_imports_and_says_what_it_measures(imported, script):
    assert imported(script).__doc__


@pytest.mark.parametrize("name", ONE_SAMPLE)
def test_a_simulation_draws_a_sample(imported, name):
    figures = pd.Series(ONE_SAMPLE[name](imported(f"simulations/{name}"), np.random.default_rng(0)))
    assert len(figures) and figures.notna().all()
