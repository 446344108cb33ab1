"""From the response's column and those that belong with it, to its record and to the rows that models see."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reporter.errors import InputError, Public
from reporter.results.response import Censoring, Exposure, Response, Weights
from reporter.settings import Modelling
from reporter.stats.descriptive import class_prior
from reporter.stats.detection import expected_below
from reporter.stats.rounding import rounded_down
from reporter.study.follow_up import as_duration
from reporter.study.identity import group_keys
from reporter.study.kinds import Amount, Count, Ordinal, Proportion, plain_kind
from reporter.study.kinds.means import TWEEDIE_POWER
from reporter.study.response import encode_response
from reporter.study.roles.recognition.competing import find_competing
from reporter.study.roles.recognition.reading import ResponseReading
from reporter.study.roles.recognition.values import scale_of
from reporter.study.sample import Sample
from reporter.tables.table import Table

# Up to this many cases, a table of counts becomes one row a case, which every model and split can take as it is.
# Beyond, it becomes about so many weighted rows: holding out whole cells would teach a model the opposite of each.
MOST_EXPANDED, PIECES = 200_000, 50_000
_FEWEST_EXACT = 5

# The sample as its kind has it, and the fields that the kind adds to the record.
_Observed = tuple[Sample, dict[str, Any]]


def observe(
    table: Table, reading: ResponseReading, settings: Modelling, cells: int | None = None
) -> tuple[Response, Sample]:
    """The sample has no predictors yet. `cells` is the number of rows before a table of counts was expanded."""
    column = table.column(reading.column.name)
    response, y = encode_response(column, settings, reading.frequencies(table))
    sample = Sample(np.empty((len(y), 0)), y, (), np.arange(len(y)), plain_kind(response.classes))
    sample, record = _weighted(sample, table, reading, cells)
    if reading.exposure:
        exposure = table.column(reading.exposure).values
        sample = replace(sample, y=y / exposure, exposure=exposure)
        if not np.ptp(sample.y):
            raise InputError(
                Public(f"{column.name!r} is a constant multiple of {reading.exposure!r}, so its rate never varies.")
            )
        zeros = np.ceil(-np.log10(sample.mean(sample.y)))
        per = 10.0 ** max(zeros, 2) if zeros > 0 else 1
        record["exposure"] = Exposure(column=reading.exposure, total=exposure.sum(), per=per)
    if reading.kind:
        sample, own = _KINDS[reading.kind](sample, table, reading)
        record |= own
    notes = [note for note in response.notes if not (reading.kind and note.code == "transform_suggested")]
    record |= {"kind": sample.kind.name, "notes": (*reading.notes, *notes)}
    if response.classes:
        record["shares"] = tuple(class_prior(y, len(response.classes), sample.weights).tolist())
    elif sample.row_weights is not None or sample.censored is not None:
        values = column.values if settings.transform else sample.y
        shown = column.values if sample.censored is not None else values
        spread = np.sqrt(sample.mean((shown - sample.mean(shown)) ** 2) * len(y) / (len(y) - 1))
        record |= {"mean": sample.mean(values), "sd": spread, "minimum": shown.min(), "maximum": shown.max()}
    return Response.model_validate(dict(response) | record), sample


def repeats(table: Table, reading: ResponseReading) -> np.ndarray | None:
    """Into how many rows each row is to be expanded, if the table is one of counts."""
    if (counts := reading.frequencies(table)) is None:
        return None
    return np.ceil(counts * (1 if counts.sum() <= MOST_EXPANDED else PIECES / counts.sum())).astype(np.intp)


def expanded(table: Table, reading: ResponseReading, copies: np.ndarray) -> Table:
    """Each row so many times, sharing its count between them."""
    counted = reading.weights and reading.weights.column
    columns = tuple(replace(c, values=c.values / copies) if c.name == counted else c for c in table.columns)
    return replace(table, columns=columns).take(np.repeat(np.arange(len(table)), copies))


def _weighted(sample: Sample, table: Table, reading: ResponseReading, cells: int | None) -> _Observed:
    if not (found := reading.weights):
        return sample, {}
    weights = table.column(found.column).values
    single = bool(cells and (weights == 1).all())
    record = Weights(
        column=found.column,
        kind=found.kind,
        rows=cells or len(table),
        total=weights.sum(),
        expanded=single,
        strata=found.strata,
        psus=found.psus,
    )
    if not single:
        # Sampling units are often numbered afresh in each stratum.
        strata, psus = _codes(table, found.strata), _codes(table, found.strata, found.psus) if found.psus else None
        sample = replace(sample, weights=weights, weight_kind=found.kind, strata=strata, psus=psus)
    return sample, {"weights": record}


def _codes(table: Table, *names: str | None) -> Any:
    columns = [table.column(name) for name in names if name]
    return np.unique(group_keys(columns), return_inverse=True)[1] if columns else None


def _margin(sample: Sample, distances: np.ndarray) -> float:
    """The nearest that any value comes to the bound or, if some are on it, well inside the mean and all others."""
    return float(distances.min() or min(0.01 * sample.mean(distances), distances[distances > 0].min() / 2))


def _count(sample: Sample, table: Table, reading: ResponseReading) -> _Observed:
    return replace(sample, kind=Count(margin=_margin(sample, sample.y))), {}


def _amount(sample: Sample, table: Table, reading: ResponseReading) -> _Observed:
    record = {}
    below = reading.event.censored(table) if reading.event else table.column(reading.column.name).below_limit
    if below is not None and (sample.y[below] > 0).any() and sample.exposure is None:
        # Beside a detection limit, a 0 is one more way to write that nothing was found.
        below, recorded = below | (sample.y == 0), np.where(sample.y, sample.y, sample.y[below & (sample.y > 0)].min())
        _require_exact(recorded[~below], reading, "are above the detection limit")
        # A bare ND was given the smallest value detected, and the true limit lies a little under that.
        least = recorded[~below].min()
        unstated = below & (recorded == least) & bool(reading.column.noted("below_limit").get("bare"))
        recorded[unstated] = rounded_down(least)
        sample = replace(sample, y=expected_below(recorded, below), recorded=recorded, censored=below)
        limits, counts = np.unique(sample.observations(below).as_recorded[0], return_counts=True)
        record["censoring"] = _censoring(
            sample, reading, side="below", limit=limits[counts.argmax()], assumed=unstated.any()
        )
    power = 2 if sample.y.min() > 0 else TWEEDIE_POWER
    return replace(sample, kind=Amount(margin=_margin(sample, sample.y), variance_power=power)), record


def _proportion(sample: Sample, table: Table, reading: ResponseReading) -> _Observed:
    scale = 1 if reading.exposure else scale_of(reading.column)
    margin = min(_margin(sample, sample.y), _margin(sample, scale - sample.y))
    return replace(sample, kind=Proportion(margin=margin, scale=scale)), {"scale": scale}


def _ordinal(sample: Sample, table: Table, reading: ResponseReading) -> _Observed:
    return replace(sample, kind=Ordinal(sample.classes)) if len(sample.classes) > 2 else sample, {}


def _duration(sample: Sample, table: Table, reading: ResponseReading) -> _Observed:
    censored = reading.event.censored(table) if reading.event else np.zeros(len(sample), bool)
    _require_exact(sample.y[~censored], reading, "end in the event")
    entry = table.column(reading.entry).values if reading.entry else None
    sample = as_duration(
        replace(sample, recorded=sample.y, censored=censored, entry=entry), np.zeros(len(sample), np.intp)
    )
    fields: dict[str, Any] = {"side": "right", "horizon": sample.kind.range[1]}
    if reading.event and (found := find_competing(table, reading.event.column, censored)):
        sample = replace(sample, competing=found[1])
        fields |= {"competing": found[0], "competing_share": sample.mean(found[1])}
    for subject in (guess.name for guess in reading.guesses if guess.role == "unit" and not reading.weights):
        ids = table.column(subject).values
        subjects = len(np.unique(ids))
        fields |= {"subjects": subjects, "subject_share": len(np.unique(ids[~censored])) / subjects}
    return sample, {"censoring": _censoring(sample, reading, **fields)}


def _censoring(sample: Sample, reading: ResponseReading, **fields: Any) -> Censoring:
    censored = sample.observations().as_recorded[1]
    if event := reading.event:
        fields |= {"column": event.column, "event": event.level, "assumed": event.assumed}
    return Censoring(rows=int(censored.sum()), share=sample.mean(censored), **fields)


def _require_exact(values: np.ndarray, reading: ResponseReading, what: str) -> None:
    if len(values) < _FEWEST_EXACT or not np.ptp(values):
        raise InputError(
            Public(
                f"Too few rows: {len(values)} values of {reading.column.name!r} {what}, and a report needs at least "
                f"{_FEWEST_EXACT} that are not all equal."
            )
        )


_KINDS: dict[str, Callable[[Sample, Table, ResponseReading], _Observed]] = {
    "count": _count,
    "amount": _amount,
    "proportion": _proportion,
    "ordinal": _ordinal,
    "duration": _duration,
}
