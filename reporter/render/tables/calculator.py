"""The calculator's worked cases."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text import numbers
from reporter.render.text.calculator import answer_names, shown
from reporter.results.calculator import Calculator


def worked_cases(names: Names, calculator: Calculator) -> ReportTable:
    cases = calculator.cases
    columns = [
        col("calculator.what"),
        *(ReportColumn(label("calculator.case", number=k + 1)) for k in range(len(cases))),
    ]
    rows = [
        (
            names.with_unit(own.name),
            *(own.levels[int(case.values[k])] if own.levels else numbers.exact(case.values[k]) for case in cases),
        )
        for k, own in enumerate(calculator.inputs)
    ]
    given = len(rows)
    rows += [
        (name, *(shown(calculator, case.answers[k]) for case in cases)) for k, name in enumerate(answer_names(names))
    ]
    return ReportTable(columns, rows, strong=list(range(given, len(rows))))
