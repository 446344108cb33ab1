"""The model frame: the rows that are fitted, each variable's block of terms, and the completed design matrices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.models.inference.imputation import MissingBlock, impute, work_per_sweep
from reporter.models.inference.layout import UnitLayout, Units
from reporter.models.inference.terms import Coding, Indicators, Key
from reporter.models.linear.families.choice import response_terms
from reporter.study.sample import Sample

# Imputations by the arithmetic of one pass over the incomplete variables, or of one fit, whichever is more.
IMPUTATIONS = {1e7: 20, 1e8: 10, 2e10: 5}
# Where so few values are missing, the spread between imputations is a small part of any variance.
FEW_GAPS = 0.1
FEWEST_IMPUTATIONS = 5
LEAST_OBSERVED = 0.2


@dataclass(frozen=True, eq=False)
class Block:
    """One variable's terms. `level` is the units that it is compared between, and `names` those that it labels."""

    key: Key
    terms: np.ndarray
    level: Units | None
    names: Units | None = None
    coding: Coding | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """Each of `matrices` is terms × rows with the intercept first: one, or one for each imputation."""

    sample: Sample
    layout: UnitLayout
    blocks: tuple[Block, ...]
    matrices: list[np.ndarray]

    @cached_property
    def average(self) -> np.ndarray:
        return (
            self.matrices[0]
            if len(self.matrices) == 1
            else sum(self.matrices[1:], self.matrices[0]) / len(self.matrices)
        )

    def block(self, key: Key) -> Block:
        return next(block for block in self.blocks if block.key == key)

    def take(self, rows: np.ndarray) -> "Frame":
        """These rows of the first matrix."""
        layout = self.layout.take(rows)
        same = dict(zip((*self.layout.strata, self.layout.periods), (*layout.strata, layout.periods), strict=True))
        same = {old: new for old, new in same.items() if new in layout.fixed}
        blocks = tuple(replace(b, level=same.get(b.level), names=same.get(b.names)) for b in self.blocks)
        return Frame(self.sample.take(rows), layout, blocks, [self.matrices[0][:, rows]])

    def extended(self, key: Key, terms: np.ndarray) -> "Frame":
        """The first matrix, with a further block."""
        z = self.matrices[0]
        block = Block(key, len(z) + np.arange(len(terms)), self.layout.level(terms))
        return replace(self, blocks=(*self.blocks, block), matrices=[np.vstack([z, terms])])


def complete(frame: Frame, missing: dict[Key, np.ndarray], seed: int) -> Frame:
    """Fills the gaps by multiple imputation, with a spline's terms drawn together like a category's.

    A variable that cannot be imputed stays at its average where it is missing, beside an indicator of that. Its own
    estimate is then from the rows that have it, and the others allow for it in those rows only.
    """
    z, sample = frame.matrices[0], frame.sample
    gaps = {key: MissingBlock(frame.block(key).terms, np.flatnonzero(gone)) for key, gone in missing.items()}
    needed = min(max(LEAST_OBSERVED * len(sample), len(z) + 10), 0.9 * len(sample))
    drawn = {key: gap for key, gap in gaps.items() if len(sample) - len(gap.rows) >= needed}
    work = max(work_per_sweep(len(z), list(drawn.values())), z.size * len(z))
    count = next((count for most, count in IMPUTATIONS.items() if work <= most), 0)
    if not count:
        drawn = {}
    elif sum(len(gap.rows) for gap in drawn.values()) < FEW_GAPS * len(sample):
        count = FEWEST_IMPUTATIONS

    patterns = {missing[key].tobytes(): key for key in gaps if key not in drawn}
    for key in patterns.values():
        frame = frame.extended(f"missing:{key}", (missing[key] - missing[key].mean())[None])
    if not drawn:
        return frame
    z, known = frame.matrices[0], response_terms(sample)
    # Units that are absorbed have no terms, so their mean response stands for them.
    known = np.vstack([known, *(u.means(known, np.ones(len(sample)))[:, u.labels] for u in frame.layout.fixed)])
    ridge = np.full(len(z), 0.0125)
    for block in frame.blocks:
        ridge[block.terms] = 0.25 if isinstance(block.coding, Indicators) else 0.0125
    return replace(frame, matrices=impute(z, known, list(drawn.values()), ridge, count, seed))
