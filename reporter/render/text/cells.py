"""The words in the cells of predictions.csv. All of it is plain text."""

from reporter.render.text import numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.results.result import Result


class CellWords:
    """A reason is a `state` and then an `effect`: "contract is Monthly" and ": +18 points"."""

    def __init__(self, result: Result) -> None:
        self.names = Names(result)
        self.of_chances = display(result).predicts != "number"

    def state(self, variable: str, value: float | str | None) -> str:
        if value is None:
            return label("predictions.reason.blank", name=self.names.label(variable))
        shown = value if isinstance(value, str) else self.names.amount(value, variable, "exact")
        return label("predictions.reason.value", name=self.names.label(variable), value=shown).replace("\u00a0", " ")

    def effect(self, size: float) -> str:
        sign = "+" if size > 0 else numbers.MINUS
        if self.of_chances:
            points = numbers.exact(100 * abs(size))
            return label(f"predictions.reason.{'point' if points == '1' else 'points'}", size=sign + points)
        amount = self.names.amount(abs(size), self.names.result.response.name, "exact")
        return label("predictions.reason.amount", size=sign + amount).replace("\u00a0", " ")

    def why_not(self, code: str, column: str) -> str:
        return label(f"predictions.why_not.{code}", name=self.names.label(column))
