"""What would change a decision about this page, and what it leaves out. Everything else is in the appendix's checks."""

from collections.abc import Collection, Iterator

from reporter.analyses.page.differences import Difference
from reporter.analyses.page.forecast import unfinished
from reporter.analyses.page.news import suspicion
from reporter.analyses.page.slots import association, column, columns, message, overall_of, percent, place, rounded
from reporter.results.findings import Finding
from reporter.results.page import Caution, Message, Noun, Quoted, Slot
from reporter.results.result import Result

MOST_CAUTIONS = 2
# These say for themselves what is wrong.
_WORDED = {
    "new_rows_differ": "caution.new_rows",
    "assumed_reading": "caution.reading",
}
# These bear only on predictions.
_OF_PREDICTIONS = ("near_perfect", "test_gap", "subgroup", "capped")
# Signs that a column was worked out from the response. Merely predicting it well is none.
_MADE_FROM_RESPONSE = ("binned", "grouped", "missingness", "times", "over", "near_product")
# A leak is worth a line if a reader might look for the column among the findings.
_FORMULAS = (
    "parts",
    "derived",
    "times",
    "over",
    "sum",
    "cut_sum",
    "mean",
    "maximum",
    "minimum",
    "difference",
    "product",
    "near_product",
    "ratio",
    "formula",
)


def cautions(result: Result, featured: Collection[str]) -> list[Caution]:
    """The gravest first."""
    shown = {result.response.name, *featured, *(a.column for a in result.associations if a.name in featured)}
    critical = [(at, finding) for at, finding in enumerate(result.findings) if finding.severity == "critical"]
    critical.sort(key=lambda pair: pair[1].code != "suspect_update")
    found = [_caution(result, at, finding, shown) for at, finding in critical]
    if any(own.reason == "row_order" for own in result.data.columns):
        found.append(Caution(title=message("caution.serial"), text=[message("caution.serial.order")]))
    elif result.explanatory and result.explanatory.is_serial and result.explanatory.named:
        found.append(Caution(title=message("caution.serial"), text=[message("caution.serial.text")]))
    return [caution for caution in found if caution][:MOST_CAUTIONS]


def _caution(result: Result, at: int, finding: Finding, shown: set[str]) -> Caution | None:
    code, values, named = (
        finding.code,
        finding.model_dump()["values"],
        [name for name in finding.columns if name in shown],
    )
    response = column(result.response.name)
    if code == "suspect_update" and result.changes:
        return suspicion(result.changes)
    if code == "partial_period":
        return unfinished(finding)
    if code in _WORDED:
        return Caution(title=message(_WORDED[code]), finding=at) if named or code != "assumed_reading" else None
    if (code in _OF_PREDICTIONS and result.predictions) or (code == "leak" and values.get("kept")):
        return Caution(title=message("caution.predictions"), finding=at)
    if code == "extreme_value" and named:
        rows = next((own["rows"] for own in values["each"] if own["column"] == named[0]), values["rows"])
        text = message(f"caution.extreme.{values['role']}", count=len(rows), column=column(named[0]))
        return Caution(
            title=message(
                "caution.rows", count=len(rows), first=rounded(rows[0], "value", decimals=0), others=len(rows) - 1
            ),
            text=[text],
        )
    if (
        code == "influential_row"
        and named
        and not (result.explanatory and result.explanatory.pair and not result.drivers)
    ):
        return _influential(result, finding)
    if code == "contrary_rows" and named:
        slots: dict[str, Slot] = {"column": column(named[0]), "response": response}
        text = message(f"caution.contrary.{'high' if values['high'] else 'low'}", **slots)
        return Caution(title=message("caution.contrary", size=values["rows"]), text=[text])
    if code == "few_units" and named:
        units = Noun(column=values["by"][-1], plural=True)
        text = message(
            "caution.few_units.text", columns=columns(named, 2), count=len(named), unit=Noun(column=values["by"][-1])
        )
        return Caution(title=message("caution.few_units", size=values["units"], units=units), text=[text])
    # A number's gaps that only lean to one end are those of a question that did not apply, as hours do without a job.
    unasked = values.get("kind") == "missingness" and not result.response.classes
    if code == "suspect" and named and values.get("kind") in _MADE_FROM_RESPONSE and not unasked:
        text = message("caution.suspect.text", column=column(named[0]), response=response)
        return Caution(title=message("caution.check", column=column(named[0])), text=[text])
    if code == "stacked_measures":
        slots = {"response": response, "column": column(finding.columns[0])}
        text = message("caution.stacked.text", count=values["others"], **slots)
        return Caution(title=message("caution.stacked", level=Quoted(text=values["level"])), text=[text])
    if code == "total_rows":
        text = message("caution.totals.text", count=values["rows"], columns=columns(finding.columns, 2))
        return Caution(title=message("caution.totals"), text=[text])
    if code == "rows_lost":
        reason = "no_response" if values["reason"] == "no_response" else "other"
        text = message(f"caution.rows_lost.{reason}", share=percent(values["share"]), response=response)
        return Caution(title=message("caution.rows_lost"), text=[text])
    return None


def _influential(result: Result, finding: Finding) -> Caution | None:
    found, values = association(result, finding.columns[0]), finding.model_dump()["values"]
    if not found:
        return None
    told, group = Difference(result, found), found.groups[values["side"]]
    figure = told.figure(group)
    without = rounded(told.scale.shown(values["without"]), told.scale.style, told.scale.name, figure.decimals)
    if abs(values["without"] - (group.observed or 0)) < (overall_of(result).margin or 0):
        return None
    text = [
        message(
            "caution.influential.high" if values["high"] else "caution.influential.low",
            row_number=rounded(values["row"], "value", decimals=0),
            response=column(result.response.name),
            place=place(found, group, "first"),
        ),
        message("caution.influential.without", without=without, figure=figure),
    ]
    return Caution(title=message("caution.influential"), text=text)


def left_out(result: Result) -> Iterator[Message]:
    """One line for the columns that would have led the page, had they not been the response in another form."""
    leaks = [
        f for f in result.findings if f.code == "leak" and not f.values.get("kept") and f.values.get("kind") != "order"
    ]
    names = list(dict.fromkeys(name for finding in leaks for name in finding.columns))
    outcomes = [c.name for c in result.data.columns if c.reason == "outcome"]
    response = column(result.response.name)
    logarithm = result.explanatory.logarithm if result.explanatory else None
    names = [name for name in names if not logarithm or name != logarithm.of]
    kinds = {str(finding.values.get("kind")) for finding in leaks}
    why = "outcome" if set(outcomes) - set(names) else "formula" if kinds.issubset(_FORMULAS) else "gives_away"
    if names := list(dict.fromkeys([*names, *outcomes])):
        yield message(f"aside.left_out.{why}", columns=columns(names, 3), count=len(names), response=response)
