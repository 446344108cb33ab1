"""Tables of the appendix."""

from pydantic import JsonValue

from reporter.render.tables import Names, ReportTable, col, label
from reporter.render.text import numbers

# These change how the report looks, and none of its numbers.
_LOOKS = ("title", "author", "logo", "accent", "paper", "notes", "audience", "template", "format")


def settings(names: Names) -> ReportTable:
    result = names.result
    chosen = result.provenance.settings
    rows = [(f"--{flag}", _text(value)) for flag, value in chosen.items() if flag not in ("data", *_LOOKS)]
    rows += [(names.model_title(key), _text(dict(m.parameters))) for key, m in result.models.items() if m.parameters]
    return ReportTable([col("appendix.setting_or_model"), col("common.value")], rows)


def _text(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} = {_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return label("common.yes" if value else "common.no")
    return numbers.exact(value, 4) if isinstance(value, float) else str(value)
