"""Where a table comes from: a file, an http(s) URL or a database. Importing this module is cheap.

A location may hold ${NAME}, which is replaced from the environment only at the moment of connecting. Whatever is
shown or stored comes from `display`, and every message from a server or driver passes through `scrub`.
"""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from reporter.errors import InputError, Public

if TYPE_CHECKING:
    from reporter.settings import Reading

MASK = "***"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://")
_SQLITE = re.compile(r"(sqlite(?:\+\w+)?:///)([^?]+)(.*)")
_PARAMETER = re.compile(r"(?<=[?&])(?:([^=&]*)=)?([^&]+)")
_PLAIN_PARAMETERS = frozenset(
    {"format", "output", "type", "sheet", "gid", "year", "version", "raw", "dl", "download", "limit"}
    | {"host", "port", "sslmode", "driver", "charset", "mode"}
)


def is_remote(data: str) -> bool:
    """Whether `data` is a URL, or starts with a variable that may hold one, and is not a plain path."""
    return bool(_SCHEME.match(data) or _VARIABLE.match(data))


def is_database(data: str) -> bool:
    scheme = _SCHEME.match(expand(data)) if is_remote(data) else None
    return scheme is not None and scheme[1].lower() not in ("http", "https")


def _split(url: str) -> tuple[str, str, str]:
    """The scheme with its slashes, the credentials, and the rest. A typed password may itself hold @, / or ?."""
    scheme = _SCHEME.match(url)
    start = scheme.end() if scheme else 0
    rest = url[start:]
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    if url.startswith("sqlite"):
        end = 0
    elif url.lower().startswith("http") and not re.match(r"[^:@\[]*:(?!\d+$|\$\{\w+\}$)", authority):
        end = authority.rfind("@") + 1
    else:  # The last @ that is not in a parameter's value.
        end = re.sub(r"\?\w+=.*", "", rest).rfind("@") + 1
    return url[:start], rest[: max(0, end - 1)], rest[end:]


def _masked(text: str) -> str:
    return text if _VARIABLE.fullmatch(text) else MASK


def display(data: str) -> str:
    """The location as it may be shown: with typed passwords and tokens masked, and ${NAME} left as it is."""
    if not is_remote(data):
        return data
    scheme, credentials, rest = _split(data)
    user, colon, password = credentials.partition(":")
    if scheme.lower().startswith("http") and credentials:
        user = _masked(user)  # Services often take a token as the user's name.
    credentials = f"{user}{colon}{_masked(password) if colon else ''}@" if credentials else ""
    address, mark, query = rest.partition("?")

    def hide(match: re.Match[str]) -> str:
        plain = (match[1] or "").lower() in _PLAIN_PARAMETERS
        return match[0] if plain else match[0].removesuffix(match[2]) + _masked(match[2])

    return scheme + credentials + address.partition("#")[0] + _PARAMETER.sub(hide, mark + query)


def location(data: str) -> str:
    """The location as it may be stored: a file's name, or a URL's scheme and last part."""
    if not (url := re.match(_SCHEME.pattern + "([^?#]*)", data)):
        return PureWindowsPath(data).name or "."
    path = url[2].rpartition("@")[2].partition("/")[2]
    return f"{url[1]}://{'/' if url[1].startswith('sqlite') else '.../'}{PureWindowsPath(path).name}"


def expand(data: str) -> str:
    """The location with each ${NAME} filled in. Values in credentials and parameters are escaped."""

    def fill(text: str, escape: bool) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1] not in os.environ:
                raise InputError(f"the environment variable {match[1]} is not set.")
            return quote(os.environ[match[1]], safe="") if escape else os.environ[match[1]]

        return _VARIABLE.sub(value, text)

    scheme, credentials, rest = _split(data)
    if scheme.lower().startswith("http") and re.search("[/?#]", credentials):
        # It would be a guess which part is the host, and a wrong guess would send the password there.
        raise InputError(
            "its password or path holds @, /, ? or #. Percent-encode them, or give the password as ${NAME}."
        )
    address, mark, query = rest.partition("?")
    credentials = ":".join(fill(quote(unquote(part), safe="${}"), True) for part in credentials.split(":", 1))
    return scheme + credentials + "@" * bool(credentials) + fill(address, False) + mark + fill(query, True)


def scrub(message: str, data: str) -> str:
    """A message from a server or driver, without anything that `data` keeps secret."""
    secrets = {os.environ.get(name, "") for name in _VARIABLE.findall(data)}
    for url in (data, *secrets):
        scheme, credentials, rest = _split(url)
        user, _, password = credentials.partition(":")
        secrets |= {password, user if scheme.lower().startswith("http") else ""}
        secrets |= {m[2] for m in _PARAMETER.finditer(rest) if (m[1] or "").lower() not in _PLAIN_PARAMETERS}
    forms = {form for secret in secrets for form in (secret, unquote(secret), quote(secret, safe="")) if form}
    for form in sorted(forms, key=len, reverse=True):
        message = re.sub(re.escape(form) if len(form) > 3 else rf"(?<!\w){re.escape(form)}(?!\w)", MASK, message)
    return message


def name(reading: "Reading") -> str:
    """What a report calls the source: a file's name, or a database's with its table. Never a folder, host or secret."""
    data = reading.data or "data frame"
    if not is_remote(data):
        return Path(data).name
    address = _split(data)[2].partition("?")[0].partition("#")[0]
    last = _VARIABLE.sub(r"\1", unquote(PurePosixPath(address.partition("/")[2] or address).name))
    return f"{reading.table} in {last}" if reading.table else last


def stem(reading: "Reading") -> str:
    """The source's part of the default folder's name."""
    if reading.table or not reading.data:
        return reading.table or "data"
    if is_pattern(reading.data):
        fixed = (re.sub(r"[*?]", "", part).strip("-_. ") for part in reversed(Path(reading.data).with_suffix("").parts))
        return next(filter(None, fixed), "data")
    return Path(re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", name(reading), flags=re.IGNORECASE)).stem or "data"


def joined(reading: "Reading") -> dict[str, "Reading"]:
    """How to read each source of --with. Of a database, the table of that name is meant."""
    return {
        name: reading.for_other(data, table=name if is_database(data) else None)
        for name, data in reading.joined.items()
    }


def anchor(data: str, folder: Path) -> str:
    """The location with a relative path, also one to an SQLite file, taken from `folder`."""
    if (match := _SQLITE.fullmatch(data)) and not match[2].startswith(("${", ":memory:", "file:")):
        return f"{match[1]}{folder / Path(match[2]).expanduser()}{match[3]}"
    return data if is_remote(data) else str(folder / Path(data).expanduser())


def local_path(data: str) -> Path | None:
    """The file on this machine that holds the table, if one does."""
    location = expand(data) if is_remote(data) else data
    if match := _SQLITE.fullmatch(location):
        return Path(match[2])
    return None if _SCHEME.match(location) else Path(location).expanduser()


def is_pattern(data: str) -> bool:
    """Whether `data` stands for several files, as exports/*.csv does."""
    return not is_remote(data) and bool(re.search(r"[*?]", data)) and not Path(data).expanduser().exists()


def local_paths(data: str) -> list[Path]:
    """The files on this machine that hold the table, by name. A spreadsheet's lock files are none of them."""
    if not is_pattern(data):
        return list(filter(None, [local_path(data)]))
    pattern = str(Path(data).expanduser()).replace("[", "[[]")
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("~$"))


@contextmanager
def naming(data: str | None) -> Iterator[None]:
    """Begins the message of each InputError raised inside with the source that it is about."""
    try:
        yield
    except InputError as error:
        # A driver's own exception may quote the URL, so a remote source's error has no cause attached.
        cause = None if data and is_remote(data) else error.__cause__
        shown = display(data) if data else "the data frame"
        stored = f"Cannot read {location(shown)}{': ' if error.public else '.'}"
        raise InputError(Public(f"Cannot read {shown}: ", stored), *error.args) from cause
