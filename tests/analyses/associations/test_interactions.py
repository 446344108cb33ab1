"""An interaction's estimate and interval, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from reporter.render.text.plain import render_text

PRODUCT = "a[T.q]:b[T.v]"


def table(rows=600):
    """Two factors whose product matters, a confounder, and their linear predictor."""
    random = np.random.default_rng(0)
    c = random.integers(2, size=rows)
    a, b = random.random((2, rows)) < 0.35 + 0.3 * c
    frame = pd.DataFrame({"a": np.where(a, "q", "p"), "b": np.where(b, "v", "u"), "c": np.where(c, "t", "s")})
    return frame, 0.3 * a + 0.2 * b + 1.8 * a * b + 0.5 * c - 1, random


def ends(found):
    return [found.estimate, found.lower, found.upper]


def product(fit):
    return np.array([fit.params[PRODUCT], *fit.conf_int().loc[PRODUCT]])


def strongest(found):
    cells = found[1].overall.interactions[0]
    corners = [cells.groups[0], cells.groups[-1], *(cells.within[at] for at in cells.extremes)]
    assert "".join(group.level for group in corners) in ("pquv", "uvpq")
    return cells


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_quantity_has_the_product_term_of_least_squares(found_in, transform):
    frame, eta, random = table()
    frame["y"] = eta + random.normal(size=len(eta))
    cells = strongest(found_in(frame.assign(y=np.exp(frame["y"])) if transform else frame, transform=transform))
    assert ends(cells.difference) == pytest.approx(product(smf.ols("y ~ a * b + c", frame).fit()))
    assert cells.ratio is None


def test_shares_have_a_ratio_of_odds_ratios_and_a_difference_in_differences(found_in):
    frame, eta, random = table(2000)
    frame["y"] = (random.logistic(size=len(eta)) < eta).astype(int)
    cells, fit = strongest(found_in(frame)), smf.logit("y ~ a * b + c", frame).fit(disp=False)
    assert np.log(ends(cells.ratio)) == pytest.approx(product(fit), abs=1e-3)

    def estimand(parameters):
        corners = (frame.assign(a=a, b=b) for b in "uv" for a in "pq")
        designs = (smf.logit("y ~ a * b + c", pd.concat([frame, own])).exog[len(frame) :] for own in corners)
        return np.dot([1, -1, -1, 1], [fit.model.predict(parameters, x).mean() for x in designs])

    at = fit.params.to_numpy()
    gradient = np.array([(estimand(at + step) - estimand(at)) / 1e-6 for step in 1e-6 * np.eye(len(at))])
    margin = 1.96 * np.sqrt(gradient @ fit.cov_params() @ gradient)
    assert ends(cells.difference) == pytest.approx(estimand(at) + margin * np.array([0, -1, 1]), abs=0.005 * margin)


def test_a_duration_has_only_a_ratio_of_hazard_ratios(found_in):
    frame, eta, random = table()
    frame = frame.assign(y=random.exponential(np.exp(-eta)), event=(random.random(len(eta)) < 0.8).astype(int))
    cells = strongest(found_in(frame, task="duration", event="event"))
    fit = smf.phreg("y ~ a * b + c", frame, status=frame["event"].to_numpy(), ties="efron").fit()
    at = fit.model.exog_names.index(PRODUCT)
    assert np.log(ends(cells.ratio)) == pytest.approx([fit.params[at], *fit.conf_int()[at]], abs=1e-3)
    assert cells.difference is None


def test_the_findings_section_shows_the_estimate_and_its_range(result_of):
    frame, eta, random = table()
    frame["y"] = eta + random.normal(size=len(eta))
    text = render_text("sections/findings.md.j2", result_of(frame, models=("linear",)))
    line = next(line for line in text.splitlines() if "Difference in the gap" in line)
    estimate, lower, upper = product(smf.ols("y ~ a * b + c", frame).fit())
    assert all(part in line for part in ("q vs p", "v vs u", f"{estimate:.2f}", f"{lower:.2f} to {upper:.2f}"))
