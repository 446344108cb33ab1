"""The model file: writing it, and reading it back whatever release wrote it."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ValidationError

from reporter.analyses.prediction.differences import PERCENTILES
from reporter.analyses.prediction.forecasts import Forecaster
from reporter.analyses.prediction.scorer import Scorer, Scoring
from reporter.analyses.prediction.scoring import score_matrix
from reporter.errors import InputError, ReporterError
from reporter.models.saved.arrays import DOCUMENT, write_archive
from reporter.models.saved.convert import restore, store
from reporter.models.saved.schema import StoredModel
from reporter.results.base import Part
from reporter.version import __version__

FORMAT_VERSION = 1


class SavedModel(Part):
    """The whole of model.json. A new field needs a default; any other change raises the version and is migrated."""

    format_version: Literal[1] = 1
    written_by: str = __version__
    scoring: Scoring
    model: StoredModel
    forecaster: Forecaster | None = None


def save_scorer(scorer: Scorer, path: Path) -> None:
    write_archive(SavedModel(scoring=scorer.scoring, model=store(scorer.predict), forecaster=scorer.forecaster), path)


def _with_percentiles(scoring: Scoring) -> Scoring:
    """Models saved before 0.3.0 have a number's percentiles only among their marginals."""
    known = {
        variable.name: tuple(np.repeat(own.values, np.rint(own.shares * PERCENTILES).astype(int)).tolist())
        for variable, own in zip(scoring.variables, scoring.marginals, strict=True)
    }
    columns = tuple(
        column.model_copy(update={"percentiles": column.percentiles or known.get(column.name, ())})
        if column.kind == "numeric"
        else column
        for column in scoring.layout.columns
    )
    return scoring.model_copy(update={"layout": scoring.layout.model_copy(update={"columns": columns})})


def load_scorer(path: Path) -> Scorer:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = json.loads(archive.read(DOCUMENT))
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} was written by a newer version of reporter ({stored.get('written_by')}). "
                    f"This is {__version__}. Upgrade reporter to use it."
                )
            saved = SavedModel.model_validate(stored, context=archive)
        scorer = Scorer(_with_percentiles(saved.scoring), restore(saved.model), saved.forecaster)
        # Parts that are each well formed may still not fit together, which only using them shows.
        usual = [marginal.values[-1] if len(marginal.values) else np.nan for marginal in saved.scoring.marginals]
        score_matrix(scorer, np.array([usual, np.full(len(scorer.variables), np.nan)]), None)
        return scorer
    except FileNotFoundError:
        raise InputError(f"There is no saved model at {path}. Build the report with --save-model.") from None
    except ImportError as error:
        raise ReporterError(f"The model in {path} needs a library that cannot be imported: {error}") from None
    except ReporterError:
        raise
    except (
        OSError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
    ) as error:
        reason = str(error).partition("\n")[0][:200]
        if isinstance(error, ValidationError):
            problem = error.errors()[0]
            reason = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        raise InputError(f"The saved model {path} is damaged ({reason}). Build it again with --save-model.") from None
