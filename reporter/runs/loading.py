"""Reading result.json and overview.json, whichever release wrote them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from reporter.analyses.page.plan import with_page
from reporter.errors import InputError, ReporterError
from reporter.results.breakdown import Breakdown
from reporter.results.result import SCHEMA_VERSION, Result
from reporter.runs.failure import for_pages
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.runs.folder.publishing import OVERVIEW, RESULT
from reporter.version import __version__

if TYPE_CHECKING:
    import pandas as pd

    from reporter.analyses.prediction.scorer import Scorer

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Edition:
    """Everything that one run puts in a folder. Results and predictions go by subfolder, which is "" without `--by`.

    `stored` says that the results were read from the folder.
    """

    results: Mapping[str, Result]
    predictions: Mapping[str, "pd.DataFrame | None"] = field(default_factory=dict)
    breakdown: Breakdown | None = None
    warnings: Sequence[str] = ()
    stored: bool = False
    scorers: Mapping[str, "Scorer | None"] = field(default_factory=dict)


def load_result(folder: Path | str) -> Result:
    """The result as it may be written again."""
    return forwardable(load_whole(folder))


def forwardable(result: Result) -> Result:
    if result.withheld:
        if not result.provenance.settings.keys() & {"where", "query"}:
            return result
        from reporter.analyses.disclosure.provenance import without_plain_digests

        return result.model_copy(update={"provenance": without_plain_digests(result.provenance)})
    from reporter.runs.migration.disclosure import withhold_stored

    return with_page(withhold_stored(result))


def load_whole(folder: Path | str) -> Result:
    """The result in a report's folder, or in the result.json that is named."""
    path = Path(folder)
    return _load(path if path.is_file() else path / RESULT, _result)


def load_previous(folder: Path, place: str) -> Result:
    """The result that a new run is compared with. One that was altered must first show that it still makes sense."""
    from reporter.render.text.document import compose_report

    result = load_result(folder / place)
    if _altered(folder, place):
        with blaming_alteration(folder, [place]):
            compose_report(result, whole=True)
    return result


@contextmanager
def blaming_alteration(folder: Path, places: Iterable[str]) -> Iterator[None]:
    """A result can be valid in each part and still contradict itself. That is its fault only if we did not write it."""
    try:
        yield
    except (ReporterError, OSError, MemoryError):
        raise
    except Exception as error:
        for place in filter(partial(_altered, folder), places):
            raise InputError(
                f"{folder / place / RESULT} is not as reporter wrote it, and its parts do not agree "
                f"({type(error).__name__}: {error}). Build the report again."
            ) from error
        raise


def _altered(folder: Path, place: str) -> bool:
    return not (read_manifest(folder) or Manifest()).pristine(folder, Path(place, RESULT).as_posix())


def load_edition(folder: Path) -> Edition:
    if (folder / RESULT).exists() or not (folder / OVERVIEW).exists():
        return Edition({"": load_result(folder)}, stored=True)
    breakdown = _load(folder / OVERVIEW, Breakdown.model_validate)
    places = [level.folder for level in breakdown.levels if level.folder]
    results = {place: load_whole(folder / place) for place in places}
    if not all(result.withheld for result in results.values()):
        # Release 0.1.0 stored its errors whole.
        said = for_pages(InputError())
        levels = tuple(own.model_copy(update={"refusal": own.refusal and said}) for own in breakdown.levels)
        breakdown = breakdown.model_copy(update={"levels": levels})
    return Edition({place: forwardable(own) for place, own in results.items()}, breakdown=breakdown, stored=True)


def schema() -> str:
    """The JSON Schema of result.json."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Result.model_json_schema(mode="serialization"), indent=1)


def _result(stored: Any) -> Result:
    if stored["schema_version"] != 1:
        result = Result.model_validate(stored)
        return result if result.page else with_page(result)
    # The migration needs the numerical libraries, which rendering otherwise does without.
    from reporter.runs.migration.steps import migrate

    return with_page(migrate(stored))


def _load(path: Path, interpret: Callable[[Any], Stored]) -> Stored:
    stored = None
    try:
        stored = json.loads(path.read_bytes())
        return interpret(stored)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a folder that `reporter build` wrote.") from None
    # A migration meets a damaged file before validation does.
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(_why_unreadable(path, stored, error)) from error


def _newer_writer(stored: Any) -> str | None:
    """Which newer reporter wrote this result, if one did."""
    try:
        version = stored.get("provenance", {}).get("versions", {}).get("reporter", "0")
        if stored["schema_version"] > SCHEMA_VERSION:
            return f"schema version {stored['schema_version']}"
        return f"version {version}" if _release(version) > _release(__version__) else None
    except (KeyError, TypeError, AttributeError):
        return None


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _why_unreadable(path: Path, stored: Any, error: Exception) -> str:
    if newer := _newer_writer(stored):
        return (
            f"{path} was written by a newer version of reporter ({newer}). This is {__version__}, which reads schema "
            f"versions up to {SCHEMA_VERSION}. Upgrade reporter to use it."
        )
    reason = f"{type(error).__name__}: {error}"
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        reason = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
    return f"{path} is not a result that reporter can read ({reason})."
