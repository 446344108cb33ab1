import re

import pytest

from reporter.render.text.plain import render_text
from reporter.results.findings import Finding
from reporter.results.model import PlainResult
from tests.render.factory import result


def caveat(code, columns=(), task="regression", **values):
    finding = Finding(code=code, severity="critical", columns=columns, values=values)
    return render_text(
        "words/findings.md.j2", result(task, best_model="linear", models={"linear": PlainResult()}), "caveat", finding
    )


@pytest.mark.parametrize(
    ("code", "columns", "values", "expected"),
    [
        ("leak", "ab", {"kind": "sum", "kept": []}, "a and b add up to y, so they were left out."),
        ("leak", "a", {"kind": "copy", "kept": []}, "a is a copy of y, so it was left out."),
        ("leak", "ab", {"kind": "mean", "kept": ["b"]}, "b was kept on request, so the scores here are inflated"),
        (
            "leak",
            "a",
            {"kind": "missingness", "kept": [], "side": "filled", "class": "yes", "rows": 50, "matching": 50},
            "a is filled in only when y is yes",
        ),
        (
            "leak",
            "a",
            {"kind": "missingness", "kept": [], "side": "empty", "class": "no", "rows": 50, "matching": 49},
            "a is empty almost only when y is no",
        ),
        (
            "suspect",
            "b",
            {"kind": "sibling", "matters": True, "skill_with": 0.9, "skill_without": 0.41},
            "falls from 90% to 41%",
        ),
        (
            "suspect",
            "b",
            {"kind": "close", "matters": True, "skill_with": 0.99, "skill_without": -0.1},
            "99% to nothing",
        ),
        ("few_rows", "", {"kind": "rows", "rows": 34}, "With only 34 rows"),
        ("few_rows", "", {"kind": "class", "classes": ["rare"], "smallest": 7}, "Only 7 rows are in the class rare"),
        ("rows_lost", "", {"share": 0.69, "reason": "incomplete"}, "69% of the rows were left out, for having gaps"),
        ("capped", "", {"end": "top", "value": 500.0, "share": 0.047}, "4.7% of rows have exactly the highest value"),
        ("capped", "", {"end": "bottom", "value": 2.0, "share": 0.4}, "predictions near it are too high"),
        ("test_gap", "", {"ratio": 1.4}, "40% larger"),
        ("test_gap", "", {"ratio": 0.7}, "30% smaller"),
        ("outliers", "", {"rows": 2, "row_numbers": [7, 1200]}, "(rows 7 and 1,200 of the data)"),
        ("leak", "a", {"kind": "times", "kept": [], "with": ["b"]}, "a is very nearly y times b, so it was left out."),
        ("rests_on_one", "a", {}, "rests on a. Is it known before y is?"),
        (
            "extreme_value",
            "y",
            {"role": "response", "count": 1, "each": [{"column": "y", "rows": [41], "high": True, "power": 2}]},
            "In row 41 of the data, y is roughly 100 times the usual size, and may be a mistake. That row was left out",
        ),
        (
            "extreme_value",
            "ab",
            {"role": "predictor", "count": 2, "rows": [3, 9], "each": [{}, {}]},
            "In rows 3 and 9 of the data, values of a or b lie far from all others",
        ),
        (
            "subgroup",
            "a",
            {"variable": "a", "above": 3.0, "high": None, "error": 5.0, "ratio": 2.5, "share": 0.25},
            "2.5 times as large for rows where a is above 3.00 (25% of all)",
        ),
        (
            "imbalance",
            "",
            {"rarest": "yes", "rarest_share": 0.11, "commonest": "no", "commonest_share": 0.89},
            "y is yes for only 11% of rows, and always answering no is right 89% of the time",
        ),
    ],
)
def test_a_caveat_follows_its_values_and_stays_plain(code, columns, values, expected):
    text = caveat(code, tuple(columns), **values)
    assert expected in text
    assert len(text) < 220
    assert not re.search(r"[=<>²]|RMSE|p-value|cross-valid", text)


def test_a_caveat_stays_short_however_many_columns():
    text = caveat("leak", tuple(f"q{k}" for k in range(400)), kind="mean", kept=[])
    assert text == "The columns q0, q1, q2, q3, q4 and 395 others average to y, so they were left out."
