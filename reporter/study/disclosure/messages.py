"""Errors and locations as they may be stored. On the analyst's own terminal they are shown whole."""

import re
from collections.abc import Collection
from pathlib import PureWindowsPath

_URL = re.compile(r"([A-Za-z][\w+.-]+)://([^?#]*)", re.DOTALL)
_LOCATION = re.compile(r"[A-Za-z][\w+.-]+://\S*[^\s.,:;)]|(?<![\w…/])(?:[A-Za-z]:|[\w.~-]*)(?:[/\\][^\s/\\:,;'\"]+)+")
_QUOTED = re.compile(r"""(?<!\w)(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|“([^”]*)”)""")
_EXAMPLE = re.compile(r"\b(such as|always|of size) [-+]?\d[\d.,]*\d?(?:e[-+]?\d+)?(?<![.,])")
_UNREAD = re.compile(r"Cannot read (.*?): (.*)", re.DOTALL)
_UNEXPECTED = re.compile(r"(reporter failed unexpectedly \(\w+):.*", re.DOTALL)


def location(text: str) -> str:
    """A file's name, or a URL's scheme and last part."""
    if not (url := _URL.match(text)):
        return PureWindowsPath(text).name or "."
    path = url[2].rpartition("@")[2].partition("/")[2]
    return f"{url[1]}://{'/' if url[1].startswith('sqlite') else '.../'}{PureWindowsPath(path).name}"


def without_cells(message: str, names: Collection[str]) -> str:
    """The first line of a message, without folders, hosts, examples, or quoted text that is not one of `names`.

    What a reader, a driver or a crash goes on to say may quote anything in any way, so that part is left off.
    """
    if message.startswith("Traceback"):
        return "reporter failed unexpectedly."
    if unread := _UNREAD.search(message):
        plain = "://" not in unread[1] and "$" not in unread[1] and re.fullmatch(r"[A-Za-z][a-z ,]*\.?", unread[2])
        return f"Cannot read {location(unread[1])}" + (f": {unread[2]}" if plain else ".")
    message = _UNEXPECTED.sub(r"\1).", message).partition("\n")[0]
    pieces, end = [], 0
    for quoted in _QUOTED.finditer(message):
        known = (quoted[1] or quoted[2] or quoted[3]) in names
        pieces += [_unquoted(message[end : quoted.start()]), quoted[0] if known else "'…'"]
        end = quoted.end()
    return "".join(pieces) + _unquoted(message[end:])


def _unquoted(text: str) -> str:
    return _EXAMPLE.sub(r"\1 …", _LOCATION.sub(lambda found: location(found[0]), text))
