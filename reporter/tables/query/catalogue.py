"""The tables that a query may name: the file as `data`, each of its sheets, and each file of --with."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from reporter.errors import InputError
from reporter.results.data import Source
from reporter.settings import Reading
from reporter.tables.formats.dispatch import read_content, sheet_names
from reporter.tables.query.answer import Offered
from reporter.tables.raw import RawTable
from reporter.tables.sources import fetching, source
from reporter.tables.table import find_name, fold
from reporter.tables.types.coercion import with_unique_names

if TYPE_CHECKING:
    import pandas as pd

Reader = Callable[[Reading, "pd.DataFrame | None"], tuple[RawTable, Source]]


def offered(settings: Reading, frame: "pd.DataFrame | None", read_raw: Reader) -> tuple[dict[str, Offered], Source]:
    """The tables by name, and their source taken together. `read_raw` reads a source that is not one file."""
    whole, sheets, sha256 = _offer(settings.model_copy(update={"query": None}), frame, read_raw)
    if (own := find_name("data", sheets)) and not settings.sheet:
        whole = sheets[own]
    tables, digests = {"data": whole} | {name: read for name, read in sheets.items() if name != own}, [sha256]
    for name, reading in source.joined(settings).items():
        if fold(name) in map(fold, tables):
            raise InputError(f"there is already a table {name!r}. Give --with another name.")
        with _within(reading):
            whole, sheets, sha256 = _offer(reading, None, read_raw, name)
        tables[name] = partial(_read_within, reading, sheets.get(find_name(name, sheets) or "", whole))
        if len(sheets) > 1:
            tables |= {f"{name}_{sheet}": partial(_read_within, reading, read) for sheet, read in sheets.items()}
        digests.append(sha256)
    sha256 = fetching.combined(digests) if settings.joined else digests[0]
    return tables, Source(name=source.name(settings), format="query", sha256=sha256)


def _offer(
    settings: Reading, frame: "pd.DataFrame | None", read_raw: Reader, name: str | None = None
) -> tuple[Offered, dict[str, Offered], str]:
    """A source's own table, its sheets by name, and its fingerprint.

    Of several sheets, its own is the one that would be read without a query, or failing that the first.
    Of several objects or files in an archive, it is the one called `name`.
    """
    data = settings.data or ""
    if frame is not None or source.is_database(data) or source.is_pattern(data) or settings.table:
        raw, origin = read_raw(settings, frame)
        return lambda: raw, {}, origin.sha256
    content, charset = fetching.fetch(data, settings.timeout)

    @cache
    def read(**picked: str | None) -> RawTable:
        return with_unique_names(read_content(content, settings.model_copy(update=picked), charset))

    def own() -> RawTable:
        # The response may be a column that only the query makes.
        for picked in ({}, {"response": None}):
            with suppress(InputError):
                return read(**picked)
        first = settings.sheet or next(iter(sheets), None)
        return read(response=None, sheet=first, object=settings.object or name)

    sheets: dict[str, Offered] = {sheet: partial(read, sheet=sheet) for sheet in sheet_names(content)}
    return cache(own), sheets, hashlib.sha256(content).hexdigest()


@contextmanager
def _within(reading: Reading) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in {source.display(reading.data or '')} (--with), {error}") from None


def _read_within(reading: Reading, read: Offered) -> RawTable:
    with _within(reading):
        return read()
