"""Rows of a long table that are no observations of the response: other measures, and totals of other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product

import numpy as np
from scipy.optimize import nnls

from reporter.results.findings import Finding
from reporter.settings import Settings
from reporter.study.identity import group_keys
from reporter.study.roles.recognition.candidates import candidates
from reporter.study.roles.traits import is_year
from reporter.tables.table import Column, Table, fold
from reporter.tables.types import lexicon

_MOST_KEYS, _MOST_LEVELS, _MOST_CELLS = 8, 100, 2_000
_MOST_ENUMERATED, _SCREENED = 11, 100
# Measures are different things if their usual sizes are so many times apart.
_APART = 3
# Under any names, if each is so many times the last. Even doses and dilutions go by steps of ten.
_FAR_APART = 300
# Less is asked of units: a kilogram is 2.2 pounds, and an inch 2.5 centimetres.
_UNITS_APART = 2
# Published totals are rounded and now and then revised, so this share of them must be met, each to so near.
_MOST_MET, _NEAR, _FEWEST_MET = 2 / 3, 2e-4, 5


@dataclass(frozen=True, eq=False)
class Stacking:
    """Masks of the rows to set aside, by the code for why, and what a reader must be told of them."""

    rows: dict[str, np.ndarray] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    def applied(self, table: Table, response: Column) -> Table:
        """With no response in those rows."""
        if not self.rows:
            return table
        values = np.where(np.logical_or.reduce(list(self.rows.values())), np.nan, response.values)
        return replace(table, columns=tuple(replace(c, values=values) if c is response else c for c in table.columns))


def find_stacking(table: Table, response: Column, settings: Settings) -> Stacking:
    """A column that the user has given a part is left whole, as is a table that must serve predictions."""
    keys = [
        c
        for c in table.columns
        if c.name != response.name and (c.levels or c.kind == "date" or lexicon.is_just(c.name, "moment") or is_year(c))
    ]
    predicts = settings.predict or settings.horizon or settings.save_model or settings.is_workshop
    if response.kind != "numeric" or predicts:
        return Stacking()
    names = {
        c.name for c in candidates(table, response, settings, dropped=True) if fold(c.name) != fold(settings.by or "")
    }
    free = [key for key in keys if key.name in names and 2 <= len(key.levels) <= _MOST_LEVELS]
    if unit := next((key for key in free if _holds_units(key, response, table)), None):
        others, finding = _other_measures(unit, response)
        return Stacking({"other_measure": others}, (finding,))
    if not free or not 2 <= len(keys) <= _MOST_KEYS or not _are_cells(keys):
        return Stacking()
    rows, findings, used = {}, [], ~response.missing
    stacks = [key for key in keys if key.levels and lexicon.ends_in(key.name, "measure_name")]
    for key in (key for key in free if _holds_measures(key, response, named=key in stacks)):
        rows["other_measure"], finding = _other_measures(key, response)
        used = used & ~rows["other_measure"]
        findings.append(finding)
        break
    # That exports are imports plus the balance makes no total of them.
    totals = {key.name: _total_rows(key, keys, response, used) for key in free if key not in stacks}
    if totals := {name: marked for name, marked in totals.items() if marked.any()}:
        rows["total_row"] = np.logical_or.reduce(list(totals.values()))
        values = {"rows": int((rows["total_row"] & used).sum())}
        findings.append(Finding(code="total_rows", severity="critical", columns=tuple(totals), values=values))
    return Stacking(rows, tuple(findings))


def _other_measures(key: Column, response: Column) -> tuple[np.ndarray, Finding]:
    """The rows of all levels but one: the first in the table, of those that are about as full as any."""
    codes = key.values[~response.missing & ~key.missing]
    sizes = np.bincount(codes)
    first = codes[sizes[codes] >= 0.9 * sizes.max()][0]
    values = {"level": key.levels[first], "others": len(np.unique(key.values[~key.missing])) - 1}
    return key.values != first, Finding(
        code="stacked_measures", severity="critical", columns=(key.name,), values=values
    )


def _are_cells(keys: Sequence[Column]) -> bool:
    """Whether hardly two rows agree in all of them. The first rows settle it for most tables."""
    for rows in (slice(_MOST_CELLS), slice(None)):
        found = group_keys([key.take(rows) for key in keys])
        if len(np.unique(found)) < 0.95 * len(found):
            return False
    return True


def _holds_measures(key: Column, response: Column, named: bool) -> bool:
    """A melted table's groups, which are alike in size, are there to be compared.

    Unless the key is `named` so and the response as barely as value, each of several must be of another order.
    """
    usual = _usual_sizes(key, response)
    if named and lexicon.ends_in(response.name, "bare_value"):
        return bool(len(usual) > 1 and usual[-1] > _APART * usual[0])
    return bool(len(usual) > 2 and usual[0] > 0 and (usual[1:] > _FAR_APART * usual[:-1]).all())


def _holds_units(key: Column, response: Column, table: Table) -> bool:
    """Feet and metres, say, in the column next to the response. An order's unit is not that of its revenue."""
    names = [column.name for column in table.columns]
    beside = abs(names.index(key.name) - names.index(response.name)) == 1
    named = lexicon.ends_in(key.name, "unit_name") and not lexicon.mentions(response.name, "flow")
    units = beside and named and all(set(lexicon.words(level)) <= lexicon.of("measuring_unit") for level in key.levels)
    return bool(units and len(usual := _usual_sizes(key, response)) > 1 and usual[-1] > _UNITS_APART * usual[0])


def _usual_sizes(key: Column, response: Column) -> np.ndarray:
    sizes = [np.abs(response.values[(key.values == code) & ~response.missing]) for code in range(len(key.levels))]
    return np.sort([np.median(own) for own in sizes if len(own)])


def _total_rows(key: Column, keys: Sequence[Column], response: Column, used: np.ndarray) -> np.ndarray:
    """The rows at each level that is the sum of others, in the cells of the keys that cross this one."""
    used = used & ~key.missing
    crossed = [other for other in keys if other is not key and _crosses(other.take(used), key.take(used))]
    if not crossed:
        return np.zeros(len(used), bool)
    cells = np.unique(group_keys([other.take(used) for other in crossed]), return_inverse=True)[1]
    cells, codes, width = np.minimum(cells, _MOST_CELLS), key.values[used], len(key.levels)
    counts, sums = (
        np.bincount(cells * width + codes, own, (cells.max() + 1) * width).reshape(-1, width)[:_MOST_CELLS]
        for own in (None, response.values[used])
    )
    parts: list[int] = []
    totals: list[int] = []
    rows = counts.sum(axis=0)
    # Parts come before their totals, whose single rows are larger.
    for level in sorted(np.flatnonzero(rows).tolist(), key=lambda k: np.abs(sums[:, k]).sum() / rows[k]):
        seen = sums[:, level] != 0
        own, others = sums[seen, level], sums[seen][:, parts]
        chosen = next((marked for marked in _subsets(own, others) if _is_met(own, others[:, marked])), None)
        if chosen is None or rows[parts][chosen].sum() < 1.5 * rows[level]:
            parts.append(level)
            continue
        # If the rest add up to it as well, the fewer are its subtotals.
        between = min(chosen, ~chosen, key=np.count_nonzero) & _is_met(own, others[:, ~chosen])
        totals += [level, *compress(parts, between)]
        parts = list(compress(parts, ~between))
    return np.isin(key.values, totals)


def _crosses(other: Column, key: Column) -> bool:
    """Whether most of its values come with several of the key's. Quarters do not cross their own frequency."""
    return len(np.unique(group_keys([other, key]))) > 1.5 * len(np.unique(other.values))


def _subsets(total: np.ndarray, parts: np.ndarray) -> Iterator[np.ndarray]:
    """Those worth trying: of few parts the nearest of all, and of many what least squares picks in its best cells."""
    count = parts.shape[1]
    if len(total) < _FEWEST_MET or not count:
        return
    yield np.ones(count, bool)
    shares, kept = parts / total[:, None], np.ones(len(total), bool)
    if count <= _MOST_ENUMERATED:
        every = np.array(list(product((False, True), repeat=count)))
        misses = np.median(np.abs(shares[:_SCREENED] @ every.T - 1), axis=0)
        yield from sorted(every[misses <= _NEAR][:_SCREENED], key=np.count_nonzero)
        return
    for _ in range(3 if len(total) * _MOST_MET >= count + _FEWEST_MET else 0):
        weights = nnls(shares[kept], np.ones(kept.sum()), maxiter=100 * count)[0]
        yield weights > 0.5
        misses = np.abs(shares @ weights - 1)
        kept = misses <= np.quantile(misses, _MOST_MET)


def _is_met(total: np.ndarray, parts: np.ndarray) -> bool:
    """Parts in fixed shares show nothing: where regions get 10%, 20% and 30% of a budget, the third is no total."""
    met = np.abs(parts.sum(axis=1) - total) <= _NEAR * np.abs(total)
    if met.mean() < _MOST_MET or len(np.unique(total[met])) < _FEWEST_MET:
        return False
    return parts.shape[1] == 1 or bool((parts[met] / total[met, None]).std(axis=0).max() > 10 * _NEAR)
