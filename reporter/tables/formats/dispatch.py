"""Which reader a file needs, judged by its content: extensions are often wrong."""

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables.formats.r_stream import is_r
from reporter.tables.raw import RawTable
from reporter.tables.sources import compression

_SAS = bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
_REFUSED = {
    b"%PDF": "it is a PDF, not a table. Export the table as CSV or Excel.",
    b"SQLite format 3": "it is an SQLite database. Give it as sqlite:///PATH, with --table or --query.",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "it is a Python pickle, which can run code and is never read. Save the table as Parquet or CSV."
    ),
}


def read_content(content: bytes, settings: Reading, charset: str | None = None) -> RawTable:
    """The table in a file's bytes, whose `charset` a server may have named. Readers are imported as they are needed."""
    try:
        return _read(compression.decompress(content), settings, charset)
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # The parsers of these formats raise all sorts on a damaged file.
        raise InputError(f"it is damaged or cut short ({type(error).__name__}: {str(error)[:200]}).") from error


def sheet_names(content: bytes) -> list[str]:
    """Those of a workbook, the visible ones first. Anything else has none, and `read_content` says what is damaged."""
    if not content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return []
    from reporter.tables.formats.spreadsheets import worksheets

    return worksheets(content)


def _read(content: bytes, settings: Reading, charset: str | None = None, unpack: bool = True) -> RawTable:
    for magic, problem in _REFUSED.items():
        if content.startswith(magic):  # type: ignore[arg-type]
            raise InputError(problem)
    archive = compression.open_archive(content) if content.startswith((b"PK\3\4", b"PK\5\6")) else None
    if archive and not compression.is_workbook(archive):
        if not unpack:
            raise InputError("it is an archive inside an archive. Unpack it first.")
        member, note = compression.only_table(archive, settings.object)
        return _read(compression.decompress(member), settings, unpack=False).noting(note)
    if archive or content.startswith(b"\xd0\xcf\x11\xe0"):
        from reporter.tables.formats.spreadsheets import read_workbook

        return read_workbook(content, archive, settings)
    if is_r(content):
        from reporter.tables.formats.r_files import read_r

        return read_r(content, settings)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        from reporter.tables.formats.arrow import read_arrow

        return read_arrow(content)
    if format := _statistical_format(content):
        from reporter.tables.formats.statistical import read_statistical

        return read_statistical(content, format, settings)
    from reporter.tables.formats.dialect import as_utf8, encoding_of

    encoding = settings.encoding or charset or encoding_of(content)
    raw = _read_text(as_utf8(content, encoding), settings)
    return raw.noting(Note(code="windows_text")) if encoding == "cp1252" and not (settings.encoding or charset) else raw


def _statistical_format(content: bytes) -> str | None:
    if content.startswith((b"$FL2", b"$FL3")):
        return "sav"
    old_stata = len(content) > 3 and 104 <= content[0] <= 115 and content[1] in (1, 2) and content[2] == 1
    if content.startswith(b"<stata_dta>") or old_stata:
        return "dta"
    if content.startswith(b"HEADER RECORD*******LIB"):
        return "xport"
    return "sas7bdat" if content[12:32] == _SAS else None


def _read_text(text: bytes, settings: Reading) -> RawTable:
    from reporter.tables.formats.json_files import is_json, read_json

    if not text or text.isspace():
        raise InputError("it is empty.")
    if (zero := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, zero) + 1
        raise InputError(f"line {line} holds a zero byte, so it is damaged, in no known format, or needs --encoding.")
    if text.startswith(b"```"):  # Pasted from Markdown. Blanking the fence keeps the line numbers.
        text = text[text.find(b"\n") :].rstrip().removesuffix(b"```")
    if text[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table")):
        raise InputError("it is a web page or XML, not a table. Export the table as CSV or Excel.")
    if is_json(text[:10_000].decode(errors="ignore")):
        return read_json(text.decode(), settings)
    from reporter.tables.formats.delimited import read_delimited

    return read_delimited(text, settings)
