"""What page 1 says from the result's own fields, beside its plan: cautions on findings, new rows, and `--where`."""

from collections.abc import Iterator
from dataclasses import dataclass

from reporter.render.text import markup, numbers
from reporter.render.text.groups import band_ends
from reporter.render.text.phrases import Phrases
from reporter.results.findings import Finding
from reporter.results.page import Caution, Columns, Measured
from reporter.results.predictions import Difference, PredictionSummary

_SIGNS = {"=": "is", "!=": "is_not", "<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
_MOST_NAMED = 2


@dataclass(frozen=True)
class Remarks:
    """Each is whole sentences in Markdown, or nothing."""

    phrases: Phrases

    def caution(self, caution: Caution) -> str:
        if caution.finding is None:
            return markup.join(map(self.phrases.sentence, caution.text), " ")
        result = self.phrases.names.result
        finding = result.findings[caution.finding]
        if finding.code == "new_rows_differ" and result.predictions:
            return _sentences(self._differences(result.predictions))
        return _sentences(self._reading(finding) if finding.code == "assumed_reading" else self._accuracy(finding))

    def coverage(self) -> str:
        """Which rows the report is about, if not all."""
        fill, notes = self.phrases.fill, self.phrases.names.result.data.notes
        conditions = [
            fill(
                f"condition.{_SIGNS[str(note.values['sign'])]}",
                column=self.phrases.name(note.columns[0]),
                level=fill("condition.withheld") if note.values["value"] is None else note.values["value"],
            )
            for note in notes
            if note.code == "where"
        ]
        return fill("note.where", conditions=self.phrases.listed(conditions)) if conditions else ""

    def new_rows(self) -> str:
        found = self.phrases.names.result.predictions
        if not found:
            return ""
        file = self.phrases.fill("new.file", found.rows != 1, file=markup.code("predictions.csv"))
        return _sentences([self.phrases.fill("new.opening"), *self._expected(found), *self._doubts(found), file])

    def expected(self, found: PredictionSummary) -> str:
        return _sentences(self._expected(found))

    def doubts(self, found: PredictionSummary) -> str:
        return _sentences(self._doubts(found))

    def _names(self, names: tuple[str, ...] | list[str]) -> str:
        shown = len(names) if len(names) <= _MOST_NAMED + 1 else _MOST_NAMED
        return self.phrases.say(Columns(names=tuple(names[:shown]), others=len(names) - shown))

    def _expected(self, found: PredictionSummary) -> Iterator[str]:
        if not found.totals:
            return
        fill, names = self.phrases.fill, self.phrases.names
        response, first, count = names.result.response, found.totals[0], found.rows - found.unpredicted
        if first.measure == "count":
            most = max(found.totals, key=lambda total: total.expected)
            figures = {key: numbers.count(getattr(most, key)) for key in ("expected", "lower", "upper")}
            cases = self.phrases.say(Measured(style="cases", level=most.level))
            yield fill("new.count", count != 1, count=count, cases=cases, **figures)
            if len(found.totals) > 1:
                yield fill("new.commonest")
            return
        lower, upper = names.amounts_apart(first.lower, first.upper, response.name)
        yield fill(
            f"new.{first.measure}",
            count != 1,
            count=count,
            response=self.phrases.name(response.name),
            expected=names.amount(first.expected, response.name),
            lower=lower,
            upper=upper,
            average=names.amount(found.totals[-1].expected, response.name),
        )
        if response.kind == "duration" and response.censoring:
            yield fill("new.horizon", time=names.amount(response.censoring.horizon, response.name, "exact"))

    def _doubts(self, found: PredictionSummary) -> Iterator[str]:
        fill = self.phrases.fill
        if self.phrases.names.result.models[found.model].traits.baseline:
            yield fill("new.guessed")
        elif differing := [own.column for own in found.differences if own.matters]:
            yield fill("new.doubt", columns=self._names(differing))
        elif found.many_flagged:
            yield fill("new.unlike", count=found.flagged)
        if found.unpredicted:
            yield fill("new.unpredicted", found.unpredicted != 1, count=found.unpredicted)

    def _differences(self, found: PredictionSummary) -> Iterator[str]:
        fill = self.phrases.fill
        yield from (self._difference(own, found.source) for own in found.differences[:_MOST_NAMED])
        if (more := len(found.differences) - _MOST_NAMED) > 0:
            yield fill("differs.more", more > 1, count=more)
        if not found.differences[0].matters:
            yield fill("differs.harmless")
        elif any(own.matters and own.way != "blank" for own in found.differences):
            yield fill("differs.check")
        else:
            yield fill("differs.rougher.wider" if found.widened.rows else "differs.rougher")

    def _difference(self, found: Difference, source: str) -> str:
        return self.phrases.fill(
            f"differs.{found.way}",
            file=markup.code(source),
            column=self.phrases.name(found.column),
            factor=numbers.rough(found.factor),
            share=numbers.percent(found.share),
            usual=numbers.percent(found.usual_share),
            level=found.level,
        )

    def _reading(self, finding: Finding) -> Iterator[str]:
        fill, values = self.phrases.fill, finding.model_dump()["values"]
        code, column = values["note"], self.phrases.name(finding.columns[0])
        if code == "decimal_assumed":
            mark, other = values["decimal"], "," if values["decimal"] == "." else "."
            flag = markup.code(f"--decimal {other}")
            yield fill("reading.decimal", column=column, small=f"1{mark}234", large=f"1{other}234", flag=flag)
        elif code == "date_order":
            order = values.get("order") or ("dmy" if values["day_first"] else "mdy")
            flag = markup.code(f"--date-order {'mdy' if order == 'dmy' else 'dmy'}")
            yield fill(f"reading.{order}", column=column)
            yield fill("reading.order", flag=flag)
        elif code == "century":
            yield fill("reading.century", column=column, first=str(values["latest"] - 99), last=str(values["latest"]))
        elif code in ("missing_code", "suspect_code"):
            flag = markup.code('--na ""' if code == "missing_code" else f"--na={values['value']}")
            yield fill(f"reading.{code}", column=column, value=values["value"], flag=flag)
        elif code in ("below_limit", "filled_down", "event_level"):
            yield fill(f"reading.{code}", column=column, level=values.get("event"), flag=markup.code("--na"))
        else:
            yield fill("reading.other", column=column)

    def _accuracy(self, finding: Finding) -> Iterator[str]:
        """The findings that bear only on predictions."""
        fill, names = self.phrases.fill, self.phrases.names
        result, values = names.result, finding.model_dump()["values"]
        response = self.phrases.name(result.response.name)
        if finding.code == "leak":
            kept = values["kept"]
            yield fill("trust.leak", len(kept) > 1, columns=self._names(kept), response=response)
        elif finding.code == "near_perfect":
            code = "trust.perfect.columns" if finding.columns else "trust.perfect"
            yield fill(code, response=response, columns=self._names(finding.columns))
        elif finding.code == "test_gap":
            ratio = values["ratio"]
            way = "times" if ratio >= 2 else "larger" if ratio > 1 else "smaller"
            yield fill(f"trust.gap.{way}", size=numbers.rough(ratio) if ratio >= 2 else numbers.percent(abs(ratio - 1)))
            yield fill("trust.gap.time" if ratio > 1 and result.validation.scheme == "time" else "trust.gap.plan")
        elif finding.code == "capped":
            end = "top" if values["end"] == "top" else "bottom" if values["value"] else "zero"
            value = names.amount(values["value"], result.response.name, "exact")
            yield fill(f"trust.capped.{end}", share=numbers.percent(values["share"]), response=response, value=value)
        elif result.task == "regression":
            ratio = numbers.rough(values["ratio"]) if values["ratio"] else "> 100"
            yield fill(
                "trust.errors", ratio=ratio, condition=self._subgroup(values), share=numbers.percent(values["share"])
            )
        else:
            shares = {key: numbers.percent(values[key]) for key in ("error", "others")}
            yield fill("trust.wrong", condition=self._subgroup(values), **shares)

    def _subgroup(self, values: dict) -> str:
        fill, name = self.phrases.fill, values["variable"]
        column = self.phrases.name(name)

        def amount(value: float | None) -> str:
            return self.phrases.names.amount(value, name, "exact")

        if "present" in values:
            return fill("condition.recorded" if values["present"] else "condition.missing", column=column)
        if "level" in values or "low" in values:
            return fill(
                "condition.is", column=column, level=values["level"] if "level" in values else amount(values["low"])
            )
        # Release 0.2 stored bands that hold their upper end.
        start, stop = (values["start"], values["stop"]) if "start" in values else (values["above"], values["high"])
        if "start" not in values and None in (start, stop):
            code, end = ("at_most", stop) if start is None else ("above", start)
            return fill(f"condition.{code}", column=column, level=amount(end))
        ends = band_ends(start, stop)
        return fill("condition.is", column=column, level=fill(f"band.{ends}", start=amount(start), stop=amount(stop)))


def _sentences(texts: Iterator[str] | list[str]) -> str:
    return markup.join(map(markup.sentence, texts), " ")
