"""From the appearance settings to the style that a result stores."""

from reporter.results.style import Style
from reporter.settings import Appearance


def style_from(settings: Appearance) -> Style:
    chosen = settings.model_dump(include={"title", "author", "accent", "paper", "notes", "audience"}, exclude_none=True)
    return Style(**chosen)
