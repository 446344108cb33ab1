"""Compressed files and archives, recognised by their first bytes and unpacked in memory."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.tables import limits

_CHUNK = 16 * 1024**2
_DOCUMENT = ("readme", "license", "licence", ".")
_DOCUMENT_SUFFIXES = (".md", ".pdf", ".html", ".doc", ".docx", ".png", ".jpg", ".names")


def _open_zstd(stream: io.BytesIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "zstd")


_OPENERS: dict[bytes | tuple[bytes, ...], tuple[str, Callable[[io.BytesIO], Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): ("bzip2", bz2.open),
    b"\xfd7zXZ\x00": ("xz", lzma.open),
    b"\x28\xb5\x2f\xfd": ("zstd", _open_zstd),
}


def decompress(content: bytes) -> bytes:
    """The content without its compression, if it has any."""
    for magic, (method, opener) in _OPENERS.items():
        if content.startswith(magic):
            try:
                return _read_within_limit(lambda: opener(io.BytesIO(content)), len(content))  # noqa: B023
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"its {method} compression is damaged or cut short ({error}).") from error
    return content


def _read_within_limit(open_stream: Callable[[], Any], packed: int) -> bytes:
    """Content that swells more than tables do is measured first, so that refusing it takes no memory."""
    with open_stream() as stream:
        usual = min(20 * packed + _CHUNK, limits.MAX_BYTES)
        content, size = io.BytesIO(), 0
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            limits.check_bytes(size, "unpacked, it is")
            if size <= usual:
                content.write(chunk)
    if size <= usual:
        return content.getvalue()
    with open_stream() as stream:
        return stream.read()


def open_archive(content: bytes) -> zipfile.ZipFile:
    """A zip archive whose declared sizes are within the limit; zipfile never unpacks more than is declared."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_bytes(sum(member.file_size for member in archive.infolist()), "unpacked, it is")
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def only_table(archive: zipfile.ZipFile, asked: str | None) -> tuple[bytes, Note]:
    """The one data file in an archive, or the one that `asked` names."""
    paths = [PurePosixPath(member.filename) for member in archive.infolist() if not member.is_dir()]
    tables = [path for path in paths if asked in (str(path), path.name)] or [
        path
        for path in paths
        if not path.name.lower().startswith(_DOCUMENT) and path.suffix.lower() not in _DOCUMENT_SUFFIXES
    ]
    if not tables:
        raise InputError("the archive holds no data file.")
    if len(tables) > 1:
        listed = ", ".join(repr(str(path)) for path in tables[:20])
        raise InputError(f"the archive holds several files: {listed}. Choose one with --object.")
    if archive.getinfo(str(tables[0])).flag_bits & 1:
        raise InputError("the archive has a password. Unpack it first.")
    return archive.read(str(tables[0])), Note(code="archive_member", values={"name": tables[0].name})
