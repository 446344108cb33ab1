"""Both figures: the error for new groups, areas or periods, and the error for more rows like these."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.structure.refitting import evaluate, lay_error, with_random_folds
from reporter.analyses.structure.verdicts import shows_skill
from reporter.models.registry import having
from reporter.models.suite import stand_in
from reporter.parallel import tasks
from reporter.results.structure import Drop, SchemeContrast, SchemeError
from reporter.settings import Modelling
from reporter.stats.clustered import log_ratio
from reporter.study.study import Study

# Random folds flatter when they hide at least this share of the loss.
FLATTERY = 0.05


def contrast(study: Study, evaluated: Mapping[str, Evaluated], best: str, settings: Modelling) -> SchemeContrast:
    """The suite's own models again under random folds, scored on the rows that both kinds of fold held out.

    Only a flexible model can recognise a group or a neighbour, so one is fitted if the suite had none. The best
    model is refitted too when that costs little.
    """
    keys = [key for key in having("stand_in") if key in evaluated] or [stand_in()]
    keys = [best, *keys] if best in having("quick") else keys
    shuffled = with_random_folds(study, settings)
    calls = [partial(evaluate, key, shuffled, settings, tested=False) for key in keys]
    random = dict(zip(keys, tasks.run(calls, "Refitting with random folds", here=True), strict=True))
    structured = {
        key: evaluated.get(key) or evaluate(key, study, settings, tested=False) for key in ("baseline", best, *keys)
    }

    rows = np.intersect1d(structured[best].cv.rows, random[keys[0]].cv.rows)
    loss = {key: _mean_losses(study, model.cv, rows) for key, model in structured.items()}
    random_loss = {key: _mean_losses(study, model.cv, rows) for key, model in random.items()}
    leader = min(keys, key=lambda key: random_loss[key].mean())
    # With few units the baseline can be best for want of proof, while another model has the lower loss.
    lowest = min(loss.values(), key=np.mean)
    hidden = log_ratio(lowest, random_loss[leader], rows, study.sample.units)
    far, near = _figure(study, best, structured[best], rows), _figure(study, leader, random[leader], rows)
    # Nothing improves on a rule of thumb that is never wrong.
    guessed = loss["baseline"].mean()
    skill, random_skill = (1 - own.mean() / guessed if guessed else 0 for own in (lowest, random_loss[leader]))
    return SchemeContrast(
        structured=far,
        random=near,
        structured_skill=skill,
        shows_skill=shows_skill(skill),
        random_skill=random_skill,
        flattered=hidden.p_positive < 0.05 and hidden.value > -np.log(1 - FLATTERY) and near.error < far.error,
        drops=tuple(
            Drop(
                model=key,
                random=_scores(study, random[key].cv, rows),
                structured=_scores(study, structured[key].cv, rows),
            )
            for key in keys
        ),
        one_fold=len(shuffled.plan.folds) == 1,
    )


def _scores(study: Study, part: Predicted, rows: np.ndarray) -> dict[str, float]:
    wanted = np.isin(part.rows, rows)
    return study.sample.scores(part.values[wanted], part.rows[wanted])


def _mean_losses(study: Study, part: Predicted, rows: np.ndarray) -> np.ndarray:
    """The loss of each of `rows`, averaged over the repeats."""
    totals = np.bincount(part.rows, study.sample.losses(part.values, part.rows))
    return totals[rows] / np.bincount(part.rows)[rows]


def _figure(study: Study, key: str, evaluated: Evaluated, rows: np.ndarray) -> SchemeError:
    wanted = np.isin(evaluated.cv.rows, rows)
    error, score = lay_error(study, evaluated, evaluated.cv.rows[wanted], evaluated.cv.values[wanted])
    return SchemeError(model=key, error=error, score=score)
