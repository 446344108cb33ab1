"""What a check looks at, and the three things that it can say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.results.findings import Check
from reporter.results.result import Result
from reporter.study.study import Study


@dataclass(frozen=True, eq=False)
class Case:
    """A finished analysis, with the rows and predictions behind its result."""

    study: Study
    evaluated: Mapping[str, Evaluated]
    result: Result

    @property
    def best(self) -> Evaluated:
        return self.evaluated[self.result.best_model]

    @property
    def has_skill(self) -> bool:
        return self.result.best_model != "baseline"

    @property
    def is_exact(self) -> bool:
        """Whether what is left of the error is only rounding, in which no pattern means anything."""
        headline = self.result.comparison.headline
        return (headline.error.estimate or 0) < 1e-4 * headline.baseline_error


def judge(code: str, failed: Any, critical: Any = False, columns: Iterable[str] = (), **values: Any) -> Check:
    """A check that ran. `critical` counts only if it failed."""
    severity = ("critical" if critical else "warning") if failed else "info"
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}
    outcome = "failed" if failed else "passed"
    return Check(code=code, outcome=outcome, severity=severity, columns=tuple(columns), values=plain)


def not_applicable(code: str, why: str) -> Check:
    return Check(code=code, outcome="not_applicable", values={"why": why})
