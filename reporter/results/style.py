"""How the documents look."""

from typing import Literal

from pydantic import Field

from reporter.results.base import Part


class Logo(Part):
    """The picture itself, in base 64, so that no file is read when the result is rendered again."""

    format: Literal["png", "svg"]
    content: str = Field(pattern=r"^[A-Za-z0-9+/=]*$")


class Style(Part):
    """The house style, stored so that a result renders alike anywhere.

    `notes` has the analyst's own words by section, and `templates` the text of each template that overrides ours.
    `note_files` names the file of each note that is in Markdown.
    """

    title: str | None = None
    author: str | None = None
    logo: Logo | None = None
    accent: str = Field(default="#1f5c8b", pattern=r"^#[0-9a-fA-F]{6}$")
    paper: Literal["a4", "letter"] = "a4"
    locale: str | None = None
    language: Literal["en", "de", "fr", "es"] = "en"
    notes: dict[str, str] = {}
    note_files: dict[str, str] = {}
    audience: Literal["full", "summary"] = "full"
    templates: dict[str, str] = {}

    @property
    def effective_locale(self) -> str | None:
        """A language implies its locale, unless one is given."""
        return self.locale or (None if self.language == "en" else self.language)
