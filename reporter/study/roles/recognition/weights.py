"""Frequency and survey weights, and a survey's strata and sampling units."""

import re
from dataclasses import dataclass

import numpy as np

from reporter.errors import InputError
from reporter.results.response import WeightKind
from reporter.settings import Modelling
from reporter.study.identity import group_keys
from reporter.study.roles.recognition.candidates import (
    candidates,
    is_whole,
    joined,
    named_numbers,
    seen,
    vocabulary,
    words,
)
from reporter.tables.table import Column, Table

# "Sample weight" and "final weight" are left out: a laboratory and a feeding trial have them too.
_SURVEY = re.compile(
    r"(sampling|survey|svy|design|probability|prob|post?strat\w*|raking|raked|expansion|analysis|respondent|p|ps|pw)"
    r"(weights?|wgt|wght|wt)|wt(int|mec|saf|dr\w*?)(\dyr|prp)|fnlwgt|perwt|hhwt|wtfinl|asecwt|wtss(all|nr|ps)?|llcpwt"
    r"|pspwght|anweight|dweight|pwgtp|wgtp|wtfa\w?|wfstuwt|totwgt|(weight|wgt|wt)(survey|sampling|design)"
)
_PERHAPS = re.compile(r"(sample|samp|final|fin|person|household|hh|case|pop|population)?(weights?|wgt|wght|wt|w)|pw")
_REPLICATE = re.compile(r"(rep(licate)?(weight|wgt|wt)p?|pwgtp|wgtp|wfsturwt|wt[im]rep)\d+")
_STRATA = vocabulary("stratum strata strat sdmvstra ststr vstrat stratumid strataid pstrat")
_PSUS = vocabulary("psu sdmvpsu vpsu psuid ppsu cluster clusterid")
_FREQUENCY = re.compile(r"freq|frequency|frequencies|fweight|freq(uency)?(weight|wt)")
_TALLY = re.compile(r"n|counts?|number|(n|num|numberof|noof)?(people|persons|respondents|students|patients|applicants)")
_ROW_LABELS = vocabulary("column1 unnamed0 rownames x id row index 1")
_MOST_CELL_VALUES = 30


@dataclass(frozen=True)
class WeightColumns:
    """`others` are further weights, for subsamples or replicates, which are no predictors either."""

    column: str
    kind: WeightKind
    strata: str | None = None
    psus: str | None = None
    others: tuple[str, ...] = ()


def find_weights(table: Table, response: Column, settings: Modelling, guess: bool) -> WeightColumns | None:
    """The weights that --weights names or, if `guess`, that names and values make plain."""
    free = candidates(table, response, settings, dropped=True)
    design = [next((c.name for c in free if joined(c) in names), None) for names in (_STRATA, _PSUS)]
    corrections = [c.name for c in free if joined(c) == "fpc"]
    designed = all(design) or bool(corrections)
    column: Column | None = None
    if settings.weights:
        column = named_numbers(table, settings.weights, "--weights", response)
    elif guess and settings.weights is None:
        sizes = [c for c in candidates(table, response, settings) if c.kind == "numeric" and seen(c).min() >= 0]
        surveyed = [c for c in sizes if np.ptp(seen(c)) and _is_survey_weight(c, table, designed)]
        tallies = (c for c in sizes if _counts_cells(c, table, response))
        column = _narrowest(surveyed, response) if surveyed else next(tallies, None)
    if column is None:
        if settings.weight_kind:
            raise InputError("--weight-kind needs a column of weights. Name it with --weights.")
        return None
    counting = is_whole(column) and any(name.fullmatch(joined(column)) for name in (_FREQUENCY, _TALLY))
    # Whole numbers under another name could be either. Survey weights claim no more than the rows show.
    if (settings.weight_kind or ("frequency" if counting else "survey")) == "frequency":
        return WeightColumns(column.name, "frequency")
    others = [c.name for c in free if c is not column and any(p.fullmatch(joined(c)) for p in (_SURVEY, _REPLICATE))]
    return WeightColumns(column.name, "survey", design[0], design[1], (*others, *corrections))


def _is_survey_weight(column: Column, table: Table, designed: bool) -> bool:
    """A plain "weight" is a body's, unless it is scaled to average 1 or stands with strata and sampling units."""
    if _SURVEY.fullmatch(joined(column)):
        return True
    if column.unit or not _PERHAPS.fullmatch(joined(column)):
        return False
    values = seen(column)
    bodily = any(words(other) & {"height", "length", "bmi"} for other in table.columns)
    spread = values.std() / values.mean()
    # Weights of things average 1 only by luck, which is rare when the mean is this close for their spread.
    scaled = abs(values.mean() - 1) < (0.0002 if bodily else 0.002) and spread > 0.1
    qualified = joined(column).startswith(("samp", "fin", "p", "h", "case"))
    people = any(
        words(other) & {"respondent", "household", "interview", "education", "vote"} for other in table.columns
    )
    surveyed = qualified and people and spread > 0.3 and not joined(column).startswith("fin")
    return bool(scaled or surveyed or (designed and (qualified or (not bodily and spread > 0.3))))


def _narrowest(columns: list[Column], response: Column) -> Column:
    """Surveys advise the weight of the smallest subsample that holds everyone with a response."""
    answered = ~response.missing
    return min(columns, key=lambda c: (np.mean(c.values[answered] > 0) < 0.99, np.count_nonzero(c.values > 0)))


def _counts_cells(column: Column, table: Table, response: Column) -> bool:
    """Whether each row is a different cell of a contingency table, and this column says how many are in it."""
    plain = bool(_FREQUENCY.fullmatch(joined(column)))
    if not (plain or _TALLY.fullmatch(joined(column))) or not is_whole(column) or seen(column).max() < 2:
        return False
    sizes = {other: len(np.unique(other.numbers())) for other in table.columns if other is not column}
    labels = [c for c, size in sizes.items() if size == len(table) and c is not response and joined(c) in _ROW_LABELS]
    margins = [other for other in sizes if other not in labels]
    if len(margins) < 2 or any(c.kind == "numeric" and sizes[c] > _MOST_CELL_VALUES for c in margins):
        return False
    # A summary by group has one response for each combination of the rest, and a contingency table has several.
    rest = len(np.unique(group_keys([other for other in margins if other is not response])))
    filled = len(table) / np.prod([float(sizes[other]) for other in margins])
    unique = len(np.unique(group_keys(margins))) == len(table)
    return unique and rest <= 0.75 * len(table) and (filled >= 0.5 or (plain and response.kind != "numeric"))
