import csv
import datetime as dt
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reporter.errors import InputError
from tests.tables.looking import cells, contents, noted

ROWS = "".join(f"{i * 1.5},{i * i % 7},{'ab'[i % 2]}\n" for i in range(1, 13))
PLAIN = "y,x,g\n" + ROWS
LEVELS = ["Zürich", "New York", "a,b", "c;d", 'say "hi"', "two\nlines", "None", "x|y"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    seed=st.integers(0, 10_000),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    grouped=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    gap=st.sampled_from(["", "NA", "N/A", "#DIV/0!", "NULL", "-"]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    above=st.sampled_from(["", "sep", "title"]),
    trailing=st.booleans(),
    total=st.booleans(),
)
def test_every_dialect_gives_the_same_table(
    read, seed, delimiter, decimal, grouped, quoting, ending, encoding, gap, dates, above, trailing, total
):
    rng = np.random.default_rng(seed)
    amounts = [*np.round(rng.normal(0, 5000, 29), 2).tolist(), None]
    days = [dt.date(2024, 1, 25) + dt.timedelta(int(step)) for step in [0, *rng.integers(0, 400, 29)]]
    truth = {"place": rng.choice(LEVELS, 30).tolist(), "amount": rng.permutation(amounts).tolist()}
    marks = str.maketrans(".,", ",.") if decimal == "," else {}
    rows = [
        (
            place,
            gap if amount is None else format(amount, ",.2f" if grouped else ".2f").translate(marks),
            f"{day:{dates}}",
        )
        for place, amount, day in zip(*truth.values(), days, strict=True)
    ]
    text = io.StringIO(newline="")
    text.write({"": "", "sep": f"sep={delimiter}{ending}", "title": f"Quarterly figures{ending * 2}"}[above])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\r\n")
    writer.writerows(
        [*row, *[""] * trailing] for row in [("place", "amount", "day"), *rows, *[("Total", "1", "")] * total]
    )
    table = read(text.getvalue().replace("\r\n", ending).encode(encoding))
    assert contents(table) == truth | {"day": [day.isoformat() for day in days]}


@pytest.mark.parametrize(
    "text",
    [
        "y,x,g\n" + ROWS.replace("\n", ",\n"),
        "y,x,g,\n" + ROWS,
        "y,x,g\n" + ROWS.replace("\n", ",,\n", 2),
        PLAIN.replace(",", ", "),
        PLAIN.replace(",a\n", ', "a"\n'),
        PLAIN.replace(",", "   "),
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.rstrip(),
        "Survey,,\nExported,2024-06-01,\n,,\n" + PLAIN,
        "Station,North\nHeight,12\n\n" + PLAIN,
        "# made by a logger, model 3\n" + PLAIN + "# end\n",
        "".join(f",{line},,\n" for line in [",,", *PLAIN.splitlines()]),
        "y,x,g\n(kg),-,\n" + ROWS,
        PLAIN + ",,\n,,\n",
        PLAIN + "\nSource: our own survey\n",
        PLAIN + "Source: our own survey,,\n",
        PLAIN + "117,41,Total\n",
        PLAIN + f"117,{sum(i * i % 7 for i in range(1, 13))},\n",
        PLAIN + "1.5,0,Min\n18,4,Max\n",
        PLAIN.replace("6.0,", "y,x,g\n6.0,", 1),
        f"```csv\n{PLAIN}```\n",
    ],
)
def test_layouts(read, text):
    assert contents(read(text)) == contents(read(PLAIN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "1,2\n" + ROWS, "line 14 has 2 fields where the header has 3"),
        (PLAIN + "1,2,a,b\n", "line 14 has 4 fields"),
        (PLAIN + "19.5", "line 14 has 1 field "),
        ("Title\n\n" + PLAIN + '1,2,"a\nb"\n1,2\n', "line 18 has 2 fields"),
        (PLAIN + ROWS * 20 + '1,2,"a\n' + ROWS, "line 254 opens a quote"),
        (PLAIN + ROWS * 20 + '1,2,"a', "line 254 opens a quote"),
        ("y,x\n" + "".join(f"{i}.5,{i},7\n" for i in range(9)), "line 2 has 3 fields"),
        ("y,x,g\n", "no rows"),
        ("", "empty"),
        (PLAIN + "\0\0\0", "line 14 holds a zero byte"),
    ],
)
def test_damage_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("last", ["Max,3", "Jo Ann Smith,4", "SD,5"])
def test_a_last_row_of_data_is_kept(read, last):
    assert len(read("name,n\nAl,1\nBo,2\nCy,9\nDi,4\n" + last)) == 5


def test_headers_that_are_numbers_or_absent(read):
    assert list(contents(read("2021,2022\n1.5,2\n3,4.5\n5,1\n"))) == ["2021", "2022"]
    assert list(contents(read("0,1,2\n1.5,2,1\n3,4.5,8\n5,1,2\n"))) == ["0", "1", "2"]
    table = read(ROWS)
    assert (len(table), list(contents(table)), list(noted(table))) == (12, ["V1", "V2", "V3"], ["no_header"])


def test_a_separator_inside_every_value(read):
    assert contents(read("n,colours\n1,red;blue\n2,red;pink\n3,tan;blue\n"))["n"] == [1, 2, 3]


def test_a_single_column(read):
    assert contents(read("full name\nAl\nBo Di\nCy\n")) == {"full name": ["Al", "Bo Di", "Cy"]}
    assert contents(read("y\n1,5\n2,25\n3,5\n")) == {"y": [1.5, 2.25, 3.5]}


def test_a_row_of_units(read):
    assert [column.unit for column in read("y,x,g\n(kg),-,\n" + ROWS).columns] == ["kg", None, None]


def test_r_quotes_mark_text(read):
    table = read('"y","type","code"\n1.5,"1","NA"\n2,"7",NA\nNA,"1","x \\"y\\" z"\n')
    assert contents(table) == {"y": [1.5, 2, None], "type": ["1", "7", "1"], "code": ["NA", None, 'x "y" z']}


def test_an_unclear_decimal_mark_follows_the_file_or_is_stated(read):
    assert cells(read("a;b\n1.234;0,5\n2.345;1,25\n"), "a") == [1234, 2345]
    assert cells(read("a;b\n1.234;0.5\n2.345;1.25\n"), "a") == [1.234, 2.345]
    table = read("a;b\n1,234;1\n2,345;2\n")
    assert noted(table.columns[0]) == {"decimal_assumed": {"decimal": ",", "assumed": True}}
    assert cells(read("a;b\n1,234;1\n2,345;2\n", decimal="."), "a") == [1234, 2345]


def test_options_settle_the_delimiter_and_encoding(read):
    assert contents(read("a:b\n1:Łódź\n".encode("cp1250"), delimiter=":", encoding="cp1250")) == {
        "a": [1],
        "b": ["Łódź"],
    }
    with pytest.raises(InputError, match="--encoding nonsense"):
        read(PLAIN, encoding="nonsense")


def test_late_surprises_in_a_long_file(read):
    table = read("a,b,c\n" + "".join(f"{i}.5,{i},{i}.25\n" for i in range(1, 500)) + 'n/a,007,"1,000.5"\n')
    assert [values[-1] for values in contents(table).values()] == [None, "007", 1000.5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("level", ["£ band", "°C", "–x", "É", "€€€", "½ day"])
def test_symbols_do_not_change_the_encoding(read, encoding, rows, level):
    text = "a,b\n" + "".join(f"{i}.5,{level if i < rows else 'other'}\n" for i in range(40))
    assert cells(read(text.encode(encoding)), "b")[0] == level
