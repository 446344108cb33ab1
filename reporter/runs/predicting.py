"""Scoring new rows with the model that a report's folder holds."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reporter.analyses.prediction.columns import predictions_frame
from reporter.analyses.prediction.frame import NO_PREDICTION, merged
from reporter.analyses.prediction.layout import Layout
from reporter.analyses.prediction.saved import load_scorer
from reporter.analyses.prediction.scorer import Scorer
from reporter.analyses.prediction.scoring import check_threshold, score
from reporter.analyses.prediction.summary import summarise
from reporter.errors import InputError
from reporter.parallel import progress, tasks
from reporter.render.text.cells import CellWords
from reporter.render.writers.csv import holds_predictions, write_csv
from reporter.results.result import Result
from reporter.runs.folder.manifest import Manifest, read_manifest, sha256
from reporter.runs.folder.publishing import MODEL_FILE, whole_report
from reporter.runs.loading import load_edition
from reporter.tables.sources.source import local_paths
from reporter.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


class Predictions(NamedTuple):
    """The content of predictions.csv, what it comes to in words, and any doubt about the file as a whole."""

    frame: "pd.DataFrame"
    headlines: list[str]
    warnings: list[str]


def predict_file(folder: Path, data: str, out: Path, threshold: float | None, jobs: int | None) -> Predictions:
    """What `reporter predict` does. `out` appears whole or not at all."""
    edition = load_edition(folder)
    results = edition.results
    if edition.breakdown and edition.breakdown.of_responses:
        raise InputError(
            f"{folder} holds several responses. Name one's folder, such as {folder / next(iter(results))}."
        )
    _check_out(out, data, {result.data.source.sha256 for result in results.values()})
    scorers = {place: load_model(folder / place / MODEL_FILE, result) for place, result in results.items()}
    with tasks.workers(jobs):
        found = predict(scorers, results, data, None, threshold)
    partial = out.with_name(f".{out.name}.partial")
    try:
        write_csv(found.frame, partial)
        partial.replace(out)
    except OSError as error:
        raise InputError(f"--out: cannot write {out}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
    return found


def _check_out(out: Path, data: str, trained_on: Collection[str]) -> None:
    """Of the files that exist, only earlier predictions are replaced, and not even those if they are an input."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out: cannot write {out}. Name a file in a folder that exists.")
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out: predictions are written as CSV, so {out.name} should end in .csv.")
    if _is_listed(out):
        raise InputError(f"--out: {out} belongs to the report in that folder. Name another file.")
    if not out.exists() or not out.stat().st_size:
        return
    if any(path.exists() and out.samefile(path) for path in local_paths(data)):
        raise InputError(f"--out: {out} holds the new rows. Name another file.")
    if not holds_predictions(out) or sha256(out) in trained_on:
        raise InputError(f"--out: {out} is not a file of earlier predictions, so it is not replaced. Name another.")


def _record(path: Path) -> tuple[Manifest | None, Path]:
    """The manifest of the report that a folder is, or is a level of, and that report's folder."""
    home = whole_report(path)
    return read_manifest(home), home


def _is_listed(path: Path) -> bool:
    manifest, home = _record(folder := path.parent.resolve())
    return manifest is not None and (folder / path.name).relative_to(home).as_posix() in manifest.files


def load_model(path: Path, result: Result) -> Scorer:
    """The model at `path`, if the run that made `result` saved it. One that names no run is judged by the manifest."""
    scorer = load_scorer(path)
    scoring, (manifest, home) = scorer.scoring, _record(folder := path.parent.parent.resolve())
    if scoring.created:
        own = scoring.created == result.provenance.created.isoformat()
    elif manifest:
        own = manifest.pristine(home, (folder / MODEL_FILE).relative_to(home).as_posix())
    else:
        own = (scoring.kind, scoring.classes) == (result.response.kind, result.response.classes)
        own &= scoring.rows == result.data.rows_used and scoring.model in result.models
    if not own:
        raise InputError(
            f"{path} was saved with another report than the one beside it. Predict from that report's folder, or "
            "build this one again with --save-model."
        )
    return scorer


def predict(
    scorers: Mapping[str, Scorer],
    results: Mapping[str, Result],
    data: str,
    frame: "pd.DataFrame | None",
    threshold: float | None,
) -> Predictions:
    """The rows in `frame`, or else at `data`. Under --by, each level's scorer takes the rows of its level."""
    from reporter.render.text.plain import render_text

    parts = []
    headlines: list[str] = []
    warnings: list[str] = []
    for place, scorer in scorers.items():
        check_threshold(threshold, scorer.scoring.kind)
        progress.report("Reading the new rows")
        result, forecaster = results[place], scorer.forecaster
        if forecaster and forecaster.serves(new := forecaster.layout.read(data, frame)):
            layout = forecaster.layout
            parts.append(forecaster.frame(new, CellWords(result)))
            continue
        layout = scorer.scoring.layout
        layout.require_columns(new := layout.read(data, frame))
        if len(layout.own_rows(new)):
            scored = score(scorer, new, threshold)
            parts.append(predictions_frame(scored, CellWords(result)))
            result = result.model_copy(update={"predictions": summarise(scored, min_count=1)})
            for said, macro in ((headlines, "on_terminal"), (warnings, "warning")):
                if text := render_text("words/predictions.md.j2", result, macro):
                    said.append(f"{layout.level or place}: {text}" if layout.by else text)
    if not layout.by:
        return Predictions(parts[0], headlines, warnings)
    whole = all_levels(parts, layout, new, list(results.values()))
    return Predictions(whole, headlines, warnings + unpredicted(whole))


def unpredicted(whole: "pd.DataFrame") -> list[str]:
    """A warning if some new rows have no prediction."""
    if count := int((whole[NO_PREDICTION] != "").sum()):
        return [f"{count:,} of the {len(whole):,} new rows got no prediction. The column {NO_PREDICTION} says why."]
    return []


def all_levels(
    parts: Sequence["pd.DataFrame"], layout: Layout, new: Table, results: Sequence[Result]
) -> "pd.DataFrame":
    """One row for every new row under --by, with the reason for each that no level's model could take."""
    assert layout.by is not None
    words = CellWords(results[0])
    blank, other = (words.why_not(code, layout.by) for code in ("no_level", "no_report"))
    why_not = np.where(new.column(layout.by).missing, blank, other).astype(object)
    for part in parts:
        why_not[part["row"].to_numpy() - 1] = ""
    classes = sorted((result.response.classes for result in results), key=len)
    every = tuple(dict.fromkeys(name for own in reversed(classes) for name in own))
    return merged(parts, layout.identifiers(new), why_not, results[0].response.kind, every)
