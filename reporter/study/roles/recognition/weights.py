"""Frequency and survey weights, and a survey's strata and sampling units."""

from dataclasses import dataclass

import numpy as np

from reporter.errors import InputError
from reporter.results.response import WeightKind
from reporter.settings import Modelling
from reporter.study.identity import group_keys
from reporter.study.roles.evidence import distinct, is_whole, seen
from reporter.study.roles.recognition.candidates import Guess, candidates, named_numbers
from reporter.study.roles.screening import counts_rows
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon
from reporter.tables.types.lexicon import of

_MOST_CELL_VALUES = 30
_MOST_MARGINS = 15
# A table that lists this share of all combinations of its margins was made by crossing them.
CROSSED = 0.8


@dataclass(frozen=True)
class WeightColumns:
    """`others` are further weights, for subsamples or replicates, which are no predictors either."""

    column: str
    kind: WeightKind
    strata: str | None = None
    psus: str | None = None
    others: tuple[str, ...] = ()


def find_weights(
    table: Table, response: Column, settings: Modelling, guess: bool
) -> tuple[WeightColumns | None, Guess | None]:
    """The weights that --weights names or, if `guess`, that names and values make plain; and the guess."""
    free = candidates(table, response, settings, dropped=True)
    design = [next((c.name for c in free if lexicon.is_just(c.name, part)), None) for part in ("stratum", "psu")]
    corrections = [c.name for c in free if lexicon.is_just(c.name, "population_correction")]
    found = None
    if settings.weights:
        column = named_numbers(table, settings.weights, "--weights", response)
    else:
        if guess and settings.weights is None:
            found = _survey(table, response, settings, all(design) or bool(corrections)) or _cells(
                table, response, settings
            )
        if not (found and found.certain):
            if settings.weight_kind:
                raise InputError("--weight-kind needs a column of weights. Name it with --weights.")
            return None, found
        column = table.column(found.name)
    counting = is_whole(column) and (_names_a_tally(column) or filled_cells(column, table, response) >= 0.5)
    # Whole numbers that could be either are taken as survey weights, which claim no more than the rows show.
    if (settings.weight_kind or ("frequency" if counting else "survey")) == "frequency":
        return WeightColumns(column.name, "frequency"), found
    others = [c.name for c in free if c is not column and (_names_survey_weight(c) or _names_replicate(c))]
    return WeightColumns(column.name, "survey", design[0], design[1], (*others, *corrections)), found


def _survey(table: Table, response: Column, settings: Modelling, designed: bool) -> Guess | None:
    """Surveys advise the weight of the smallest subsample that holds everyone with a response."""
    named = (
        c
        for c in candidates(table, response, settings)
        if c.kind == "numeric" and _is_survey_weight(c, table, designed)
    )
    if not (columns := [c for c in named if seen(c).min() >= 0 and np.ptp(seen(c))]):
        return None
    answered = ~response.missing
    best = min(columns, key=lambda c: (np.mean(c.values[answered] > 0) < 0.99, np.count_nonzero(c.values > 0)))
    return Guess(best.name, "weight")


def _qualifier(column: Column) -> str | None:
    """What a name that is a weight's says beside that: sampling, for sampling_weight or samplingwt."""
    name = "".join(lexicon.words(column.name))
    for word in sorted(of("weight"), key=len, reverse=True):
        if name.endswith(word) or name.startswith(word):
            return name.removesuffix(word) if name.endswith(word) else name.removeprefix(word)
    return "" if name == "w" else None


def _names_survey_weight(column: Column) -> bool:
    return _qualifier(column) in of("survey") or lexicon.is_just(column.name, "survey_weight")


def _names_replicate(column: Column) -> bool:
    return lexicon.is_just(column.name, "replicate_weight") and column.name[-1].isdigit()


def _is_survey_weight(column: Column, table: Table, designed: bool) -> bool:
    """A plain "weight" is a body's, unless it is scaled to average 1 or stands with strata and sampling units."""
    if _names_survey_weight(column):
        return not _names_replicate(column)
    qualifier = _qualifier(column)
    if column.unit or qualifier not in of("perhaps_survey") | {""} or not seen(column).mean() > 0:
        return False
    values = seen(column)
    bodily, people = (any(lexicon.mentions(c.name, topic) for c in table.columns) for topic in ("body", "interview"))
    spread = values.std() / values.mean()
    # Weights of things average 1 only by luck, which is rare when the mean is this close for their spread.
    scaled = abs(values.mean() - 1) < (0.0002 if bodily else 0.002) and spread > 0.1
    surveyed = qualifier and people and spread > 0.3 and not qualifier.startswith("fin")
    return bool(scaled or surveyed or (designed and (qualifier or (not bodily and spread > 0.3))))


def _names_a_tally(column: Column) -> bool:
    found = set(lexicon.words(column.name))
    return found <= of("tally", "frequency", "cases", "weight") | {"of", "no"} and bool(
        found & of("tally", "frequency", "cases")
    )


def _cells(table: Table, response: Column, settings: Modelling) -> Guess | None:
    """The column that says how many cases each row of a contingency table holds."""
    if len(table.columns) > _MOST_MARGINS:
        return None
    counts = [
        c for c in candidates(table, response, settings) if is_whole(c) and seen(c).max() > 1 and not counts_rows(c)
    ]
    for column in sorted(counts, key=lambda column: not _names_a_tally(column)):
        filled, named = filled_cells(column, table, response), _names_a_tally(column)
        if named and (filled >= 0.5 or (filled and lexicon.mentions(column.name, "frequency") and response.levels)):
            return Guess(column.name, "weight")
        if (
            filled >= CROSSED
            and len(np.unique(column.values)) > 2
            and not lexicon.mentions(column.name, "measure", "label")
        ):
            return Guess(column.name, "weight", "values")
        if named and filled:
            return Guess(column.name, "weight", certain=False)
    return None


def filled_cells(column: Column, table: Table, response: Column) -> float:
    """The share of a contingency table's cells that have a row, if the other columns make each row a different cell.

    A summary by group has one response for each combination of the rest, and a contingency table has several.
    """
    margins = [c for c in table.columns if c is not column and (c is response or not counts_rows(c))]
    if not 2 <= len(margins) <= _MOST_MARGINS or any(
        not c.levels and distinct(c, _MOST_CELL_VALUES) is None for c in margins
    ):
        return 0

    def cells(*columns: Column) -> int:
        return len(np.unique(group_keys(columns)))

    sizes = {other.name: cells(other) for other in margins}
    margins = [c for c in margins if c is response or sizes[c.name] < len(table)]
    rest = [other for other in margins if other is not response]
    if not rest or cells(*margins) < len(table) or cells(*rest) > 0.75 * len(table):
        return 0
    # A column that only regroups another adds no cells.
    rest.sort(key=lambda other: -sizes[other.name])
    crossed = [c for k, c in enumerate(rest) if all(cells(c, finer) > sizes[finer.name] for finer in rest[:k])]
    return len(table) / float(np.prod([float(sizes[other.name]) for other in (response, *crossed)]))
