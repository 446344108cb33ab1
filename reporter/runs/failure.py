"""Any failure as one message and an exit code."""

import os
import traceback

from reporter.errors import InputError, ReporterError

_MEMORY = "The analysis ran out of memory. Use a sample of the rows, fewer columns, or --jobs 1."


def describe(error: Exception) -> str:
    if os.environ.get("REPORTER_DEBUG"):
        return "".join(traceback.format_exception(error))
    if isinstance(error, ReporterError):
        return str(error)
    if isinstance(error, MemoryError):
        return _MEMORY
    return f"reporter failed unexpectedly ({type(error).__name__}: {error}). Set REPORTER_DEBUG=1 to see where."


def for_pages(error: Exception) -> str:
    """What a page may say of it."""
    if isinstance(error, ReporterError):
        cause = "The data or the settings need attention." if isinstance(error, InputError) else "The run was stopped."
        return error.public or f"{cause} The run's own output has the details."
    return _MEMORY if isinstance(error, MemoryError) else f"reporter failed unexpectedly ({type(error).__name__})."


def exit_code(error: Exception) -> int:
    return 2 if isinstance(error, InputError) else 1
