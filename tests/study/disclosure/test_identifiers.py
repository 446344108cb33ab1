import numpy as np
import pandas as pd
import pytest

from reporter.study.roles.people import names_people
from reporter.tables.sources.source import location

ROWS = 240
NUMBERS = np.random.default_rng(0).integers(10**8, 10**9, 12).tolist()
SURNAMES = "Okafor Lindqvist Tanaka Moreau Novak Silva Haddad Byrne Kowalski Reyes Adeyemi Costa".split()  # noqa: SIM905
GIVEN = "Maria Tendai John Aiko Peter Femi Sarah Lars Oona David Ngozi Emma".split()  # noqa: SIM905


def reason(study_of, name, values, filler=None):
    cells = [filler if filler and k % 4 else values[k // (4 if filler else 1) % len(values)] for k in range(ROWS)]
    x, y = np.random.default_rng(1).normal(size=(2, ROWS))
    study = study_of(pd.DataFrame({name: cells, "x": x, "y": y}), validation="random")
    record = study.data.columns[0]
    if any(note.code == "stand_ins" for note in record.notes):
        assert not set(map(str, values)) & {*record.levels, *study.table.column(name).levels}
        return "identifier"
    return record.reason


@pytest.mark.parametrize("filler", [None, "none"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", [f"p{k}@example.org" for k in range(6)]),
        ("v", [f"({n % 900 + 100}) 555-{n % 9000 + 1000}" for n in NUMBERS]),
        ("v", [f"GB29 NWBK 6016 {n // 10**5} {n % 9000 + 1000} 19" for n in NUMBERS]),
        ("v", [f"{k + 3} {name} Road, Leeds" for k, name in enumerate(SURNAMES)]),
        ("v", [f"{first} {last}" for first, last in zip(GIVEN, SURNAMES, strict=True)]),
        ("v", [f"Dr {last}" for last in SURNAMES[:4]]),
        ("patient", SURNAMES),
        ("Employee name", [f"Q{k} Z" for k in range(12)]),
        ("surname", SURNAMES[:4]),
    ],
)
def test_people_are_identifiers_however_often_they_repeat(study_of, name, values, filler):
    assert reason(study_of, name, values, filler) == "identifier"


@pytest.mark.parametrize("name", ["phone", "account_number", "health_number", "card"])
def test_long_numbers_that_repeat_are_identifiers(study_of, name):
    assert reason(study_of, name, NUMBERS) == "identifier"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", [f"asked about matter {k} again" for k in range(60)]),
        ("comment", ["late again today", "off sick with flu", "asked for a raise", "is leaving us soon"]),
    ],
)
def test_remarks_are_free_text_whatever_fills_the_blanks(study_of, name, values):
    assert reason(study_of, name, values, "none") == "free_text"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer", ["new", "returning", "lapsed"]),
        ("subject", ["Maths", "Physics", "History", "Art", "Music", "French"]),
        ("city", ["New York", "San Jose", "Los Angeles", "St. Louis", "Santa Fe", "El Paso"]),
        ("contact", ["cellular", "telephone", "unknown"]),
        ("product_name", [f"Widget {name}" for name in SURNAMES]),
        ("band", ["10000-19999", "20000-29999", "15000-40000"]),
        ("payment", ["Bank transfer (automatic)", "Credit card (automatic)", "Electronic check", "Mailed check"]),
        ("account_balance", NUMBERS),
        ("number_of_staff", [n // 10**5 for n in NUMBERS]),
        ("customers", [n // 10**5 for n in NUMBERS]),
    ],
)
def test_ordinary_columns_stay_predictors(study_of, name, values):
    assert reason(study_of, name, values) is None


@pytest.mark.parametrize("values", [[0] * 239 + [1], ["a"] * 238 + ["b", "c"]])
def test_a_column_that_singles_out_a_row_or_two_is_left_out(study_of, values):
    assert reason(study_of, "v", values) == "too_rare"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (r"C:\Users\ann\pay.xlsx", "pay.xlsx"),
        ("sqlite:////srv/hr/pay.db", "sqlite:///pay.db"),
        ("https://me:***@files.example/hr/pay.csv?token=***", "https://.../pay.csv"),
    ],
)
def test_a_location_keeps_its_last_part(given, shown):
    assert location(given) == location(shown) == shown


@pytest.mark.parametrize(
    ("name", "values", "people"),
    [
        ("cashier", ["Colm", "Tyrone", "Bronwyn"], True),
        ("Kellnerinnen", ["Ute", "Elke", "Heike"], True),
        ("conseillère", ["Maëlle Roux", "Océane Petit", "Solène Blanc"], True),
        ("created_by", ["Colm Devlin", "Ute Vogt", "Femi Silva", "Aiko Mori", "Keisha Bell"], True),
        ("social_security_no", ["A-4471", "B-9032"], True),
        ("v", ["X1234567L", "73519246Z", "65 170839 J 003"], True),
        ("nurse", ["Day shift", "Night shift", "Weekend"], False),
        ("assigned_to", ["Control", "Placebo", "Treatment"], False),
        ("paid_by", ["Credit Card", "Gift Card", "Bank Transfer", "Cash", "Direct Debit"], False),
        ("customer", ["Retail", "Wholesale", "Corporate"], False),
    ],
)
def test_a_few_names_are_told_from_a_few_kinds(name, values, people):
    assert names_people(name, values) == people
