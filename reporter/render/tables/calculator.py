"""The calculator's worked cases."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, worded
from reporter.render.tables.description import Format
from reporter.render.text import numbers
from reporter.render.text.calculator import answer_names, shown
from reporter.results.calculator import Answer, Calculator


def worked_cases(names: Names, calculator: Calculator) -> ReportTable:
    cases = calculator.cases
    columns = [
        col("calculator.what"),
        *(ReportColumn(label("calculator.case", number=k + 1)) for k in range(len(cases))),
    ]
    rows = [
        (
            names.with_unit(own.name),
            *(own.levels[int(case.values[k])] if own.levels else _given(case.values[k]) for case in cases),
        )
        for k, own in enumerate(calculator.inputs)
    ]
    given = len(rows)
    rows += [
        (name, *(_answer(calculator, case.answers[k], column) for case, column in zip(cases, columns[1:], strict=True)))
        for k, name in enumerate(answer_names(names))
    ]
    return ReportTable(columns, rows, strong=list(range(given, len(rows))))


def _given(value: float) -> str:
    return worded(numbers.exact(value), value)


def _answer(calculator: Calculator, answer: Answer, case: ReportColumn) -> str:
    kind: Format = "percent" if calculator.chance_limits else "number"
    ends = {"common.lower": answer.lower, "common.upper": answer.upper}
    parts = [(col(key, kind, header=case.header), end) for key, end in ends.items()]
    return worded(shown(calculator, answer), answer.value, kind, parts)
