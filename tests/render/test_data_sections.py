import re
from pathlib import Path

import pytest

import reporter
from reporter.analyses.first_look.verdicts import skew
from reporter.render.tables.data import values
from reporter.render.text.inspection import inspection_text
from reporter.render.text.plain import render_text
from reporter.results.base import Note
from reporter.results.data import Data, Inspection
from reporter.results.model import PlainResult
from reporter.results.overview import CorrelatedPair, Distribution, Missingness, Overview, Relationship
from tests.render.factory import column, make, result


def first_look(task="regression", best_model="linear", **fields):
    whole = result(task, overview=Overview(**fields), best_model=best_model, models={"linear": PlainResult()})
    return render_text("sections/first_look.md.j2", whole)


def related(name="a", **fields):
    return (make(Relationship, **({"name": name, "share": 0.36, "clear": True, "correlation": 0.6} | fields)),)


def test_the_leading_relationship_follows_its_values():
    text = first_look(relationships=related(shape="rising"))
    assert "a accounts for 36% of the variation in y. Higher values go with higher y (correlation 0.60)." in text
    text = first_look(relationships=related("b", shape="falling", correlation=-0.5, share=0.25))
    assert "b accounts for 25% of the variation in y. Higher values go with lower y (correlation −0.50)." in text
    assert "a lower chance that y is yes" in first_look("binary", relationships=related(shape="falling"))
    assert "not a straight line" in first_look(relationships=related(shape="curved"))
    assert "no model predicted" in first_look(best_model="baseline", relationships=related())
    text = first_look(relationships=related(clear=False))
    assert "no predictor is related to y more closely than chance" in text
    assert "36%" not in text


@pytest.mark.parametrize(
    ("skewness", "words"),
    [
        (0.1, "is roughly symmetric"),
        (1.0, "is skewed, with a tail of high"),
        (-2.0, "is strongly skewed, with a tail of low"),
    ],
)
def test_the_distributions_shape(skewness, words):
    assert words in first_look(distribution=make(Distribution, skewness=skewness, skew=skew(skewness)))


@pytest.mark.parametrize(
    ("ends", "shown"),
    [
        ((-122.46, -121.87, -121.31), "−122.5 to −121.3, median −121.9"),
        ((-93.7, -93.642, -93.58), "−93.7 to −93.58, median −93.64"),
        ((0.0123, 4.567, 98.76), "0.0123 to 98.8, median 4.57"),
    ],
)
def test_a_narrow_range_far_from_zero_keeps_its_digits(ends, shown):
    assert values(column("a", distinct=99, **dict(zip(("minimum", "median", "maximum"), ends, strict=True)))) == shown


def test_correlations_and_gaps():
    assert "No pair of numeric predictors" in first_look(numeric_count=2)
    pair = CorrelatedPair(first="a", second="b", correlation=-0.91)
    assert "only a and b have a correlation beyond ±0.8, at −0.91" in first_look(
        numeric_count=2, correlated=(pair,), correlated_count=1
    )
    gap = Missingness(name="a", count=20, mean_missing=7.5, mean_present=4.25)
    assert first_look(gaps=(gap,)).endswith("Only a has gaps, in 20 rows (20%).")
    assert "y averages 7.50, against 4.25" in first_look(gaps=(gap.model_copy(update={"informative": True}),))


COLUMNS = (
    column("y", role="response"),
    column(
        "a", missing=70, minimum=1, median=2, maximum=9, distinct=9, notes=(Note(code="infinite", values={"count": 2}),)
    ),
    column("*id*", role="excluded", reason="identifier", distinct=200),
    column("key", role="excluded", reason="identifier", distinct=200),
    column("wave", role="excluded", reason="constant"),
)
DATA = make(Data, rows_read=200, rows_used=57, columns=COLUMNS, rows_left_out={"no_response": 10, "incomplete": 133})


def test_the_ledger_and_the_terminal_use_the_same_words():
    report, terminal = render_text("sections/data.md.j2", result(data=DATA)), inspection_text(Inspection(data=DATA))
    for line in (
        "a: 2 infinite values were read as missing.",
        "*id* and key: an identifier",
        "wave: the same value in every row.",
        "10 rows (5.0%): no value for y.",
    ):
        assert line in report
        assert f"- {line}" in terminal
    assert "cost 70% of the 190" in report
    assert "The emptiest predictor is a, with 70 values missing" in report
    assert re.search(r"^a +number +predictor +\w* +70 +1 to 9, median 2$", terminal, re.MULTILINE)


def test_filling_is_described_by_kind():
    columns = (column("a"), column("g", "categorical", distinct=80))
    overview = Overview(gaps=(Missingness(name="a", count=3), Missingness(name="g", count=4)))
    text = render_text("sections/data.md.j2", result(columns=columns, overview=overview))
    assert re.search(r"median .*: a \(3\)\.\n.*\(missing\): g \(4\)\.\ng: beyond the 49 commonest", text)
    assert "No row or column was left out, and no value" in render_text("sections/data.md.j2", result())


def test_every_reading_decision_has_words():
    sources = "".join(
        path.read_text(encoding="utf-8") for path in (Path(reporter.__file__).parent / "tables").rglob("*.py")
    )
    codes = set(re.findall(r'(?:code=|noting\(\s*|\.without\([^"\n]*)"(\w+)"', sources))
    # These are reasons for leaving a column out, or say where it came from.
    codes = codes - {"unknown_form", "split_choices", "choice"} | {"below_limit", "dash_zero", "flags", "thousands"}
    assert len(codes) > 40
    values = dict.fromkeys(("count", "labelled", "distinct", "kept", "of", "latest"), 2)
    values |= dict.fromkeys(("assumed", "bare", "minutes"), True) | {
        "order": "dmy",
        "sign": "=",
        "meanings": {"DR": ["sign", -1]},
    }
    values |= dict.fromkeys(("value", "shape", "separator", "decimal", "what", "name", "unit"), "x")
    values |= {key: ["x"] for key in ("others", "spellings", "codes", "tables")}
    for code in codes:
        note = Note(code=code, columns=("a",), values=values)
        assert render_text("words/notes.md.j2", result(), "note", note).endswith("."), code
