"""Held-out permutation importance, and the columns that a model's predictions clearly rely on."""

from dataclasses import dataclass
from functools import partial
from itertools import compress, islice

import numpy as np

from reporter.analyses.drivers.dependence import Group
from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.parallel import tasks
from reporter.stats.clustered import Estimate, log_ratio, mean
from reporter.stats.multiplicity import holm
from reporter.study.encodings.features import positions_of

MOST_DRIVERS = 10

_MOST_MEASURED = 60
_MOST_CANDIDATES = 14
_BATCH_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Permuter:
    """Shuffles columns of the held-out rows."""

    held_out: HeldOutRows
    seed: int

    def losses(self, groups: list[Group], held_out: HeldOutRows) -> list[np.ndarray]:
        """The rows' losses when each group's columns are shuffled together across all of `held_out`."""
        shuffled = held_out.x[np.random.default_rng(self.seed).permutation(len(held_out))]
        changes = [(own := positions_of(held_out.sample, group), shuffled[:, own]) for group in groups]
        size = max(1, _BATCH_CELLS // held_out.x.size)
        calls = [partial(held_out.predict, changes[at : at + size]) for at in range(0, len(changes), size)]
        return [held_out.losses(changed) for part in tasks.run(calls, here=True) for changed in part]

    def rises(self, groups: list[Group], held_out: HeldOutRows) -> list[Estimate]:
        loss, units = held_out.loss, held_out.sample.units
        return [mean(changed - loss, held_out.rows, units) for changed in self.losses(groups, held_out)]

    def narrow(self, groups: list[Group], held_out: HeldOutRows) -> list[Group]:
        """The groups worth measuring one by one. Thousands are shuffled in blocks, and the idle blocks set aside."""
        # Blocks, and then the members of the better half, would take more shuffles than a few more groups do.
        while len(groups) > 1.5 * _MOST_MEASURED:
            blocks = [groups[start::_MOST_MEASURED] for start in range(_MOST_MEASURED)]
            rises = self.rises([[column for group in block for column in group] for block in blocks], held_out)
            kept = max(_MOST_MEASURED // 4, _MOST_MEASURED // len(blocks[0]))
            groups = [group for at in np.argsort([-rise.value for rise in rises])[:kept] for group in blocks[at]]
        return groups


def find_reliance(
    permuter: Permuter, ranked: list[tuple[Group, Estimate]], screening: HeldOutRows, tested: int, explained: float
) -> list[tuple[Group, Estimate]]:
    """Of ranked groups, out of `tested`, those whose shuffling clearly does harm, each led by its most used column."""
    held_out, units = permuter.held_out, permuter.held_out.sample.units
    # A column must be worth 2% of the model's own loss, kept within 0.1% to 0.5% of the loss that it has `explained`.
    smallest_rise = np.clip(0.02 * held_out.loss.mean(), 0.001 * explained, 0.005 * explained)
    promising = [(group, rise) for group, rise in ranked if rise.value > smallest_rise / 2][:_MOST_CANDIDATES]
    p_values = np.ones(max(tested, len(promising)))
    for at, losses in enumerate(permuter.losses([group for group, _ in promising], held_out)):
        if np.mean(losses - held_out.loss) >= smallest_rise:
            # The one-sided p-value is doubled, because cross-validated losses are not independent.
            p_values[at] = 2 * log_ratio(losses, held_out.loss, held_out.rows, units).p_positive
    found = []
    for group, rise in islice(compress(promising, holm(p_values)), MOST_DRIVERS):
        members = permuter.narrow([[column] for column in group], screening)
        alone = [own.value for own in permuter.rises(members, screening)] if len(members) > 1 else [0]
        found.append((list(dict.fromkeys(members[int(np.argmax(alone))] + group)), rise))
    return found
