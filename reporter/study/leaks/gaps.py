"""A column whose being filled in or empty gives the response away."""

import numpy as np
from pydantic import JsonValue

from reporter.study.leaks.evidence import LeakEvidence
from reporter.study.leaks.single import BEYOND_CHANCE, FEWEST_ROWS, correlation

PURE = 0.98


def gaps_for_classes(missing: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> LeakEvidence | None:
    """Certain when the filled (or the empty) rows are all of one class and a good part of it.

    The second condition is the correlation φ between side and class. It spares a question that children are not asked,
    whose empty rows are all free of an adult disease, but so are most of the others.
    """
    totals = np.bincount(y, minlength=len(classes))
    empty = np.bincount(y[missing], minlength=len(classes))
    if totals.max() == len(y):
        return None
    verdicts = []
    for side, counts in (("filled", totals - empty), ("empty", empty)):
        k, rows = int(counts.argmax()), counts.sum()
        share, base, purity = rows / len(y), totals[k] / len(y), counts[k] / rows
        phi = (purity - base) * np.sqrt(share / (1 - share) / base / (1 - base))
        if rows < FEWEST_ROWS or len(y) * phi**2 < 1.5 * BEYOND_CHANCE:
            continue
        certain = phi >= 0.95 or (purity >= PURE and phi >= (0.45 if base <= 0.5 else 0.8))
        if certain or phi >= 0.7 or (purity >= PURE and phi >= 0.25 and base < 0.7):
            values: dict[str, JsonValue] = {
                "side": side,
                "class": classes[k],
                "rows": int(rows),
                "matching": int(counts[k]),
            }
            verdicts.append((bool(certain), purity, LeakEvidence("missingness", bool(certain), values)))
    return max(verdicts, key=lambda entry: entry[:2])[2] if verdicts else None


def gaps_for_number(missing: np.ndarray, y_ranks: np.ndarray) -> LeakEvidence | None:
    """Certain when the empty rows are those above or below some value of the response (AUC of at least 0.99)."""
    rows, empty = len(missing), int(missing.sum())
    if min(empty, rows - empty) < max(FEWEST_ROWS, 0.02 * rows):
        return None
    auc = (y_ranks[missing].mean() - (empty + 1) / 2) / (rows - empty)
    # A few rows at one end, such as infants in a survey of weight, must match exactly: they give little away.
    if max(auc, 1 - auc) >= (0.99 if min(empty, rows - empty) >= 0.1 * rows else 0.9999):
        return LeakEvidence("missingness")
    return LeakEvidence("missingness", False) if abs(correlation(missing.astype(float), y_ranks)) >= 0.7 else None
