"""Known values written in each form and read back, and what happens where a column can be read two ways."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest

from reporter.settings import Reading
from reporter.tables.read import read_like
from tests.tables.looking import cells, noted

SEEDS = range(4)


@pytest.fixture
def column(read):
    def column(texts, name="v", **options):
        lines = "".join(f"{text}\t{i % 7}\n" for i, text in enumerate(texts))
        return read(f"{name}\tk\n{lines}", **options).columns[0]

    return column


def assumed(column):
    return [note.code for note in column.notes if note.values.get("assumed")]


def european(text):
    return text.translate(str.maketrans(",.", ".,"))


NUMBERS = {
    "plain": lambda x, k: f"{x:.2f}",
    "grouped": lambda x, k: f"{x:,.2f}",
    "european": lambda x, k: european(f"{x:,.2f} €"),
    "spaced": lambda x, k: european(f"{x:,.2f}").replace(".", "\u202f").replace("-", "−"),
    "swiss": lambda x, k: f"CHF {x:,.2f}".replace(",", "'"),
    "accounting": lambda x, k: f" $({-x:,.2f})" if x < 0 else f" $  {x:,.2f} " if x else " $-   ",
    "accounting without a sign": lambda x, k: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}" if x else " -  ",
    "trailing minus": lambda x, k: f"{abs(x):.2f}{'-' * (x < 0)}",
    "debit and credit": lambda x, k: f"{abs(x):,.2f} {'Dr' if x < 0 else 'Cr'}",
    "credit alone": lambda x, k: f"{abs(x):,.2f}{'CR' * (x < 0)}",
    "hemispheres": lambda x, k: f"{abs(x):.2f} {'S' if x < 0 else 'N'}",
    "flags": lambda x, k: f"{x:.2f}" + ["", " p", "e", " bp", "*", " [1]", "", " (r)"][k % 8],
    "thousands as k": lambda x, k: f"{x / 1000:.5f} k" if abs(x) > 1000 else f"{x:.2f}",
    "unit": lambda x, k: f"{x:.2f} W",
    "full width": lambda x, k: "".join(chr(ord(c) + 0xFEE0) for c in f"{x:,.2f}"),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", NUMBERS)
def test_numbers(column, form, seed):
    random = np.random.default_rng(seed)
    values = (random.normal(0, 10 ** random.uniform(3, 6), 40) * (random.random(40) > 0.1)).round(2) + 0.0
    found = column([NUMBERS[form](x, k) for k, x in enumerate(values.tolist())])
    assert found.values == pytest.approx(values)
    assert not assumed(found)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mark", ".,")
def test_the_spread_tells_thousands_from_fractions(column, mark, seed):
    random = np.random.default_rng(seed)
    counts = random.lognormal(7, random.uniform(0.3, 1.5), 60).round()
    assert column([f"{x:,.0f}".replace(",", mark) for x in counts]).values == pytest.approx(counts)
    fractions = np.append(random.uniform(0.5, 9, 60).round(3), [2, 7])
    assert column([f"{x:.3f}".removesuffix(".000").replace(".", mark) for x in fractions]).values == pytest.approx(
        fractions
    )
    assert assumed(column([f"{x:.3f}".replace(".", mark) for x in fractions + 1])) == ["decimal_assumed"]


def test_degrees_minutes_and_seconds(column):
    assert column(["40°26′46″N", "3° 30' S", "12.5°S"]).values == pytest.approx([40.446111, -3.5, -12.5])


DATES = [
    "%Y-%m-%d", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y", "%m/%d/%y", "%y.%m.%d %H:%M:%S",
    "%d%b%Y", "%d%b%y:%H:%M:%S", "%d-%b-%y", "%B %d, %Y at %I:%M %p", "%A, %d %B %Y", "%Y-%m-%d-%H.%M.%S.000000",
    "%Y%m%dT%H%M%SZ", "%a %b %d %H:%M:%S UTC %Y", "%Y/%m/%d %I:%M:%S %p GMT+5:30", "%Y-%m-%d %H:%M:%S -0500",
    "%y-%m-%d", "%Y年%m月%d日", "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)",
]  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", DATES)
def test_dates(column, form, seed):
    random = np.random.default_rng(seed)
    minutes = random.integers(0, 1440 * random.integers(60, 1500), 80)
    moments = [datetime(2019, 5, 1) + timedelta(minutes=int(m)) for m in (np.sort(minutes) if seed % 2 else minutes)]
    found = column([moment.strftime(form) for moment in moments])
    assert found.values.tolist() == [m if "%M" in form else m.replace(hour=0, minute=0) for m in moments]
    assert not assumed(found)


def test_weeks_and_months(column):
    assert column(["2020-W53", "2021W01", "2024M03"]).values.astype("M8[D]").astype(str).tolist() == [
        "2020-12-28", "2021-01-04", "2024-03-01",
    ]  # fmt: skip


def test_first_days_of_months_are_months(column):
    months = [date(2015 + k // 12, k % 12 + 1, 1) for k in range(40)]
    for form in ("%d/%m/%y", "%m/%d/%y", "%m/%d/%Y"):
        found = column([month.strftime(form) for month in months])
        assert (found.values.astype("M8[D]").tolist(), assumed(found)) == (months, [])


def test_years_that_could_be_days_are_an_assumption(column):
    found = column([f"31.12.{year:02}" for year in range(1, 25)])
    assert (str(found.values[0])[:10], assumed(found)) == ("2001-12-31", ["date_order"])


def test_centuries(column):
    def years(found):
        return found.values.astype("M8[Y]").astype(int) + 1970

    assert years(column([f"15/06/{y % 100:02}" for y in range(1932, 2012)], "dob")).tolist() == [*range(1932, 2012)]
    assert years(column([f"15/06/{y % 100:02}" for y in range(1950, 2020)])).tolist() == [*range(1950, 2020)]
    ahead = date.today().year + 3
    due = column([f"15/06/{y % 100:02}" for y in range(ahead, ahead + 5)])
    assert (years(due)[0], assumed(due)) == (ahead, ["century"])


DURATIONS = {
    "hours": lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}",
    "short when it can be": lambda s: (
        (f"{s // 3600}:{s // 60 % 60:02}" if s >= 3600 else f"{s // 60}") + f":{s % 60:02}"
    ),
    "Python": lambda s: str(timedelta(seconds=s)),
    "pandas": lambda s: f"{s // 86400} days {s // 3600 % 24:02}:{s // 60 % 60:02}:{s % 60:02}",
    "ISO": lambda s: f"PT{s // 3600}H{s // 60 % 60}M{s % 60}S",
    "words": lambda s: f"{s // 3600}h " * (s >= 3600) + f"{s // 60 % 60}m {s % 60}s",
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", DURATIONS)
def test_durations(column, form, seed):
    seconds = np.random.default_rng(seed).lognormal(8.2, 0.2 + 0.6 * seed, 60).astype(int)
    assert column([DURATIONS[form](s) for s in seconds.tolist()]).values == pytest.approx(seconds / 3600)


@pytest.mark.parametrize("seed", SEEDS)
def test_times_of_day_with_and_without_seconds(column, seed):
    minutes = np.random.default_rng(seed).integers(360, 1440, 40)
    texts = [f"{m // 60}:{m % 60:02}" + ":00" * (k % 2) for k, m in enumerate(minutes)]
    assert column(texts).values == pytest.approx(minutes / 60)


@pytest.mark.parametrize(
    "levels",
    [
        ["Not at all useful", "Slightly useful", "Moderately useful", "Very useful", "Extremely useful"],
        ["Very difficult", "Somewhat difficult", "Neither easy nor difficult", "Somewhat easy", "Very easy"],
        ["Strongly disagree", "Tend to disagree", "Tend to agree", "Strongly agree"],
        ["Much worse", "Worse", "About the same", "Better", "Much better"],
        ["Definitely not", "Probably not", "Might or might not", "Probably yes", "Definitely yes"],
        ["1 - Not at all", "2", "3", "4", "5 - Completely"],
        ["FY1998/99", "FY1999/00", "FY2000/01"],
    ],
)
def test_scales(column, levels):
    found = column(sorted(levels) * 4)
    assert (found.kind, list(found.levels)) == ("ordered", levels)


def test_what_only_looks_like_a_code(column):
    for texts in (
        ["9", "29", "99"] * 9,
        ["4.99", "9.99", "99.99"] * 9,
        [*map(str, range(30)), "77"],
        ["1", "X", "2"] * 9,
    ):
        assert not column(texts).missing.any()
    assert column([*"12345" * 5, "98", "99", "-9", "-9"]).missing.sum() == 4


def test_what_is_no_scale_and_no_list(column):
    assert column(["1 - North", "2 - South", "3 - West"] * 4).kind == "categorical"
    assert column(["1", "1,5", "2", "2,5", "3", "3,5", "4", "4,5", "5"] * 4).values[1] == 1.5
    assert "choices" not in noted(column(["Kent, UK", "Essex, UK", "Devon, UK", "Malta", "Monaco"] * 4))
    answers = column(["Agree", "Disagree", "Strongly agree", "Neutral", "Don't know"] * 4)
    assert (answers.kind, answers.missing.sum()) == ("ordered", 4)


@pytest.mark.parametrize(
    ("form", "looks"),
    [
        ("{a} febbraio 20{b}", "dates"),
        ("{a}'{b}\"", "numbers"),
        ("1{a}/{b}", "numbers"),
        ("INV-20{a}-0{b}", None),
        ("555-{a}-12{b}", None),
    ],
)
def test_unknown_forms_are_described(column, form, looks):
    found = column([form.format(a=10 + k % 18, b=10 + k) for k in range(40)])
    assert found.noted("unknown_form").get("looks") == looks


@pytest.mark.parametrize(
    ("training", "new", "value"),
    [
        ([f"{k}.{k}10" for k in range(1, 10)] + ["910", "850"], "2.500", 2500),
        (["58:10", "1:02:30", "1:10:00"], "45:00", 0.75),
        ([f"{k}.5" for k in range(20)], "-999", None),
        ([f"{k}.5" for k in range(20)], "-7", -7),
        ([f"{k}.5" for k in range(20)] + ["-9"] * 2, "-9", None),
        ([f"{k}.5 {'CR' if k % 2 else 'DR'}" for k in range(20)], "3.5 DR", -3.5),
        ([f"{k}.5" + " CR" * (k % 2) for k in range(20)], "3.5 CR", -3.5),
        ([f"{k}.5" for k in range(20)] + ["ND"], "ND", 0.5),
        ([f"21.0{m}.{k:02}" for m in (3, 4) for k in range(1, 29)], "21.05.02", "2021-05-02"),
        ([f"15/06/{k}" for k in range(35, 99)], "01/02/40", "1940-02-01"),
    ],
)
def test_one_new_row_is_read_as_the_training_rows_were(read, tmp_path, training, new, value):
    table = read("v\tk\n" + "".join(f"{text}\t1\n" for text in training))
    (tmp_path / "new.csv").write_text(f"v\tk\n{new}\t1\n")
    assert cells(read_like(str(tmp_path / "new.csv"), table, Reading()), "v") == [value]


def test_new_rows_get_the_training_choices(read, tmp_path):
    table = read("k,by\n" + "".join(f"1,{text}\n" for text in ["Bus", "Car", "Bus;Car", "Bike;Car", "Bike;Bus"] * 5))
    (tmp_path / "new.csv").write_text("k,by\n1,Bike;Tram\n")
    new = read_like(str(tmp_path / "new.csv"), table, Reading())
    assert [cells(new, f"by: {choice}") for choice in ("Bike", "Bus")] == [["yes"], ["no"]]
