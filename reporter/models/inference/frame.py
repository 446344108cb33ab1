"""The model frame: the rows that are fitted, each variable's block of terms, and the completed design matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from reporter.models.inference.imputation import (
    FEWEST_IMPUTATIONS,
    MissingBlock,
    count_imputations,
    impute,
    is_imputable,
)
from reporter.models.inference.layout import UnitLayout, Units
from reporter.models.inference.terms import Indicators, Key, Spline
from reporter.models.linear.families.choice import response_terms
from reporter.study.sample import Sample


@dataclass(frozen=True, eq=False)
class Block:
    """A variable's terms, or the products of two `factors`, compared between the units `level` and naming `names`."""

    key: Key
    terms: np.ndarray
    level: Units | None
    names: Units | None = None
    coding: Spline | Indicators | None = None
    factors: tuple[Key, Key] | None = None

    @property
    def leading(self) -> np.ndarray:
        """A category's indicators, or a number's straight line."""
        return self.terms[:1] if isinstance(self.coding, Spline) else self.terms


@dataclass(frozen=True, eq=False)
class Frame:
    """Each of `matrices` is terms × rows with the intercept first: one, or one for each imputation."""

    sample: Sample
    layout: UnitLayout
    blocks: tuple[Block, ...]
    matrices: Sequence[np.ndarray]

    @cached_property
    def average(self) -> np.ndarray:
        return reduce(np.add, self.matrices) / len(self.matrices) if len(self.matrices) > 1 else self.matrices[0]

    def block(self, key: Key) -> Block:
        return next(block for block in self.blocks if block.key == key)

    def take(self, rows: np.ndarray) -> "Frame":
        """These rows of the first matrix."""
        layout = self.layout.take(rows)
        same = dict(zip((*self.layout.strata, self.layout.periods), (*layout.strata, layout.periods), strict=True))
        same = {old: new for old, new in same.items() if new in layout.fixed}
        blocks = tuple(replace(b, level=same.get(b.level), names=same.get(b.names)) for b in self.blocks)
        return Frame(self.sample.take(rows), layout, blocks, [self.matrices[0][:, rows]])

    def extended(self, key: Key, terms: list[np.ndarray], factors: tuple[Key, Key] | None = None) -> "Frame":
        """With a further block, whose `terms` are given for each matrix."""
        places = len(self.matrices[0]) + np.arange(len(terms[0]))
        block = Block(key, places, self.layout.level(terms[0]), factors=factors)
        matrices = [np.vstack(pair) for pair in zip(self.matrices, terms, strict=True)]
        return replace(self, blocks=(*self.blocks, block), matrices=matrices)

    def products(self, factors: tuple[Key, Key], matrices: Sequence[np.ndarray]) -> list[np.ndarray]:
        """An interaction's terms in each matrix: those that lead one block times those of the other, centred."""
        a, b = (self.block(key).leading for key in factors)
        centre = (self.average[a] @ self.average[b].T).reshape(-1, 1) / len(self.sample)
        return [2 * ((z[a][:, None] * z[b]).reshape(len(centre), -1) - centre) for z in matrices]


def complete(frame: Frame, missing: dict[Key, np.ndarray], seed: int) -> Frame:
    """Fills the gaps by multiple imputation, with a spline's terms drawn together like a category's.

    A variable that cannot be imputed stays at its average where it is missing, beside an indicator of that. Its own
    estimate is then from the rows that have it, and the others allow for it in those rows only.
    """
    z, sample = frame.matrices[0], frame.sample
    gaps = {key: MissingBlock(frame.block(key).terms, np.flatnonzero(gone)) for key, gone in missing.items()}
    drawn = {key: gap for key, gap in gaps.items() if is_imputable(len(sample) - len(gap.rows), len(sample), len(z))}
    count = count_imputations(z, list(drawn.values()))
    # In time order each imputation is fitted under every process of the errors.
    drawn, count = drawn if count else {}, min(count, FEWEST_IMPUTATIONS * 2) if frame.layout.periods else count
    patterns = {missing[key].tobytes(): key for key in gaps if key not in drawn}
    for key in patterns.values():
        frame = frame.extended(f"missing:{key}", [(missing[key] - missing[key].mean())[None]])
    if not drawn:
        return frame
    z, known = frame.matrices[0], response_terms(sample)
    # Units that are absorbed have no terms, so their mean response stands for them.
    known = np.vstack([known, *(u.means(known, np.ones(len(sample)))[:, u.labels] for u in frame.layout.fixed)])
    ridge = np.full(len(z), 0.0125)
    for block in frame.blocks:
        ridge[block.terms] = 0.25 if isinstance(block.coding, Indicators) else 0.0125
    return replace(frame, matrices=impute(z, known, list(drawn.values()), ridge, count, seed))
