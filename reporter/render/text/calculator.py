"""What the calculator's answers are called, and how they read. All of it is plain text."""

from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.results.calculator import Answer, Calculator


def answer_names(names: Names) -> list[str]:
    response = names.result.response
    if response.classes:
        classes = response.classes[1:] if response.kind == "binary" else response.classes
        return [label("calculator.chance", response=names.label(response.name), level=level) for level in classes]
    name = names.with_unit(response.name)
    if response.exposure and response.kind != "proportion":
        per = numbers.exact(response.exposure.per)
        return [label("calculator.rate", response=name, per=per, exposure=names.label(response.exposure.column))]
    if response.kind == "duration" and response.censoring:
        return [label("calculator.time", response=name, horizon=numbers.exact(response.censoring.horizon))]
    return [label("calculator.expected", response=name)]


def shown(calculator: Calculator, answer: Answer) -> str:
    style = numbers.chance if calculator.chance_limits else numbers.number
    return label("calculator.answer", value=style(answer.value), lower=style(answer.lower), upper=style(answer.upper))
