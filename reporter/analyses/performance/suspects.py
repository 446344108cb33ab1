"""How much of the score rests on the columns that are suspected of leaking."""

from collections.abc import Mapping

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.models import suite
from reporter.models.nesting import some_rows
from reporter.models.protocol import Skipped
from reporter.parallel import progress, tasks
from reporter.results.findings import Finding
from reporter.settings import Settings, flags
from reporter.stats.clustered import log_ratio
from reporter.study.sample import Training
from reporter.study.study import Study

# The comparison is paired, so this many rows settle it.
MOST_ROWS = 20_000
# A loss of this share of the skill, beyond doubt, would change what a reader expects of the model.
MATERIAL = 0.1


def score_without_suspects(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, settings: Settings
) -> tuple[Finding, ...]:
    """The study's findings, where each suspect or kept leak has the cross-validated error with and without it."""
    key = _stand_in(study, evaluated, best)
    findings = []
    for finding in study.findings:
        doubted = [name for name in finding.columns if any(v.column == name for v in study.sample.variables)]
        if doubted and finding.code == "suspect":
            flag = flags({"drop": [*settings.drop, *doubted]})
            finding = finding.model_copy(update={"values": finding.values | {"drop": flag}})
        if doubted and key:
            progress.report("Scoring without suspicious columns")
            finding = _with_scores(finding, doubted, study, evaluated, key, settings)
        findings.append(finding)
    return tuple(findings)


def _stand_in(study: Study, evaluated: Mapping[str, Evaluated], best: str) -> str | None:
    """The best model that can be refitted alone; none when nothing predicts, for then nothing rests on a suspect."""
    errors = {
        key: study.sample.error(model.cv.values, model.cv.rows)
        for key, model in evaluated.items()
        if model.fit.traits.refittable
    }
    return min(errors, key=errors.__getitem__) if errors and best != "baseline" else None


def _with_scores(
    finding: Finding, doubted: list[str], study: Study, evaluated: Mapping[str, Evaluated], key: str, settings: Settings
) -> Finding:
    training = _thinned(study.training, settings.seed)
    sampled = len(training.sample) < len(study.training.sample)
    others = [j for j, variable in enumerate(training.sample.variables) if variable.column not in doubted]
    baseline = suite.cross_validate("baseline", training, settings)
    try:
        full = suite.cross_validate(key, training, settings) if sampled else evaluated[key].fit
        reduced = suite.cross_validate(key, training.select(others), settings) if others else baseline
    except Skipped:
        return finding
    rows = np.concatenate([fold.held for fold in training.folds])
    with_them, without, guessing = (
        training.sample.losses(np.concatenate(fit.held_out), rows) for fit in (full, reduced, baseline)
    )
    lost = without.mean() - with_them.mean()
    matters = bool(
        lost > MATERIAL * (guessing.mean() - with_them.mean())
        and log_ratio(without, with_them, rows, training.sample.units).p_positive < 0.05
    )
    power = training.sample.kind.power
    scores = {
        "model": key,
        "error_with": float(with_them.mean() ** power),
        "error_without": float(without.mean() ** power),
        "skill_with": float(1 - with_them.mean() / guessing.mean()),
        "skill_without": float(1 - without.mean() / guessing.mean()),
        "matters": matters,
        "sampled_rows": len(training.sample) if sampled else None,
    }
    severity = "critical" if matters else finding.severity
    return finding.model_copy(update={"values": finding.values | scores, "severity": severity})


def _thinned(training: Training, seed: int) -> Training:
    """At most MOST_ROWS rows, each in the folds that it had."""
    count = len(training.sample)
    if count <= MOST_ROWS:
        return training
    return training.take(some_rows(count, MOST_ROWS, tasks.seed_for(seed, "suspects")))
