import json
from pathlib import Path

import numpy as np
import pytest

from reporter.stats import survival

R = {
    name: np.array(v) for name, v in json.loads((Path(__file__).parent / "fixtures/survival.json").read_text()).items()
}
TIME, EVENT = R["time"].astype(float), R["event"]


def test_kaplan_meier_agrees_with_survfit():
    curve = survival.kaplan_meier(TIME, EVENT)
    assert curve.survival == pytest.approx(R["survival"])
    assert curve.median == R["median"]
    assert curve.restricted_mean(20) == pytest.approx(R["restricted_mean"])
    assert survival.kaplan_meier(TIME, EVENT, R["weight"]).survival == pytest.approx(R["weighted_survival"])


def test_pseudo_values_agree_with_r():
    assert survival.pseudo_values(TIME, EVENT, 20) == pytest.approx(R["pseudo"])


def test_without_censoring_a_pseudo_value_is_the_time_up_to_the_horizon():
    assert survival.pseudo_values(TIME, np.ones(len(TIME), bool), 20) == pytest.approx(np.minimum(TIME, 20))


def test_concordance_agrees_with_r():
    assert survival.concordance(TIME, EVENT, -R["risk"]) == pytest.approx(R["concordance"])
    assert survival.concordance(TIME, EVENT, -R["risk"], R["weight"]) == pytest.approx(R["weighted_concordance"])


def test_the_baseline_hazard_agrees_with_basehaz():
    curves = survival.ProportionalHazards.breslow(TIME, EVENT, R["risk"], None, 20)
    expected = np.append(0, R["hazard"])[np.searchsorted(np.unique(TIME), survival.midpoints(20), "right")]
    assert np.array(curves.cumulative) * np.exp(-curves.centre) == pytest.approx(expected)


def test_an_exponential_curve_has_its_known_mean_and_quantiles():
    curves = survival.ProportionalHazards(tuple(survival.midpoints(10) / 4), 10)
    mean = curves.restricted_mean(np.log([2.0]))
    assert mean == pytest.approx(2 * (1 - np.exp(-5)), rel=1e-3)
    assert curves.risk(mean) == pytest.approx(2, rel=1e-3)
    assert curves.quantile(mean, 0.5) == pytest.approx(2 * np.log(2), abs=0.1)
    assert curves.quantile(mean, 0.999) == 10


LATE = {k: np.array(v) for k, v in json.loads((Path(__file__).parent / "fixtures/entry.json").read_text()).items()}


def test_delayed_entry_and_a_competing_event_agree_with_r():
    time, entry, event, weights = LATE["time"], LATE["entry"], LATE["state"] == 1, LATE["weight"]
    assert survival.kaplan_meier(time, event, weights, entry).survival == pytest.approx(LATE["survival"])
    curve = survival.aalen_johansen(time, event, LATE["state"] == 2, weights, entry)
    assert 1 - curve.survival == pytest.approx(LATE["incidence"])
    assert survival.concordance(time, event, -LATE["risk"], None, entry) == pytest.approx(LATE["concordance"])


def test_pseudo_values_average_to_the_restricted_mean_under_delayed_entry():
    time, entry, event = LATE["time"], LATE["entry"], LATE["state"] == 1
    expected = survival.kaplan_meier(time, event, None, entry).restricted_mean(15)
    assert survival.pseudo_values(time, event, 15, None, entry).mean() == pytest.approx(expected)


def test_a_lone_early_entrant_does_not_end_the_curve():
    time, entry = np.r_[1, 10:20], np.r_[0, np.full(10, 5)]
    assert survival.kaplan_meier(time, np.ones(11, bool), None, entry).at(14) == pytest.approx(0.5)
