"""The error strata of a table, as in R's aov with Error(): clusters, blocks, pairs and whole plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import fdtrc

from reporter.results.validation import Validation
from reporter.stats.descriptive import one_hot
from reporter.study.related.autocorrelation import means_by, rank_scores, residuals
from reporter.study.related.grouping import group_labels
from reporter.study.related.units import Stratum, UnitColumn, is_constant_within, is_contiguous
from reporter.tables.table import Column, Table

MOST_LEVELS = 12
MOST_FACTORS = 12
MOST_ROWS = 50_000
# Rows listed plot by plot suggest a split plot, and two error terms are pooled only above p = 0.25 (Bancroft's rule).
LISTED_BY_PLOT = 0.25
SHUFFLED = 0.05


@dataclass(frozen=True, eq=False)
class StudyDesign:
    """`strata` run from the coarsest, and `labels` are the columns that only name units or blocks."""

    strata: tuple[Stratum, ...] = ()
    labels: frozenset[str] = frozenset()
    levels: dict[str, Stratum] = field(default_factory=dict)

    def level(self, column: str) -> Stratum | None:
        """The coarsest stratum within which a predictor is constant; None if it varies row by row."""
        return self.levels.get(column)


def find_design(
    table: Table, response: str, predictors: Sequence[str], validation: Validation, anonymous: Mapping[str, bool]
) -> StudyDesign:
    """The groups that validation keeps whole or noticed, the columns that name units, and any whole plots in blocks.

    `anonymous` says of each column that names units whether it only tells them apart.
    """
    used = [table.column(name) for name in predictors]
    apart = {response, validation.test_column, validation.fold_column}
    apart |= set(validation.columns) if validation.related_by in ("time", "spatial") else set()
    units = [
        UnitColumn(name, group_labels([table.column(name)]), anonymous=only)
        for name, only in anonymous.items()
        if name not in apart
    ]
    grouped = [validation.columns if validation.related_by == "group" else validation.kept_whole]
    grouped += [n.columns for n in validation.notes if n.code == "also_related" and n.values["relation"] == "group"]
    strata = [Stratum(names, group_labels([table.column(name) for name in names])) for names in grouped if names]
    strata += [Stratum((found.name,), found.labels) for found in units]
    labels = frozenset(found.name for found in units if found.anonymous)
    factors = [column for column in used if column.name not in labels]
    for blocks in (found for found in units if found.anonymous):
        strata += _whole_plots(table.column(blocks.name), blocks, factors, table.column(response))
    strata = _distinct(strata)
    own = {stratum.columns[0]: stratum.count for stratum in strata if len(stratum.columns) == 1}
    levels = {
        column.name: stratum
        for stratum in reversed(strata)
        for column in used
        if stratum.count < own.get(column.name, np.inf) and is_constant_within(column, stratum.labels)
    }
    return StudyDesign(tuple(strata), labels, levels)


def _distinct(strata: Sequence[Stratum]) -> list[Stratum]:
    """From the coarsest, without those that are single rows or repeat another."""
    kept: list[Stratum] = []
    for stratum in sorted(strata, key=lambda stratum: stratum.count):
        alike = (other for other in kept if other.count == stratum.count)
        repeats = any(len(np.unique(other.labels * other.count + stratum.labels)) == other.count for other in alike)
        if 1 < stratum.count < len(stratum.labels) and not repeats:
            kept.append(stratum)
    return kept


def _whole_plots(block: Column, blocks: UnitColumn, predictors: Sequence[Column], response: Column) -> list[Stratum]:
    """The cells of a block and a factor, if they differ by more than the rows within them: F of block × factor.

    That also finds tanks that are numbered afresh within each treatment.
    """
    if len(blocks.labels) > MOST_ROWS:
        return []
    coded = {c.name: group_labels([c]) for c in predictors[: 4 * MOST_FACTORS] if not c.missing.any()}
    factors = [name for name, codes in coded.items() if codes.max() < MOST_LEVELS][:MOST_FACTORS]
    terms = [
        one_hot(codes, codes.max() + 1) if name in factors else codes[:, None] / codes.max()
        for name, codes in coded.items()
    ]
    found, y = [], rank_scores(response)
    for factor in (
        column for column in predictors if column.name in factors and not is_constant_within(column, blocks.labels)
    ):
        cells = group_labels([block, factor])
        if np.median(np.bincount(cells)) < 2 or cells.max() + 1 < 0.9 * blocks.count * (coded[factor.name].max() + 1):
            continue
        (between, more), (within, df) = (_within(labels, np.hstack(terms), y) for labels in (blocks.labels, cells))
        if more > df > 0 and within > 0:
            p = fdtrc(more - df, df, max(between - within, 0) / (more - df) / (within / df))
            if p < (LISTED_BY_PLOT if is_contiguous(cells) else SHUFFLED / len(factors)):
                found.append((p, Stratum((block.name, factor.name), cells)))
    return [min(found, key=lambda entry: entry[0])[1]] if found else []


def _within(labels: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[float, int]:
    """The residual sum of squares and its degrees of freedom, after a mean for each label and a fit on `x`."""
    x, y = (values - means_by(labels, values)[labels] for values in (x, y))
    rank = np.linalg.matrix_rank(x.T @ x, tol=1e-8, hermitian=True)
    return float((residuals(y, x) ** 2).sum()), int(len(y) - labels.max() - 1 - rank)
