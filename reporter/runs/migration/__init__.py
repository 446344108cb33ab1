"""From result.json at schema 1 to the present schema.

Each module here sees to one part of the result. Its `reshape(stored)` changes the parsed JSON in place, so that it
validates. Its `complete(result)` then returns the result with the verdicts that schema 1 did not store.
"""

import pkgutil
from importlib import import_module
from typing import Any

from reporter.results.result import SCHEMA_VERSION, Result


def migrate(stored: dict[str, Any]) -> Result:
    parts = [import_module(module.name) for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
    for part in parts:
        if hasattr(part, "reshape"):
            part.reshape(stored)
    result = Result.model_validate(stored | {"schema_version": SCHEMA_VERSION})
    for part in parts:
        if hasattr(part, "complete"):
            result = part.complete(result)
    return result
