from pathlib import Path

import pytest

from reporter.settings import Reading
from reporter.tables.read import read_table


@pytest.fixture(scope="session")
def case():
    """Reads one of the files that CASES.md describes."""
    return lambda name, **options: read_table(Reading(data=str(Path(__file__).parent / "cases" / name), **options))


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(Reading(data=str(path), **options))

    return read
