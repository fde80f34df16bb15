import hashlib
import io
import json
import re
import zipfile
from functools import partial
from types import SimpleNamespace

import pytest

import crimetrics
from crimetrics.app import tasks
from crimetrics.app.forms import Form
from crimetrics.app.jobs import Job, Outcome
from crimetrics.app.store import Store
from crimetrics.app.studies import open_study, save_study
from crimetrics.commands import catalog
from crimetrics.errors import InputError


@pytest.fixture(scope="module")
def store():
    made = Store()
    yield made
    made.folder.delete()


@pytest.fixture(scope="module")
def job(store, checklist):
    """A run of `validate`, with a file of rows as some commands write."""
    entries = {"data": [store.add(checklist).key], "outcome": ["y"], "score": ["total", "H1"]}
    form = Form(catalog.find("validate")).filled(entries)
    paths = form.command.run(form.values(store.files)[0]).save(store.new_folder())
    rows = store.receive("rows.csv", io.BytesIO(b"risk\n0.5\n"))
    outcome = Outcome.of({path.name: store.add(path) for path in paths}, {"to": rows}, False)
    return Job(form, state="done", outcome=outcome)


def saved(job, store, with_data=False):
    path = store.new_folder() / "mine.crimetrics-study"
    save_study([job], store, path, with_data=with_data)
    return store.add(path)


def altered(study, store, change):
    """A copy of the study, after `change` has had its first run and its members."""
    with zipfile.ZipFile(study.path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index, content = json.loads(members["study.json"]), io.BytesIO()
    change(index["runs"][0], members)
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in (members | {"study.json": json.dumps(index)}).items():
            archive.writestr(name, each)
    return store.receive(study.name, io.BytesIO(content.getvalue()))


def adding(name, content=b"text"):
    def change(run, members):
        sha256 = hashlib.sha256(content).hexdigest()
        members[f"files/{sha256}"], run["saved"][name] = content, {"name": name, "sha256": sha256}

    return change


@pytest.mark.parametrize("with_data", [False, True])
def test_a_study_holds_rows_only_if_asked(job, store, checklist, with_data):
    study = saved(job, store, with_data)
    assert len(zipfile.ZipFile(study.path).namelist()) == (5 if with_data else 3)
    (opened,) = open_study(study, store, 10**7)
    assert opened.outcome.record.answer == job.outcome.record.answer
    assert opened.outcome.saved["report.html"].sha256 == job.outcome.saved["report.html"].sha256
    assert opened.form.entries["score"] == ["total", "H1"]
    files = [*opened.form.files(store.files).values(), *opened.outcome.outputs.values()]
    assert [file.name for file in files] == ([checklist.name, "rows.csv"] if with_data else [])


@pytest.mark.parametrize(("model", "kept"), [("knn", False), ("logistic", True)])
def test_a_model_that_is_made_of_rows_counts_as_data_after_any_command(
    store, checklist, monkeypatch, model, kept
):
    folder = store.new_folder()
    options = {"grid": {model: {"k": [20]} if model == "knn" else {}}, "folds": 2, "repeats": 1, "jobs": 1}
    built = crimetrics.compare(
        checklist, outcome="y", predictors="H1:H3", keep=model, save_rows=True, **options
    )
    (folder / "old.crimetrics").write_bytes(built.attachments()["model.crimetrics"])
    form = Form(catalog.find("sheet")).filled({"model": [store.add(folder / "old.crimetrics").key]})
    monkeypatch.chdir(folder)
    job = Job(form)
    task = partial(tasks.analyse, "sheet", form.values(store.files)[0], store.new_folder(), "")
    job.start(task, store, SimpleNamespace(run=lambda task, listener: task(), stop=lambda: None))
    job.cancel()  # Waits for it.
    (with_data,) = open_study(saved(job, store, with_data=True), store, 10**7)
    (without,) = open_study(saved(with_data, store), store, 10**7)
    assert (bool(with_data.outcome.model), bool(without.outcome.model)) == (True, kept)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (adding("program.exe"), "damaged"),
        (adding("large.html", bytes(2 * 10**7)), "unpacks to more"),
        (adding("result.json", b"[]"), "records no run"),
        (lambda run, members: members.update(dict.fromkeys(members, b"other")), "damaged"),
        (lambda run, members: run.update(started=1e300), "damaged"),
        (lambda run, members: run.update(entries={"score": [1]}), "damaged"),
        (lambda run, members: run.update(saved={}), "damaged"),
    ],
)
def test_a_study_that_was_tampered_with_is_refused(job, store, change, message):
    with pytest.raises(InputError, match=message):
        open_study(altered(saved(job, store), store, change), store, 10**7)


def test_a_study_names_no_place_and_no_file_of_the_app(job, store, tmp_path):
    def change(run, members):
        adding(str(tmp_path / "outside.html"))(run, members)
        run["entries"] |= {"data": job.form.entries["data"], "scheduler": ["anything"]}

    (opened,) = open_study(altered(saved(job, store), store, change), store, 10**7)
    assert store.folder.path in opened.outcome.saved["outside.html"].path.parents
    assert (list(tmp_path.iterdir()), set(opened.form.entries)) == ([], {"outcome", "score"})


def test_an_opened_study_or_result_asks_for_its_file_and_says_if_that_has_changed(app, job, store, checklist):
    study = saved(job, store)
    start = app.client.post("data", files={"file": (study.name, study.path.read_bytes())}).text
    assert "checklist.csv · Outcome: y · Score: total, H1" in start
    address = app.origin + re.search(r'href="([^"]*/jobs/\w+)"', start)[1]
    assert "has not been computed again" in app.client.get(address).text
    assert "default-src 'none'" in app.client.get(f"{address}/report").headers["content-security-policy"]
    assert "The earlier run read checklist.csv" in app.client.get(f"{address}/change").text

    numbers = job.outcome.saved["result.json"].path.read_bytes()
    form = app.client.post("data", files={"file": ("result.json", numbers)}).text
    assert 'name="score" value="total,H1"' in form
    action = app.origin + re.search(r'action="([^"]*)"', form)[1]
    newer = {"_upload_data": (checklist.name, checklist.read_bytes().replace(b",A", b",B"))}
    page = app.client.post(action, data={"_redraw": "", "score": "total,H1"}, files=newer).text
    assert "checklist.csv has changed since the earlier run" in page
    assert re.findall(r'name="score" value="(\w+)" checked', page) == ["H1", "total"]


def test_half_a_character_in_a_study_does_not_cost_the_start_page(app, job, store):
    def change(run, members):
        run["started"], run["entries"]["outcome"] = 10**9, ["y\ud800"]

    study = altered(saved(job, store), store, change)
    assert (
        "Outcome: y?" in app.client.post("data", files={"file": (study.name, study.path.read_bytes())}).text
    )
