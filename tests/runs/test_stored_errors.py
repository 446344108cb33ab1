"""What a page says of an error: only the pieces that are marked as public."""

import pickle
from pathlib import Path

import pytest

from reporter.errors import InputError, Public
from reporter.runs.failure import describe, for_pages
from reporter.study.disclosure.messages import without_numbers
from reporter.tables.sources.source import naming


@pytest.mark.parametrize("error", [InputError("Zeile 7 nennt Smith mit 5120"), KeyError("Smith"), OSError(2, "Smith")])
def test_a_message_that_nobody_marked_stays_on_the_terminal(error, monkeypatch):
    monkeypatch.delenv("REPORTER_DEBUG", raising=False)
    assert "Smith" in describe(error) and "Smith" not in for_pages(error)


@pytest.mark.parametrize(
    ("data", "reason", "stored"),
    [
        ("/srv/hr/pay.csv", Public("there is no such file."), "Cannot read pay.csv: there is no such file."),
        ("/srv/hr/pay.csv", "line 7 is Smith,5120", "Cannot read pay.csv."),
        ("postgresql://me:secret@db.example/hr", "near smith", "Cannot read postgresql://.../hr."),
    ],
)
def test_a_source_is_named_without_its_folder_or_host(data, reason, stored):
    with pytest.raises(InputError) as caught, naming(data):
        raise InputError(reason)
    assert str(caught.value).endswith(f": {reason}")
    assert for_pages(pickle.loads(pickle.dumps(caught.value))) == stored


def test_a_librarys_message_loses_its_numbers_and_folders():
    assert without_numbers("bad 5120.5 in /srv/hr/x.py, axis 1\n[[1 2]]") == "bad … in x.py, axis 1"


def test_the_index_links_to_no_earlier_workbook(project):
    project.configure('data = "data.csv"\nformat = "xlsx"')
    for _ in range(2):
        project.refresh("--force")
    assert list(project.folder.glob("history/*/report.xlsx"))
    assert "history/" not in Path("reports/index.html").read_text(encoding="utf-8")
