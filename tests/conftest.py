import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import matplotlib  # noqa: F401 (with it loaded, the `cli` fixture draws in this process)
import numpy as np
import pytest
from hypothesis import settings

from crimetrics.cli.main import run

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"
CHROMIUMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
    "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
)


@pytest.fixture(scope="session")
def shared():
    """The folder of public research data that is kept beside the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public research data is not beside the repository")
    return SHARED


@dataclass
class Finished:
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Finished(code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on the PATH")


@pytest.fixture(scope="session")
def browser(request):
    executable = installed(*CHROMIUMS)
    chromium = request.getfixturevalue("playwright").chromium
    return chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="session")
def firefox(request):
    executable = installed("firefox", "firefox-esr")
    # This channel drives an ordinary Firefox, and not Playwright's own build.
    return request.getfixturevalue("playwright").firefox.launch(
        channel="moz-firefox", executable_path=executable
    )


@pytest.fixture
def page(request):
    """An empty tab in real Chromium, or in the browser whose fixture is given as the parameter."""
    context = request.getfixturevalue(getattr(request, "param", "browser")).new_context()
    yield context.new_page()
    context.close()


class Tied:
    """300 rows from 100 people, with six scores and twelve times. R was run on exactly these rows."""

    row = np.arange(300)
    people = row // 3
    a = (people * 7 + row % 3 * (people % 2)) % 6 * 1.0
    b = (a + row * row % 7) // 3
    risk = (1 + a + b) / 11
    time = 1 + (people * 11 % 13 + row * 5 % 4 + 2 * (5 - a)) // 2
    event = people * 5 % 9 + a + row % 2 > 6


@pytest.fixture
def tied():
    return Tied
