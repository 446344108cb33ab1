"""Held-out permutation importance, and the tests that decide which columns may be called drivers."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from reporter.analyses.drivers.dependence import Dependence
from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.parallel import tasks
from reporter.stats.clustered import Estimate, log_ratio, mean

# The expected share of false drivers among those named (Benjamini and Hochberg's rule).
FALSE_DISCOVERY_RATE = 0.05
MOST_DRIVERS = 10

_MOST_MEASURED = 60
_MOST_CANDIDATES = 14
_MOST_MEMBERS = 6
_FEWEST_COMPLETE = 40
_BATCH_CELLS = 4_000_000

Group = list[int]


@dataclass(frozen=True)
class Claim:
    """A column that matters. Those in `together` move with it; unless `separable`, any of them could be the one."""

    column: int
    together: tuple[int, ...]
    separable: bool
    rise: Estimate


@dataclass(frozen=True, eq=False)
class Permuter:
    """Shuffles columns of the held-out rows. `explained` is the loss that the model removes from the baseline's."""

    held_out: HeldOutRows
    dependence: Dependence
    units: np.ndarray
    explained: float
    seed: int
    _tested: dict[tuple[tuple[int, ...], ...], tuple[float, Estimate]] = field(default_factory=dict)

    @cached_property
    def smallest_rise(self) -> float:
        """A driver must be worth 2% of the model's own loss, kept within 0.1% to 0.5% of `explained`."""
        return float(np.clip(0.02 * self.held_out.loss.mean(), 0.001 * self.explained, 0.005 * self.explained))

    def rises(self, groups: list[Group], held_out: HeldOutRows) -> list[Estimate]:
        """How much the loss rises when each group's columns are shuffled together across all of `held_out`."""
        donors = np.random.default_rng(self.seed).permutation(len(held_out))
        swaps = [self._swap(group, donors) for group in groups]
        size = max(1, _BATCH_CELLS // held_out.x.size)
        batches = tasks.run(
            [partial(held_out.swapped, swaps[at : at + size]) for at in range(0, len(swaps), size)], here=True
        )
        loss = held_out.loss
        return [
            mean(held_out.losses(changed) - loss, held_out.rows, self.units) for part in batches for changed in part
        ]

    def narrow(self, groups: list[Group], held_out: HeldOutRows) -> list[Group]:
        """The groups worth measuring one by one. Thousands are shuffled in blocks, and the idle blocks set aside."""
        # Blocks, and then the members of the better half, would take more shuffles than a few more groups do.
        while len(groups) > 1.5 * _MOST_MEASURED:
            blocks = [groups[start::_MOST_MEASURED] for start in range(_MOST_MEASURED)]
            rises = self.rises([[column for group in block for column in group] for block in blocks], held_out)
            kept = max(_MOST_MEASURED // 4, _MOST_MEASURED // len(blocks[0]))
            groups = [group for at in np.argsort([-rise.value for rise in rises])[:kept] for group in blocks[at]]
        return groups

    def test(self, group: Group, others: list[int]) -> tuple[float, Estimate]:
        """The p-value for the group mattering beyond `others`, and the rise in loss that it accounts for.

        The one-sided p-value is doubled, because cross-validated losses are not independent.
        """
        given = self.dependence.related(group[0], others)
        key = (tuple(group), tuple(sorted(given)))
        if key not in self._tested:
            entries = self.complete([group[0], *given])
            random = np.random.default_rng(tasks.seed_for(self.seed, key))
            held_out = self.held_out.take(entries)
            swap = self._swap(group, self.dependence.donors(group[0], given, entries, random))
            changed, loss = held_out.losses(held_out.swapped([swap])[0]), held_out.loss
            rise = mean(changed - loss, held_out.rows, self.units)
            p_value = 2 * log_ratio(changed, loss, held_out.rows, self.units).p_positive
            self._tested[key] = (p_value if rise.value >= self.smallest_rise else 1.0, rise)
        return self._tested[key]

    def complete(self, columns: list[int]) -> np.ndarray:
        """The entries that have all these columns, if enough do.

        A bystander looks useful wherever the column that it follows is missing.
        """
        entries = np.flatnonzero(~self.dependence.missing[:, columns].any(axis=1))
        return (
            entries
            if len(np.unique(self.held_out.rows[entries])) >= _FEWEST_COMPLETE
            else np.arange(len(self.held_out))
        )

    def _swap(self, group: Group, donors: np.ndarray) -> dict[int, np.ndarray]:
        return {j: donors for column in group for j in self.dependence.variables[column]}


def find_claims(
    permuter: Permuter, ranked: list[tuple[Group, Estimate]], screening: HeldOutRows, tested: int
) -> list[Claim]:
    """The drivers among groups ranked by importance, out of `tested` groups in all."""
    promising = [group for group, rise in ranked if rise.value > permuter.smallest_rise / 2]
    accepted = _accept(permuter, promising[:_MOST_CANDIDATES], tested)
    claims = []
    for group, rise in ranked:
        if group in accepted:
            outside = [other[0] for other in accepted if other != group]
            claims += _within(permuter, group, rise, outside, screening)
    return sorted(claims, key=lambda claim: -claim.rise.value)[:MOST_DRIVERS]


def _accept(permuter: Permuter, candidates: list[Group], tested: int) -> list[Group]:
    """Each group must matter beyond the stronger ones, and then beyond all the others that did."""
    lenient = FALSE_DISCOVERY_RATE * len(candidates) / tested
    accepted: list[Group] = []
    for group in candidates:
        if permuter.test(group, [other[0] for other in accepted])[0] < lenient:
            accepted.append(group)
    while accepted:
        p_values = [permuter.test(group, [other[0] for other in accepted if other != group])[0] for group in accepted]
        if max(p_values) < FALSE_DISCOVERY_RATE * len(accepted) / tested:
            break
        # Of equally doubtful groups the least important goes first, which may clear the others.
        accepted.pop(len(accepted) - 1 - int(np.argmax(p_values[::-1])))
    return accepted


def _within(
    permuter: Permuter, group: Group, rise: Estimate, outside: list[int], screening: HeldOutRows
) -> list[Claim]:
    """The member that the model leans on most speaks for the group; others count only if they add to the rest."""
    if len(group) == 1:
        return [Claim(group[0], (), True, rise)]
    screening = permuter.held_out.take(permuter.complete(group)[: len(screening)])
    members = [single[0] for single in permuter.narrow([[column] for column in group], screening)]
    alone = permuter.rises([[column] for column in members], screening)
    members = [members[at] for at in np.argsort([-found.value for found in alone], kind="stable")[:_MOST_MEMBERS]]
    own = {}
    for column in members:
        p_value, found = permuter.test([column], outside + [other for other in members if other != column])
        if p_value < FALSE_DISCOVERY_RATE / len(group):
            own[column] = found
    lead = members[0]
    together = tuple(column for column in dict.fromkeys(members + group) if column != lead and column not in own)
    others = [Claim(column, (), True, found) for column, found in own.items() if column != lead]
    return [Claim(lead, together, lead in own or not together, rise), *others]
