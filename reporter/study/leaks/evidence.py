"""What a search says about some columns."""

from dataclasses import dataclass, field

from pydantic import JsonValue


@dataclass(frozen=True)
class LeakEvidence:
    """`kind` is the code for how the columns give the response away. Unless `certain`, they are only suspects.

    `marks` holds the classes that the column picks out exactly.
    """

    kind: str
    certain: bool = True
    values: dict[str, JsonValue] = field(default_factory=dict)
    marks: tuple[int, ...] = ()
