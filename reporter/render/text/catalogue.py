"""Page 1's messages, from a gettext catalogue in templates/messages/ whose ids are the plan's codes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from markupsafe import Markup

from reporter.render.text import locales, markup
from reporter.render.text.packaged import TEMPLATES
from reporter.results.style import Style

SLOT = re.compile(r"\{(\w+)\}")

language: ContextVar[str] = ContextVar("language", default="en")


@contextmanager
def speaking(name: str) -> Iterator[None]:
    """Messages are in this language meanwhile."""
    token = language.set(name)
    try:
        yield
    finally:
        language.reset(token)


@contextmanager
def for_readers(style: Style) -> Iterator[None]:
    """The style's language and its locale together."""
    with speaking(style.language), locales.using(style.effective_locale):
        yield


def is_english() -> bool:
    return language.get() == "en"


@cache
def messages(language: str = "en") -> dict[str, tuple[str, ...]]:
    """Each code's singular form, and its plural if it has one."""
    from babel.messages.pofile import read_po

    with (TEMPLATES / "messages" / f"{language}.po").open("rb") as file:
        entries = [(entry.id, entry.string or "") for entry in read_po(file, abort_invalid=True) if entry.id]
    return {
        code if isinstance(code, str) else code[0]: (text,) if isinstance(text, str) else tuple(text)
        for code, text in entries
    }


def fill(code: str, slots: Mapping[str, object], plural: bool = False) -> Markup:
    """The message as Markdown. Whatever fills a slot is text, unless it is Markdown already.

    English stands in for a message that a translation lacks.
    """
    text = (messages(language.get()).get(code) or messages()[code])[-plural]
    return Markup(SLOT.sub(lambda found: markup.escape(slots[found[1]]), text))
