"""The findings' own estimates and intervals, from a table, against R: tests/fixtures/inference/make.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

FIXTURES = Path(__file__).parents[2] / "fixtures"
R = json.loads((FIXTURES / "inference" / "contrasts.json").read_text())
K = pd.read_csv(FIXTURES / "linear" / "kinds.csv")
D = pd.read_csv(FIXTURES / "inference" / "rows.csv")
D = D.assign(**{name: np.where(D[name], "q", "p") for name in ("given", "arm", "rare")})
RATE, TIME = {"task": "count", "exposure": "exposure"}, {"task": "duration", "event": "event"}
SURVEY, DESIGN = {"weights": "weight", "weight_kind": "survey"}, ["weight", "psu", "stratum"]
# The response, the further columns that it needs, and the settings.
KINDS = {
    "quantity": (K["quantity"], [], {}),
    "binary": (K["yes"], [], {}),
    "poisson": (K["poisson"], ["exposure"], RATE),
    "frequency": (K["yes"], ["weight"], {"weights": "weight", "weight_kind": "frequency"}),
    "negative_binomial": (K["overdispersed"], ["exposure"], RATE),
    "censored_lognormal": (np.where(K["detected"], "", "<") + K["level"].astype(str), [], {}),
    "gamma": (K["amount"], [], {"task": "amount"}),
    "tweedie": (K["amount"] * K["yes"], [], {"task": "amount"}),
    "quasibinomial": (K["share"], [], {"task": "proportion"}),
    "proportional_odds": (K["step"], [], {"task": "ordinal"}),
    "multinomial": (np.array(list("ABCC"))[K["step"]], [], {}),
    "cox": (K["time"], ["event"], TIME),
    "survey_quantity": (K["quantity"], DESIGN, SURVEY),
    "survey_binary": (K["yes"], DESIGN, SURVEY),
    "survey_cox": (K["time"], [*DESIGN, "event"], SURVEY | TIME),
}
# Limits may be off by this share of the margin. The faint prior moves a third digit, a sandwich's degrees of freedom
# are approximate, and unlike survey's, a sampling unit's residuals are corrected for leverage.
EXACT, SANDWICH, CORRECTED = 0.002, 0.01, 0.06
SLACK = dict.fromkeys(["negative_binomial", "gamma", "tweedie", "quasibinomial"], SANDWICH)


# The fitted people and terms behind each gap in shares.
SHARES = dict.fromkeys(["binary", "proportional_odds", "multinomial"], (160, 4)) | {
    "frequency": (K["weight"].sum(), 10)
}


def for_few_rows(interval, rows, terms):
    """R's estimate and standard error of a gap in shares, with the variance times n/(n − k) and on n − k df."""
    estimate, _, upper = np.arctanh(interval)
    error = (upper - estimate) / stats.norm.ppf(0.975)
    return np.tanh([estimate, *stats.t.interval(0.95, rows - terms, estimate, error * np.sqrt(rows / (rows - terms)))])


def assert_matches(found, expected, slack=EXACT, scale=np.array):
    found, expected = scale([found.estimate, found.lower, found.upper]), scale(expected)
    margin = (expected[2] - expected[1]) / 2
    assert found[0] == pytest.approx(expected[0], abs=EXACT * margin)
    assert found == pytest.approx(expected, abs=slack * margin)


@pytest.mark.parametrize("kind", R["kinds"])
def test_every_kind_of_response(found_in, kind):
    (y, columns, settings), r = KINDS[kind], R["kinds"][kind]
    found = found_in(K[["a", "g", *columns]].assign(y=y), control="p", **settings)[0]["g"]
    assert [group.level for group in found.groups] == ["p", "q"]
    assert set(r) == {name for name in ("ratio", "difference") if getattr(found, name)}
    slack = CORRECTED if kind.startswith("survey") else SLACK.get(kind, EXACT)
    if kind in SHARES:
        r = r | {"difference": for_few_rows(r["difference"], *SHARES[kind])}
    for name, expected in r.items():
        assert_matches(getattr(found, name), expected, slack, np.log if name == "ratio" else np.array)


def test_a_numbers_slopes_are_lms_and_its_gap_is_emmeans(found_in):
    found = found_in(K[["a", "g"]].assign(y=K["quantity"]))[0]["a"]
    assert (found.slope.step, found.groups[0].stop, found.groups[1].start) == (1, 3, 7)
    assert_matches(found.slope.observed, R["slope"]["observed"])
    assert_matches(found.slope.adjusted, R["slope"]["adjusted"])
    assert_matches(found.difference, R["bands"])


def test_a_balanced_design_is_lme4s_in_both_strata(found_in):
    found = found_in(D[["site", "given", "arm", "y"]], group="site")[0]
    assert_matches(found["given"].difference, R["between"])
    assert_matches(found["arm"].difference, R["within"])


def test_uneven_spread_is_clubsandwichs(found_in):
    assert_matches(found_in(D[["x", "rare", "uneven"]], "uneven")[0]["rare"].difference, R["uneven"], SANDWICH)


def test_delayed_entry_is_coxphs(found_in):
    found = found_in(D[["x", "arm", "entry", "exit", "event"]], "exit", roles={"entry": "start"}, **TIME)[0]
    assert_matches(found["arm"].ratio, np.exp(R["entry"]), scale=np.log)
