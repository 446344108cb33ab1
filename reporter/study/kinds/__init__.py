"""Kinds of response. Each is one object that knows its loss, link, metrics, strata and range."""

from collections.abc import Sequence

from reporter.study.kinds.base import Kind, Observations
from reporter.study.kinds.classes import Binary, Classes, Multiclass, Ordinal
from reporter.study.kinds.duration import Duration
from reporter.study.kinds.means import Amount, Bounded, Count, Proportion
from reporter.study.kinds.quantities import Quantity

__all__ = [
    "Amount",
    "Binary",
    "Bounded",
    "Classes",
    "Count",
    "Duration",
    "Kind",
    "Multiclass",
    "Observations",
    "Ordinal",
    "Proportion",
    "Quantity",
    "plain_kind",
]


def plain_kind(classes: Sequence[str] = ()) -> Kind:
    """The kind of a column with these levels, when nothing more is known about it."""
    if not classes:
        return Quantity()
    return (Binary if len(classes) == 2 else Multiclass)(tuple(classes))
