"""The column that a count is out of: time at risk, a population, or a number of trials."""

import numpy as np

from reporter.settings import Modelling
from reporter.study.roles.recognition.candidates import candidates, is_whole, joined, seen, vocabulary, words
from reporter.tables.table import Column, Table

_PLAIN = vocabulary("exposure expo pyears pyrs personyears persontime atrisk holders policyholders population pop")
_SPANS = vocabulary("days years yrs months weeks hours nights time miles km kilometres kilometers")
_SIZES = vocabulary(
    "area effort service residents inhabitants employees workers patients admissions policies insured enrolled"
    " enrollment enrolment visitors impressions sessions traffic vehicles flights procedures operations births"
)
_NO_SIZE = vocabulary("age since until ago per rate mean avg average median density pct percent log growth id last")
_TRIALS = vocabulary("trials attempts tested sown seeds total n size examined outof ntotal ntrials ntested samplesize")


def find_exposure(table: Table, response: Column, settings: Modelling, counted: bool) -> str | None:
    """A column that is named as a size, and to which the response is roughly proportional.

    Unless the response is `counted`, which is to say plainly a count, only the plainest names will do.
    """
    found = []
    for column in candidates(table, response, settings):
        named = words(column)
        plain = bool(named & _PLAIN or joined(column) in _PLAIN or (named & {"person", "risk"} and named & _SPANS))
        if column.kind != "numeric" or named & _NO_SIZE or not (plain or (counted and named & (_SPANS | _SIZES))):
            continue
        # A dose can be 0 where things still happen, and an exposure cannot.
        if (
            joined(column) == "time"
            or seen(column).min() < 0
            or np.mean((column.values == 0) & (response.values > 0)) > 0.01
        ):
            continue
        slope, error = _elasticity(response.values, column.values)
        # A plain name needs only not to be contradicted. Any other must be borne out.
        slack = 0.5 if plain or (len(named) > 1 and named & _SPANS) else 0.25
        if abs(slope - 1) < slack + error * (1 + plain) and (plain or slope > 3 * error):
            found.append((not plain, abs(slope - 1), column.name))
    return min(found)[2] if found else None


def find_trials(table: Table, response: Column, settings: Modelling) -> str | None:
    """A column of trials that the successes never exceed, and in some rows come near."""
    for column in candidates(table, response, settings):
        if (joined(column) in _TRIALS or words(column) & {"trials", "attempts", "tested", "sown"}) and is_whole(column):
            known = (column.values > 0) & ~response.missing
            shares = response.values[known] / column.values[known]
            if len(shares) and 0.5 < shares.max() <= 1:
                return column.name
    return None


def _elasticity(counts: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """The slope of log mean count on log mean size between the smaller and larger rows, and its standard error."""
    known = (sizes > 0) & ~np.isnan(counts)
    counts, sizes = counts[known], sizes[known]
    larger = sizes > np.exp(np.log(sizes).mean()) if len(sizes) else known[:0]
    halves = [half for half in (~larger, larger) if half.sum() > 1 and counts[half].any()]
    if len(halves) < 2:
        return np.nan, np.nan
    rise, run = (float(np.log(values[halves[1]].mean() / values[halves[0]].mean())) for values in (counts, sizes))
    rates = [counts[half] / counts[half].mean() - sizes[half] / sizes[half].mean() for half in halves]
    return rise / run, float(np.sqrt(sum(rate.var() / len(rate) for rate in rates))) / run
