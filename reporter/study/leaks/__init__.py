"""Columns that give the response away. docs/methods/checks.md has the rules."""

from reporter.study.leaks.search import find_leaks as find_leaks
