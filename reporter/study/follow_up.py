"""A duration's horizon, and allowing for rows that were followed for longer than others."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from reporter.results.response import Response
from reporter.stats import survival
from reporter.stats.bands import by_band, roundest
from reporter.stats.descriptive import weighted_quantile
from reporter.stats.rounding import rounded_down
from reporter.study.kinds import Duration
from reporter.study.kinds.duration import FOLLOWED
from reporter.study.sample import ALL, Rows, Sample

_FEWEST_IN_COHORT = 30
_MOST_COHORTS = 6
_CENSORING_LEVEL, _EVENT_LEVEL = 0.001, 0.05
# The quantiles of the recorded times between which shares are compared: about the median follow-up.
_MILESTONE = (0.35, 0.65)


def as_duration(sample: Sample, cohorts: np.ndarray) -> Sample:
    """The sample of recorded times with its kind and pseudo-values. Censoring is independent within each cohort."""
    time, censored = sample.observations().as_recorded
    if sample.entry is not None:
        # A row that ends as it enters was at risk for that instant.
        sample = replace(sample, entry=np.minimum(sample.entry, np.nextafter(time, -np.inf)))
    members = [(own := cohorts == k, sample.observations(own)) for k in range(cohorts.max() + 1)]
    followed = [survival.kaplan_meier(time[own], censored[own], seen.weights, seen.entry) for own, seen in members]
    ends = [curve.times[curve.survival < FOLLOWED][:1] for curve in followed if sample.entry is None]
    reach = np.concatenate([[weighted_quantile(time, 1 - FOLLOWED, sample.weights)], *ends]).min()
    horizon = rounded_down(max(reach, np.quantile(time[~censored & (time > 0)], 0.25)))
    y = np.empty(len(time))
    for own, seen in members:
        y[own] = survival.pseudo_values(time[own], ~censored[own], horizon, seen.weights, seen.entry)
    kind = Duration.learn(time, censored, sample.weights, horizon, followed, sample.entry)
    return replace(sample, y=y, cohorts=cohorts, kind=kind)


def event_free(sample: Sample, rows: Rows = ALL) -> survival.Curve:
    """The share of these rows that have not had the event: Kaplan and Meier's or, if others compete, Aalen-Johansen."""
    seen = sample.observations(rows)
    time, censored = seen.as_recorded
    if sample.competing is None:
        return survival.kaplan_meier(time, ~censored, seen.weights, seen.entry)
    return survival.aalen_johansen(time, ~censored, sample.competing[rows], seen.weights, seen.entry)


def time_at_risk(sample: Sample) -> np.ndarray:
    time = sample.observations().as_recorded[0]
    return time if sample.entry is None else time - sample.entry


def milestone(sample: Sample) -> float:
    """A round time at which to compare shares: about half the rows are followed to it, and a tenth of every cohort."""
    time, censored = sample.observations().as_recorded
    low, high = (weighted_quantile(time, share, sample.weights) for share in _MILESTONE)
    # Where most rows end together with the study, that is the time to quote. It is never before the first events.
    high = min(max(high, float(np.quantile(time[~censored], 0.25))), sample.kind.range[1]) or sample.kind.range[1]
    return high if low == high else roundest(low if low < high else 0.7 * high, high, (low + high) / 2)


def with_cohorts(response: Response, sample: Sample) -> tuple[Response, Sample]:
    """Where a predictor bears on both the event and the length of follow-up, as a new treatment does, its groups
    become the cohorts. Otherwise scores would reward a model for predicting who is censored.
    """
    if not isinstance(sample.kind, Duration) or not response.censoring or not response.censoring.rows:
        return response, sample
    time, censored = sample.observations().as_recorded
    outcomes = [(marks, survival.cumulative_hazard(time, marks, sample.entry)) for marks in (censored, ~censored)]
    found = []
    for j, variable in enumerate(sample.variables):
        cohorts = _groups(sample.x[:, j], bool(variable.levels))
        by_censoring, by_event = (_log_rank(cohorts, *outcome) for outcome in outcomes)
        if by_censoring * len(sample.variables) < _CENSORING_LEVEL and by_event < _EVENT_LEVEL:
            found.append((by_censoring, j))
    if not found:
        return response, sample
    variable = sample.variables[j := min(found)[1]]
    sample = as_duration(sample, _groups(sample.x[:, j], bool(variable.levels)))
    censoring = response.censoring.model_copy(update={"horizon": sample.kind.range[1], "varies_with": variable.name})
    return response.model_copy(update={"censoring": censoring, "mean": float(sample.prior())}), sample


def _groups(x: np.ndarray, is_factor: bool) -> np.ndarray:
    """Levels or thirds, numbered from 0. Small groups join the largest."""
    if not is_factor and len(np.unique(x)) > _MOST_COHORTS:
        x = np.where(np.isnan(x), np.nan, by_band(x, 1, parts=3, most_values=0).codes)
    _, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    least = max(_FEWEST_IN_COHORT, np.sort(counts)[-_MOST_COHORTS:][0])
    return np.unique(np.where(counts[codes] >= least, codes, counts.argmax()), return_inverse=True)[1]


def _log_rank(groups: np.ndarray, marks: np.ndarray, expected: np.ndarray) -> float:
    """The p-value of Σ (O − E)² / E, which is slightly conservative."""
    observed, expected = np.bincount(groups, marks), np.bincount(groups, expected)
    statistic = np.sum((observed - expected) ** 2 / np.maximum(expected, 1e-9))
    return float(chdtrc(len(observed) - 1, statistic)) if len(observed) > 1 else 1.0
