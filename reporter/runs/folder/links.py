"""The bar at the top of a published page: links to its index, overview and earlier runs, or word that it is old.

The bar is put in as the page is published, so it changes with the folder and needs no new rendering. A page opened
from a disk cannot ask what lies beside it. So each link carries a checksum of the names of the folders that it climbs
out of, and shows only while the page is still in folders of those names.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from reporter.runs.folder.manifest import Manifest, sha256

PAGES = ("report.html", "index.html")
RUNS_LISTED = 12
_BAR = re.compile(rb"(<main>)(<!-- links -->.*?<!-- /links -->)?", re.DOTALL)


@dataclass(frozen=True)
class Link:
    """`home` is the checksum of the innermost `depth` folders of the page that holds the link."""

    address: str
    depth: int
    home: int


def pages_in(names: Iterable[str]) -> list[str]:
    return [name for name in names if PurePosixPath(name).name in PAGES]


def link_current(
    staged: Path, names: Iterable[str], folder: Path, record: Manifest, earlier: Sequence[tuple[Path, Manifest]]
) -> dict[str, str]:
    """Give the staged pages among `names` the bar that they need in `folder`. Returns their new digests."""
    listed = _absolute(folder / record.index).is_file()
    for name in pages_in(names):
        page = folder / name
        runs = [(run.created, _link(page, path / name)) for path, run in earlier[::-1] if (path / name).is_file()]
        _put_bar(
            staged / name,
            record,
            index=listed and _link(page, folder / record.index),
            overview="/" in name and _link(page, folder / "index.html"),
            runs=runs[:RUNS_LISTED],
            unlisted=len(runs[RUNS_LISTED:]),
        )
    return {name: sha256(staged / name) for name in pages_in(names)}


def link_old(staged: Path, names: Iterable[str], folder: Path, record: Manifest, now: Iterable[str]) -> dict[str, str]:
    """The same for a run whose `folder` is in the history. `now` names the files of the report that has replaced it."""
    front = next((name for name in PAGES if name in now), None)
    report = _absolute(folder).parents[1]
    for name in pages_in(names):
        page = folder / name
        _put_bar(
            staged / name,
            record,
            old=True,
            index=record.index and _link(page, _absolute(report / record.index)),
            latest=front and _link(page, report / front),
            overview="/" in name and _link(page, folder / "index.html"),
        )
    return {name: sha256(staged / name) for name in pages_in(names)}


def way_to_index(folder: Path, index: Path | None) -> str:
    """The path from a report's folder to the index; none if it would spell out folders from outside the project."""
    if index is None:
        return ""
    folder, index = _absolute(folder), _absolute(index)
    inside = folder.is_relative_to(Path.cwd()) and index.is_relative_to(Path.cwd())
    return Path(os.path.relpath(index, folder)).as_posix() if inside or folder.is_relative_to(index.parent) else ""


def _link(page: Path, target: Path) -> Link:
    home = _absolute(page).parent
    address = Path(os.path.relpath(target, home))
    depth = max(1, address.parts.count(".."))
    folders = unicodedata.normalize("NFC", "/".join(home.parts[-depth:])).lower()
    # links.html.j2 has the same sum. It is too short to give a name away.
    checksum = reduce(lambda total, character: (31 * total + ord(character)) % 65521, folders, 0)
    return Link(quote(os.fsencode(address.as_posix())), depth, checksum)


def _absolute(path: Path) -> Path:
    """As a browser would have it: links are not followed."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _put_bar(page: Path, record: Manifest, **parts: object) -> None:
    bar = b""
    if any(parts.values()):
        from reporter.render.text import locales
        from reporter.render.text.environment import markup_environment
        from reporter.render.text.run_dates import run_date

        absent = {"index": None, "latest": None, "old": False, "runs": (), "unlisted": 0}
        template = markup_environment({}).get_template("links.html.j2")
        with locales.using(record.locale):
            text = template.render(absent | parts, created=record.created, run_date=run_date)
        bar = f"<!-- links -->{text}<!-- /links -->".encode()
    page.write_bytes(_BAR.sub(lambda found: found[1] + bar, page.read_bytes(), count=1))
