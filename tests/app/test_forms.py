import html
import re
import zipfile
from dataclasses import asdict, replace
from types import SimpleNamespace
from typing import Annotated, Literal

import pandas as pd
import pytest

import crimetrics
from crimetrics.app import guides, wording
from crimetrics.app.drafts import Draft
from crimetrics.app.forms import Form
from crimetrics.app.layout import Layout
from crimetrics.app.rendering import render
from crimetrics.app.store import Stored
from crimetrics.commands import catalog
from crimetrics.commands.command import command
from crimetrics.commands.demo import DEMOS
from crimetrics.commands.options import Ask, Column, Data, Output, Scheduler
from crimetrics.commands.shown import Shown
from crimetrics.data.loading import load
from crimetrics.data.preview import preview
from crimetrics.data.writing import write_rows


@command()
def tally(
    data: Data,
    *,
    of: Column,
    sort_by: Literal["name", "count"] = "name",
    top: int = 7,
    to: Output | None = None,
    scheduler: Scheduler = None,
):
    """Count the values of a column.

    Args:
        top: How many to show, such as `10`.
    """


@command(
    title="Match records",
    form={
        "key": Shown("Identifier there", of="people", needed=True, when="people"),
        "days": Shown("Window", when={"rule": ("window",)}, needed=True),
        "rule": Shown(section="Rules", choices={"window": "Within a window"}),
    },
)
def match(
    data: Data,
    *,
    people: Data | None = None,
    key: Column | None = None,
    rule: Literal["exact", "window"] = "exact",
    days: int | None = None,
    block: Annotated[list[str] | None, Ask("blocks")] = None,
):
    """Match two files."""


def drawn(form, **previews):
    workspace = SimpleNamespace(results=[], data_of=lambda form: None, file_of=lambda form, option: None)
    state = SimpleNamespace(home="/", max_upload=1, workspace=workspace)
    request = SimpleNamespace(app=SimpleNamespace(state=state))
    layout = Layout(form, {name: asdict(preview(frame)) for name, frame in previews.items()})
    return render(request, "form.html", form=form, layout=layout, draft=Draft(form), job=None).body.decode()


def test_a_second_file_has_pickers_of_its_own():
    form = Form(match.command).filled({"people": ["k"], "block": ["a,b, c", "a*d"]})
    frames = {"data": pd.DataFrame({"a": [1], "b, c": [2]}), "people": pd.DataFrame({"nr": [1]})}
    page = drawn(form, **frames)
    assert re.findall(r'name="key" value="(.*?)"', page) == ["nr"]
    assert re.findall(r'name="block.(.)" value="([^"]*)" checked', page) == [("1", "a"), ("1", "b, c")]
    assert 'name="block.2" value="a*d"' in page


def test_a_field_is_needed_and_used_only_when_the_choices_call_for_it():
    form = Form(match.command).filled({"days": ["many"], "key": ["nr"]})
    assert [problem.option for problem in form.values({})[1]] == ["data"]
    assert form.values({})[0] == {}
    assert re.findall(r'id="option-(\w+)"[^>]* hidden', drawn(form)) == ["days", "key"]
    form = form.filled({"rule": ["window"], "days": []})
    assert [problem.option for problem in form.values({})[1]] == ["data", "days"]
    assert re.search(r"open>\s*<summary><strong>Rules", drawn(form))


def test_a_form_cannot_mention_an_option_that_is_not_there():
    with pytest.raises(TypeError, match="colour"):
        command(form={"top": Shown(when="colour")})(tally.command.body)


def test_a_command_that_the_app_never_heard_of_gets_a_form():
    first, more = drawn(Form.blank(tally.command)).split("More options")
    assert "<h1>Count the values of a column</h1>" in first
    assert re.findall(r'id="field-(\w+)"', first) == ["data", "of"]
    assert re.findall(r'id="field-(\w+)"', more) == ["sort_by", "top", "to"]
    assert "How many to show, such as <code>10</code>." in more
    assert 'value="name" selected' in more
    assert 'placeholder="7"' in more


@pytest.mark.parametrize("name", wording.COMMANDS)
def test_every_option_is_offered_by_a_label_and_the_guide_is_linked(name):
    command = catalog.find(name)
    page = drawn(Form.blank(command))
    # A sheet is offered once the file turns out to have several.
    options = {option.name for option in command.options if not option.name.endswith("sheet")}
    assert sorted(re.findall(r'id="option-(\w+)"', page)) == sorted(options - {"scheduler", "overwrite"})
    assert not re.search(r"--[a-z]|\.json", page)
    assert re.search(r'guide/(\w+\.md)">?', page.partition("<main")[2])[1] in guides.FILES


def test_a_guide_names_fields_and_folds_its_commands_away():
    _, body = guides.guide("weigh.md")
    assert "“Reversed items”" in body
    assert re.search(r"<summary>On the command line</summary><pre><code[^>]*>crimetrics ", body)


def test_no_guide_names_a_flag_outside_its_folded_commands_or_links_to_a_page_that_is_not_shown():
    for name in (name for name in guides.FILES if name.endswith(".md")):
        prose = re.sub(r"<details>.*?</details>", "", guides.guide(name)[1], flags=re.DOTALL)
        assert re.findall(r"(?<![\w-])--[a-z]+|&lt;span", prose) == [], name
        assert not set(re.findall(r"[\w-]+\.md", prose)) & set(guides.NOT_SHOWN), name
    assert "“Compare prediction models” with “Models” “Whole-number card”" in guides.guide("card.md")[1]


@pytest.mark.parametrize("name", ["weigh", "compare", "validate", "update"])
def test_the_unit_of_time_is_asked_beside_the_horizon(name):
    fields = re.findall(r'id="option-(\w+)"', drawn(Form.blank(catalog.find(name))))
    assert fields[fields.index("horizon") + 1] == "time_unit"


def test_the_answers_that_rows_are_people_can_be_given():
    form = Form.blank(catalog.find("validate")).fixed("id", "none").fixed("unweighted", "true")
    page = drawn(form, data=pd.DataFrame({"nr": [1, 2]}))
    assert re.findall(r'name="id" value="(\w+)"( checked)?', page) == [("nr", ""), ("none", " checked")]
    assert form.values({})[0] == {"id": "none", "unweighted": True}


def test_entries_become_values_and_a_scheduler_never_does(tmp_path):
    entries = {"data": ["k"], "of": [" sex "], "top": ["3"], "to": [".sav"], "scheduler": ["anything"]}
    values, problems = Form(tally.command).filled(entries).values({"k": Stored(tmp_path)})
    assert (values, problems) == ({"data": tmp_path, "of": "sex", "top": 3, "to": "to.sav"}, [])


def test_an_output_never_takes_its_inputs_name(tmp_path):
    form = Form.blank(catalog.find("followup")).filled({"data": ["k"]})
    assert form.values({"k": Stored(tmp_path / "Followup.csv")})[0]["to"] == "new-followup.csv"


@pytest.mark.parametrize("typed", ["three", "2.5", "2.000", "nan", "9" * 400])
def test_all_evident_problems_are_found_at_once(typed):
    _, problems = Form(tally.command).filled({"top": [typed]}).values({})
    assert [problem.option for problem in problems] == ["data", "of", "top"]


def test_a_fix_adds_to_a_repeated_option_and_replaces_any_other():
    form = Form(catalog.find("weigh")).filled({"missing": ["a=9\r\nb=9"], "event": ["1"]})
    fixed = form.fixed("missing", "c=99").fixed("event", "2")
    assert fixed.entries == {"event": ["2"], "missing": ["a=9", "b=9", "c=99"]}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Say which is the event with --event.", "Say which is the event with “Event value”."),
        ("If so, add --missing H1=9; if not, stop.", "If so, put H1=9 under “Missing codes”; if not, stop."),
        ('Add --missing "a b=9".', 'Put "a b=9" under “Missing codes”.'),
        ("Add --cutoff to compare them.", "Fill in “Cut-off” to compare them."),
        ('The value "--event" stays.', 'The value "--event" stays.'),
        ("If so, add --unweighted.", "If so, tick “Count each row once”."),
        (
            "Leave out --by or --id; see (--norms).",
            "Clear “Groups” or “Person identifier”; see (“Norm table”).",
        ),
        ("--horizon 730 is too long.", "“Horizon” 730 is too long."),
        ("If not, add --levels down.", "If not, put down under “Order of the ratings”."),
        ("Done. Next: `crimetrics validate a.csv --outcome event`.", "Done."),
    ],
)
def test_messages_name_fields_and_not_flags(message, shown):
    assert wording.plain(message, catalog.find("validate")) == shown


def test_a_word_file_names_fields_and_not_flags(tmp_path):
    rows = crimetrics.simulate("checklist").rows
    result = crimetrics.validate(rows, outcome="y", score="total")
    replace(result, notes=("Add --cutoff to compare them.",)).save(tmp_path, export=["docx"])
    (word_file,) = tmp_path.glob("*.docx")
    text = zipfile.ZipFile(word_file).read("word/document.xml").decode()
    assert "Fill in “Cut-off”" in text
    assert not re.search("--[a-z]", text)


def test_every_listed_format_can_be_written(tmp_path):
    for suffix in wording.FORMATS:
        write_rows(pd.DataFrame({"x": [1, 2]}), tmp_path / f"rows{suffix}", overwrite=False)
        assert load(tmp_path / f"rows{suffix}", {"x": "x"}).one("x").cells() == ["1", "2"]


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_arrives_filled_in(app, name):
    page = app.client.post(f"demos/{name}").text
    ticked = re.findall(r'name="(\w+)" value="(\w+)" checked', page)
    assert {value for _, value in ticked} == set(DEMOS[name].data().columns)
    assert set(DEMOS[name].options) <= set(re.findall(r'id="field-(\w+)"', page.split("More options")[0]))


def test_the_next_question_keeps_what_was_said_of_the_file(app, checklist):
    derived = ["early=sum(H1:H5)", "late=sum(H6:H10) + 1"]
    job = app.start("validate", data=app.upload(checklist), outcome="y", score="early", derive=derived)
    assert app.outcome(job) == "done"

    def follow(page, pattern):
        return app.client.get(app.origin + html.unescape(re.search(pattern, page)[1])).text

    questions = follow(app.client.get(job).text, r'href="([^"]+)">Ask another question')
    form = follow(questions, r'href="([^"]+ask/regress[^"]+)"')
    assert "\n".join(derived) in form and 'name="block.1" value="late"' in form
