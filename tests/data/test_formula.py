import subprocess
import sys

import formulaic
import numpy as np
import pandas as pd
import pyreadstat
import pytest

import crimetrics
from crimetrics.data.expressions import evaluate
from crimetrics.data.formula import design_matrix
from crimetrics.data.loading import load
from crimetrics.errors import InputError

DRAW = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "age": DRAW.integers(18, 60, 80).astype(float),
        "priors": DRAW.poisson(2, 80),
        "sex": DRAW.choice(["male", "female"], 80),
        "site": DRAW.choice(["a", "b", "c"], 80),
        "wave": DRAW.integers(1, 4, 80),
    }
)


def design(formula, frame=FRAME):
    return design_matrix(load(frame, {}, formulas={"covariates": formula}), "covariates")


@pytest.mark.parametrize(
    "formula",
    [
        "1",
        "age + sex*site",
        "site/age",
        "site/sex",
        "sex:site",
        "age:sex",
        "(age + sex + site)^2 - sex:site",
        "C(wave) + log(priors + 1) + I(age**2 / 100)",
    ],
)
def test_the_design_spans_what_formulaics_does(formula):
    ours, theirs = design(formula).matrix, formulaic.model_matrix(formula, FRAME).to_numpy(float)
    assert ours.shape == theirs.shape
    assert np.linalg.matrix_rank(np.hstack([ours, theirs])) == np.linalg.matrix_rank(ours) == ours.shape[1]


def test_a_plain_sum_has_the_terms_that_formulaic_finds():
    assert design("site + age+sex + age").spec == design("1 + site + age+sex + age").spec


def test_a_year_and_its_square_are_not_redundant():
    assert design("I(age + 1980) + I((age + 1980)^2)").matrix.shape == (80, 3)


def test_names_and_values():
    found = design("~ SEX*Age", FRAME.astype({"sex": "string"}))
    male = FRAME.sex == "male"
    assert found.names == ("Intercept", "sex[male]", "age", "sex[male]:age")
    np.testing.assert_array_equal(
        found.matrix, np.column_stack([[1] * 80, male, FRAME.age, male * FRAME.age])
    )


@pytest.mark.parametrize("square", ["age^2", "age**2", "age²", "I(age^2)", "I(age^(1+1))", "{age*age}"])
def test_a_square_is_a_square(square):
    np.testing.assert_array_equal(design(f"age + {square}").matrix[:, 2], FRAME.age**2)


@pytest.mark.parametrize(
    "name", ["prior arrests", "n.prior", "Größe", "年龄", "आयु", "class", "1st", "a-b (n)"]
)
@pytest.mark.parametrize("written", ["{}", "`{}`"])
def test_any_name_works_in_a_formula(name, written):
    term = written.format(name)
    found = design(f"{term} + log1p({term}):age + {term}^2", FRAME.rename(columns={"priors": name}))
    assert found.names[1] == name
    expected = np.column_stack([FRAME.priors, FRAME.priors**2, np.log1p(FRAME.priors) * FRAME.age])
    np.testing.assert_array_equal(found.matrix[:, 1:], expected)


def test_names_that_differ_only_in_punctuation_stay_apart():
    frame = pd.DataFrame({"a b": FRAME.age, "a_b": FRAME.priors, "a.b": FRAME.wave})
    found = design("I(`a b` + 10*a_b + 100*a.b)", frame)
    np.testing.assert_array_equal(found.matrix[:, 1], FRAME.age + 10 * FRAME.priors + 100 * FRAME.wave)


@pytest.mark.parametrize(
    "formula",
    [
        "I(open('{path}', 'w'))",
        "{{open('{path}', 'w')}}",
        "C(site, open('{path}', 'w'))",
        "I(__import__('pathlib').Path('{path}').touch())",
        "I(age.sum())",
        "I([age for age in age])",
        "poly(age, 2)",
    ],
)
def test_nothing_else_runs(tmp_path, formula):
    with pytest.raises(InputError) as caught:
        design(formula.format(path=tmp_path / "made"))
    assert caught.value.option == "covariates"
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("age + stie", 'Did you mean "site"'),
        ("age +", "right-hand side"),
        ("priors ~ age", "right-hand side"),
        ("age | sex", "right-hand side"),
        ("age - 1", "intercept"),
        ("2*age", "I\\("),
        ("log(priors)", r"row \d+ \(0\).*log1p"),
        ("log(site)", "not a finite number"),
        ("age + I(2*age)", "follows from the terms before"),
        ("I(age + 9000) + I(age + 9000 + wave/20) + wave", '"wave" is constant or follows'),
        ("*".join(f"v{number}" for number in range(40)), "more than 200 terms"),
        ("+".join(f"v{number}" for number in range(201)), "more than 200 terms"),
        ("(age + sex + site + wave)^99", "more than 200 terms"),
        ("C(age):C(priors):site", "more than 500 coefficients"),
    ],
)
def test_a_formula_that_cannot_be_used_is_explained(formula, message):
    with pytest.raises(InputError, match=message):
        design(formula)


def test_incomplete_rows_are_never_dropped_silently():
    with pytest.raises(InputError, match=r"row 1 \(empty\)"):
        design("age", FRAME.assign(age=FRAME.age.shift()))


def test_a_spec_replays_and_refuses_an_unseen_level():
    found = design("site*age + C(wave) + sqrt(priors)")
    spec = found.spec
    np.testing.assert_array_equal(spec.matrix(found.values), found.matrix)
    new = {"site": "B", "age": [20, 30], "wave": 3.0, "priors": 4}
    assert spec.matrix(new)[1].tolist() == [1, 1, 0, 30, 0, 1, 2, 30, 0]
    with pytest.raises(InputError, match='no level "d"'):
        spec.matrix(new | {"site": "d"})


def test_a_comparison_keeps_missing_values_missing():
    np.testing.assert_array_equal(evaluate("I(age >= 25)", {"age": [24, 25, np.nan]}), [0, 1, np.nan])


def test_replaying_needs_only_numpy():
    code = "import sys, crimetrics.data.formula; sys.exit(bool({'pandas', 'formulaic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_sum_of_codes_that_run_against_their_labels_is_refused(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({name: rng.integers(1, 3, 200) for name in ("H1", "H2")})
    rows["y"] = (rng.random(200) < 0.9 - 0.15 * (rows.H1 + rows.H2)).astype(int)
    labels = {name: {1: "Yes", 2: "No"} for name in ("H1", "H2")}
    pyreadstat.write_sav(rows, path := tmp_path / "items.sav", variable_value_labels=labels)
    with pytest.raises(InputError, match="would run backwards"):
        crimetrics.regress(path, outcome="y", block=["I(H1 + H2)"])
    recoded = crimetrics.regress(path, outcome="y", block=["I(4 - H1 - H2)"]).to_dict()
    derived = crimetrics.regress(path, outcome="y", block=["total"], derive={"total": "sum(H1:H2)"}).to_dict()
    recoded_ratio, derived_ratio = (
        list(each["blocks"][0]["coefficients"].values())[-1]["ratio"] for each in (recoded, derived)
    )
    assert derived_ratio == pytest.approx(recoded_ratio)
    assert derived_ratio > 1


def test_a_plain_file_and_a_plain_sum_import_neither_formulaic_nor_chardet(write):
    code = (
        "import sys; from crimetrics.data.loading import load;"
        "load(sys.argv[1], {}, formulas={'f': 'a + b'});"
        "sys.exit(bool({'formulaic', 'chardet', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code, write("a,b\n1,2\n")], check=False).returncode == 0
