"""The table as read, and the ledger of what was left out or filled."""

from typing import Literal

from reporter.results.base import ColumnKind, ColumnName, Level, Note, Number, Part

# No level, group or cell of fewer rows is named or summarised.
MIN_COUNT = 3


Role = Literal[
    "plain", "treatment", "outcome", "unit", "time", "weight", "exposure", "trials", "failures", "event", "start",
    "end", "identifier", "person",
]  # fmt: skip
Basis = Literal["flag", "dictionary", "values", "name"]


class Reading(Part):
    """What a column is, and what showed it. `name` means that the name suggested it and the values bore it out.

    A `doubtful` reading has a question.
    """

    role: Role = "plain"
    basis: Basis = "values"
    doubtful: bool = False

    @property
    def declared(self) -> Role | None:
        """The role, if the user gave it."""
        return self.role if self.basis in ("flag", "dictionary") else None


class Question(Part):
    """Something about `columns` that the analyst could settle. `flags` has one entry for each answer, and the first
    is the one that was taken. `code` is the role in doubt, or else levels, kind, event_level, which_ending or
    which_event.
    """

    columns: tuple[str, ...]
    flags: tuple[str, ...]
    code: str


class Source(Part):
    """Where the table came from. `name` never holds a secret or a folder."""

    name: str
    format: str
    sha256: str


class ColumnRecord(Part):
    """One column and its role. `reason` is the code for why it was excluded, and the last of `notes` has its values.

    `minimum`, `median` and `maximum` describe a number, or a date in days since 1970. In a stored result they are
    rounded, `levels` lacks the rare ones, and an excluded column has none of these. `pooled` says that the models saw
    the rare levels as one.
    """

    name: ColumnName
    kind: ColumnKind
    role: Literal["response", "predictor", "excluded"]
    reason: str | None = None
    levels: tuple[Level, ...] = ()
    missing: int = 0
    distinct: int = 0
    minimum: Number = None
    median: Number = None
    maximum: Number = None
    label: str | None = None
    unit: str | None = None
    description: str | None = None
    theme: str | None = None
    notes: tuple[Note, ...] = ()
    pooled: bool = False
    reading: Reading = Reading()

    @property
    def kind_in_file(self) -> ColumnKind:
        """Before numbers were read as levels, or dates as a duration."""
        if any(note.code == "time_between" for note in self.notes):
            return "date"
        return "numeric" if any(note.values.get("numbered") for note in self.notes) else self.kind


class Data(Part):
    """`rows_left_out` counts rows by the code for why; `row_noun` and its plural say what a row is."""

    source: Source
    rows_read: int
    rows_used: int
    columns: tuple[ColumnRecord, ...]
    rows_left_out: dict[str, int] = {}
    notes: tuple[Note, ...] = ()
    row_noun: str = "row"
    row_noun_plural: str = "rows"
    min_count: int = MIN_COUNT


class Inspection(Part):
    """What `reporter inspect --json` prints. `stand_ins` has, by column, the name behind each label."""

    data: Data
    questions: tuple[Question, ...] = ()
    stand_ins: dict[str, dict[str, str]] = {}
