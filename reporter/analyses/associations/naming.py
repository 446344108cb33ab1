"""What names say about a column's part in a study. They order and qualify findings, and never change a number."""

from reporter.tables.types.naming import tokens, words

_TREATMENTS = frozenset("arm treatment treat trt treated intervention variant therapy drug regimen".split())  # noqa: SIM905
_CONTROLS = frozenset({"placebo", "control", "ctrl", "ctl", "sham", "untreated"})
_REFERENCES = _CONTROLS | {"standard", "usual", "none", "baseline"}
_LATER = frozenset("post after followup follow final end outcome discharge during".split())  # noqa: SIM905
_VISITS = frozenset("week wk month day visit".split())  # noqa: SIM905
_FIXED = frozenset({"age", "sex", "gender", "birth", "born", "race", "ethnicity"})
_EARLIER = _FIXED | frozenset({"baseline", "pre", "prior", "before", "initial", "severity", "stage", "history"})
_CODES = frozenset("sex gender group arm type class code yr year period half phase".split())  # noqa: SIM905


def is_treatment(name: str) -> bool:
    return not _TREATMENTS.isdisjoint(words(name)[-1:]) or words(name) in (["treatment", "group"], ["study", "group"])


def is_control(level: str) -> bool:
    return words(level)[0] in _CONTROLS


def is_reference(level: str) -> bool:
    return words(level)[0] in _REFERENCES


def is_measured_later(name: str) -> bool:
    """As in bp_week12 or score_post."""
    found = tokens(name)
    at_a_visit = len(found) > 2 and not _VISITS.isdisjoint(found[1:]) and any(t.isdigit() and int(t) for t in found)
    return at_a_visit or not _LATER.isdisjoint(found)


def is_fixed_beforehand(name: str) -> bool:
    return not _EARLIER.isdisjoint(words(name))


def is_month(name: str) -> bool:
    return words(name)[-1] in ("month", "mnth", "mon", "mo") or words(name) == ["month", "of", "year"]


def is_year(name: str) -> bool:
    return words(name) in (["year"], ["yr"])


def is_named_after(name: str, other: str) -> bool:
    """As age_group is after age."""
    return any(word.startswith(stem) for word in words(name) for stem in words(other) if len(stem) > 2)


def is_code(name: str) -> bool:
    """Whether 0 and 1 would stand for something other than no and yes."""
    return words(name)[-1] in _CODES
