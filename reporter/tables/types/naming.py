"""Splitting a name into its words. The lexicon has what they mean."""

import re


def tokens(name: str) -> list[str]:
    """The lower-case words and numbers of site_id, SiteID, "Site id" or utm1."""
    spaced = re.sub(r"(?<=[^\W\dA-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"\d+|[^\W\d_]+", spaced.casefold())


def words(name: str) -> list[str]:
    """The tokens that are not numbers; never empty."""
    return [token for token in tokens(name) if not token.isdigit()] or [""]
