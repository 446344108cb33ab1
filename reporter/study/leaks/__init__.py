"""Columns that give the response away. docs/methods/checks.md has the rules."""
