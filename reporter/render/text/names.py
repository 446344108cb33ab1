"""What columns, rows, models and metrics are called. All of it is plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from reporter.render.text import locales, numbers
from reporter.render.text.labels import label, labels
from reporter.render.text.markup import one_line
from reporter.render.text.packaged import TEMPLATES
from reporter.results.data import Data
from reporter.results.model import Traits
from reporter.results.result import Result

MODELS = tuple(path.name.removesuffix(".md.j2") for path in (TEMPLATES / "models").glob("*.md.j2"))
# A currency's sign, as in "US$", and what may follow the number: "£3.2m", "€40 per hour".
_MONEY = re.compile(r"([A-Z]{0,2}[$£¥\u20a0-\u20bf])((?:k|m|bn)?(?:[ /]\D.*)?)")


def _as_words(name: str) -> str:
    """Capitals stay in an abbreviation, and in a name that was typed with spaces but for its first."""
    if " " in name.strip():
        return re.sub(r"^[A-Z](?=[a-z]+ [^A-Z]*$)", lambda first: first[0].lower(), name.strip())
    # Where an abbreviation ends cannot be told in DJIAch or GDPperCapita.
    if re.search(r"[A-Z]{2}[a-z]", name) and name.isalnum():
        return name
    spaced = re.sub(r"(?<=[A-Za-z][a-z]|[a-z]\d)(?=[A-Z][A-Za-z])", " ", name)
    parts = [part for part in re.split(r"[_ ]+|(?<!\d)\.|\.(?!\d)", spaced) if part]
    return (
        " ".join(
            part.lower()
            if re.fullmatch(r"[A-Z][a-z]{2,}\d*", part) or (at and part.istitle() and part[1:].isalpha())
            else part
            for at, part in enumerate(parts)
        )
        or name
    )


class Names:
    """The vocabulary of one result. `data` alone is enough for columns and rows, as before any fitting."""

    def __init__(self, result: Result | None = None, data: Data | None = None) -> None:
        self._result = result
        data = result.data if result else data
        self.columns = {column.name: column for column in data.columns} if data else {}
        self.row = data.row_noun if data else "row"
        self.rows = data.row_noun_plural if data else "rows"

    @property
    def result(self) -> Result:
        if self._result is None:
            raise LookupError("This template needs a result.")
        return self._result

    @property
    def guessing(self) -> str:
        """What the baseline does, as it reads after "better than"."""
        return label("forecast.yardstick" if self._result and self._result.forecast else "forecast.guessing")

    def label(self, name: str) -> str:
        """The dictionary's label, or else the name. A calendar part such as "visit (month)" takes its column's."""
        if column := self.columns.get(name):
            return one_line(column.label or name)
        part = re.fullmatch(r"(.*)( \([^()]*\))", name, re.DOTALL)
        return self.label(part[1]) + part[2] if part and part[1] in self.columns else one_line(name)

    def words(self, name: str) -> str:
        """The label, or else the name as words: "internet service" for InternetService, unless two would read alike."""
        return name.rpartition(" (")[2][:-1] if self.is_part(name) else self._worded.get(name, one_line(name))

    def is_part(self, name: str) -> bool:
        """Whether it is a part of a column, such as "visit (month)"."""
        part = re.fullmatch(r"(.*) \([^(),]*\)", name, re.DOTALL)
        return bool(part and part[1] in self.columns and name not in self.columns)

    @cached_property
    def _worded(self) -> dict[str, str]:
        worded = {name: one_line(column.label or _as_words(name)) for name, column in self.columns.items()}
        uses = Counter(worded.values())
        return {name: text if uses[text] == 1 else self.label(name) for name, text in worded.items()}

    def is_plural(self, name: str) -> bool:
        """By the noun that the name is about: "hours" in "hours to resolve"."""
        head = re.split(r" (?:to|of|per|in|at|on|for|by) | ?\(", self.words(name))[0]
        return bool(re.search(r"\b[a-z]{2,}[a-hj-rtv-z](?<![aiu])s$", head))

    def unit(self, name: str) -> str:
        column = self.columns.get(name)
        return one_line(column.unit or "") if column else ""

    def with_unit(self, name: str) -> str:
        """ "mean annual temperature (°C)"."""
        return f"{self.label(name)} ({self.unit(name)})" if self.unit(name) else self.label(name)

    def amount(self, value: float | None, name: str, style: str = "number") -> str:
        """A value of a column with its unit, as "4.80 °C". For a date column, days since 1970 become the date."""
        return self.in_units(numbers.FORMATS[style](value), value, name)

    def amounts_apart(self, first: float, second: float, name: str) -> tuple[str, str]:
        """Two amounts, with enough digits to differ."""
        texts = numbers.apart(first, second)
        return self.in_units(texts[0], first, name), self.in_units(texts[1], second, name)

    def along(self, value: float, name: str, grid: Sequence[float]) -> str:
        """A place on a predictor's axis: to about 1% of the range of `grid`, and never rounded to zero."""
        reach = max(grid) - min(grid)
        rounded = round(value, numbers.decimals_for(reach / 3, 2)) if reach else value
        return self.in_units(numbers.exact(rounded, 12) if rounded else numbers.exact(value, 2), value, name)

    def amounts_between(self, limits: Any, name: str) -> str:
        """A range that follows an amount, and so repeats no unit but a currency's sign: "£3,500 to £4,500"."""
        ends = limits.lower, limits.upper
        return numbers.between(*self.amounts_apart(*ends, name)) if self.is_money(name) else numbers.span(ends)

    def is_money(self, name: str) -> bool:
        return bool(_MONEY.fullmatch(self.unit(name)))

    def in_units(self, text: str, value: float | None, name: str) -> str:
        """`text`, which is `value` in figures, with the column's unit."""
        column = self.columns.get(name)
        if column and column.kind == "date":
            return numbers.date(value)
        unit = self.unit(name) if numbers.is_defined(value) else ""
        if money := _MONEY.fullmatch(unit):
            size = text.removeprefix(numbers.MINUS)
            return text.removesuffix(size) + locales.money(size, money[1]) + money[2]
        return locales.percentage(text) if unit == "%" else text + (unit if unit in ("", "°") else f"\u00a0{unit}")

    def counted(self, rows: int) -> str:
        """ "1,994 streams"."""
        return numbers.counted(rows, self.row, self.rows)

    def model(self, key: str) -> str:
        """A singular noun that reads after "the". A user's estimator, or a model of another run, goes by its key."""
        traits = self._traits(key)
        if not traits.title:
            return f"{one_line(key)} model"
        return traits.titles.get(self.result.response.kind) or traits.titles.get(self.result.task, traits.title)

    def model_title(self, key: str) -> str:
        """For headings, tables and figures: "Random forest", "Boosting"."""
        name = self.model(key).removesuffix(" model")
        return name[0].upper() + name[1:] if self._traits(key).title else name

    def _traits(self, key: str) -> Traits:
        model = self._result.models.get(key) if self._result else None
        return model.traits if model else Traits()

    def metric(self, key: str) -> str:
        return labels("metrics.name").get(key, key.replace("_", " "))
