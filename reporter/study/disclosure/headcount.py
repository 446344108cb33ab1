"""Whose the rows are, where the table says, so that the minimum count is one of people."""

from dataclasses import dataclass

import numpy as np

from reporter.study.encodings.features import columns_of
from reporter.study.related.autocorrelation import intraclass_correlation, rank_scores
from reporter.study.related.grouping import group_labels
from reporter.study.roles.decided import Roles
from reporter.study.sample import Sample
from reporter.tables.table import Column, Table

# From these intraclass correlations, the response is mostly a person's own; and a person's rows are all but copies.
_OWN, _COPIES = 0.5, 0.9
# Fewer people than this are the study's design, such as four raters, and each level of it is one or two of them.
_CROWD = 10


@dataclass(frozen=True, eq=False)
class Headcount:
    """`labels` numbers each row's person. They are `compared` if their column is a predictor, as cashiers are."""

    column: str
    labels: np.ndarray
    compared: bool
    correlation: float

    @property
    def are_subjects(self) -> bool:
        """Whether the rows describe these people, and are not just handled by them."""
        return not self.compared or self.correlation >= _OWN

    def thin(self, column: Column, min_count: int) -> np.ndarray:
        """The levels that too few people fill. Where people only handle the rows, just those that one has alone."""
        people, seen = self.labels.max() + 1, ~column.missing
        pairs = np.unique(column.values[seen].astype(np.int64) * people + self.labels[seen])
        heads = np.bincount(pairs // people, minlength=len(column.levels))
        return (heads > 0) & (heads < (min_count if self.are_subjects else 2))

    def mostly_thin(self, column: Column, min_count: int) -> bool:
        counts = column.counts()
        return bool(2 * counts[self.thin(column, min_count)].sum() >= counts.sum())

    def is_named_by(self, column: Column, min_count: int) -> bool:
        """Whether a column is as good as people's names, as job titles may be."""
        return self.are_subjects and self.labels.max() >= _CROWD - 1 and self.mostly_thin(column, min_count)

    def rows_for(self, min_count: int) -> int:
        """So many rows hold `min_count` people, whichever rows they are."""
        return int(np.sort(np.bincount(self.labels))[1 - min_count :].sum()) + 1

    def smallest_cell(self, min_count: int) -> int:
        """Where a person's rows are copies, a cell or leaf of one person is that person's value."""
        if self.compared or self.correlation < _COPIES:
            return min_count
        return max(min_count, min(self.rows_for(min_count), len(self.labels) // _CROWD))


def find_headcount(table: Table, response: str, sample: Sample, roles: Roles) -> Headcount | None:
    """By the column that tells most people apart: patients, and not their doctors. None if each row is a person."""
    keys = (name for name in (*roles.having("unit"), *roles.having("identifier")) if roles.of_people(name))
    found = {name: group_labels([table.column(name)]) for name in (*roles.having("person"), *keys)}
    name = max(found, key=lambda name: found[name].max(), default=None)
    if name is None or found[name].max() + 1 == len(table):
        return None
    correlation = intraclass_correlation(rank_scores(table.column(response)), found[name]).correlation
    return Headcount(name, found[name], name in columns_of(sample), correlation)
