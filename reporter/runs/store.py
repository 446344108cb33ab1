"""Saving results with their documents, and rendering them again."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter.analyses.disclosure.breakdown import without_small_levels
from reporter.analyses.disclosure.provenance import shareable
from reporter.errors import InputError
from reporter.parallel import progress, tasks
from reporter.render.style import restyled, style_from, with_notes_of
from reporter.render.write import check_formats, warmed_up, write_documents
from reporter.render.writers.csv import read_predictions, write_csv
from reporter.results.breakdown import Breakdown
from reporter.results.result import Result
from reporter.results.style import Style
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.runs.folder.publishing import (
    MODEL_FILE,
    OVERVIEW,
    PREDICTIONS,
    RESULT,
    locked,
    publish,
    staging,
    whole_report,
    writing,
)
from reporter.runs.loading import Edition, blaming_alteration, forwardable, load_edition, load_result
from reporter.settings import Appearance, flag_names, non_default, parse

if TYPE_CHECKING:
    import pandas as pd

    from reporter.analyses.prediction.scorer import Scorer

# Reports that are refreshed side by side take turns here: the drawing libraries keep state of their own.
_RENDERING = threading.Lock()
# How many levels are printed at once, each by a process of a few hundred megabytes.
_PRINTERS = 4


@dataclass(frozen=True)
class Built:
    """What a run left in `folder`. With `--by`, `result` is None, and `levels` has each level's by its subfolder."""

    folder: Path
    result: Result | None
    paths: tuple[Path, ...]
    warnings: tuple[str, ...] = ()
    breakdown: Breakdown | None = None
    levels: Mapping[str, Result] = field(default_factory=dict)
    mailed: tuple[str, ...] = ()


def save(
    result: Result,
    predictions: "pd.DataFrame | None",
    folder: Path | str,
    formats: Sequence[str],
    model: "Scorer | Path | None" = None,
) -> Built:
    """Write a result and its documents to `folder`, as one set. `model` may be the file that holds one."""
    folder, result = Path(folder), forwardable(result)
    check_formats(formats)
    if isinstance(model, Path):
        from reporter.runs.predicting import load_model

        model = load_model(model, result)
    with locked(folder), tasks.workers(None):
        record = Manifest(created=result.provenance.created.isoformat())
        # A result saved back where it came from is still that run, of that analysis.
        with suppress(InputError):
            if (earlier := read_manifest(folder)) and load_result(folder).provenance == result.provenance:
                record = replace(earlier, looks={})
        return issue(Edition({"": result}, {"": predictions}, scorers={"": model}), folder, formats, record)


def render(folder: Path, changes: Mapping[str, Any], jobs: int | None = None, dictionary: Path | None = None) -> Built:
    """Write the documents again from the result alone. `changes` holds Appearance settings by flag name.

    Asking for some formats leaves the others in place. A change of style reaches all of them.
    """
    folder = whole_report(folder.parent if folder.is_file() else folder)
    given = parse(changes, Appearance, "--")
    if not (folder / OVERVIEW).exists() and not (folder / RESULT).exists():
        raise InputError(f"There is no {folder / RESULT}. Give a folder that `reporter build` wrote.")
    with warmed_up(given.format, jobs), locked(folder), tasks.workers(jobs):
        edition = load_edition(folder)
        first = next(iter(edition.results.values()))
        record = read_manifest(folder) or Manifest(created=first.provenance.created.isoformat())
        flags = flag_names(Appearance).values()
        values = {flag: value for flag, value in first.provenance.settings.items() if flag in flags} | dict(changes)
        appearance = parse(values, Appearance, "--")
        if changes.keys() <= {"format"} and not dictionary:
            check_formats(appearance.format)
            return issue(edition, folder, appearance.format, record, keep=list(record.files), documents_only=True)
        present = sorted(Path(name).suffix[1:] for name in record.files if Path(name).stem == "report")
        style = with_notes_of(first.style, restyled(first.style, given))
        notes = style.notes | {key: f"@{name}" for key, name in style.note_files.items()}
        values |= {"format": (*appearance.format, *present), "note": notes}
        return restyle(folder, parse(values, Appearance, "--"), replace(record, looks={}), style, dictionary)


def restyle(
    folder: Path, appearance: Appearance, record: Manifest, style: Style | None = None, dictionary: Path | None = None
) -> Built:
    """Render the results in a locked folder with this appearance, and store it with them."""
    check_formats(appearance.format)
    edition, style = load_edition(folder), style or style_from(appearance)
    flags = flag_names(Appearance).values()
    chosen = {flag: value for flag, value in non_default(appearance, str).items() if flag in flags}
    results = {}
    for place, result in edition.results.items():
        if dictionary:
            from reporter.runs.relabelling import relabelled

            result, unmet = relabelled(result, dictionary)
            edition = replace(edition, warnings=(*edition.warnings, *unmet))
        values = {flag: value for flag, value in result.provenance.settings.items() if flag not in flags} | chosen
        provenance = shareable(result.provenance.model_copy(update={"settings": values}))
        results[place] = result.model_copy(update={"style": style, "provenance": provenance})
    scored = [Path(place, name).as_posix() for place in {"", *results} for name in (PREDICTIONS, MODEL_FILE)]
    keep = [name for name in scored if name in record.files or not record.files]
    return issue(replace(edition, results=results), folder, appearance.format, record, keep)


def issue(
    edition: Edition,
    folder: Path,
    formats: Sequence[str],
    record: Manifest,
    keep: Sequence[str] = (),
    documents_only: bool = False,
) -> Built:
    """Write an edition aside and switch a locked folder to it. `keep` names files of the folder that stay."""
    warnings = list(edition.warnings)
    if edition.breakdown:
        data = next(iter(edition.results.values())).data
        edition = replace(edition, breakdown=without_small_levels(edition.breakdown, data.min_count))
    stored = edition.results if edition.stored else ()
    with _RENDERING, writing(folder), tasks.local(), blaming_alteration(folder, stored):
        staged = staging(folder)
        calls = [partial(_stage, edition, place, folder, staged, formats, documents_only) for place in edition.results]
        progress.report("Writing the report")
        for start in range(0, len(calls), _PRINTERS):
            warnings += chain.from_iterable(tasks.run(calls[start : start + _PRINTERS]))
            progress.report("Writing the report", min(start + _PRINTERS, len(calls)), len(calls))
        if edition.breakdown:
            from reporter.runs.pages import write_overview

            warnings += write_overview(edition.breakdown, edition.results, staged, formats)
            if not documents_only:
                (staged / OVERVIEW).write_bytes(edition.breakdown.model_dump_json().encode())
            if (whole := edition.predictions.get("")) is not None:
                write_csv(whole, staged / PREDICTIONS)
        unwritten = [name for name in (f"report.{suffix}" for suffix in formats) if not any(staged.rglob(name))]
        if documents_only:
            keep = [*keep, OVERVIEW, *(Path(place, RESULT).as_posix() for place in edition.results)]
        locale = next(iter(edition.results.values())).style.effective_locale
        names, notices = publish(folder, staged, replace(record, unwritten=unwritten, locale=locale), keep)
    return Built(
        folder,
        edition.results.get(""),
        tuple(folder / name for name in names),
        tuple(dict.fromkeys([*warnings, *notices])),
        edition.breakdown,
        edition.results if edition.breakdown else {},
    )


def _stage(
    edition: Edition, place: str, home: Path, staged: Path, formats: Sequence[str], documents_only: bool
) -> Sequence[str]:
    """Write one result's files, and return any warnings. `home` is the folder that they are for."""
    result, predictions, folder = edition.results[place], edition.predictions.get(place), staged / place
    folder.mkdir(exist_ok=True)
    if not documents_only:
        (folder / RESULT).write_bytes(result.model_dump_json().encode())
    if predictions is not None:
        write_csv(predictions, folder / PREDICTIONS)
    if scorer := edition.scorers.get(place):
        from reporter.analyses.prediction.saved import save_scorer

        (folder / MODEL_FILE).parent.mkdir()
        save_scorer(scorer, folder / MODEL_FILE)
    if edition.breakdown:
        from reporter.runs.pages import titled

        result = titled(result, edition.breakdown, place)
    stored = home / place / PREDICTIONS
    if "xlsx" in formats and edition.stored and result.has_predictions and stored.is_file():
        predictions = read_predictions(stored)
    if "xlsx" not in formats or predictions is None:
        return write_documents(result, folder, formats).warnings
    from reporter.render.writers.spreadsheet import write_with_rows

    holds_rows = write_with_rows(result, predictions, folder / "report.xlsx")
    return [*write_documents(result, folder, [name for name in formats if name != "xlsx"]).warnings, holds_rows]
