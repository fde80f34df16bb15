import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import crimetrics
from crimetrics.cli.main import build
from crimetrics.commands import catalog

WEIGH = ("weigh", "my ratings.csv", "--outcome", "y", "--items", "H*", "--methods", "nuffield")


@pytest.fixture
def ratings(cli):
    assert cli("simulate", "checklist", "--to", "my ratings.csv").code == 0


def test_help_loads_no_numerical_library():
    program = (
        "import sys; from crimetrics.cli.main import run; run(['--help']); run(['weigh', '--help']);"
        "sys.exit(' '.join({'numpy', 'pandas', 'sklearn', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert "--max-omitted" in finished.stdout


@pytest.mark.parametrize("name", catalog.NAMES)
def test_every_option_is_explained(name):
    assert [option.name for option in catalog.find(name).options if not option.help] == []
    assert getattr(crimetrics, name).command is catalog.find(name)


def test_version(cli):
    assert cli("--version").out.strip() == crimetrics.__version__


def test_each_run_gets_a_folder_of_its_own(cli, ratings):
    assert "Add the items up" in cli(*WEIGH).out
    cli(*WEIGH)
    assert Path("weigh/report.html").read_bytes() == Path("weigh-2/report.html").read_bytes()
    assert "already exists" in cli(*WEIGH, "--out", "weigh").err
    assert cli(*WEIGH, "--out", "weigh", "--overwrite", "--export", "xlsx").code == 0
    assert Path("weigh/tables.xlsx").exists()
    assert cli(*WEIGH, "--out", "weigh", "--overwrite").err.endswith("not of this result: tables.xlsx\n")


def test_the_program_has_its_charts_drawn_elsewhere_and_they_are_the_same(cli, ratings):
    words = ("validate", "my ratings.csv", "--outcome", "y", "--score", "total")
    command = [sys.executable, "-X", "importtime", "-m", "crimetrics", *words, "--out", "program"]
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    assert ("pandas" in finished.stderr, "matplotlib" in finished.stderr) == (True, False)
    assert finished.stdout.rstrip().endswith("Beside it: result.json")
    cli(*words)
    assert Path("program/report.html").read_bytes() == Path("validate/report.html").read_bytes()


def test_json_prints_the_result_and_writes_only_what_is_asked(cli, ratings, tmp_path):
    printed = cli(*WEIGH, "--json").json()
    assert [path.name for path in tmp_path.iterdir()] == ["my ratings.csv"]
    assert cli(*WEIGH, "--json", "--out", "there").json() == printed
    assert json.loads(Path("there/result.json").read_text(encoding="utf-8")) == printed


def test_the_recorded_calls_repeat_the_run(cli, ratings):
    flags = ("--missing", "-9,99", "--where", "subset!=A", "--seed", "3", "--repeats", "2", "--json")
    first = cli(*WEIGH, *flags).json()
    assert cli(*shlex.split(first["run"]["command"])[1:], "--json").json() == first
    assert eval(first["run"]["python"]).to_dict() == first


@pytest.mark.parametrize(
    "options",
    [
        {"event": True, "missing": np.int64(99), "reverse": []},
        {"outcome": np.str_("y"), "levels": np.array([-1, 0, 1]), "seed": np.uint8(3)},
        {"items": iter(["a, b", "-c", "H3"]), "reverse": pd.Index(["-c"])},
        {"where": {"subset": np.array(["A", "B", "C"])}, "missing": {"a, b": [-9, 9]}},
        {"methods": np.array(["nuffield", "shrunk"])},
    ],
)
def test_python_values_of_any_kind_are_recorded_so_that_they_repeat_the_run(cli, options):
    people = crimetrics.simulate("checklist").rows.astype({"y": bool})
    people[["H1", "H2", "H3"]] = people[["H1", "H2", "H3"]].astype(int) - 1
    data = people.rename(columns={"H1": "a, b", "H2": "-c"})
    data.to_csv("DATA", index=False)
    usual = {"outcome": "y", "items": "a, b:H3", "methods": "unit", "repeats": 1}
    first = crimetrics.weigh(data, **usual | options).to_dict()
    assert cli(*shlex.split(first["run"]["command"])[1:], "--json").json()["tables"] == first["tables"]
    assert eval(first["run"]["python"], {"crimetrics": crimetrics, "data": data}).to_dict() == first


def test_a_list_may_start_with_a_minus(cli):
    ratings = pd.DataFrame({"a": [-1, 0, 1] * 10, "b": [0, 1] * 15, "y": [0, 0, 1, 1, 1] * 6})
    ratings.to_csv("ratings.csv", index=False)
    flags = ("--outcome", "y", "--items", "a,b", "--methods", "unit", "--levels", "-1,0,1", "--json")
    assert [level["n"] for level in cli("weigh", "ratings.csv", *flags).json()["items"][1]["levels"]] == [
        0,
        15,
        15,
    ]


def test_an_unwritable_folder_is_found_before_the_data_is_read(cli):
    Path("file").touch()
    assert "Cannot write" in cli(*WEIGH, "--out", "file/folder").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wiegh"], "weigh"),
        (["weigh", "a.csv"], "--outcome"),
        ([*WEIGH, "--repeats", "many"], "--repeats"),
        ([*WEIGH, "--repeats", "0"], "at least 1"),
        ([*WEIGH, "--repeats", "1.5"], "whole number"),
        ([*WEIGH, "--missing", "--json"], "--missing needs a value"),
        (["weigh", "a.csv", "--outcome", "y", "--items", "H1", "H2"], "Separate a list by commas"),
        (WEIGH, "my ratings.csv"),
    ],
)
def test_misuse_exits_2_with_one_message(cli, arguments, message):
    finished = cli(*arguments)
    assert (finished.code, finished.out, finished.err.count("Error")) == (2, "", 1)
    assert message in finished.err


def test_the_demo_weighs_the_north_carolina_cohort(cli):
    assert "1,445 people" in cli("demo").out
    assert json.loads(Path("demo/result.json").read_text(encoding="utf-8"))["events"] == 338
    assert Path("demo/report.html").read_text(encoding="utf-8").count("<svg") == 6


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs a POSIX bash")
@pytest.mark.parametrize(
    ("words", "completed"),
    [("we", "weigh"), ("weigh ra", "ratings.csv"), ("weigh ratings.csv --keep sh", "shrunk")],
)
def test_the_shell_completes_commands_files_and_choices(cli, words, completed):
    Path("ratings.csv").touch()
    Path("completion").write_text(build().generate_completion(shell="bash"), encoding="utf-8")
    typed = f"COMP_WORDS=(crimetrics {words}); COMP_CWORD={len(words.split())}"
    script = f'. ./completion; {typed}; _crimetrics; echo "${{COMPREPLY[*]}}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.strip() == completed


def test_variable_labels_reach_the_report(cli):
    rows = crimetrics.simulate("checklist").rows
    pyreadstat.write_sav(rows, "labelled.sav", column_labels={"y": "Reconvicted <2 years"})
    assert cli("validate", "labelled.sav", "--outcome", "y", "--score", "total").code == 0
    assert "Reconvicted &lt;2 years" in Path("validate/report.html").read_text(encoding="utf-8")
