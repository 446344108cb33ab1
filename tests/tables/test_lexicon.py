import ast
import re
import tomllib
from pathlib import Path

import pytest

import reporter
from reporter.tables.types import lexicon

PACKAGE = Path(reporter.__file__).parent
WORDS = tomllib.loads((PACKAGE / "tables/types/lexicon.toml").read_text(encoding="utf-8"))


def imported(path):
    source = path.read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source if "lexicon" in source else "")):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', '')}.{alias.name}" for alias in node.names)


def test_only_the_readers_and_the_role_pass_import_the_lexicon():
    users = {
        path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if "lexicon" in " ".join(imported(path))
    }
    assert "study/roles/traits.py" in users
    assert not {name for name in users if not name.startswith(("tables/", "study/roles/"))}


def test_every_concept_that_is_asked_for_exists():
    calls = re.compile(r"(?:\bof\(|\b(?:mentions|ends_in|is_just)\([\w.]+, )((?:\"\w+\",? ?)+)\)")
    sources = (
        path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py") if "lexicon" in " ".join(imported(path))
    )
    asked = {name for source in sources for names in calls.findall(source) for name in re.findall(r"\w+", names)}
    assert len(asked) > 50 and asked <= WORDS["concepts"].keys()


@pytest.mark.parametrize(
    ("name", "english"),
    [
        ("Überlebenszeit", "survival time"),
        ("Ueberlebenszeit", "survival time"),
        ("Kundennummer", "customer number"),
        ("date_de_début", "start date"),
        ("fecha de inicio", "start date"),
        ("Año", "year"),
        ("patientid", "patient id"),
        ("lipid", "lipid"),
        ("percentage", "percentage"),
        ("advantage", "advantage"),
        ("voltage", "voltage"),
    ],
)
def test_a_name_is_put_into_english(name, english):
    assert " ".join(lexicon.words(name)) == english
