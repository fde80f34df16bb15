"""The `compare` command."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.follow_up import Competing, Followed, Horizons, Start, Time
from crimetrics.commands.office import Bands, Title
from crimetrics.commands.options import (
    Ask,
    By,
    Columns,
    Data,
    Event,
    FilePath,
    Id,
    Jobs,
    Outcome,
    Output,
    Overwrite,
    Reference,
    Scheduler,
    Seed,
    Site,
    Timed,
    Trust,
)
from crimetrics.commands.shown import Shown
from crimetrics.learners.catalog import CARD, MODELS, MOST_QUESTIONS, SURVIVAL_MODELS
from crimetrics.report.file_names import INSTRUMENT_FILES

if TYPE_CHECKING:
    from crimetrics.comparison.study import CompareResult

_MODELS = {name: model.label for name, model in MODELS.items()} | {
    name: f"{model.label} (needs a time at risk)"
    for name, model in SURVIVAL_MODELS.items()
    if name not in MODELS
}
_TESTING = "How the models are tuned and tested"
FORM = {
    "models": Shown(choices=_MODELS),
    "questions": Shown("Most questions on the card"),
    "grid": Shown("Settings to try", section=_TESTING),
    "folds": Shown(section=_TESTING),
    "split": Shown("Training or test", section=_TESTING, or_column=True),
    "site": Shown(section=_TESTING),
    "repeats": Shown(section=_TESTING),
    "protocol": Shown(section=_TESTING),
    "keep": Shown("Model to keep", choices=_MODELS),
    "save_rows": Shown("Allow people’s rows in the model"),
}


@command(title="Compare prediction models", audiences=("cohorts",), form=FORM, attachments=INSTRUMENT_FILES)
def compare(
    data: Data,
    *,
    outcome: Outcome,
    predictors: Columns,
    event: Event = None,
    models: Annotated[Sequence[str] | None, Ask("choices", choices=tuple(_MODELS))] = None,
    questions: Annotated[int | None, Ask("whole", minimum=1, maximum=MOST_QUESTIONS)] = None,
    grid: Annotated[FilePath | Mapping[str, Any] | None, Ask("file")] = None,
    time: Time = None,
    horizon: Horizons = None,
    followed: Followed = None,
    start: Start = None,
    competing: Competing = None,
    folds: Annotated[int, Ask("whole", minimum=2, maximum=20)] = 5,
    split: Annotated[str | None, Ask("text")] = None,
    site: Site = None,
    repeats: Annotated[int | None, Ask("whole", minimum=1, maximum=100)] = None,
    id: Id = None,
    by: By = None,
    reference: Reference = None,
    protocol: Literal["nested", "paper"] = "nested",
    trust: Trust = None,
    predictions: Output | None = None,
    keep: Annotated[str | None, Ask("choice", choices=tuple(_MODELS))] = None,
    save_rows: bool = False,
    title: Title = None,
    bands: Bands = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    **reading: Unpack[Timed],
) -> "CompareResult":
    """Find out which model predicts reoffending best, and whether any beats logistic regression.

    Up to fifteen models are tuned on some people and judged on others, as in Tollenaar and van der Heijden
    (2013). The most transparent model that is not reliably worse than the best is recommended and saved.
    If people were followed for unequal times, eleven models of the time to the event are compared instead,
    with Cox regression as the yardstick, and each gives a risk at every horizon.

    Args:
        predictors: What is known before the outcome: `a,b,c`, a range `first:last`, a pattern `H*`, or a
            formula such as `sex + age + age^2 + log1p(priors)`. A list may hold such terms too.
        models: The models to compare. By default, those in the grid, or else all that suit the outcome,
            with or without a time. The whole-number card (`points`), to add up by hand, runs only when it is
            chosen; chosen alone, it is saved.
        questions: The most predictors that the card may ask about. By default, 8.
        grid: A JSON file of the settings to try for each model, such as `{"tree": {"max_depth": [2, 4]}}`.
        folds: How many folds the training rows are cut into for tuning.
        split: A column that marks each row as train or test, or as 1 (training) or 0; or what the test
            rows meet, such as `year>=2014`. Without it, large data is split once at random, and in small
            data every row takes a turn as a test row.
        site: A column of regions, prisons or offices. Each in turn is held out, to see how well the models
            travel.
        repeats: How many times every row takes a turn as a test row, in new random splits.
        by: A column of groups, such as sex, to give figures for. It is no predictor unless listed as one.
        protocol: `nested` keeps the test rows out of every choice. `paper` tunes, calibrates and chooses on
            them, as the published study did, which is optimistic.
        predictions: A file for the test rows' risks, with a column for each model and horizon.
        keep: The model to save, in place of the recommended one.
        save_rows: Allow a model that is made of people's rows (nearest neighbours, or a kernel SVM) into
            the stack and the model file. That file is then as confidential as the data.
    """
    from crimetrics.comparison.grids import choose_models, read_grid, with_questions
    from crimetrics.comparison.head_start import start_for_file, start_for_study
    from crimetrics.comparison.lineup import Lineup
    from crimetrics.parallel import open_workers

    notes: list[str] = []
    # Any other option of follow-up is refused later, for its lack of a time.
    lineup = Lineup.of(timed=any(each is not None for each in (time, horizon, competing)))
    grids = read_grid(grid, lineup)
    names = choose_models(models, grids, keep, lineup, notes)
    keep = keep or (CARD if set(models or grids) == {CARD} else None)
    grids = with_questions(grids, questions, names)
    with open_workers(jobs, scheduler) as workers:
        start_for_file(workers, data, names, lineup)
        from crimetrics.cohort.times import time_columns
        from crimetrics.comparison.inputs import prepare
        from crimetrics.comparison.splitting import Splitter
        from crimetrics.data.predictors import load_with_predictors
        from crimetrics.data.sources.opening import path_of
        from crimetrics.data.writing import check_rows_target, write_rows
        from crimetrics.scoring.building import remembering_codes
        from crimetrics.scoring.office import Office, without_points

        office = Office.of(title, bands)
        if office.in_points and keep != CARD:
            raise without_points()
        target: dict[str, Any] = {"overwrite": overwrite, "inputs": [path_of(data)], "option": "predictions"}
        if predictions is not None:
            check_rows_target(str(predictions), **target)
        splitter = None if split is None else Splitter.of(split, data, reading)
        split_by = splitter.columns if splitter else None
        columns: dict[str, Any] = {"outcome": outcome, "split": split_by, "site": site}
        columns |= {"id": id, "by": by, "trust": trust}
        dataset = load_with_predictors(
            data, predictors, columns | time_columns(time, followed, start), **reading
        )
        follow_up = {"horizons": horizon, "competing": competing, "followed": followed}
        inputs = prepare(
            dataset, predictors, event, protocol, folds, repeats, seed, notes, splitter, **follow_up
        )
        start_for_study(workers, inputs.study, names, jobs)
        # The models are loaded after the checks, and while the workers start.
        from crimetrics.comparison.study import Request, run_study
        from crimetrics.parallel.threads import one_blas_thread

        request = Request(names, grids, keep, save_rows, reference, office)
        with one_blas_thread():
            result, test_rows = run_study(inputs, request, workers, notes)
    if predictions is not None:
        written = write_rows(test_rows(), str(predictions), **target)
        result = replace(result, notes=(*result.notes, *written))
    instrument = result.instrument and remembering_codes(result.instrument, data, reading)
    return replace(result, instrument=instrument)
