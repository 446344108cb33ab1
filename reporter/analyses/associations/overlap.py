"""Columns that carry the same information, of which one speaks for the rest."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.associations.subjects import Subject
from reporter.analyses.drivers.dependence import Dependence
from reporter.models.nesting import some_rows
from reporter.study.study import Study

NEAR_DUPLICATE = 0.97
# Columns that are this correlated can hide each other's part.
ENTANGLED = 0.5
_SCANNED_ROWS = 2000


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

    def ranked(self, subjects: list[Subject]) -> list[Subject]:
        """From the one most related to the response."""
        whole = [subject for subject in subjects if subject.name in self.positions]
        related = np.linalg.norm(self.dependence.scores.T @ self.dependence.response, axis=1)
        return sorted(whole, key=lambda subject: -related[self.positions[subject.name]])

    def near(self, subject: Subject, others: list[Subject], limit: float) -> list[Subject]:
        """Those of `others` that are correlated with it beyond `limit`, from the closest."""
        sizes = np.abs(self.dependence.correlations[self.positions[subject.name]])
        found = [
            o
            for o in others
            if o is not subject and o.name in self.positions and sizes[self.positions[o.name]] >= limit
        ]
        return sorted(found, key=lambda other: -sizes[self.positions[other.name]])

    def inflation(self, subject: Subject, others: list[Subject]) -> float:
        """Its variance inflation factor."""
        scores = self.dependence.scores
        own = scores[:, self.positions[subject.name]]
        rest = scores[:, [self.positions[o.name] for o in others if o is not subject and o.name in self.positions]]
        return float(own.var() / max((own - rest @ np.linalg.lstsq(rest, own)[0]).var(), 1e-12))


def choose_speakers(subjects: list[Subject], overlap: Overlap, focus: str | None) -> list[Subject]:
    """The subjects, with one speaker for each nest of categories and each set of near-duplicates.

    The finest column of a nest speaks, and its terms give the others' differences, so that no comparison averages over
    a combination that no row has. The focus always speaks for itself.
    """
    speaker: dict[Subject, tuple[Subject, bool]] = {}
    ranked = sorted(overlap.ranked(subjects), key=lambda subject: subject.name != focus)
    scanned = np.column_stack([s.values[overlap.rows] for s in ranked]) if ranked else np.empty((0, 0))
    for fine in sorted((s for s in ranked if s.levels), key=lambda s: -len(s.levels)):
        if fine in speaker or 2 * len(fine.levels) > len(fine.values):
            continue
        fixed = [ranked[at] for at in np.flatnonzero(_fixes(fine.values[overlap.rows], scanned))]
        fixed = [s for s in fixed if s is not fine and s not in speaker and _fixes(fine.values, s.values[:, None])[0]]
        if lead := next((s for s in fixed if s.name == focus), None):
            speaker[fine] = (lead, True)
        elif not any(fine is lead for lead, _ in speaker.values()):
            speaker |= dict.fromkeys(fixed, (fine, True))
    leading = {lead for lead, _ in speaker.values()}
    free = [s for s in ranked if s not in speaker and (s.is_ordered or len(s.levels) == 2)]
    for at, lead in enumerate(free):
        if lead not in speaker:
            twins = overlap.near(lead, free[at + 1 :], NEAR_DUPLICATE)
            speaker |= {twin: (lead, False) for twin in twins if twin not in speaker and twin not in leading}
    spoken: dict[Subject, list[Subject]] = {}
    for subject, (lead, _) in speaker.items():
        spoken.setdefault(lead, []).append(subject)

    def settled(subject: Subject) -> Subject:
        if subject not in speaker:
            own = spoken.get(subject, [])
            nested = bool(own) and all(speaker[other][1] for other in own)
            return replace(subject, together=tuple(other.name for other in own), nested=nested)
        lead, nested = speaker[subject]
        carried = nested and len(lead.levels) > len(subject.levels)
        return replace(subject, through=lead.name, nested=nested, keys=lead.keys if carried else ())

    return [settled(subject) for subject in subjects]


def _fixes(codes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Which columns vary, but never within a level of `codes`."""
    known = ~np.isnan(codes)
    _, first, members = np.unique(codes[known], return_index=True, return_inverse=True)
    columns = columns[known]
    same = columns == columns[first][members]
    differ = ~same & ~np.isnan(columns) & ~np.isnan(columns[first])[members]
    varies = np.fmax.reduce(columns[first], initial=-np.inf) > np.fmin.reduce(columns[first], initial=np.inf)
    return ~differ.any(axis=0) & varies & (same.sum(axis=0) >= 0.9 * len(codes))
