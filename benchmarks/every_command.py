"""Every command with default settings, through the command line, the library and the app.

Each time runs from the file to the finished report and its downloads:
- on the command line it is the whole process;
- in the library, the call and `save`, in a Python that has imported everything;
- in the app, which is already running, the upload, the file's preview, the run and fetching the report.
"""

import pkgutil
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import httpx
import numpy as np
from lists import survey
from measure import CRIMETRICS, call, heading, process, row, shown
from models import PREDICTORS, SEED

import crimetrics
from crimetrics.app.wording import COMMANDS
from crimetrics.commands import catalog

DATA, PEOPLE, MODEL = "data.csv", "people.csv", "saved/model.crimetrics"
POLL_SECONDS = 0.05


def simulated(kind, rows):
    return crimetrics.simulate(kind, rows=rows, seed=SEED).rows


def risks(rows):
    made, rng = crimetrics.simulate("violent", rows=rows, seed=SEED), np.random.default_rng(SEED)
    return made.rows[["y", "sex", "age"]].assign(risk=made.chance.round(4), days=rng.integers(1, 1500, rows))


def warner_answers(rows):
    return survey(rows).assign(answer=np.random.default_rng(SEED).random(rows) < 0.3)


def writing(make):
    return lambda rows: make(rows).to_csv(DATA, index=False)


def simulating(kind):
    return writing(lambda rows: simulated(kind, rows))


def records(people):
    crimetrics.simulate("records", rows=people, seed=SEED, to=DATA, people=PEOPLE, overwrite=True)


def validated(rows):
    writing(risks)(rows)
    crimetrics.validate(DATA, outcome="y", score="risk").save("earlier", overwrite=True)


@dataclass(frozen=True)
class Job:
    command: str
    options: Mapping[str, str]
    sizes: tuple[int, ...] = ()
    write: Callable[[int], object] = lambda rows: None
    variant: str = ""
    size_option: str = ""
    """The option that takes the size, where no file does."""


CHECKLIST = {"data": DATA, "outcome": "y", "items": "H*"}
COHORT = {"data": DATA, "outcome": "y", "predictors": PREDICTORS}
TIMED = {"data": DATA, "outcome": "y", "predictors": "sex:H6", "time": "months", "horizon": "12,24"}
RISKS = {"data": DATA, "outcome": "y", "score": "risk"}
LINKED = {"data": DATA, "people": PEOPLE, "id": "id", "offence": "offence", "type": "type", "to": "new.csv"}
WINDOW = {"release": "released", "until": "2024-12-31", "years": "2"}
LIST = {"data": DATA, "count": "count", "treat": "treat", "control_items": "5"}
WARNER = {"data": DATA, "answer": "answer", "design": "warner", "p": "0.8"}
COVARIATES = {"covariates": "age + morality + need + income"}
JOBS = (
    Job("demo", {}),
    Job("weigh", CHECKLIST, (400, 10_000), simulating("checklist")),
    Job("history", LINKED | {"at": "released", "born": "born"}, (1000, 100_000), records),
    Job("followup", LINKED | WINDOW, (1000, 100_000), records),
    Job("compare", COHORT, (1000, 50_000), simulating("general")),
    Job("compare", TIMED, (1000, 10_000), simulating("censored"), "over time"),
    Job("validate", RISKS | {"score": "risk,age", "by": "sex"}, (1000, 200_000), writing(risks), "by group"),
    Job("validate", RISKS | {"time": "days", "horizon": "730"}, (1000, 200_000), writing(risks), "over time"),
    Job("reliability", {"data": DATA, "items": "H*"}, (400, 200_000), simulating("checklist")),
    Job(
        "regress", {"data": DATA, "outcome": "y", "block": PREDICTORS}, (1000, 100_000), simulating("general")
    ),
    Job("score", {"model": MODEL, "data": DATA, "to": "new.csv"}, (400, 200_000), simulating("checklist")),
    Job("sheet", {"model": MODEL, "bands": "25%,50%"}),
    Job("update", {"model": MODEL, "data": DATA, "outcome": "y"}, (400, 100_000), simulating("checklist")),
    Job("itemcount", LIST | COVARIATES, (1000, 24_000), writing(survey)),
    Job("randomized", WARNER | COVARIATES, (1000, 100_000), writing(warner_answers)),
    Job("plan", {"study": "validate", "prevalence": "0.3", "auc": "0.7"}),
    Job("simulate", {"kind": "general", "to": "new.csv"}, (1000, 200_000), size_option="rows"),
    Job("rerun", {"result": "earlier/result.json"}, (1000, 200_000), validated, "of `validate`"),
)


def on_command_line(command, options):
    words = []
    for option in command.options:
        if option.name in options:
            words += [options[option.name]] if option.positional else [option.flag, options[option.name]]
    return process(*CRIMETRICS, command.name, *words, "--out", "out", "--overwrite")


def in_library(command, options):
    Path("new.csv").unlink(missing_ok=True)
    return call(lambda: getattr(crimetrics, command.name)(**options).save("out", overwrite=True), repeats=1)


def in_app(command, options, client):
    def analyse():
        entries = dict(options)
        for option in command.options:
            if option.name in options and option.ask.kind in ("data", "file"):
                entries[option.name] = upload(client, Path(options[option.name]))
            elif option.name in options and option.ask.kind == "output":
                entries[option.name] = Path(options[option.name]).suffix
        job = str(client.post(f"ask/{command.name}", data=entries).next_request.url)
        while (state := client.get(f"{job}/progress").raise_for_status().json()["state"]) == "running":
            time.sleep(POLL_SECONDS)
        if state != "done":
            raise SystemExit(f"In the app, {command.name} ended as {state}.")
        client.get(f"{job}/report").raise_for_status()

    return call(analyse, repeats=1)


def upload(client, path):
    """The file's key, once the page that follows its upload has been shown."""
    following = client.post("data", files={"file": (path.name, path.read_bytes())}).next_request
    client.send(following, follow_redirects=True).raise_for_status()
    return following.url.params.get("model") or following.url.path.rpartition("/")[2]


@contextmanager
def running_app():
    command = [*CRIMETRICS, "app", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.strip() for line in server.stdout if "http://" in line)
            origin = link.rsplit("/", 2)[0]
            with httpx.Client(
                base_url=link, headers={"origin": origin}, trust_env=False, timeout=600
            ) as client:
                yield client
        finally:
            server.terminate()


def every_command(jobs=JOBS):
    assert {job.command for job in JOBS} == set(catalog.NAMES)
    with running_app() as client:
        for module in pkgutil.walk_packages(crimetrics.__path__, "crimetrics."):
            import_module(module.name)
        crimetrics.weigh(simulated("checklist", 404), outcome="y", items="H*").save("saved", overwrite=True)
        heading("Command", "People", "Command line", "Library", "App")
        for job in jobs:
            command, title = (
                catalog.find(job.command),
                ", ".join(filter(None, [f"`{job.command}`", job.variant])),
            )
            for size in job.sizes or [None]:
                job.write(size)
                options = {**job.options, **({job.size_option: size} if job.size_option else {})}
                times = [shown(on_command_line(command, options)), shown(in_library(command, options))]
                # In the app, `demo` and `rerun` only fill in another command's form.
                times.append(shown(in_app(command, options, client)) if job.command in COMMANDS else "")
                row(title, f"{size:,}" if size else "", *times)
    return ()
