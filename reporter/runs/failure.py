"""Any failure as one message and an exit code."""

import os
import traceback

from reporter.errors import InputError, ReporterError


def describe(error: Exception) -> str:
    if os.environ.get("REPORTER_DEBUG"):
        return "".join(traceback.format_exception(error))
    if isinstance(error, ReporterError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The analysis ran out of memory. Use a sample of the rows, fewer columns, or --jobs 1."
    return f"reporter failed unexpectedly ({type(error).__name__}: {error}). Set REPORTER_DEBUG=1 to see where."


def exit_code(error: Exception) -> int:
    return 2 if isinstance(error, InputError) else 1
