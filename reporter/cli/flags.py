"""Flags, made from the fields of Settings."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, get_args, get_origin

import click
from click.shell_completion import CompletionItem

from reporter.errors import InputError
from reporter.settings import (
    Appearance,
    Modelling,
    Options,
    Reading,
    Running,
    Settings,
    flag_names,
    form_of,
    split_names,
)

HEADINGS: dict[type[Options], str] = {
    Reading: "Reading the data",
    Modelling: "Modelling",
    Appearance: "Appearance",
    Running: "Running",
}


class Flag(click.Option):
    """Passes its text on unchecked, so that Settings is the only judge of it."""

    def __init__(self, field_name: str) -> None:
        field = Settings.model_fields[field_name]
        flag, form = flag_names(Settings)[field_name], form_of(field_name)
        self.choices = _choices(field.annotation)
        self.heading = next(heading for group, heading in HEADINGS.items() if field_name in group.model_fields)
        text = str(field.description)
        if field.annotation is bool:
            super().__init__([f"--{flag}/--no-{flag}", field_name], default=None, help=text)
            return
        if form == "repeated":
            text += " Repeatable."
        elif field.default is not None and field.default != ():
            text += f" Default: {','.join(field.default) if form == 'commas' else field.default}."
        metavar = field.json_schema_extra["metavar"] or "|".join(self.choices)  # type: ignore[index]
        super().__init__([f"--{flag}", field_name], metavar=metavar, multiple=form in ("commas", "repeated"), help=text)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if self.metavar in ("DIR", "FILE", "NEW_DATA"):
            return [CompletionItem(incomplete, type="dir" if self.metavar == "DIR" else "file")]
        choices = self.choices
        if self.name == "models":
            from reporter.models.registry import MODELS

            choices = (*MODELS, "workshop")
        done = incomplete[: incomplete.rfind(",") + 1]
        return [CompletionItem(done + choice) for choice in choices if (done + choice).startswith(incomplete)]


class Refusal(click.Option):
    """--no-NAME, which stops a column from being recognised for that part."""

    def __init__(self, field_name: str, heading: str) -> None:
        self.heading = heading
        text = f"Take no column for the {field_name}."
        super().__init__([f"--no-{field_name}", f"no_{field_name}"], is_flag=True, default=None, help=text)


class Command(click.Command):
    """Lists its flags under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in (*HEADINGS.values(), "Options")}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "heading", "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records, col_max=26)


def flags(names: Iterable[str]) -> Callable[[click.Command], click.Command]:
    """Give a command a flag for each of these fields. The data is an argument instead."""

    def add(command: click.Command) -> click.Command:
        command.params[:0] = [flag for name in names if name != "data" for flag in _flags_for(name)]
        return command

    return add


def _flags_for(name: str) -> Iterator[click.Option]:
    yield (flag := Flag(name))
    if form_of(name) == "recognised":
        yield Refusal(name, flag.heading)


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user typed, by flag name."""
    typed = {}
    for name, value in values.items():
        if value is None or value == ():
            continue
        if name.startswith("no_"):
            name, value = name.removeprefix("no_"), False
            if values[name] is not None:
                raise InputError(f"Give either --{name} or --no-{name}.")
        if form_of(name) == "commas":
            value = [item for text in value for item in split_names(text)]
        elif form_of(name) == "words":
            value = _words(value)
        typed[flag_names(Settings)[name]] = value
    return typed


def _words(text: str) -> list[str]:
    try:
        # A backslash in a Windows path escapes nothing.
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise InputError(f"--on-change: {error}.") from None


def _choices(annotation: Any) -> tuple[str, ...]:
    if get_origin(annotation) is Literal:
        return tuple(choice for choice in get_args(annotation) if isinstance(choice, str))
    if get_origin(annotation) is dict:
        return ()
    return tuple(choice for inner in get_args(annotation) for choice in _choices(inner))
