"""One validated Settings type behind the flags, reporter.toml and Python arguments."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from reporter.results.base import Kind, Transform

Format = Literal["html", "pdf", "docx", "qmd", "xlsx"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)


class Reading(Options):
    """Where the table is, and how to settle what its file leaves ambiguous."""

    data: str | None = None
    response: str | None = None
    sheet: str | None = None
    object: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    na: tuple[str, ...] = ()
    kinds: dict[str, Kind] = Field(default={}, alias="as")
    query: str | None = None
    table: str | None = None
    timeout: float = Field(default=30, gt=0)
    dictionary: Path | None = None


class Modelling(Options):
    """What is fitted and how it is tested."""

    predictors: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    parameters: dict[str, str | float | bool] = Field(default={}, alias="set")
    missing: Literal["impute", "drop"] = "impute"
    task: Literal["regression", "classification", "binary", "multiclass"] | None = None
    positive: str | None = None
    transform: Transform | None = None
    test_size: float = Field(default=0.2, ge=0, lt=1)
    folds: int = Field(default=5, ge=2)
    repeats: int | None = Field(default=None, ge=1)
    seed: int = 123
    test_column: str | None = None
    fold_column: str | None = None
    group: str | None = None
    time: str | None = None
    coords: tuple[str, str] | None = None
    validation: Literal["auto", "random", "group", "time", "spatial"] = "auto"
    sweep: Literal["off", "short", "long"] = "short"
    spatial_forest: bool = False
    select: Literal["forward"] | None = None
    predictor_sets: dict[str, tuple[str, ...]] = {}
    predict: str | None = None
    preview: bool = True


class Appearance(Options):
    """How the documents look. Changing these needs no new fit."""

    format: tuple[Format, ...] = ("html", "pdf")
    title: str | None = None
    author: str | None = None
    logo: Path | None = None
    accent: str | None = Field(default=None, pattern=r"^#[0-9a-fA-F]{6}$")
    paper: Literal["a4", "letter"] = "a4"
    notes: dict[str, str] = {}
    audience: Literal["full", "summary"] = "full"
    template: Path | None = None


class Running(Options):
    """Where and how a run happens. These change nothing that a report says."""

    out: Path | None = None
    by: str | None = None
    jobs: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    on_change: tuple[str, ...] = ()
    retain: int | None = Field(default=None, ge=1)


class Settings(Reading, Modelling, Appearance, Running):
    """Everything that a user can set for one report."""
