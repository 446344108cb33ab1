"""`reporter init`: a commented reporter.toml, and a starter dictionary."""

import json
import re
from itertools import count
from pathlib import Path
from typing import Any, get_args

from reporter.errors import InputError
from reporter.results.data import Role
from reporter.runs.folder.publishing import writing
from reporter.runs.reading import read, require_question
from reporter.runs.refresh.config import CONFIG
from reporter.settings import Appearance, Modelling, Reading, Running, Settings, flag_names
from reporter.tables.dictionary import starter_dictionary
from reporter.tables.sources import source
from reporter.tables.table import Table

_HEADER = """\
# `reporter refresh` rebuilds the reports below when they are out of date; `reporter schedule` shows how to automate it.
# Keys are the flags of `reporter build`, and paths are relative to this file. Add a [[report]] for each report.

# Settings for every report. A report's own take their place.
[defaults]
"""
_ROLES = """
# What each column is; the rest are plain. Take the # from a doubtful role to accept it. Keep this table last.
[report.role]
"""
_SHARED_EXAMPLES = {"author": "Your team", "accent": "#1f5c8b", "format": ["html", "pdf", "xlsx"], "retain": 12}
_OWN_EXAMPLES = {
    "title": "Monthly report",
    "out": "reports/monthly",
    "drop": ["a column", "another"],
    "dictionary": "columns.csv",
    "audience": "summary",
    "notes": {"summary": "Prepared for the March meeting."},
    "by": "region",
    "email": ["team@example.org"],
    "on_change": ["./send.sh", "an argument"],
}


def initialise(settings: Settings) -> tuple[list[Path], list[str]]:
    """Write the files into the current folder, and return their paths and any warnings. Nothing is overwritten."""
    config, dictionary = Path(CONFIG), settings.dictionary
    if config.exists():
        raise InputError(f"{CONFIG} already exists. Add a [[report]] table to it, or move it away.")
    require_question(settings)
    starter = dictionary if dictionary and not dictionary.exists() else None
    if starter and starter.suffix.lower() != ".csv":
        raise InputError(f"--dictionary: there is no file {starter}. To have a starter written, name a .csv file.")
    table, settings = read(settings.model_copy(update={"dictionary": None if starter else dictionary}))
    # The response must exist, but stays as typed, so that `refresh` uses the folder that `build` did.
    for name in settings.responses or [settings.response or ""]:
        table.column(name)
    # What a column is may differ from one response to the next, so for several only the given roles are written.
    roles, refusal = ("", []) if settings.responses else _roles(table, settings)
    settings = settings.model_copy(
        update={"dictionary": dictionary, "roles": settings.roles if settings.responses else {}}
    )
    text, variables = _configuration(settings)
    text += roles
    with writing(Path.cwd()):
        if starter:
            starter.parent.mkdir(parents=True, exist_ok=True)
            # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
            starter.write_text(starter_dictionary(table), encoding="utf-8-sig", newline="")
        config.write_text(text, encoding="utf-8")
    warnings = [
        f"A secret in the address was left out of {CONFIG}. Set the variable {name} to it." for name in variables
    ]
    return [config, *filter(None, [starter])], warnings + refusal


def _roles(table: Table, settings: Settings) -> tuple[str, list[str]]:
    """A TOML table of the roles that were given or found, and a warning if a build would be refused.

    A leak or a derived column is judged afresh in each run.
    """
    from reporter.study.inspection import inspect_table

    lines = {
        table.column(name, "--role").name: f"{_toml(name)} = {_toml(role)}" for name, role in settings.roles.items()
    }
    try:
        found, refusal = inspect_table(table, settings), []
    except InputError as error:
        found, refusal = None, [f"No roles could be worked out. {error}"]
    own = {column.name for column in table.columns}
    for column in found.data.columns if found else ():
        reading = column.reading
        settled = column.name in own and column.reason not in ("leak", "same_event", "ending", "follow_up")
        if settled and reading.role != "plain" and reading.basis in ("values", "name"):
            lines[column.name] = f"{'# ' * reading.doubtful}{_toml(column.name)} = {_toml(reading.role)}"
    for question in found.questions if found else ():
        name, answers = question.columns[0], " or ".join(question.flags)
        line = f"# {_toml(name)} = {_toml(question.code)}" if question.code in get_args(Role) else lines.get(name, "#")
        lines[name] = f"{line:44}  # In doubt: {_toml(answers)[1:-1]}"
    return _ROLES + "".join(f"{line}\n" for line in lines.values()), refusal


def _configuration(settings: Settings) -> tuple[str, list[str]]:
    """The file's text, and the environment variables that stand in it for secrets that were typed."""
    values = settings.model_dump(mode="json", exclude_defaults=True)
    names = ("REPORTER_SECRET" if n == 1 else f"REPORTER_SECRET_{n}" for n in count(1))
    variables: list[str] = []

    def variable(_: re.Match[str]) -> str:
        variables.append(next(names))
        return f"${{{variables[-1]}}}"

    others = values.get("joined", {})
    for table, key in ((values, "data"), (values, "predict"), *((others, name) for name in others)):
        if key in table and source.is_remote(table[key]):
            table[key] = re.sub(re.escape(source.MASK), variable, source.display(table[key]))
    order = flag_names(Reading, Modelling, Appearance, Running)
    given = "".join(f"{flag} = {_toml(values[name])}\n" for name, flag in order.items() if name in values)
    shared, own = (_examples(examples, values) for examples in (_SHARED_EXAMPLES, _OWN_EXAMPLES))
    return f"{_HEADER}{shared}\n[[report]]\n{given}\n{own}", variables


def _examples(examples: dict[str, Any], given: dict[str, Any]) -> str:
    flags = flag_names(Settings)
    return "".join(
        f"# {f'{flags[name]} = {_toml(value)}':44}  # {Settings.model_fields[name].description}\n"
        for name, value in examples.items()
        if name not in given
    )


def _toml(value: Any) -> str:
    """JSON's strings, numbers and arrays are TOML too."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
