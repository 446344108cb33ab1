"""The one pass that decides what each column is. Outside it and the readers, nothing judges a column by its name."""

from reporter.study.roles.screening import is_private

__all__ = ["is_private"]
