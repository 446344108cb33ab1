import re
import shlex
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from reporter.cli import commands, flags
from reporter.errors import InputError
from reporter.settings import Settings, command, flag_names, non_default, parse
from reporter.tables.sources.source import display

names = st.text(st.characters(exclude_categories=("C", "Z")) | st.just(" "), min_size=1).map(str.strip).filter(bool)


def from_command_line(words):
    return parse(flags.given(commands.build.make_context("build", list(words)).params), prefix="--")


def test_flags_keys_and_arguments_give_the_same_settings():
    typed = "d.csv --test-size 0.3 --drop a,b --drop c --set tree.cp=x --as a=b=date --predictor-set s=a,b --positive 1"
    keys = {"data": "d.csv", "test-size": 0.3, "drop": "a, b,c", "set": {"tree": {"cp": "x"}}, "as": {"a=b": "date"}}
    arguments = Settings(
        data=Path("d.csv"),
        test_size=0.3,
        drop=["a", "b", "c"],
        parameters={"tree.cp": "x"},
        kinds={"a=b": "date"},
        predictor_sets={"s": ("a", "b")},
        positive="1",
    )
    assert from_command_line(typed.split()) == parse(keys | {"predictor_set": {"s": "a,b"}, "positive": 1}) == arguments


@given(st.lists(names, min_size=2, max_size=4), names, st.booleans())
def test_the_recorded_command_gives_the_same_settings(columns, text, preview):
    settings = Settings(
        data="my data.csv",
        response=text,
        drop=columns,
        coords=columns[:2],
        predictor_sets={"set": columns},
        kinds={text: "text"},
        notes={"summary": text},
        na=["", *columns],
        preview=preview,
        test_size=0,
        by=text,
    )
    assert from_command_line(shlex.split(command(non_default(settings, display)))[2:]) == settings


def test_what_is_recorded_has_no_secret_and_nothing_about_the_machine():
    settings = Settings(data="postgresql://me:hunter2@localhost/db", table="t", folds=5, jobs=3, out="/home/me")
    assert non_default(settings, display) == {"data": "postgresql://me:***@localhost/db", "table": "t"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--test-size 1", "--test-size: '1' should be less than 1."),
        ("--test-size nan", "--test-size: 'nan' should be a finite number."),
        ("--folds many", "--folds: 'many' should be a valid integer."),
        ("--missing skip", "--missing: 'skip' should be 'impute' or 'drop'."),
        ("--format html,doc", "--format: 'doc' should be 'html', 'pdf', 'docx', 'pptx', 'qmd' or 'xlsx'."),
        ("--format ,", "--format: give at least one."),
        ("--coords x", "--coords: give two columns, as X,Y, not 1."),
        ("--set tree.cp", "--set: 'tree.cp' should have the form NAME=VALUE."),
        ("--accent red", "--accent: 'red' should be a colour such as '#1f5f8b'."),
    ],
)
def test_a_bad_value_is_one_message_in_the_terms_of_its_flag(words, message):
    with pytest.raises(InputError) as raised:
        from_command_line(["d.csv", *words.split()])
    assert str(raised.value) == message


def test_the_manual_has_every_flag_and_command_and_no_other():
    manual = (Path(__file__).parents[1] / "docs/options.md").read_text(encoding="utf-8")
    real = {
        flag for cmd in commands.reporter.commands.values() for p in cmd.params for flag in p.opts if flag[:2] == "--"
    }
    assert real >= {f"--{flag}" for flag in flag_names(Settings).values()} - {"--data"}
    assert set(re.findall(r"^\| `(--[\w-]+)", manual, re.MULTILINE)) == real
    assert set(re.findall(r"^\| `reporter (\w+)", manual, re.MULTILINE)) == set(commands.reporter.commands)


def test_no_allowed_pydantic_loses_the_hyphenated_flags():
    """Before 2.12, a generated alias does not reach `model_fields`."""
    declared = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]["dependencies"]
    (pydantic,) = (own for own in map(Requirement, declared) if own.name == "pydantic")
    assert "2.11.10" not in pydantic.specifier
    assert not any("_" in flag for flag in flag_names(Settings).values())
