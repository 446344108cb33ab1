import re

import numpy as np
import pytest

from benchmarks.kinds import RESPONSES, run, simulate
from reporter.render.text.plain import render_text

SAYS = {
    "count": "read as a count.",
    "rate": "per 100 exposure",
    "amount": "an amount with a few large values.",
    "zeros": "it is 0 for",
    "limit": "below the detection limit (1)",
    "proportion": "from 0 to 100",
    "ordinal": "rising from 1 to 5",
    "duration": "happened where status is 1",
    "survey": "weighted by sampling_weight",
}


def text(section, result):
    return " ".join(render_text(f"sections/{section}.md.j2", result).split())


@pytest.mark.parametrize("case", RESPONSES)
def test_each_kind_is_fitted_and_stated(result_of, case):
    found = result_of(simulate(case, 0, rows=800)[0], RESPONSES[case], ("linear", "boosting"), repeats=1)
    assert found.best_model != "baseline"
    assert found.models["boosting"].status == "fitted"
    assert "x" in [driver.name for driver in found.drivers]
    assert SAYS[case] in text("testing", found)
    for section in ("summary", "kinds", "testing", "comparison"):
        assert not re.search(r"\b(nan|None|not defined)\b", text(section, found))


@pytest.mark.parametrize("case", [case for case in RESPONSES if case not in ("ordinal", "survey")])
def test_limits_stay_in_range_and_hold_nine_in_ten(case):
    true, point, lower, upper = run(case, 1, 1, "linear")[1]
    assert ((lower >= 0) & (lower <= point) & (point <= upper)).all()
    assert case != "proportion" or upper.max() <= 100
    assert 0.84 < np.mean((lower <= true) & (true <= upper)) < 0.98


def test_a_model_without_a_link_is_kept_in_range():
    _, point, lower, upper = run("proportion", 1, 2, "ridge")[1]
    assert (point.max(), upper.max()) == (100, 100)
    assert lower.min() >= 0


def test_models_that_cannot_take_the_response_say_why(result_of):
    for case, reason in (("duration", "unsupported_kind"), ("rate", "unweighted")):
        assert result_of(simulate(case, 0, 100)[0], RESPONSES[case], ("tree",)).models["tree"].reason == reason


def test_an_error_larger_than_most_values_is_not_predicting_well(result_of):
    frame = simulate("amount", 0, effect=0)[0]
    frame["cost"] = np.exp(2.5 * frame.x + 0.3 * frame.noise)
    found = result_of(frame, "cost", ("linear",), drop="noise")
    assert found.comparison.headline.skill.estimate > 0.9
    assert found.comparison.verdicts.grade == "roughly"


def test_the_survival_table_holds_the_true_medians(result_of):
    frame = simulate("duration", 0, 4000, effect=0)[0]
    summary = result_of(frame, "time", ("baseline",), focus="arm").kind_summary
    assert [subset.median for subset in summary.splits[0].subsets] == pytest.approx([20 * np.log(2)] * 2, rel=0.1)
    assert summary.overall.share == pytest.approx(1 - frame.status.mean())
