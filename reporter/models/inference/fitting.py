"""From a study to its explanatory regression: which variables and rows, and how many terms for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter.models.inference import screening
from reporter.models.inference.frame import Block, Frame, complete
from reporter.models.inference.layout import UnitLayout, Units, find_layout
from reporter.models.inference.regression import Regression
from reporter.models.inference.stages import fit_stages
from reporter.models.inference.terms import (
    MOST_LEVELS,
    MOST_SATURATED,
    MOST_TERMS,
    Indicators,
    Key,
    Spline,
    spline_terms,
)
from reporter.models.linear.families.choice import family_of, outputs_of
from reporter.models.linear.shrinkage.folds import thin
from reporter.models.nesting import some_rows
from reporter.study.kinds import Amount
from reporter.study.sample import Sample
from reporter.study.study import Study

# The size of the design, in cells and in rows × coefficients². A likelihood passes over it several times.
MOST_CELLS = 2e7
MOST_WORK = 4e9
LIKELIHOOD_PASSES = 4
MOST_SCREENED_TERMS = 100
MOST_COEFFICIENTS = 1_200
# Under a likelihood, an indicator for each unit biases the other estimates by about one over the units' size.
LABELLED_SIZE = 10
ADDED_LABEL_SIZE = 20
MOST_ADDED_LABELS = 100
WEEKS_PER_SEASON_TERM = 4


@dataclass(frozen=True, eq=False)
class _Column:
    """A candidate for a block, with its values in all the study's rows."""

    key: Key
    values: np.ndarray
    kind: str
    straight: bool = False

    def width(self) -> int:
        """The fewest terms that it can have."""
        if self.kind != "categorical":
            return 1
        return min(len(np.unique(self.values[self.values >= 0])), MOST_LEVELS) - 1


def fit_regression(
    study: Study,
    seed: int,
    exposures: Sequence[int] = (),
    covariates: Sequence[int] | None = None,
    most_rows: int = 10**9,
    *,
    fixed_effects: bool = True,
    straight: Sequence[int] = (),
    terms: Mapping[str, np.ndarray] | None = None,
) -> Regression | None:
    """The regression on `exposures` and `covariates` (by default all other variables). None if nothing is estimable.

    Exposures are never screened out, or aliased by covariates. Nor are the caller's own `terms`: a value for each of
    the study's rows, such as an indicator or a product, fitted as a straight line and known by its name.

    The design is allowed for too: units, weights, trend and season. Without `fixed_effects`, units and time only widen
    the errors. That gives the raw gap, whose test does not hold on random walks. Numbers in `straight` get no spline.
    """
    sample, layout, own = study.sample, find_layout(study, pooled=not fixed_effects), dict(terms or {})
    wanted = dict.fromkeys([*exposures, *(range(len(sample.variables)) if covariates is None else covariates)])
    columns = [_Column(name, np.asarray(values, float), "numeric", straight=True) for name, values in own.items()]
    columns += [_Column(j, sample.x[:, j], sample.variables[j].kind, j in straight) for j in wanted]
    # With no covariate to impute from, the complete rows hold all that is known.
    rows = np.flatnonzero(~np.isnan(columns[0].values)) if len(columns) == 1 else np.arange(len(sample))
    columns, trend, season = _with_time(study, layout, columns) if fixed_effects else (columns, None, None)
    columns, rows = _screened(sample, layout, columns, {*own, *exposures, trend, season}, seed) or (columns, rows)

    sample = sample.select([])
    if family_of(sample) == "tweedie" and isinstance(sample.kind, Amount):
        # With a variance in step with the mean, fitted totals equal observed ones, whatever decides the zeros.
        sample = replace(sample, kind=replace(sample.kind, variance_power=1))
    rows, stands_for = _sampled(sample, rows, min(_most_rows(sample, columns), most_rows), seed)
    if len(rows) < 3 or not information(fitted := sample.take(rows)):
        return None
    layout = layout.take(rows) if len(rows) < len(sample) else layout
    frame, missing = _frame(fitted, layout, [replace(c, values=c.values[rows]) for c in columns], columns)
    if not frame.blocks:
        return None
    frame = complete(frame, missing, seed)
    values = {column.key: column.values for column in columns}
    fit = Regression(frame, fit_stages(frame), rows, values, study, stands_for=stands_for)
    trend, season = (key if key in fit.estimated else None for key in (trend, season))
    return replace(fit, trend=trend, season=season) if fit.estimated.intersection(values) else None


def _screened(
    sample: Sample, layout: UnitLayout, columns: list[_Column], kept: set[Key | None], seed: int
) -> tuple[list[_Column], np.ndarray] | None:
    """If the covariates are too many, the columns that some rows chose, and the other rows."""
    free = [c for c in columns if c.key not in kept]
    labels = {c.key for c in free if c.kind == "categorical" and any(u.is_named_by(c.values) for u in layout.strata)}
    widths = {c.key: c.width() for c in free if isinstance(c.key, int) and c.key not in labels}
    if sum(widths.values()) <= _most_terms(sample):
        return None
    others, rows = screening.divide(layout, seed)
    budget = np.clip(information(sample.select([]).take(rows)) / 8, 3, min(MOST_SCREENED_TERMS, _most_terms(sample)))
    chosen = screening.screen(sample.take(others), widths, budget)
    return [column for column in columns if column.key not in widths or column.key in chosen], rows


def _sampled(sample: Sample, rows: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Up to `most` of these rows and, if rare classes were kept whole, how many rows each stands for."""
    if len(rows) > most and family_of(sample) in ("binomial", "multinomial") and sample.weights is None:
        return thin(sample, rows, most)
    return rows[some_rows(len(rows), most, seed)], None


def _with_time(
    study: Study, layout: UnitLayout, columns: list[_Column]
) -> tuple[list[_Column], Key | None, Key | None]:
    """Puts the trend and season first: the sample's own variables for them, or new ones.

    The trend is straight, since the errors' process takes up any drift around it.
    """
    if layout.periods is None or layout.periods.count < 3:
        return columns, None, None
    (name,), variables = layout.periods.columns, study.sample.variables
    own = (c for c in columns if isinstance(c.key, int) and variables[c.key].name == name)
    timed = [replace(next(own, _Column("trend", study.table.column(name).numbers(), "numeric")), straight=True)]
    series = study.series
    month = next((j for j, variable in enumerate(variables) if variable.name == f"{name} (month)"), None)
    months = (c for c in columns if c.key == month)
    if series is not None and series.calendar.splits_years and month is not None:
        timed.append(next(months, _Column("season", study.sample.x[:, month], "categorical")))
    elif series is not None and series.calendar.season > 1 and series.length >= 1.5 * series.calendar.season:
        phase = series.calendar.phase(series.period).astype(float)
        if series.calendar.unit == "week":
            timed.append(next(months, _Column("season", phase // WEEKS_PER_SEASON_TERM, "categorical")))
        else:
            phases = Units.of((), phase)
            named = (c for c in columns if c.kind != "numeric" and phases.is_named_by(c.values))
            timed.append(replace(next(named, _Column("season", phase, "categorical")), kind="categorical"))
    keys = [column.key for column in timed]
    return timed + [column for column in columns if column.key not in keys], keys[0], (*keys, None)[1]


def information(sample: Sample) -> float:
    """How many rows of a plain quantity these are worth to each coefficient. Rare events are what limits it."""
    censored, weights = sample.censored, sample.weights if sample.weight_kind == "frequency" else None
    if sample.classes:
        counts = np.bincount(sample.y.astype(np.intp), weights)
        informative = counts.sum() - counts.max()
    elif censored is not None:
        informative = np.count_nonzero(~censored)
    else:
        informative = np.count_nonzero(sample.y != sample.y.min())
        if sample.kind.link == "identity" and informative:
            return len(sample)
    return float(min(len(sample) if weights is None else weights.sum(), 2 * informative) / outputs_of(sample))


def _most_terms(sample: Sample) -> float:
    share = 0.75 if family_of(sample) == "gaussian" else 0.4
    return min(max(share * information(sample), 3), MOST_TERMS + MOST_LEVELS, MOST_COEFFICIENTS / outputs_of(sample))


def _most_rows(sample: Sample, columns: list[_Column]) -> int:
    fewest = sum(column.width() for column in columns)
    terms = 1 + max(fewest, min(fewest + 3 * sum(column.kind != "categorical" for column in columns), MOST_TERMS))
    passes = (1 if family_of(sample) == "gaussian" else LIKELIHOOD_PASSES) * outputs_of(sample) ** 2
    copies = 5 if any(np.isnan(column.values).any() for column in columns) else 1
    return int(max(30 * terms, min(MOST_CELLS / terms, MOST_WORK / passes / terms**2) / copies))


def _frame(
    sample: Sample, layout: UnitLayout, columns: list[_Column], whole: list[_Column]
) -> tuple[Frame, dict[Key, np.ndarray]]:
    """The frame with every gap at its variable's average, and where the gaps are. `whole` has all the rows."""
    levels = {c.key: int(np.nanmax(c.values, initial=0)) + 1 for c in whole if c.kind == "categorical"}
    columns = [
        column
        for column in columns
        if np.nanmax(column.values, initial=-np.inf) > np.nanmin(column.values, initial=np.inf)
    ]
    placed = _place(sample, layout, columns)
    distinct = {column.key: len(np.unique(column.values[~np.isnan(column.values)])) for column, *_ in placed}
    bends = {}
    for level in (None, *layout.fixed):
        own = [column for column, at, _ in placed if at is level]
        holding = [u.count for u in layout.fixed if u is not level and (not level or level.within(u))]
        size = (min(level.count, information(sample)) if level else information(sample)) - max(holding, default=0)
        plain = sum(c.width() for c, at, names in placed if at is level and not names and c.kind == "categorical")
        numbers = [2 if c.straight else distinct[c.key] for c in own if c.kind != "categorical"]
        bends[level] = spline_terms(size, numbers, plain, family_of(sample) == "gaussian")

    blocks, parts, missing = [], [np.ones((1, len(sample)))], {}
    for column, level, names in placed:
        gone, count = np.isnan(column.values), distinct[column.key]
        if column.kind == "categorical":
            coding: Spline | Indicators = Indicators.learn(column.values[~gone], levels.get(column.key, count))
        else:
            saturated = column.kind == "ordered" and count <= MOST_SATURATED and bends[level] > 1
            coding = Spline.learn(
                column.values[~gone], 1 if column.straight else count - 1 if saturated else bends[level]
            )
        parts.append(coding(column.values).T)
        blocks.append(Block(column.key, sum(map(len, parts[:-1])) + np.arange(len(parts[-1])), level, names, coding))
        if gone.any():
            missing[column.key] = gone
    return Frame(sample, layout, tuple(blocks), [np.vstack(parts)]), missing


def _place(
    sample: Sample, layout: UnitLayout, columns: list[_Column]
) -> list[tuple[_Column, Units | None, Units | None]]:
    """Each column with the level at which it is compared and the units that it labels. Labels come first."""
    linear = family_of(sample) == "gaussian"
    labels: dict[Units, _Column] = {}
    others = []
    for column in columns:
        divisions = (*layout.strata, *layout.fixed) if column.kind == "categorical" else ()
        named = next((units for units in divisions if units.is_named_by(column.values)), None)
        if named is None:
            others.append(column)
        elif named.count <= MOST_LEVELS and (linear or named.size >= LABELLED_SIZE):
            # Unless its units get a stage of their own, a label would swallow whatever is constant within them.
            swallows = (other is not column and named.holds(other.values[None]) for other in columns)
            if named in layout.fixed or not any(swallows):
                labels.setdefault(named, column)
    for units in () if linear else layout.fixed:
        large = units.size >= ADDED_LABEL_SIZE and units.count <= MOST_ADDED_LABELS and units.times is None
        if large and not any(other.within(units) for other in labels):
            labels[units] = _Column(units.key, units.labels.astype(float), "categorical")
    placed = [(column, layout.level(column.values[None], units), units) for units, column in labels.items()]
    return [*placed, *((column, layout.level(column.values[None]), None) for column in others)]
