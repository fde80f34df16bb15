"""What is typed in an option, and what is printed to be typed."""

import io
import re
import sys
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.cli.console import use_stand_ins
from crimetrics.commands.command import command
from crimetrics.commands.options import Ask
from crimetrics.data.typed import typed_number, unambiguous
from crimetrics.errors import InputError
from crimetrics.report.call import Call, Inline, Placeholder


@command()
def sizes(
    *,
    people: int = 1,
    days: float = 1,
    ratio: Annotated[float, Ask("number", maximum=10)] = 1,
    horizons: Annotated[str, Ask("numbers")] = "1",
):
    """Take numbers."""


OPTIONS = {option.name: option for option in sizes.command.options}


@pytest.mark.parametrize(
    ("name", "typed", "number"),
    [
        ("people", "1,500", 1500),
        ("people", "1.500", 1500),
        ("people", "12 500", 12500),
        ("people", "1,000,000", 10**6),
        ("days", "0,7", 0.7),
        ("days", "0.750", 0.75),
        ("days", "1.234,5", 1234.5),
        ("days", "−2", -2),
        ("days", "70%", 0.7),
        ("days", "3/4", 0.75),
        ("days", 1.095, 1.095),
        ("ratio", "1,125", 1.125),
        ("horizons", "12, 24,0.5", (12, 24, 0.5)),
        ("horizons", 12, (12,)),
    ],
)
def test_a_number_is_read_as_it_is_meant(name, typed, number):
    assert OPTIONS[name].checked(typed) == number


@pytest.mark.parametrize(
    ("name", "typed", "readings"),
    [
        ("people", "2.000", ["2000", "2"]),
        ("days", "1,500", ["1500", "1.5"]),
        ("days", "1.095", ["1095", "1.0950"]),
        ("horizons", "365,1.095", []),
        ("horizons", "1,095", []),
        ("days", "1/0", []),
    ],
)
def test_an_unclear_number_is_asked_about(name, typed, readings):
    with pytest.raises(InputError) as caught:
        OPTIONS[name].checked(typed)
    assert [fix.value for fix in caught.value.fixes] == readings


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(1, 10**6).map(lambda n: n / 1000))
def test_a_recorded_number_is_read_back_without_a_question(number):
    assert typed_number(unambiguous(number), "days") == number


def test_a_call_is_read_back_from_its_python():
    call = Call(
        "compare", (Placeholder("DATA"),), {"where": {"a": ["x'y"]}, "grid": Inline(tree={}), "n": -1}
    )
    assert Call.parse(call.python) == call
    assert "--grid GRID" in call.shell


def test_a_command_is_quoted_for_windows(monkeypatch):
    keywords = {"items": ("H1", "H2"), "where": ["year<2014", "site=O'Neil"], "folds": 5, "event": "US$"}
    monkeypatch.setattr(sys, "platform", "win32")
    assert Call("weigh", ("my cases.sav",), keywords | {"missing": ["-9"], "by": "sex"}).shell == (
        'crimetrics weigh "my cases.sav" --items "H1,H2" --where "year<2014" --where "site=O\'Neil" '
        "--folds 5 --event 'US$' \"--missing=-9\" --by sex"
    )


def test_redirected_output_keeps_its_rules_and_signs(monkeypatch):
    streams = {name: io.TextIOWrapper(io.BytesIO(), "cp1252") for name in ("stdout", "stderr")}
    for name, stream in streams.items():
        monkeypatch.setattr(sys, name, stream)
    use_stand_ins()
    print("──── −0.2 ≥ χ² Dvořák 中", end="", flush=True)
    assert streams["stdout"].buffer.getvalue().decode("cp1252") == "---- -0.2 >= chi² Dvorák ?"


def test_help_leads_each_kind_of_user_to_their_commands(cli):
    # An old Windows console gets square corners.
    panels = cli("--help").out.replace("┌", "╭").split("╭")[1:5]
    assert [re.findall(r"^│ (\w+)", panel, re.MULTILINE) for panel in panels] == [
        ["weigh", "validate", "reliability", "regress"],
        ["history", "followup", "compare", "validate"],
        ["itemcount", "randomized", "plan"],
        ["score", "sheet", "update"],
    ]


def test_a_list_of_numbers_may_repeat_one(cli):
    assert "beta(2, 2)" in cli("plan", "validate", "--beta", "2,2").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("randomized a.csv --answer a --design warner --p 0.8 --truth-yes 1", "--truth-yes needs --truth"),
        ("itemcount a.csv --count a --treat b --control-items 4 --liar-prior none", "needs --liars"),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(cli, words, message):
    assert message in cli(*words.split()).err
