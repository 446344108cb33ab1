"""A matrix with other rows or columns, without a copy of it. A million rows would take 240 MB for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

ALL = slice(None)


@dataclass(frozen=True, eq=False)
class MatrixView:
    """`matrix` with the `replaced` columns, and then its `rows`. Read-only, and indexed as by `np.ix_`.

    Only the part that is indexed is copied. Any other use as an array copies the whole.
    """

    matrix: np.ndarray
    rows: np.ndarray | None = None
    replaced: Mapping[int, np.ndarray] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.matrix.shape[1]

    @property
    def size(self) -> int:
        return len(self) * self.matrix.shape[1]

    def take_rows(self, rows: np.ndarray) -> "MatrixView":
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def __len__(self) -> int:
        return len(self.matrix if self.rows is None else self.rows)

    def __getitem__(self, index: Any) -> np.ndarray:
        rows, columns = index if isinstance(index, tuple) else (index, ALL)
        rows = rows if self.rows is None else self.rows[rows]
        if isinstance(columns, int | np.integer):
            j = int(columns) % self.shape[1]
            return self.replaced[j][rows] if j in self.replaced else self.matrix[rows, j]
        positions = np.arange(self.shape[1])[columns if isinstance(columns, slice) else list(columns)]
        if isinstance(rows, slice | int | np.integer):
            part = self.matrix[rows, positions]
        elif isinstance(columns, slice):
            part = self.matrix[rows, columns]
        else:
            part = self.matrix[np.ix_(rows, positions)]
        for k in np.flatnonzero(np.isin(positions, list(self.replaced))) if self.replaced else ():
            part[..., k] = self.replaced[positions[k]][rows]
        return part

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getattr__(self, name: str) -> Any:
        # numpy and pickle probe for special names, and must not be given those of a passing copy.
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self[:], name)
