"""One validated Settings type behind the flags, reporter.toml and Python arguments.

A field is the only definition of its option: the flag and the TOML key are its alias, and its description is the help.
"""

import csv
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, overload

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_serializer,
    model_validator,
)

from reporter.errors import InputError, suggestion
from reporter.results.base import ColumnKind, Transform
from reporter.results.data import Role

Format = Literal["html", "pdf", "docx", "pptx", "qmd", "xlsx"]
Question = Literal[
    "regression", "classification", "binary", "multiclass", "count", "amount", "proportion", "ordinal", "duration"
]


def split_names(value: Any) -> Any:
    """A comma list as its names. As in CSV, double quotes protect a comma inside a name."""
    if not isinstance(value, str):
        return value
    rows = csv.reader(io.StringIO(value, newline=""), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _join_names(names: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _pairs(value: Any, split: Callable[[str, str], tuple[str, str, str]] = str.partition) -> Any:
    """NAME=VALUE texts as a mapping."""
    if not isinstance(value, str | list | tuple):
        return value
    pairs = {}
    for text in _listed(value):
        name, equals, setting = split(str(text), "=")
        if not (name.strip() and equals):
            raise ValueError(f"{text!r} should have the form NAME=VALUE")
        pairs[name.strip()] = setting.strip()
    return pairs


def _kinds(value: Any) -> Any:
    # A column's name may hold "=", and a kind or role never does.
    return _pairs(value, str.rpartition)


def _dotted(value: Any) -> Any:
    """TOML reads `tree.cp = 0.01` as a table inside a table."""
    value = _pairs(value)
    if not isinstance(value, Mapping):
        return value
    flat: dict[str, Any] = {}
    for name, inner in value.items():
        flat |= {f"{name}.{key}": inner[key] for key in inner} if isinstance(inner, Mapping) else {name: inner}
    return flat


def _two(value: Any) -> Any:
    names = split_names(value)
    if isinstance(names, list | tuple) and len(names) != 2:
        raise ValueError(f"give two columns, as X,Y, not {len(names)}")
    return names


def _arguments(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError('give a list of arguments, such as ["./send.sh", "report.pdf"]: no shell runs it')
    return value


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, Path | bool | date) else value


def _some(values: tuple[str, ...]) -> tuple[str, ...]:
    if not values:
        raise ValueError("give at least one")
    return tuple(dict.fromkeys(values))


def _addresses(texts: tuple[str, ...]) -> tuple[str, ...]:
    addresses = [part.strip() for text in texts for part in re.split("[,;]", text)]
    for address in addresses:
        if not re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*", address):
            raise ValueError(f"{address!r} is not an address such as ana@example.org")
    return tuple(dict.fromkeys(addresses))


def note_file(text: str) -> Path | None:
    """The file that a note such as @march.md names. Any other note that starts with @ is text."""
    return Path(os.path.expanduser(text[1:])) if re.fullmatch(r"@.+\.(?i:md|markdown)", text) else None  # noqa: PTH111


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        raise ValueError(
            f"{name!r} is not a known locale. Give a language and country, such as en_US or de_DE"
        ) from None


Text = Annotated[str, BeforeValidator(_text)]
Names = Annotated[tuple[str, ...], BeforeValidator(split_names)]
Location = Annotated[Path, AfterValidator(Path.expanduser)]

# A column that is looked for unless it is named, or switched off with False.
Recognised = str | Literal[False] | None

# How a flag's text becomes a value: a comma list, one item for each use of the flag, or the words of a command.
# A "recognised" flag has a twin that starts with --no-.
Form = Literal["single", "commas", "repeated", "words", "recognised"]


def option(default: Any, metavar: str, description: str, form: Form = "single", **rules: Any) -> Any:
    return Field(default, description=description, json_schema_extra={"metavar": metavar, "form": form}, **rules)


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        populate_by_name=True,
        defer_build=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        alias_generator=lambda name: name.replace("_", "-"),
    )


# The options of reading that hold for every source of a report, new rows included.
CONVENTIONS = frozenset({"na", "timeout", "encoding", "decimal", "date_order"})


class Reading(Options):
    """Where the table is, and how to settle what its file leaves ambiguous."""

    data: Text | None = option(None, "DATA", "A file, an http(s) URL or a database URL.")
    response: str | None = option(None, "NAME", "The column to predict. Several get a report each.", "repeated")
    # All of them, if several were given. `response` is then the first.
    responses: tuple[str, ...] = Field((), exclude=True)
    sheet: str | None = option(None, "NAME", "The sheet of a workbook, by name or number.")
    object: str | None = option(None, "NAME", "The data frame in an R file, or the file in a zip.")
    encoding: str | None = option(None, "NAME", "A text file's encoding, such as cp1252.")
    delimiter: str | None = option(None, "CHAR", "What separates a text file's columns.")
    decimal: Literal[".", ","] | None = option(None, "", "The decimal mark.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = option(
        None, "", "Whether 01/02/03 has the day, month or year first."
    )
    na: Annotated[tuple[str, ...], BeforeValidator(_listed)] = option(
        (), "TEXT", 'A further value that means missing, such as 99; "" keeps NA and -999 as they are.', "repeated"
    )
    kinds: Annotated[dict[str, ColumnKind], BeforeValidator(_kinds)] = option(
        {}, "COL=KIND", "Read a column as numeric, categorical, ordered, date or text.", "repeated", alias="as"
    )
    query: str | None = option(None, "SQL", "The query to run on a database, or on the file: the table data.")
    joined: Annotated[dict[str, Text], BeforeValidator(_pairs)] = option(
        {}, "NAME=FILE", "Another file for --query to read, as the table NAME.", "repeated", alias="with"
    )
    table: str | None = option(None, "NAME", "The database table to read whole.")
    timeout: float = option(30, "SECONDS", "How long to wait for a query or a web server.", gt=0)
    where: Annotated[tuple[str, ...], BeforeValidator(_listed)] = option(
        (), "CONDITION", "Use only the rows that meet this, such as region=North or year>=2020.", "repeated"
    )
    dictionary: Location | None = option(None, "FILE", "The columns' labels, units, themes and roles, as CSV or TOML.")

    @property
    def sources(self) -> list[str]:
        """Every location that the table is made from."""
        return [data for data in (self.data, *self.joined.values()) if data]

    def for_other(self, data: str, **own: Any) -> "Reading":
        """How to read another source: with the same conventions, and none of the options that pick a part."""
        shared = {name: getattr(self, name) for name in CONVENTIONS}
        return Reading(data=data, **shared, **own)

    @model_validator(mode="before")
    @classmethod
    def _several_responses(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("response"), list | tuple):
            return given
        names = tuple(dict.fromkeys(map(str, given["response"])))
        return given | {"response": next(iter(names), None)} | ({"responses": names} if len(names) > 1 else {})

    @model_serializer(mode="wrap")
    def _with_every_response(self, dump: Callable[[Any], Any]) -> Any:
        values = dump(self)
        return values | {"response": list(self.responses)} if self.responses and "response" in values else values


class Modelling(Options):
    """What is fitted and how it is tested."""

    predictors: Names = option((), "A,B", "Use only these columns as predictors.", "commas")
    drop: Names = option((), "A,B", "Leave these columns out.", "commas")
    keep: Names = option((), "A,B", "Use these columns even if they look like leaks or identifiers.", "commas")
    roles: Annotated[dict[str, Role], BeforeValidator(_kinds)] = option(
        {}, "COL=ROLE", "Say what a column is, such as plain, outcome, unit or time.", "repeated", alias="role"
    )
    focus: str | None = option(None, "COL", "Answer what this one column has to do with the response.")
    control: Text | None = option(None, "LEVEL", "Treat the rows as an experiment, and compare each arm with this one.")
    change: Text | None = option(None, "DATE", "Estimate the effect of a change; this is the first period after it.")
    models: Names = option((), "LIST", "The models to fit, such as linear,tree,forest, or workshop.", "commas")
    parameters: Annotated[dict[str, str | int | float | bool], BeforeValidator(_dotted)] = option(
        {}, "MODEL.PARAM=VALUE", "Set a model's parameter, such as tree.cp=0.02.", "repeated", alias="set"
    )
    missing: Literal["impute", "drop"] = option("impute", "", "Fill in missing predictors, or drop their rows.")
    task: Question | None = option(None, "", "The kind of response, if its name and values leave that unclear.")
    exposure: Recognised = option(None, "COL", "The time or size that each count was taken over.", "recognised")
    event: Recognised = option(None, "COL[=LEVEL]", "What says that a duration ended in the event.", "recognised")
    weights: Recognised = option(None, "COL", "How many cases each row stands for.", "recognised")
    weight_kind: Literal["frequency", "survey"] | None = option(
        None, "", "Whether the weights count identical cases or come from a survey's design."
    )
    positive: Text | None = option(None, "LEVEL", "Which of two classes is the event.")
    transform: Transform | None = option(None, "", "Model the response on this scale.")
    test_size: float = option(0.2, "F", "The share of rows kept for testing; 0 cross-validates only.", ge=0, lt=1)
    folds: int = option(5, "K", "The number of cross-validation folds.", ge=2)
    repeats: int | None = option(None, "R", "Repeats of cross-validation; by default more on small tables.", ge=1)
    seed: int = option(123, "N", "The seed of every random choice.")
    test_column: str | None = option(None, "COL", "A column that marks your own test rows.")
    fold_column: str | None = option(None, "COL", "A column that gives your own folds.")
    group: str | None = option(None, "COL", "Hold out whole groups, such as sites or patients.")
    time: str | None = option(None, "COL", "Hold out later periods.")
    coords: Annotated[tuple[str, str], BeforeValidator(_two)] | None = option(
        None, "X,Y", "Hold out whole areas, found from these coordinates.", "commas"
    )
    validation: Literal["auto", "random", "group", "time", "spatial"] = option(
        "auto", "", "How rows are held out; auto looks for groups, time and place."
    )
    sweep: Literal["off", "short", "long"] = option("short", "", "How many numbers of spatial clusters to try.")
    spatial_forest: bool = option(False, "", "Also fit a forest on coordinates and distances.")
    select: Literal["forward"] | None = option(None, "", "Search for a small set of predictors.")
    predictor_sets: Annotated[dict[str, Names], BeforeValidator(_pairs)] = option(
        {}, "NAME=A,B", "A named set of predictors to compare with the others.", "repeated", alias="predictor-set"
    )
    predict: Text | None = option(None, "NEW_DATA", "Predict these rows, into predictions.csv.")
    horizon: int | None = option(None, "N", "Forecast this many periods, into predictions.csv.", ge=1)
    period: Literal["day", "week", "month", "quarter", "year"] | None = option(
        None, "", "Gather a table of transactions into these periods."
    )
    threshold: float | None = option(None, "P", "The chance from which the event is predicted.", gt=0, lt=1)
    save_model: bool = option(False, "", "Store the chosen model, for `reporter predict`.")
    preview: bool = option(False, "", "Show the first few rows in the report, for all its readers to see.")
    min_count: int = option(3, "N", "Name or summarise no level or group with fewer rows than this.", ge=3)

    @property
    def is_workshop(self) -> bool:
        return "workshop" in self.models

    @property
    def follows_r(self) -> bool:
        """Whether coefficient tables must be those that R gives for the same training rows."""
        return self.is_workshop or bool(self.test_column)


class Appearance(Options):
    """How the documents look. Changing these needs no new fit."""

    format: Annotated[tuple[Format, ...], BeforeValidator(split_names), AfterValidator(_some)] = option(
        ("html", "pdf"), "LIST", "Any of html, pdf, docx, pptx, qmd and xlsx.", "commas"
    )
    title: str | None = option(None, "TEXT", "The report's title.")
    author: str | None = option(None, "TEXT", "Who the report is from.")
    logo: Location | None = option(None, "FILE", "A picture for the first page.")
    accent: str | None = option(None, "#RRGGBB", "The accent colour.", pattern=r"^#[0-9a-fA-F]{6}$")
    paper: Literal["a4", "letter"] = option("a4", "", "The PDF's paper size.")
    locale: Annotated[str, AfterValidator(_locale)] | None = option(
        None, "NAME", "Write numbers and dates as in this locale, such as en_US or de_DE."
    )
    language: Literal["en", "de", "fr", "es"] = option("en", "", "The language of page 1, the brief and the slides.")
    notes: Annotated[dict[str, str], BeforeValidator(_pairs)] = option(
        {}, "SECTION=TEXT", "Your own note in a section: text, or @FILE.md for Markdown.", "repeated", alias="note"
    )
    audience: Literal["full", "summary"] = option("full", "", "The whole write-up, or a brief of a few pages.")
    template: Location | None = option(None, "DIR", "A folder of templates that replace those of the same name.")

    @property
    def note_files(self) -> dict[str, Path]:
        return {key: path for key, text in self.notes.items() if (path := note_file(text))}


class Running(Options):
    """Where and how a run happens."""

    out: Location | None = option(None, "DIR", "The output folder; by default reports/<data>-<response>.")
    by: str | None = option(None, "COL", "One report for each level of this column, and an overview.")
    jobs: int | None = option(None, "N", "How many cores to use; by default all that are allowed.", ge=1)
    scheduler: str | None = option(None, "ADDRESS", "Fit on the Dask cluster with this scheduler.")
    on_change: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = option(
        (), "COMMAND", "Run this, without a shell, after the report is rebuilt.", "words"
    )
    email: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_addresses)] = option(
        (), "ADDRESS", "Mail page 1 and the PDF to this address, after the report is rebuilt.", "repeated"
    )
    strict: bool = option(False, "", "Keep the last report if the new data looks like a broken export.")
    retain: int | None = option(None, "N", "Keep only this many earlier runs; by default all are kept.", ge=0)


class Settings(Reading, Modelling, Appearance, Running):
    """Everything that a user can set for one report."""

    @model_validator(mode="before")
    @classmethod
    def _with_pdf_to_mail(cls, values: Any) -> Any:
        formats = split_names(values.get("format")) if isinstance(values, dict) and values.get("email") else None
        return values | {"format": [*formats, "pdf"]} if formats and isinstance(formats, list | tuple) else values


@dataclass(frozen=True, eq=False)
class Supplied:
    """What only Python can give: the data and the new rows as DataFrames, and scikit-learn estimators by name."""

    frame: Any = None
    new_rows: Any = None
    estimators: Mapping[str, Any] = field(default_factory=dict)


NOTHING_SUPPLIED = Supplied()


Group = TypeVar("Group", bound=Options)


def flag_names(*groups: type[Options]) -> dict[str, str]:
    """Each field's name as a flag, without its dashes, and as a key of reporter.toml."""
    return {
        name: info.alias or name for group in groups for name, info in group.model_fields.items() if not info.exclude
    }


def form_of(name: str) -> Form:
    return Settings.model_fields[name].json_schema_extra["form"]  # type: ignore[index, return-value]


def by_flag(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The same values under their flag names, whichever spelling each was given in."""
    names = flag_names(Settings)
    spellings = {key: flag for name, flag in names.items() for key in (name, flag, name.replace("_", "-"))}
    flagged = {}
    for key, value in values.items():
        flag = spellings.get(key.replace("_", "-"))
        if flag is None:
            raise InputError(f"There is no setting {prefix + key!r}.{suggestion(key, names.values())}")
        if flag in flagged:
            raise InputError(f"{prefix}{flag} is given twice.")
        flagged[flag] = value
    return flagged


@overload
def parse(values: Mapping[str, Any], *, prefix: str = "") -> Settings: ...
@overload
def parse(values: Mapping[str, Any], group: type[Group], prefix: str = "") -> Group: ...
def parse(values: Mapping[str, Any], group: type[Options] = Settings, prefix: str = "") -> Options:
    """Validated settings, or one InputError that names the first bad one as `prefix` and its flag name."""
    try:
        return group.model_validate(by_flag(values, prefix))
    except ValidationError as error:
        problem = error.errors()[0]
        flag, typed = str(problem["loc"][0]), problem["input"]
        if problem["type"] == "value_error":
            reason = str(problem["ctx"]["error"])
        elif problem["type"] == "string_pattern_mismatch":
            reason = f"{typed!r} should be a colour such as '#1f5f8b'"
        elif problem["type"] == "tuple_type":
            reason = f"{typed!r} should be a list"
        else:
            reason = problem["msg"].replace("Input", repr(typed), 1).split(", unable to parse")[0]
        raise InputError(f"{prefix}{flag}: {reason}.") from None


def non_default(settings: Options, redact: Callable[[str], str]) -> dict[str, JsonValue]:
    """The settings that shape the report and differ from the defaults, by flag name.

    `redact` takes the secrets out of a source. Where and how the run happened is left out.
    """
    groups = flag_names(Reading, Modelling, Appearance)
    values = settings.model_dump(mode="json", exclude_defaults=True)
    if "joined" in values:
        values["joined"] = {name: redact(data) for name, data in values["joined"].items()}
    return {
        flag: redact(values[name]) if name in ("data", "predict") else values[name]
        for name, flag in (groups | {"by": "by"}).items()
        if name in values
    }


def command(values: Mapping[str, Any]) -> str:
    """The shell command that builds a report with `values`, which come from `non_default`."""
    data = values.get("data", "DATA")
    start = _for_shell(["reporter", "build", f"./{data}" if data.startswith("-") else data])
    return " ".join(filter(None, [start, flags(values)]))


def flags(values: Mapping[str, Any]) -> str:
    """The flags that set `values`, quoted for a shell."""
    words: list[str] = []
    for name, flag in flag_names(Reading, Modelling, Appearance, Running).items():
        if flag in values and flag != "data":
            words += _words(flag, values[flag], form_of(name))
    return _for_shell(words)


def _for_shell(words: list[str]) -> str:
    """cmd.exe knows only double quotes, and needs them around the > of a condition too."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(w if re.fullmatch(r"[\w=:./+-]+", w) else '"{}"'.format(w.replace('"', '""')) for w in words)


def _words(flag: str, value: Any, form: Form) -> Iterator[str]:
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
        return
    if isinstance(value, dict):
        value = [f"{key}={_join_names(item) if isinstance(item, list) else item}" for key, item in value.items()]
    for text in _listed(value) if form == "repeated" else [_join_names(value) if form == "commas" else value]:
        yield from (f"--{flag}", str(text))
