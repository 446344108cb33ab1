"""From a table to what a folder will hold: a result for each response or level of `--by`, set against the last."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from reporter.analyses.prediction.frame import of_levels
from reporter.analyses.prediction.layout import level_name
from reporter.errors import InputError
from reporter.models import suite
from reporter.parallel import tasks
from reporter.pipeline import Occasion, Outcome, analyse
from reporter.results.breakdown import Breakdown, Level
from reporter.results.style import Style
from reporter.runs.failure import for_pages
from reporter.runs.folder.history import HISTORY
from reporter.runs.folder.manifest import digest
from reporter.runs.folder.publishing import RESULT, safe_name
from reporter.runs.loading import Edition, load_previous
from reporter.runs.predicting import all_levels, unpredicted
from reporter.settings import Settings, Supplied
from reporter.study.prepare import as_settings, screen
from reporter.tables.table import Column, Table, find_name

MOST_LEVELS = 50


def make_edition(
    table: Table, settings: Settings, style: Style, folder: Path, supplied: Supplied, as_one_task: bool
) -> Edition:
    """With `as_one_task`, a cluster gets the whole analysis at once. New rows to predict are read on this machine."""
    warnings = []

    def occasion(place: str, given: Settings = settings) -> Occasion:
        previous = None
        try:
            previous = load_previous(folder, place) if (folder / place / RESULT).exists() else None
        except InputError as error:
            warnings.append(f"This report cannot say what changed since the last. {error}")
        return Occasion(style, given, previous)

    if settings.responses:
        edition = _by_response(table, settings, supplied, occasion)
        return replace(edition, warnings=warnings)
    if settings.by:
        edition = _by_level(table, table.column(settings.by, "--by"), settings, supplied, occasion)
        return replace(edition, warnings=[*edition.warnings, *warnings])
    call = partial(analyse, table, settings, supplied, occasion(""))
    outcome = tasks.run([call], here=bool(settings.predict))[0] if as_one_task else call()
    return Edition({"": outcome.result}, {"": outcome.predictions}, warnings=warnings, scorers={"": outcome.scorer})


def level_folders(levels: Collection[str | None]) -> dict[str | None, str]:
    """Names that every file system tells apart. One that does not show its level plainly gets a digest of it too."""
    names = {level: safe_name(level or "missing").lower().replace(".", "-") for level in levels}
    uses = Counter(name.casefold() for name in names.values())

    def is_plain(level: str | None, name: str) -> bool:
        reserved = name in (HISTORY, "report_assets") or name.startswith("latest")
        return name == (level or "").lower().replace(" ", "-") and uses[name.casefold()] == 1 and not reserved

    return {level: name if is_plain(level, name) else f"{name}-{digest(level)[:6]}" for level, name in names.items()}


def _by_level(
    table: Table,
    column: Column,
    settings: Settings,
    supplied: Supplied,
    occasion: Callable[[str], Occasion],
) -> Edition:
    if column is table.column(settings.response or ""):
        raise InputError(f"--by: {column.name!r} is the response. Name a column that divides the rows into groups.")
    suite.choose(settings, supplied.estimators)
    parts = {name: _named(table.take(rows), column, name) for name, rows in _rows_by_level(column).items()}
    shared = _for_every_level(table, settings)
    places = level_folders(parts)
    calls = [partial(_attempt, part, shared, supplied, occasion(places[name])) for name, part in parts.items()]
    outcomes = dict(zip(parts, tasks.run(calls, "Analysing each level", here=bool(settings.predict)), strict=True))
    if not any(isinstance(outcome, Outcome) for outcome in outcomes.values()):
        largest = max(parts, key=lambda name: len(parts[name]))
        raise InputError(f"--by: no level of {column.name!r} can be analysed. For {largest!r}: {outcomes[largest]}")
    levels, analysed, refusals = [], {}, []
    for name, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            levels.append(Level(name=name, rows=len(parts[name]), refusal=for_pages(outcome)))
            refusals.append(f"No report for {name or 'rows with no level'}. {outcome}")
            continue
        place = places[name]
        levels.append(Level(name=name, rows=len(parts[name]), folder=place))
        analysed[place] = outcome
    results = {place: outcome.result for place, outcome in analysed.items()}
    predictions = {place: outcome.predictions for place, outcome in analysed.items()}
    frames = {name: own for name in parts if (own := predictions.get(places[name])) is not None}
    if settings.predict and (layout := next(iter(analysed.values())).layout):
        new = layout.read(settings.predict, supplied.new_rows)
        predictions[""] = whole = all_levels(list(frames.values()), layout, new, list(results.values()))
        refusals += unpredicted(whole)
    elif frames:
        predictions[""] = of_levels(frames, column.name)
    scorers = {place: outcome.scorer for place, outcome in analysed.items()}
    return Edition(results, predictions, Breakdown(column=column.name, levels=levels), refusals, scorers=scorers)


def _by_response(
    table: Table, settings: Settings, supplied: Supplied, occasion: Callable[[str, Settings], Occasion]
) -> Edition:
    """None predicts another. Each was asked for by name, so if one is refused the run is."""
    names = list(dict.fromkeys(table.column(typed).name for typed in settings.responses))
    places, calls = level_folders(names), []

    def without(typed: tuple[str, ...], gone: Collection[str]) -> tuple[str, ...]:
        return tuple(own for own in typed if find_name(own, gone) is None)

    predictors = without(settings.predictors, names)
    if settings.predictors and not predictors:
        raise InputError("--predictors names only responses, and no response predicts another.")
    for name in names:
        drop = (*without(settings.drop, names), *(other for other in names if other != name))
        update = {"drop": drop, "predictors": predictors, "keep": without(settings.keep, names)}
        own = settings.model_copy(update=update | {"response": name, "responses": ()})
        calls.append(partial(_attempt, table, own, supplied, occasion(places[name], own)))
    analysed = {}
    for name, outcome in zip(
        names, tasks.run(calls, "Analysing each response", here=bool(settings.predict)), strict=True
    ):
        if isinstance(outcome, InputError):
            raise InputError(f"For the response {name!r}: ", *outcome.args)
        analysed[places[name]] = outcome
    levels = [
        Level(name=name, rows=analysed[places[name]].result.data.rows_used, folder=places[name]) for name in names
    ]
    return Edition(
        {place: outcome.result for place, outcome in analysed.items()},
        {place: outcome.predictions for place, outcome in analysed.items()},
        Breakdown(column=names[0], levels=levels, of_responses=True),
        scorers={place: outcome.scorer for place, outcome in analysed.items()},
    )


def _rows_by_level(column: Column) -> dict[str | None, np.ndarray]:
    """Rows with no value are a level of their own, None, so that no row is silently lost."""
    missing = column.missing
    values = np.unique(column.values[~missing])
    if len(values) > MOST_LEVELS:
        raise InputError(
            f"--by: {column.name!r} has {len(values):,} different values, and at most {MOST_LEVELS} reports are made "
            "at once. Group its values, or use --group to test on unseen ones."
        )
    rows: dict[str | None, np.ndarray] = {
        level_name(column, value): np.flatnonzero(column.values == value) for value in values
    }
    return rows | {None: np.flatnonzero(missing)} if missing.any() else rows


def _for_every_level(table: Table, settings: Settings) -> Settings:
    """Settle on the whole table what levels might settle differently, so that their reports can be compared."""
    screened = screen(table, settings)
    update, asked = as_settings(screened), {table.column(name).name for name in (*settings.keep, *settings.predictors)}
    # One level may have too few people for their column to be recognised.
    named = [name for name in screened.roles.having("person") if table.column(name).levels and name not in asked]
    roles = dict.fromkeys(named, "person") | update["roles"] | settings.roles
    return settings.model_copy(update=update | {"roles": roles})


def _attempt(table: Table, settings: Settings, supplied: Supplied, occasion: Occasion) -> Outcome | InputError:
    """One level's outcome, or why it has none."""
    try:
        return analyse(table, settings, supplied, occasion)
    except InputError as error:
        return InputError(*error.args)


def _named(table: Table, column: Column, level: str | None) -> Table:
    """One level's rows, with the level in the name of their source."""
    name = f"{table.source.name} ({column.label or column.name}: {'missing' if level is None else level})"
    return replace(table, source=table.source.model_copy(update={"name": name}))
