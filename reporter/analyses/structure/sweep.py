"""Performance against the number of spatial clusters that the folds are made from."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reporter.analyses.structure.proxy import ProxyModel
from reporter.analyses.structure.verdicts import can_lengthen
from reporter.models.nesting import some_rows
from reporter.parallel import tasks
from reporter.results.structure import Sweep, SweepPoint
from reporter.settings import Modelling
from reporter.stats.metrics import confusion_counts
from reporter.study.identity import duplicate_units, group_keys
from reporter.study.related import space
from reporter.study.sample import Sample, Training
from reporter.study.splits.assignment import SplitUnits, deal_folds
from reporter.study.study import Study

COUNTS = {"off": (), "short": (5, 10, 25, 50, 100), "long": (*range(5, 100, 5), *range(100, 651, 25))}
ROWS = {"off": 0, "short": 4_000, "long": 20_000}
# A fold is unbalanced when it holds this many times its fair share of the rows.
UNBALANCED = 1.5
# The curve has settled where the largest error is within this share of the smallest.
SETTLED = 0.05


def sweep(study: Study, keys: Sequence[str], settings: Modelling) -> Sweep | None:
    """None unless the study is spatial, has a flexible model and has enough places for two counts of clusters."""
    trainings = clustered(study, ROWS[settings.sweep], settings) if keys else {}
    if len(trainings) < 3:
        return None
    calls = [partial(_point, key, count, each, settings.seed) for key in keys for count, each in trainings.items()]
    points = tasks.run(calls, "Sweeping cluster counts")
    metric = study.sample.kind.metric
    ranges = {key: level_range([p for p in points if p.model == key and p.clusters], metric) for key in keys}
    settles = {key: found for key, found in ranges.items() if found}
    rows = len(trainings[0].sample)
    return Sweep(rows=rows, points=tuple(points), settles=settles, can_lengthen=can_lengthen(len(trainings) - 1, rows))


def clustered(study: Study, most: int, settings: Modelling, resample: bool = False) -> dict[int, Training]:
    """Up to `most` training rows under folds of whole k-means clusters, by count; 0 stands for random folds.

    The rows are the same for every count, unless each is to `resample` its own.
    """
    if study.plan.record.related_by != "spatial" or not COUNTS[settings.sweep]:
        return {}
    from sklearn.cluster import KMeans

    trainings = {}
    for count in (0, *COUNTS[settings.sweep]):
        seed = tasks.seed_for(settings.seed, "sweep", count * resample)
        rows = study.plan.train[some_rows(len(study.plan.train), most, seed)]
        sample, points = study.sample.take(rows), _points(study, rows)
        if 2 * count > len(np.unique(points, axis=0)):
            break
        start = tasks.seed_for(settings.seed, "clusters", count)
        labels = KMeans(count, random_state=start).fit_predict(points) if count else duplicate_units(sample)
        units = SplitUnits.of(labels, labels.astype(np.uint64), np.zeros(len(rows), np.intp))
        folds = deal_folds(units, min(settings.folds, len(units)), 1, settings.seed)
        trainings[count] = Training(sample, folds, not count)
    return trainings


def _points(study: Study, rows: np.ndarray) -> np.ndarray:
    """Where these rows are, with each group that must stay whole at its centre."""
    record = study.plan.record
    east, north = (study.table.column(name).values[rows] for name in record.columns)
    points = space.to_points(east, north, record.spherical)
    if not record.kept_whole:
        return points
    groups = group_keys([study.table.column(name).take(rows) for name in record.kept_whole])
    return space.gathered(points, np.unique(groups, return_inverse=True)[1])


def level_range(points: Sequence[SweepPoint], metric: str) -> tuple[int, int] | None:
    """The longest run of counts, and the earliest of those, over which the error stays within SETTLED of itself."""
    errors = np.array([point.metrics[metric] for point in points], float)
    runs = [(i, j) for i in range(len(errors)) for j in range(i + 1, len(errors))]
    level = [(i, j) for i, j in runs if errors[i : j + 1].max() <= (1 + SETTLED) * errors[i : j + 1].min()]
    if not level:
        return None
    first, last = max(level, key=lambda run: run[1] - run[0])
    return points[first].clusters, points[last].clusters


def sweep_metrics(sample: Sample, predicted: np.ndarray, rows: np.ndarray) -> dict[str, float]:
    """R² is against the variance of all rows, since one area's own can be tiny. Two classes add Youden's J."""
    scores, accuracy, bounded = sample.scores(predicted, rows), ("accuracy", "kappa"), ("mae", "d2")
    by_kind: dict[str, tuple[str, ...]] = {"quantity": ("mae",), "duration": ("concordance",), "regression": bounded}
    shown = sample.kind.pick(by_kind | {"binary": accuracy, "multiclass": accuracy})
    found = {name: scores[name] for name in (sample.kind.metric, *shown)}
    if sample.kind.name == "quantity":
        found["r2"] = 1 - scores["mse"] / (float(sample.mean((sample.y - sample.mean(sample.y)) ** 2)) or np.nan)
    return found | (_youden(sample.y[rows], predicted) if sample.kind.name == "binary" else {})


def _youden(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    counts = confusion_counts(y, predicted.argmax(axis=1), 2)
    specificity, sensitivity = (counts[k, k] / (counts[:, k].sum() or np.nan) for k in (0, 1))
    return {"sensitivity": sensitivity, "specificity": specificity, "youden_j": sensitivity + specificity - 1}


def _point(key: str, count: int, training: Training, seed: int) -> SweepPoint:
    sample, held = training.sample, [fold.held for fold in training.folds]
    predicted = ProxyModel(key, training, seed).held_out(range(len(sample.variables)))
    pooled = sweep_metrics(sample, np.concatenate(predicted), np.concatenate(held))
    by_fold = [sweep_metrics(sample, *pair) for pair in zip(predicted, held, strict=True)]
    defined = {name: [fold[name] for fold in by_fold if np.isfinite(fold[name])] for name in pooled}
    largest = max(map(len, held)) / len(sample)
    return SweepPoint(
        model=key,
        clusters=count,
        metrics=pooled,
        spread={name: np.std(values, ddof=1) if len(values) > 1 else None for name, values in defined.items()},
        largest_fold=largest,
        unbalanced=largest > UNBALANCED / len(held),
    )
