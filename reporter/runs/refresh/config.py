"""reporter.toml: a `[[report]]` table for each report, shared `[defaults]`, and where the index page goes."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reporter.errors import InputError, suggestion
from reporter.runs.refresh.freshness import analysis_of
from reporter.settings import Settings, by_flag, parse

CONFIG = "reporter.toml"
_TOP_KEYS = ("report", "defaults", "index")


@dataclass(frozen=True)
class Config:
    """`index` is the index page's path, True for the usual place, or False for none."""

    reports: tuple[Settings, ...]
    index: Path | bool = True


@contextmanager
def enter(path: Path) -> Iterator[Path]:
    """Work in the configuration's folder, and give its full path.

    Paths then stay as the user typed them, so no report shows this machine's folders and a project can be moved.
    """
    path = path / CONFIG if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no file {path}. Make one with: reporter init DATA --response NAME")
    with chdir(path.parent):
        yield Path.cwd() / path.name


def load(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """The configuration at `path`, whose folder is the current one. `overrides` apply to every report."""
    try:
        return _interpret(tomllib.loads(path.read_text(encoding="utf-8-sig")), overrides or {})
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path.name} must be saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = " Put a Windows path in single quotes." if "\\" in str(error) or "hex" in str(error) else ""
        raise InputError(f"{path.name} is not valid TOML: {error}.{hint}") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _interpret(document: dict[str, Any], overrides: Mapping[str, Any]) -> Config:
    for key in document.keys() - set(_TOP_KEYS):
        raise InputError(f"{key!r} has no meaning outside [[report]] or [defaults].{suggestion(key, _TOP_KEYS)}")
    tables, defaults, index = document.get("report"), document.get("defaults", {}), document.get("index", True)
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("each report needs a table headed [[report]], with double brackets.")
    if not isinstance(defaults, dict):
        raise InputError("shared settings go in one table headed [defaults], with single brackets.")
    if not isinstance(index, str | bool) or index == "":
        raise InputError("index is the path of the index page, or false.")
    shared = _checked(defaults, "[defaults]")
    reports = []
    for number, table in enumerate(tables, 1):
        own = _checked(table, f"report {number}")
        merged = {key: shared[key] | own[key] for key in own if isinstance(own[key], dict) and key in shared}
        reports.append(parse(shared | own | merged | dict(overrides)))
        for key in ("data", "response"):
            if not getattr(reports[-1], key):
                raise InputError(f"report {number} has no {key}.")
    _require_own_folders(reports)
    return Config(tuple(reports), Path(index).expanduser() if isinstance(index, str) else index)


def _checked(table: dict[str, Any], place: str) -> dict[str, Any]:
    """The table's validated values by flag name, so that `set`, `as` and `note` are always tables that can merge."""
    try:
        return by_flag(parse(table).model_dump(exclude_unset=True))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _require_own_folders(reports: list[Settings]) -> None:
    first: dict[object, int] = {}
    for number, settings in enumerate(reports, 1):
        other = first.setdefault(settings.out.resolve() if settings.out else analysis_of(settings), number)
        if other != number:
            why = "have the same out" if settings.out else "have the same data and response"
            raise InputError(f"reports {other} and {number} {why}, so would share a folder. Give each its own out.")
