"""Dates with month names in German, French and Spanish."""

import json
from datetime import date, timedelta

import numpy as np
import pytest
from babel.dates import format_date

from reporter.cli.commands import run
from reporter.tables.types.dates import is_date, parse_dates

DAYS = [date(2023, 1, 1) + timedelta(11 * k) for k in range(60)]


@pytest.mark.parametrize("locale", ["de_DE", "de_AT", "fr_FR", "fr_CA", "es_ES", "es_MX"])
@pytest.mark.parametrize("form", ["long", "full", "d MMM y", "EEE d MMM y", "dd-MMM-yy"])
def test_every_month_as_the_locale_writes_it(locale, form):
    assert parse_dates([format_date(day, form, locale) for day in DAYS]).values.astype("M8[D]").tolist() == DAYS


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("le 1er août 2024 à 14h30", "2024-08-01T14:30"),
        ("Montag, den 3. März 2025 um 09:05 Uhr", "2025-03-03T09:05"),
        ("1.º de enero del 2024", "2024-01-01"),
        ("DICIEMBRE DE 2023", "2023-12-01"),
        ("Mrz 24", "2024-03-01"),
        ("3 fevrier 2024", "2024-02-03"),
    ],
)
def test_as_people_write_them(text, moment):
    assert parse_dates([text]).values[0] == np.datetime64(moment)


@pytest.mark.parametrize("text", ["3 jui 2024", "Filiale 12", "Plan Mai 2024", "Los 3 Mai 2024", "3 marzipan 2024"])
def test_other_words_are_no_dates(text):
    assert not is_date(text)


def test_through_the_command_line(tmp_path, capsys):
    lines = (f"{format_date(day, 'long', 'de')};{k},5\n" for k, day in enumerate(DAYS))
    (tmp_path / "filialen.csv").write_text("Eröffnung;Umsatz\n" + "".join(lines), encoding="utf-8")
    assert run(["inspect", str(tmp_path / "filialen.csv"), "--json"]) == 0
    column = json.loads(capsys.readouterr().out)["data"]["columns"][0]
    assert (column["kind"], column["missing"]) == ("date", 0)
