"""From any table to a statistics write-up. Importing this is cheap: the API loads when it is first used."""

from typing import TYPE_CHECKING, Any

from reporter.errors import InputError, ReporterError
from reporter.version import __version__

if TYPE_CHECKING:
    from reporter.api import Analysis, Built, analyze, build, load

__all__ = ["Analysis", "Built", "InputError", "ReporterError", "__version__", "analyze", "build", "load"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'reporter' has no attribute {name!r}")
    from reporter import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
