"""The commands. Each imports what it needs when it runs, so that help and bad arguments are answered at once."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from reporter.cli.display import say, show, showing_progress
from reporter.cli.flags import Command, flags, given
from reporter.errors import InputError, ReporterError
from reporter.settings import Appearance, Running, Settings, parse
from reporter.version import __version__

# Nothing is checked here: the type only makes the shell complete file names.
PATH = click.Path(readable=False)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="reporter")
def reporter() -> None:
    """From any table to a statistics write-up, as HTML and PDF.

    \b
      reporter build data.csv --response price

    Exit codes: 0 done, 2 the input or settings are at fault, 1 anything else.
    """


@flags(Settings.model_fields)
@reporter.command(cls=Command)
@click.argument("data", type=PATH)
def build(**values: Any) -> None:
    """Fit the models and write the report.

    DATA is a file (CSV, Excel, R, Parquet, JSON, SPSS, Stata, SAS), an http(s) URL or a database URL. Only --response
    is needed. In a comma list, put double quotes around a name that holds a comma.

    \b
      reporter build data.csv --response price
      reporter build data.xlsx --response churned --drop id,notes --format pdf,docx
    """
    settings = parse(given(values), prefix="--")
    with showing_progress():
        from reporter.runs.build import build

        built = build(settings)
    show(built)


@flags([*Appearance.model_fields, "jobs"])
@reporter.command(cls=Command)
@click.argument("folder", metavar="DIR", type=PATH)
def render(folder: str, **values: Any) -> None:
    """Write a report's documents again, without fitting.

    They are made from DIR/result.json alone. Settings that you leave out stay as they were.

    \b
      reporter render reports/data-price --format docx --title "House prices"
    """
    jobs = parse(given({"jobs": values.pop("jobs")}), Running, "--").jobs
    changes = given(values)
    parse(changes, Appearance, "--")
    with showing_progress():
        from reporter.runs.store import render

        built = render(Path(folder), changes, jobs)
    show(built)


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit code. Every failure becomes one message."""
    try:
        return reporter.main(arguments, "reporter", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except SystemExit as stop:
        return int(stop.code or 0)
    except click.Abort:
        return 130
    except Exception as error:
        if os.environ.get("REPORTER_DEBUG"):
            raise
        say(f"Error: {describe(error)}", err=True)
        return 2 if isinstance(error, InputError) else 1


def describe(error: Exception) -> str:
    if isinstance(error, ReporterError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The analysis ran out of memory. Use a sample of the rows, fewer columns, or --jobs 1."
    return f"reporter failed unexpectedly ({type(error).__name__}: {error}). Set REPORTER_DEBUG=1 to see where."
