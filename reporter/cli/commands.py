"""The commands. Each imports what it needs when it runs, so that help and bad arguments are answered at once."""

import os
import shutil
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from click.shell_completion import shell_complete

from reporter.cli.display import say, show, show_refresh, showing_progress, warn
from reporter.cli.flags import Command, flags, given
from reporter.errors import InputError, ReporterError
from reporter.runs.failure import describe, exit_code
from reporter.settings import Appearance, Modelling, Reading, Running, Settings, flag_names, parse
from reporter.version import __version__

# Nothing is checked here: the type only makes the shell complete file names.
PATH = click.Path(readable=False)
SECONDS = click.FloatRange(min=0, min_open=True)
CONFIG = click.argument("config", default="reporter.toml", type=PATH)
# What the command line may change about every report of a configuration.
SHARED = ("jobs", "scheduler", "strict")
SCHEDULERS = click.Choice(["cron", "systemd", "windows", "github"])


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="reporter")
def reporter() -> None:
    """From any table to a statistics write-up, as HTML and PDF.

    \b
      reporter build data.csv --response price

    Exit codes: 0 done, 2 the input or settings are at fault, 1 anything else.
    """


@flags(flag_names(Settings))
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
    from reporter.render.write import warmed_up

    with showing_progress(), warmed_up(settings.format, settings.jobs):
        from reporter.runs.build import build

        built = build(settings)
    show(built)


@flags([*Appearance.model_fields, "dictionary", "jobs"])
@reporter.command(cls=Command)
@click.argument("folder", metavar="DIR", type=PATH)
def render(folder: str, **values: Any) -> None:
    """Write a report's documents again, without fitting.

    They are made from DIR/result.json alone. Settings that you leave out stay as they were. A dictionary gives
    labels and units; its level labels need a build.

    \b
      reporter render reports/data-price --format docx --title "House prices"
    """
    others = parse(given({name: values.pop(name) for name in ("jobs", "dictionary")}), prefix="--")
    changes = given(values)
    formats = parse(changes, Appearance, "--").format
    from reporter.render.write import warmed_up

    with showing_progress(), warmed_up(formats, others.jobs):
        from reporter.runs.store import render

        built = render(Path(folder), changes, others.jobs, others.dictionary)
    show(built)


@flags(["threshold", "jobs"])
@reporter.command(cls=Command)
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("data", metavar="NEW_DATA", type=PATH)
@click.option("--out", default="predictions.csv", type=PATH, metavar="FILE", show_default=True, help="Where to write.")
def predict(folder: str, data: str, out: str, **values: Any) -> None:
    """Score new rows with a saved model, without fitting.

    DIR is a report that was built with --save-model. The training table is not needed.

    \b
      reporter predict reports/customers-churned next_week.csv --out calls.csv
    """
    settings = parse(given(values), prefix="--")
    with showing_progress():
        from reporter.runs.predicting import predict_file

        found = predict_file(Path(folder), data, Path(out), settings.threshold, settings.jobs)
    warn(found.warnings)
    say("\n".join([*found.headlines, "", f"  {out}"]))


@flags([*flag_names(Reading, Modelling), "out"])
@reporter.command(cls=Command)
@click.argument("data", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the columns and questions as JSON, for programs.")
def inspect(as_json: bool, **values: Any) -> None:
    """Show how each column is read, its role and why, without fitting.

    Most roles, and what would be left out as a leak, need --response. It ends with the key to the labels that
    stand in for people's names, in the report in --out or in the default folder.
    """
    settings = parse(given(values), prefix="--")
    if settings.responses:
        raise InputError("inspect shows the columns for one --response at a time.")
    with showing_progress():
        from reporter.render.text.inspection import inspection_text
        from reporter.runs.reading import read
        from reporter.runs.refresh.freshness import analysis_of, folder_for
        from reporter.study.inspection import inspect_table

        found = inspect_table(*read(settings, folder=folder_for(settings, analysis_of(settings))))
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        say(inspection_text(found, width=shutil.get_terminal_size((120, 24)).columns))


@flags(flag_names(Settings))
@reporter.command(cls=Command)
@click.argument("data", type=PATH)
def init(**values: Any) -> None:
    """Write a reporter.toml for this report, for `refresh` to keep up to date.

    It takes the flags of `build`, and writes down each column's role.
    If --dictionary names a file that does not exist, a starter is written there.

    \b
      reporter init data.csv --response price --dictionary columns.csv
    """
    from reporter.runs.refresh.starter import initialise

    written, warnings = initialise(parse(given(values), prefix="--"))
    warn(warnings)
    say(f"Wrote {' and '.join(map(str, written))}. Next: reporter refresh")


@flags(SHARED)
@reporter.command(cls=Command)
@CONFIG
@click.option("--check", is_flag=True, help="Only say what is stale; the exit code is 1 if anything is.")
@click.option("--force", is_flag=True, help="Rebuild every report.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON, for monitoring.")
@click.option("--quiet", is_flag=True, help="Print only warnings and errors.")
def refresh(config: str, check: bool, force: bool, as_json: bool, quiet: bool, **values: Any) -> int:
    """Rebuild the reports in reporter.toml that are out of date.

    A report is rebuilt when its data, settings, dictionary or the version of reporter changed, and only rendered again
    when its templates or appearance changed. One report's failure does not stop the others.
    """
    from reporter.runs.refresh.config import enter
    from reporter.runs.refresh.update import refresh

    overrides = given(values)
    parse(overrides, Running, "--")
    with showing_progress(), enter(Path(config)) as path:
        outcome = refresh(path, overrides, check=check, force=force)
    show_refresh(outcome, quiet=quiet or as_json)
    if as_json:
        click.echo(outcome.as_json())
    return outcome.exit_code


@flags(SHARED)
@reporter.command(cls=Command)
@CONFIG
@click.option("--settle", default=2.0, type=SECONDS, metavar="SECONDS", help="How long a file must rest. Default: 2.")
@click.option(
    "--every", default=300.0, type=SECONDS, metavar="SECONDS", help="How often to check anyway. Default: 300."
)
def watch(config: str, settle: float, every: float, **values: Any) -> None:
    """Refresh the reports whenever their files change, until Ctrl-C.

    A bad version of a file leaves the last good report in place, and the watch goes on.
    """
    from reporter.runs.refresh.config import enter, load
    from reporter.runs.refresh.update import refresh
    from reporter.runs.refresh.watch import changes

    overrides = given(values)
    parse(overrides, Running, "--")
    with enter(Path(config)) as path:
        load(path)
        say(f"Watching the reports in {path}. Ctrl-C stops.")
        for _ in changes(path, settle, every):
            try:
                with showing_progress():
                    outcome = refresh(path, overrides)
                show_refresh(outcome, stamp=f"{datetime.now():%H:%M:%S} ")
            except ReporterError as error:
                say(f"Error: {error}", err=True)


@reporter.command(cls=Command)
@CONFIG
@click.option("--for", "system", default="windows" if os.name == "nt" else "cron", type=SCHEDULERS, show_default=True)
@click.option("--every", default="day", type=click.Choice(["hour", "day", "week", "month"]), show_default=True)
@click.option("--at", default="06:00", type=click.DateTime(["%H:%M"]), metavar="HH:MM", show_default=True)
def schedule(config: str, system: str, every: str, at: datetime) -> None:
    """Print a cron line, systemd timer, Windows task or GitHub Actions workflow that runs `refresh`.

    Nothing is installed. Weeks start on Monday, and months on the 1st.
    """
    from reporter.runs.refresh.config import enter
    from reporter.runs.refresh.schedule import When, instructions

    with enter(Path(config)) as path:
        text, advice = instructions(system, path, When(every, at.hour, at.minute))
    click.echo(text)
    say(advice, err=True)


@reporter.command(cls=Command)
def schema() -> None:
    """Print the JSON Schema of result.json."""
    from reporter.runs.loading import schema

    click.echo(schema())


@reporter.command(cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script that makes Tab complete commands and flags.

    \b
      eval "$(reporter completion bash)"     in ~/.bashrc, or with zsh in ~/.zshrc
      reporter completion fish | source      in ~/.config/fish/config.fish
    """
    return shell_complete(reporter, {}, "reporter", "_REPORTER_COMPLETE", f"{shell}_source")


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
        say(f"Error: {describe(error)}", err=True)
        return exit_code(error)
