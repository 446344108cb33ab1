"""Columns that carry the same information, of which one speaks for the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from reporter.analyses.associations import naming
from reporter.analyses.associations.subjects import Subject
from reporter.analyses.drivers.dependence import Dependence
from reporter.analyses.first_look.correlation import correlations
from reporter.models.nesting import some_rows
from reporter.stats.descriptive import one_hot
from reporter.study.study import Study

NEAR_DUPLICATE = 0.97
# Columns that are this correlated can hide each other's part.
ENTANGLED = 0.5
_SCANNED_ROWS = 2000
_AS_RELATED = 0.98
# The variance inflation factor of a column that the others determine to 98%.
_DERIVED = 50
_MOST_TERMS = 400
_NEARLY = 0.85
_COMPLETE = 0.9
# A number's own bins are few, and correlate with it at least this much.
_MOST_BINS = 12
_BINNED = 0.6


@dataclass(frozen=True, eq=False)
class Overlap:
    """Rank correlations among the subjects that are whole columns, on some of the rows."""

    dependence: Dependence
    positions: dict[str, int]
    rows: np.ndarray

    @classmethod
    def of(cls, study: Study, seed: int) -> "Overlap":
        rows = some_rows(len(study.sample), _SCANNED_ROWS, seed)
        dependence = Dependence.of(study.sample.take(rows))
        return cls(dependence, {name: at for at, name in enumerate(dependence.names)}, rows)

    @cached_property
    def correlations(self) -> np.ndarray:
        """Spearman's, which a few wrong values in the tails do not spoil."""
        return correlations(np.where(self.dependence.missing, np.nan, ndtr(self.dependence.scores)))

    @cached_property
    def related(self) -> np.ndarray:
        return np.linalg.norm(self.dependence.scores.T @ self.dependence.response, axis=1)

    def ranked(self, subjects: list[Subject]) -> list[Subject]:
        """From the one most related to the response."""
        whole = [subject for subject in subjects if subject.name in self.positions]
        return sorted(whole, key=lambda subject: -self.related[self.positions[subject.name]])

    def near(self, subject: Subject, others: Mapping[str, Subject], limit: float) -> list[Subject]:
        """Those of `others` that are correlated with it beyond `limit`, from the closest."""
        sizes = np.abs(self.correlations[self.positions[subject.name]])
        close = np.flatnonzero(sizes >= limit)
        names = (self.dependence.names[at] for at in close[np.argsort(-sizes[close], kind="stable")])
        return [others[name] for name in names if name in others and name != subject.name]

    def first_of(self, twins: list[Subject]) -> Subject:
        """Of near-duplicates that are about as related to the response as the best, the first in the table."""
        places = [self.positions[twin.name] for twin in twins]
        good = (at for at in places if self.related[at] >= _AS_RELATED * self.related[places].max())
        return twins[places.index(min(good))]

    def derived(self, subjects: list[Subject], among: list[Subject]) -> Subject | None:
        """The number of `among` that the subjects all but add up to, as services do to a monthly charge."""
        parts = [_coded(subject, self.rows) for subject in subjects]
        starts = np.cumsum([0, *(part.shape[1] for part in parts)])
        if not among or starts[-1] > min(len(self.rows) / 5, _MOST_TERMS):
            return None
        z = np.hstack(parts)
        z = (z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 1e-300)
        factors = np.linalg.inv(z.T @ z / len(z) + 1e-6 * np.eye(z.shape[1])).diagonal()
        inflation = {subject: factors[starts[subjects.index(subject)]] for subject in among}
        worst = max(inflation, key=inflation.__getitem__)
        return worst if inflation[worst] > _DERIVED else None

    def inflation(self, subject: Subject, others: list[Subject]) -> float:
        """Its variance inflation factor."""
        scores = self.dependence.scores
        own = scores[:, self.positions[subject.name]]
        rest = scores[:, [self.positions[o.name] for o in others if o is not subject and o.name in self.positions]]
        return float(own.var() / max((own - rest @ np.linalg.lstsq(rest, own)[0]).var(), 1e-12))


def choose_speakers(subjects: list[Subject], overlap: Overlap, focus: str | None) -> list[Subject]:
    """The subjects, with one speaker for each nest of columns and each set of near-duplicates.

    The finest column of a nest speaks, and its terms give the others' differences, so that no comparison averages over
    a combination that no row has. The focus always speaks for itself.
    """
    ranked = sorted(overlap.ranked([s for s in subjects if not s.through]), key=lambda subject: subject.name != focus)
    nests: dict[Subject, Subject] = {}
    for fine, coarse in _nested_pairs(ranked, overlap):
        spoken, lead = (fine, coarse) if coarse.name == focus else (coarse, fine)
        if spoken not in nests and lead not in nests and spoken not in nests.values():
            nests[spoken] = lead
    speaker, leading = dict(nests), set(nests.values())
    free = {s.name: s for s in ranked if s not in speaker and (s.is_ordered or len(s.levels) == 2)}
    for best in list(free.values()):
        if free.pop(best.name, None):
            twins = [best, *(twin for twin in overlap.near(best, free, NEAR_DUPLICATE) if twin not in leading)]
            lead = best if best.name == focus or best in leading else overlap.first_of(twins)
            speaker |= {twin: lead for twin in twins if twin is not lead}
            for twin in twins:
                free.pop(twin.name, None)
    spoken_for: dict[Subject, list[Subject]] = {}
    for subject, lead in speaker.items():
        spoken_for.setdefault(lead, []).append(subject)

    def settled(subject: Subject) -> Subject:
        if lead := speaker.get(subject):
            carried = subject in nests and len(lead.partition) > len(subject.partition)
            return replace(subject, through=lead.name, nested=subject in nests, keys=lead.keys if carried else ())
        own = spoken_for.get(subject, [])
        nested = bool(own) and all(other in nests for other in own)
        return replace(subject, together=tuple(other.name for other in own), nested=nested)

    return _with_borrowed_levels([settled(subject) for subject in subjects])


def _with_borrowed_levels(subjects: list[Subject]) -> list[Subject]:
    """A level such as "no internet" can recur in several columns, with the same rows. Only the first compares it."""
    marks = np.random.default_rng(0).random(len(subjects[0].values)) if subjects else np.empty(0)
    seen: set[float] = set()
    found = []
    for subject in subjects:
        if subject.levels and not subject.through:
            levels = dict(zip(subject.partition.sums(marks).tolist(), subject.partition.bounds, strict=True))
            borrowed = tuple(bounds["level"] for total, bounds in levels.items() if total in seen)
            seen.update(levels)
            subject = replace(subject, borrowed=borrowed) if 0 < len(borrowed) <= len(levels) - 2 else subject
        found.append(subject)
    return found


def _nested_pairs(subjects: list[Subject], overlap: Overlap) -> Iterator[tuple[Subject, Subject]]:
    """Each column with those that it fixes, from the finest: found on some of the rows, and confirmed on all."""
    if not subjects:
        return
    scanned = np.column_stack([subject.values[overlap.rows] for subject in subjects])
    factors = sorted((s for s in subjects if 0 < 2 * len(s.levels) <= len(s.values)), key=lambda s: -len(s.levels))
    for fine in factors:
        codes = fine.values[overlap.rows]
        for at in np.flatnonzero(_pure_share(codes, scanned) >= _NEARLY):
            coarse = subjects[at]
            if coarse is not fine and (
                _pure_share(fine.values, coarse.values[:, None])[0] == 1 or _nearly(fine, coarse)
            ):
                yield fine, coarse
    numbers = {subject.name: subject for subject in subjects if subject.form in ("bands", "dates")}
    for coarse, values in zip(subjects, scanned.T, strict=True):
        if len(np.unique(values)) <= _MOST_BINS:
            # A flag that is on from some value or date may be a cause of its own, so only its name makes it a bin.
            near = (
                fine
                for fine in overlap.near(coarse, numbers, _BINNED)[:_MOST_BINS]
                if naming.is_named_after(coarse.name, fine.name)
                or (fine.form == "dates" and naming.is_year(coarse.name))
            )
            yield from ((fine, coarse) for fine in near if _is_cut_from(coarse.values, fine.values))


def _coded(subject: Subject, rows: np.ndarray) -> np.ndarray:
    """Indicators of the levels, or the number with its gaps at the mean."""
    values = subject.values[rows].reshape(len(rows), -1)
    if subject.levels:
        return one_hot(values[:, 0], len(subject.levels))[:, 1:]
    known = ~np.isnan(values)
    return np.where(known, values, np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1))


def _pure_share(codes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each column that varies, the share of rows whose level of `codes` holds one value of it only."""
    known = np.flatnonzero(~np.isnan(codes))
    order = known[np.argsort(codes[known], kind="stable")]
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    if not len(starts):
        return np.zeros(columns.shape[1])
    low, high = np.fmin.reduceat(columns[order], starts), np.fmax.reduceat(columns[order], starts)
    present = np.add.reduceat(~np.isnan(columns[order]), starts, dtype=np.intp)
    usable = (np.fmax.reduce(high) > np.fmin.reduce(low)) & (present.sum(axis=0) >= _COMPLETE * len(codes))
    return usable * (present * (low == high)).sum(axis=0) / np.maximum(present.sum(axis=0), 1)


def _nearly(fine: Subject, coarse: Subject) -> bool:
    """As roles lie within departments though each has its manager: Goodman and Kruskal's lambda is high."""
    if not 0 < len(coarse.levels) < len(fine.levels) or naming.is_treatment(coarse.name):
        return False
    known = ~np.isnan(fine.values + coarse.values)
    cells = np.zeros((len(fine.levels), len(coarse.levels)))
    np.add.at(cells, (fine.values[known].astype(np.intp), coarse.values[known].astype(np.intp)), 1)
    missed, guessed = cells.sum() - cells.max(axis=1).sum(), cells.sum() - cells.sum(axis=0).max()
    return bool(missed <= (1 - _NEARLY) * guessed)


def _is_cut_from(coarse: np.ndarray, fine: np.ndarray) -> bool:
    """Whether each value of `coarse` is one stretch of `fine`, as age groups are of age."""
    known = ~np.isnan(coarse + fine)
    values, codes = np.unique(coarse[known], return_inverse=True)
    low, high = np.full(len(values), np.inf), np.full(len(values), -np.inf)
    np.minimum.at(low, codes, fine[known])
    np.maximum.at(high, codes, fine[known])
    order = np.argsort(low)
    apart = (high[order][:-1] < low[order][1:]).all()
    return bool(len(values) > 1 and known.mean() >= _COMPLETE and apart and (high > low).any())
