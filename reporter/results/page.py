"""The plan of page 1: which messages it holds, and their figures as they will be printed. It holds no words."""

from typing import Annotated, Literal

from pydantic import Field

from reporter.results.associations import Form, Group
from reporter.results.base import ColumnName, Number, Part
from reporter.results.forecast import PeriodUnit
from reporter.results.trees import Condition


class Figure(Part):
    """A number that is rounded already, to `decimals`. A percentage or its points are out of 100.

    An `amount` is in the units of `column`, and a `value` is one of that column's own, such as a cut.
    """

    slot: Literal["figure"] = "figure"
    value: float
    decimals: int = 0
    style: Literal["amount", "value", "number", "percent", "points"] = "number"
    column: str | None = None
    signed: bool = False


class Columns(Part):
    """The names of columns, followed by the count of `others`. Unless `whole`, a long name is cut short."""

    slot: Literal["columns"] = "columns"
    names: tuple[str, ...]
    others: int = 0
    whole: bool = False


class Noun(Part):
    """What one or several of the units that `column` names are called."""

    slot: Literal["noun"] = "noun"
    column: str
    plural: bool = False


class Place(Part):
    """A group of the column `name`: a `label`, or a phrase that names the column (`first`) or need not."""

    slot: Literal["place"] = "place"
    name: ColumnName
    form: Form
    group: Group
    style: Literal["label", "first", "again", "bare", "named"] = "label"


class Period(Part):
    """A stretch of the time `column`: as a `label`, or as a phrase such as "in 1995"."""

    slot: Literal["period"] = "period"
    column: str
    start: float
    end: float
    unit: PeriodUnit
    is_date: bool
    phrase: bool = False


class Measured(Part):
    """What is measured: in `full` ("the churn rate"), as a `topic` ("churn"), as a topic that can rise (`rate`) or
    as a `label` ("churn rate"); the
    `cases` that have it, or the `target` of a prediction. `level` is a class of the response.
    """

    slot: Literal["measured"] = "measured"
    style: Literal["full", "topic", "rate", "label", "cases", "target"] = "full"
    level: str | None = None


class Quoted(Part):
    """A level, to be printed as it is."""

    slot: Literal["quoted"] = "quoted"
    text: str


class Conditions(Part):
    slot: Literal["conditions"] = "conditions"
    conditions: tuple[Condition, ...]


class Message(Part):
    """`code` names a whole sentence or phrase of the catalogue. A slot named `count` picks its plural form."""

    slot: Literal["message"] = "message"
    code: str
    slots: "dict[str, Slot]" = {}


Slot = Annotated[
    Figure | Columns | Noun | Place | Period | Measured | Quoted | Conditions | Message, Field(discriminator="slot")
]


class Bar(Part):
    """`lower` and `upper` are on the scale of `value`."""

    label: Slot
    value: Figure
    lower: Number = None
    upper: Number = None
    strong: bool = False


class Line(Part):
    """`lower` and `upper`, if given, bound a band around it."""

    label: Slot | None = None
    x: tuple[float, ...]
    y: tuple[Number, ...]
    lower: tuple[Number, ...] = ()
    upper: tuple[Number, ...] = ()
    strong: bool = False
    dashed: bool = False


class Chart(Part):
    """Bars or lines. Lines run over the positions of `ticks`, or else over time, and `title` leads their labels.

    `mark` is the time of a change.
    """

    bars: tuple[Bar, ...] = ()
    lines: tuple[Line, ...] = ()
    ticks: tuple[Slot, ...] = ()
    axis: Columns | None = None
    title: Slot | None = None
    mark: Number = None
    is_date: bool = False
    percent: bool = False
    wide: bool = False


class KeyFigure(Part):
    figure: Figure
    label: Message


class Caution(Part):
    """`finding` is the position in the result's findings of one that has words of its own, in place of `text`."""

    title: Message
    text: tuple[Message, ...] = ()
    finding: int | None = None


class Point(Part):
    """One finding: what was observed, then softer lines on how much of it holds. `name` is its association."""

    name: str | None = None
    heading: Message
    facts: tuple[Message, ...]
    qualifiers: tuple[Message, ...] = ()
    chart: Chart | None = None


class News(Part):
    """What changed since the last report: page 1's `summary`, which the terminal and the index share, and the rest."""

    summary: tuple[Message, ...]
    overview: tuple[Message, ...] = ()
    suspicion: tuple[Message, ...] = ()
    faults: tuple[Message, ...] = ()
    moves: tuple[Message, ...] = ()
    material: tuple[Message, ...] = ()
    minor: tuple[Message, ...] = ()


class Page(Part):
    """`title` is the answer. `scope` goes in the line under it, and `asides` are one line each after the points.

    `further` has the points that there was no room for, which the brief and the slides go on with.
    """

    opening: Literal["differences", "focus", "course", "forecast", "experiment", "change", "latest"]
    title: Message
    scope: tuple[Message, ...] = ()
    figures: tuple[KeyFigure, ...] = ()
    cautions: tuple[Caution, ...] = ()
    points: tuple[Point, ...] = ()
    asides: tuple[Message, ...] = ()
    prediction: Point | None = None
    footnotes: tuple[Message, ...] = ()
    further: tuple[Point, ...] = ()
    news: News | None = None
