"""A dictionary's words for a result that is fitted already."""

from pathlib import Path

from reporter.errors import InputError, suggestion
from reporter.results.data import ColumnRecord
from reporter.results.result import Result
from reporter.tables.dictionary import plural, read_dictionary
from reporter.tables.table import find_name

_WORDS = ("label", "unit", "description")


def relabelled(result: Result, path: Path) -> tuple[Result, tuple[str, ...]]:
    """The result with the dictionary's labels, units, descriptions and name for a row, and any warning.

    Its levels, reference levels and themes change what is fitted, so they are left for a build.
    """
    dictionary, data = read_dictionary(path), result.data
    columns = {column.name: column for column in data.columns}
    entries = {name: fields for typed, fields in dictionary.entries.items() if (name := find_name(typed, columns))}
    if dictionary.entries and not entries:
        hint = suggestion(next(iter(dictionary.entries)), columns)
        raise InputError(f"The dictionary names no column of {data.source.name}.{hint}")
    for name, fields in entries.items():
        columns[name] = columns[name].model_copy(update={key: fields[key] for key in _WORDS if key in fields})
    changes: dict[str, object] = {"columns": tuple(columns.values())}
    if dictionary.row:
        changes |= {"row_noun": dictionary.row, "row_noun_plural": dictionary.rows or plural(dictionary.row)}
    provenance = result.provenance.model_copy(
        update={"settings": result.provenance.settings | {"dictionary": path.name}}
    )
    unmet = [repr(name) for name, fields in entries.items() if _needs_fit(columns[name], fields)]
    warning = f"The dictionary's levels, reference or theme for {', '.join(unmet[:5])} need a new `reporter build`."
    update = {"data": data.model_copy(update=changes), "provenance": provenance}
    return result.model_copy(update=update), (warning,) if unmet else ()


def _needs_fit(column: ColumnRecord, fields: dict) -> bool:
    if column.role == "excluded":
        return False
    levels = fields.get("levels", {})
    renamed = any(
        code != label and (code in column.levels or column.kind == "numeric") for code, label in levels.items()
    )
    reference = levels.get(fields.get("reference"), fields.get("reference"))
    return renamed or fields.get("theme", column.theme) != column.theme or reference not in (None, *column.levels[:1])
