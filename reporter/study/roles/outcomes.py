"""Columns that are results themselves: a second endpoint, a measurement taken with the response, a last activity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.results.data import Basis
from reporter.stats.descriptive import mid_ranks
from reporter.study.leaks.single import FEWEST_FOR_BINS
from reporter.study.roles import kinship
from reporter.study.roles.evidence import SCANNED_ROWS, distinct, rank_correlation
from reporter.study.roles.recognition.reading import ResponseReading
from reporter.study.roles.traits import is_treatment
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon

# A rank correlation that bears out a name, and one at which a name alone is worth a question.
RELATED, CLOSE = 0.3, 0.6
_FEWEST = 10
# A margin under a bare name stands within so many columns of its estimate: n, sd, se, lower, upper.
_BESIDE = 5
_SAME = 0.9999


@dataclass(frozen=True)
class Outcome:
    """`kind` is the code for the evidence. Unless `certain`, the column stays a predictor and is asked about."""

    name: str
    kind: str
    basis: Basis = "values"
    certain: bool = True


def find_outcomes(table: Table, reading: ResponseReading, predictors: Sequence[str]) -> list[Outcome]:
    rows = np.arange(0, len(table), len(table) // SCANNED_ROWS + 1)
    response, *columns = (
        table.column(name).take(rows) if len(rows) < len(table) else table.column(name)
        for name in (reading.column.name, *predictors)
    )
    found = list(_endpoints(response, columns)) if reading.event and reading.kind == "duration" else []
    if response.levels and 2 <= np.count_nonzero(response.counts()) <= 5:
        found += _last_activity(response, columns)
        found += _taken_with_class(response, columns)
    names = [column.name for column in table.columns]
    at = names.index(response.name)
    found += _named_alike(response, columns, beside=names[max(at - _BESIDE, 0) : at + _BESIDE + 1])
    first: dict[str, Outcome] = {}
    for outcome in sorted(found, key=lambda outcome: not outcome.certain):
        first.setdefault(outcome.name, outcome)
    return list(first.values())


def _endpoints(time: Column, columns: Sequence[Column]) -> Iterator[Outcome]:
    """Another time that often equals the response and never lies on one side of it, and its own flag."""
    flags = [c for c in columns if c.kind != "date" and (values := distinct(c, 2)) is not None and len(values) == 2]
    for column in (c for c in columns if c.kind == "numeric" and c not in flags):
        gap = (column.values - time.values)[~column.missing]
        one_sided = min(np.mean(gap > 0), np.mean(gap < 0)) <= 0.02
        together = (
            one_sided and np.mean(gap == 0) >= 0.1 and len(np.unique(column.values[column.values == time.values])) >= 5
        )
        named = lexicon.mentions(column.name, "follow_up") and not lexicon.mentions(column.name, "earlier")
        if not (together or (named and rank_correlation(column, time) > RELATED)):
            continue
        yield Outcome(column.name, "endpoint", "values" if together else "name")
        stem = set(lexicon.words(column.name)) - lexicon.of("span", "filler")
        # A time that stops short of the response stopped for its own event.
        short = column.values < time.values
        for flag in flags:
            marks = short.sum() >= _FEWEST and np.mean(flag.values[short] == np.median(flag.values[short])) >= 0.98
            if marks and np.mean(flag.values[~short] == np.median(flag.values[short])) < 0.8:
                yield Outcome(flag.name, "endpoint")
            elif stem.intersection(lexicon.words(flag.name)):
                yield Outcome(flag.name, "endpoint", "name")
    for flag in flags:
        if lexicon.ends_in(flag.name, "happened", "left") and not lexicon.mentions(flag.name, "earlier"):
            yield Outcome(flag.name, "endpoint", "name", certain=abs(rank_correlation(flag, time)) > RELATED / 2)


def _last_activity(response: Column, columns: Sequence[Column]) -> Iterator[Outcome]:
    """A date that is recent for all who stayed, and stops early for the others."""
    dates = [column for column in columns if column.kind == "date"]
    for column in dates if np.count_nonzero(response.counts()) == 2 else ():
        known = ~column.missing
        days, second = column.numbers()[known], response.values[known] == response.values.max()
        if min(second.sum(), (~second).sum()) < _FEWEST:
            continue
        auc = (mid_ranks(days)[second].mean() - (second.sum() + 1) / 2) / (~second).sum()
        later, earlier = (days[second], days[~second]) if auc > 0.5 else (days[~second], days[second])
        apart = max(auc, 1 - auc)
        piled = apart > 0.8 and days.max() - np.quantile(later, 0.1) < 0.4 * (days.max() - np.quantile(earlier, 0.1))
        follows = any(other is not column and np.mean(other.values > column.values) < 0.05 for other in dates)
        leaving = lexicon.mentions(response.name, "left", "happened", "ongoing")
        if lexicon.mentions(column.name, "last", "end") and (piled or apart > (0.65 if leaving else 0.8)):
            yield Outcome(column.name, "last_activity", "name")
        elif piled:
            yield Outcome(column.name, "last_activity", certain=follows)


def _taken_with_class(response: Column, columns: Sequence[Column]) -> Iterator[Outcome]:
    """A measurement that is fixed throughout one class, and varies in the rest, comes with the result."""
    by_size = np.argsort(-response.counts())
    largest, second = (response.values == code for code in by_size[:2])
    for column in (c for c in columns if c.kind == "numeric") if second.sum() >= _FEWEST else ():
        own, rest = column.values[largest & ~column.missing], column.values[second & ~column.missing]
        if min(len(own), len(rest)) < _FEWEST or np.mean(own[:200] == np.median(own[:200])) < 0.95:
            continue
        if np.mean(own == np.median(own)) >= 0.98 and len(np.unique(rest)) >= max(_FEWEST, min(len(rest) / 4, 50)):
            elsewhere = np.mean(rest == np.median(own))
            if elsewhere < 0.5:
                yield Outcome(column.name, "taken_with", certain=bool(elsewhere < 0.1))


def _named_alike(response: Column, columns: Sequence[Column], beside: Sequence[str]) -> Iterator[Outcome]:
    """Another summary of the response, its margin of error, or something measured at or after the same visit."""
    name = response.name
    siblings = set(kinship.siblings(name, [column.name for column in columns]))
    visit = kinship.occasion(name)
    trial = visit is not None and any(map(is_treatment, columns))
    for column in columns:
        own = kinship.occasion(column.name)
        margin = lexicon.is_just(column.name, "margin") and column.kind == "numeric" and column.name in beside
        if not (column.name in siblings or margin or (trial and own is not None)):
            continue
        if response.kind == "categorical" and len(response.levels) > 2:
            continue
        related = (
            abs(rank_correlation(column, response)) if column.kind != "categorical" or len(column.levels) == 2 else 0
        )
        # The response on another scale is a leak, and is told as one.
        if related > _SAME and distinct(column, FEWEST_FOR_BINS) is None:
            continue
        extra = set(lexicon.words(column.name)) - set(lexicon.words(name))
        if own is not None and visit is not None:
            if own > visit or (own == visit and trial and visit > 0 and not is_treatment(column)):
                yield Outcome(column.name, "same_visit", "name")
        elif column.name in siblings and own and visit is None:
            yield from [Outcome(column.name, "same_visit", "name", certain=False)] * (related > RELATED)
        elif margin or (extra and extra <= lexicon.of("statistic", "margin")):
            yield from [Outcome(column.name, "summary", "name")] * (related > (CLOSE if margin else RELATED))
        elif extra and related > CLOSE and not lexicon.mentions(column.name, "fixed"):
            yield Outcome(column.name, "sibling", "name", certain=False)
