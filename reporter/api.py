"""The Python API. Options are the command's flags, with underscores."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from reporter.errors import InputError
from reporter.render.style import restyled
from reporter.render.write import warmed_up
from reporter.render.writers.csv import read_predictions
from reporter.results.result import Result
from reporter.runs import build as building
from reporter.runs import store
from reporter.runs.folder.publishing import MODEL_FILE, PREDICTIONS
from reporter.runs.loading import forwardable, load_whole
from reporter.runs.store import Built
from reporter.settings import Appearance, Settings, Supplied, parse

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from reporter.analyses.prediction.scorer import Scorer
    from reporter.render.text.document import Document

    Data: TypeAlias = pd.DataFrame | str | os.PathLike[str]

__all__ = ["Analysis", "Built", "analyze", "build", "load"]


class Analysis:
    """Everything that a report says: result.json's main fields, its tables and figures, and any new predictions."""

    def __init__(
        self, result: Result, predictions: "pd.DataFrame | None" = None, model: "Scorer | Path | None" = None
    ) -> None:
        self._model = model
        self.result = result
        self.predictions = predictions
        self.task = result.task
        self.response = result.response
        self.data = result.data
        self.validation = result.validation
        self.models = result.models
        self.best_model = result.best_model
        self.comparison = result.comparison
        self.drivers = result.drivers
        self.associations = result.associations
        self.explanation = result.explanation
        self.structure = result.structure
        self.findings = result.findings
        self.checks = result.checks
        self.changes = result.changes

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every table of the full report by its id, with all of its rows and unrounded numbers."""
        return {key: table.frame() for key, table in self._document.tables.items()}

    @cached_property
    def figures(self) -> "Mapping[str, Figure]":
        """Every figure of the full report by its id. Each is drawn when first asked for, and pyplot never sees it."""
        return _Figures(self._document)

    @property
    def headline(self) -> str:
        """The main result in plain words."""
        from reporter.render.text.plain import render_text

        return render_text("words/headline.md.j2", self._shown)

    def predict(self, data: "Data", threshold: float | None = None) -> "pd.DataFrame":
        """What predictions.csv would hold for these rows. The analysis must have been made with `save_model`."""
        from reporter.parallel import tasks
        from reporter.runs.predicting import load_model, predict

        if self._model is None:
            raise InputError("This analysis has no model to predict with. Make it with save_model=True.")
        if isinstance(self._model, Path):
            self._model = load_model(self._model, self.result)
        frame, threshold = _frame(data, "The new rows"), parse({"threshold": threshold}).threshold
        with tasks.workers(None):
            source = os.fspath(data) if frame is None else "data frame"
            found = predict({"": self._model}, {"": self.result}, source, frame, threshold)
        for warning in found.warnings:
            warnings.warn(warning, stacklevel=2)
        return found.frame

    def save(self, folder: str | os.PathLike[str]) -> Built:
        """Write result.json and any predictions and model, for `load`."""
        return store.save(self.result, self.predictions, Path(folder), (), self._model)

    def render(
        self,
        folder: str | os.PathLike[str],
        format: str | Sequence[str] | None = None,
        *,
        dictionary: str | os.PathLike[str] | None = None,
        **looks: Any,
    ) -> Built:
        """Save, and write the documents. `looks` (title, logo, audience and so on) replace the analysis's own.

        A `dictionary` gives labels and units; its level labels need a new analysis.
        """
        from reporter.runs.relabelling import relabelled

        appearance = parse(looks | ({"format": format} if format else {}), Appearance)
        result, unmet = relabelled(self.result, Path(dictionary).expanduser()) if dictionary else (self.result, ())
        result = result.model_copy(update={"style": restyled(result.style, appearance)})
        with warmed_up(appearance.format):
            built = store.save(result, self.predictions, Path(folder), appearance.format, self._model)
        return _warned(replace(built, warnings=(*unmet, *built.warnings)))

    def __repr__(self) -> str:
        drivers = [driver.name for driver in self.drivers]
        return f"<Analysis of {self.response.name!r}: {self.task}, best_model={self.best_model!r}, drivers={drivers}>"

    def _repr_html_(self) -> str:
        """The report, in a frame that keeps its styles from the notebook's."""
        from reporter.render.writers.formats import print_report

        page = escape(print_report(self._shown, ["html"]).files["report.html"].decode())
        return f'<iframe title="Report" srcdoc="{page}" style="width:100%;height:80vh;border:1px solid #ccc"></iframe>'

    @cached_property
    def _document(self) -> "Document":
        from reporter.render.text.document import compose_report

        return compose_report(self._shown, whole=True)

    @cached_property
    def _shown(self) -> Result:
        """A result of release 0.1.0 loads whole, and is shown as its documents would be."""
        return forwardable(self.result)


class _Figures(Mapping[str, "Figure"]):
    def __init__(self, document: "Document") -> None:
        self._document = document
        self._drawn: dict[str, Figure] = {}

    def __getitem__(self, key: str) -> "Figure":
        from reporter.render.figures.drawing import FigureRenderer

        if key not in self._drawn:
            self._drawn[key] = FigureRenderer(self._document).figure(key)
        return self._drawn[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._document.figures)

    def __len__(self) -> int:
        return len(self._document.figures)

    def __repr__(self) -> str:
        return f"<figures {list(self)}>"


def analyze(data: "Data", response: str, *, estimators: Mapping[str, Any] | None = None, **options: Any) -> Analysis:
    """Fit and compare the models, and write nothing. `estimators` are scikit-learn models to compare too, by name."""
    outcome = building.analyse_table(*_settings(data, response, estimators, options))
    return Analysis(outcome.result, outcome.predictions, outcome.scorer)


def build(
    data: "Data", response: str | list[str], *, estimators: Mapping[str, Any] | None = None, **options: Any
) -> Built:
    """What `reporter build` does. The answer has the `folder`, the `paths` written and the `result`."""
    settings, supplied = _settings(data, response, estimators, options)
    with warmed_up(settings.format, settings.jobs):
        return _warned(building.build(settings, supplied))


def load(folder: str | os.PathLike[str]) -> Analysis:
    """The analysis that `build` or `save` left in a folder."""
    path = Path(folder)
    result = load_whole(path)
    home = (path.parent if path.is_file() else path).resolve()
    stored = home / PREDICTIONS
    predictions = read_predictions(stored) if result.has_predictions and stored.exists() else None
    return Analysis(result, predictions, home / MODEL_FILE if (home / MODEL_FILE).exists() else None)


def _settings(
    data: "Data", response: str | list[str], estimators: Mapping[str, Any] | None, options: dict[str, Any]
) -> tuple[Settings, Supplied]:
    from reporter.tables.formats.objects import name_of

    given = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in options.items()}
    given["response"] = list(map(name_of, response)) if isinstance(response, list) else name_of(response)
    frame = _frame(data, "The data")
    new_rows = None if given.get("predict") is None else _frame(given["predict"], "predict")
    given |= {"data": os.fspath(data)} if frame is None else {}
    given |= {} if new_rows is None else {"predict": "data frame"}
    return parse(given), Supplied(frame, new_rows, estimators or {})


def _frame(data: "Data", what: str) -> "pd.DataFrame | None":
    if isinstance(data, str | os.PathLike):
        return None
    import pandas as pd

    if not isinstance(data, pd.DataFrame):
        raise InputError(f"{what} should be a pandas DataFrame, a path or a URL, and not a {type(data).__name__}.")
    return data


def _warned(built: Built) -> Built:
    for warning in built.warnings:
        warnings.warn(warning, stacklevel=3)
    return built
