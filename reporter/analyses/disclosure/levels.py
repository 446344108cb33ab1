"""Taking named levels, and every figure about one of them, out of all parts of a result."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from reporter.results.base import Part
from reporter.study.encodings.filling import OTHER_LEVEL

P = TypeVar("P", bound=Part)

# Parts say which variable they are about under one of these keys, and so do the parts inside them.
_SUBJECTS = ("variable", "name", "column")
_LISTS = ("levels", "other_levels", "landmarks")
_TERMS = ("aliased", "separated")


def without_levels(result: P, hidden: Mapping[str, set[str]]) -> P:
    """`hidden` has the levels by variable. An entry that is about one goes, and a mention of one reads "(other)"."""
    if not hidden:
        return result
    return type(result).model_validate(_Eraser(hidden).clean(result.model_dump(), set()))


def _named(value: Any, levels: set[str]) -> bool:
    return isinstance(value, str) and value in levels


def _listed(part: dict[str, Any], key: str) -> Sequence[Any]:
    """The same key may hold a count in another kind of part."""
    return part[key] if isinstance(part.get(key), tuple | list) else ()


class _Eraser:
    def __init__(self, hidden: Mapping[str, set[str]]) -> None:
        self.hidden = hidden
        self.terms = {variable + level for variable, levels in hidden.items() for level in levels}

    def clean(self, value: Any, levels: set[str]) -> Any:
        if isinstance(value, dict):
            return self._part(value, self._about(value, levels))
        if isinstance(value, tuple | list) and value and isinstance(value[0], dict | tuple | list):
            kept = [self.clean(item, levels) for item in value if not self._describes(item, levels)]
            return type(value)(kept)
        return value

    def _about(self, part: dict[str, Any], inherited: set[str]) -> set[str]:
        names = [*(part.get(key) for key in _SUBJECTS), *_listed(part, "columns")[:1]]
        name = next((name for name in names if isinstance(name, str)), None)
        return inherited if name is None else self.hidden.get(name, set())

    def _describes(self, item: Any, inherited: set[str]) -> bool:
        """A coefficient, a contrast or a check of a hidden level, or a comparison that has one as a side."""
        if not isinstance(item, dict) or not (levels := self._about(item, inherited)):
            return False
        inner = [item, item.get("values"), *_listed(item, "groups")]
        return any(isinstance(part, dict) and _named(part.get("level"), levels) for part in inner)

    def _part(self, part: dict[str, Any], levels: set[str]) -> dict[str, Any]:
        part = {key: self.clean(value, levels) for key, value in part.items()}
        for key in _TERMS:
            if terms := _listed(part, key):
                part[key] = [term for term in terms if not _named(term, self.terms)]
        if not levels:
            return part
        if _named(part.get("reference"), levels):
            part["reference"] = OTHER_LEVEL
            if "contrasts" in part:
                part |= {"contrasts": (), "reference_rows": None}
        if "all_levels" in part:
            pairs = [pair for pair in zip(part["levels"], part["counts"], strict=False) if pair[0] not in levels]
            if len(pairs) < len(part["levels"]):
                part |= {"levels": [p[0] for p in pairs], "counts": [p[1] for p in pairs], "all_levels": False}
            return part
        # Elsewhere levels are referred to by position, so they must keep their places.
        is_set = "other_levels" in part or "role" in part or ("change" in part and "count" in part)
        for key in _LISTS:
            if named := _listed(part, key):
                rest = [level for level in named if not _named(level, levels)]
                in_place = [OTHER_LEVEL if _named(level, levels) else level for level in named]
                part[key] = (rest or [OTHER_LEVEL] * ("role" not in part)) if is_set else in_place
        return part
