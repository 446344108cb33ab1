"""How yes-or-no columns read in a sentence: "the share that died", "the churn rate", "with overtime"."""

from dataclasses import dataclass
from typing import Literal

from reporter.render.text.catalogue import fill
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.results.associations import Form, Group
from reporter.tables.types.naming import words

_LONGEST_NOUN = 2  # words


@dataclass(frozen=True)
class Event:
    """A class of the response. `text` is a verb's phrase, the noun or participle that names the column, or a level.

    An `answer` is a level that means nothing without the column's name, such as yes or 3.
    """

    form: Literal["verb", "participle", "noun", "answer", "level"]
    text: str


def _among(topic: str, *found: str) -> bool:
    return not set(label(f"answers.{topic}").split()).isdisjoint(text.lower() for text in found)


def _is_yes_no(name: str, levels: tuple[str, ...]) -> bool:
    both = len(levels) == 2 and _among("yes", *levels) and _among("no", *levels)
    return both and not _among("coded", words(name)[-1])


def event(names: Names, level: str | None = None) -> Event:
    """By default the event of two classes. A dictionary names it by the column's label, or by the level's."""
    response = names.result.response
    level = str(response.event) if level is None else level
    if not _is_yes_no(response.name, response.classes):
        if _among("verbs", words(level)[0]):
            return Event("verb", level[0].lower() + level[1:])
        return Event("level" if level[2:] and level[0].isalpha() else "answer", level)
    name, is_yes = names.label(response.name), _among("yes", level)
    parts = words(name)
    if is_yes and _among("verbs", parts[0]):
        return Event("verb", name[0].lower() + name[1:] if " " in name else " ".join(parts))
    if (
        is_yes
        and name[2:]
        and len(parts) <= _LONGEST_NOUN
        and not _among("vague", *parts)
        and not _among("states", *parts)
    ):
        return Event("participle" if parts[-1].endswith("ed") else "noun", name)
    return Event("answer", level if level.isdigit() else str(fill("answer.yes" if is_yes else "answer.no", {})))


def answer(names: Names, name: str, form: Form, group: Group) -> bool | None:
    """Whether this is the yes of a yes-or-no column, and None for any other column."""
    if form == "flag":
        return bool(group.value)
    column = names.columns.get(name)
    return _among("yes", group.level or "") if column and _is_yes_no(name, column.levels) else None


def is_ambiguous(names: Names, name: str) -> bool:
    """Whether a column's levels cannot stand for it, since the response has some of them too."""
    return not set(names.columns[name].levels).isdisjoint(names.result.response.classes)


def ends_in_death(names: Names) -> bool:
    """Whether the event of a duration is a death: by its level, or by the name of a flag that is on for it."""
    censoring = names.result.response.censoring
    if not censoring or not censoring.column or not censoring.event:
        return False
    flagged = _among("yes", censoring.event) and _among("death", *words(names.label(censoring.column)))
    return flagged or _among("death", censoring.event)


def is_average(names: Names, name: str) -> bool:
    return _among("averaged", words(names.label(name))[0])


def reading(names: Names, name: str) -> Literal["state", "had", "unknown"]:
    """Whether a row is such a column, as with smoker, or has it, as with online security. One word may be either."""
    parts = words(names.label(name))
    if len(parts) == 1 and (_among("states", *parts) or _among("verbs", *parts) or parts[0].endswith("ed")):
        return "state"
    if name in names.columns and names.columns[name].reading.role == "treatment":
        return "had"
    describes = _among("states", *parts) or _among("verbs", parts[0]) or parts[-1].endswith("ed")
    return "had" if len(parts) > 1 and not describes and min(map(len, parts)) > 2 else "unknown"
