"""The index page of a configuration's reports. Its last line says what it lists and proves that it is unedited."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from reporter.errors import InputError
from reporter.runs.folder.links import pages_in, way_to_index
from reporter.runs.folder.manifest import Manifest, digest, read_manifest
from reporter.runs.folder.publishing import locked, relink, writing
from reporter.runs.folder.switch import flush
from reporter.runs.refresh.config import CONFIG, Config
from reporter.runs.refresh.freshness import REPORTS

_SEAL = re.compile(rb"(.*)\n<!-- reporter index (\w+) (\w+) -->\n", re.DOTALL)


def update_index(config_path: Path, config: Config, errors: Mapping[Path, str | None]) -> Path | None:
    """Write the page if what it lists has changed, and return its path. There is none until there is a report.

    `errors` has each report's folder, and why its latest refresh failed, if it did.
    """
    manifests = [read_manifest(folder) for folder in errors]
    if not any(manifests):
        return None
    path = index_path(config_path, config, list(errors))
    listing = digest([list(errors.items()), [manifest and _as_listed(manifest) for manifest in manifests]])
    if path.exists():
        seal = _SEAL.fullmatch(path.read_bytes())
        if not seal or hashlib.sha256(seal[1]).hexdigest() != seal[3].decode():
            raise InputError(f"{path} is not as reporter wrote it. Move it, or set index in {config_path.name}.")
        if seal[2].decode() == listing:
            return path.absolute()

    from reporter.runs.pages import write_index

    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".reporter-", dir=path.parent) as scratch:
            staged = write_index(errors, dict(zip(errors, config.reports, strict=True)), path.parent, Path(scratch))
            page = staged.read_bytes()
            staged.write_bytes(
                page + f"\n<!-- reporter index {listing} {hashlib.sha256(page).hexdigest()} -->\n".encode()
            )
            flush(Path(scratch))
            staged.replace(path)
    return path.absolute()


def link_back(folders: Iterable[Path], index: Path | None) -> None:
    """See that each report's pages link to the index, or to none."""
    for folder in folders:
        way = way_to_index(folder, index)
        if (manifest := read_manifest(folder)) and manifest.index != way:
            with locked(folder):
                relink(folder, way)


def _as_listed(manifest: Manifest) -> object:
    """Pages count by name alone, since they change when they are linked to the index."""
    return manifest.created, manifest.looks, manifest.files | dict.fromkeys(pages_in(manifest.files))


def index_path(config_path: Path, config: Config, folders: Sequence[Path]) -> Path:
    """By default beside the reports' folders, if they are all in one place. Each configuration has its own page."""
    if isinstance(config.index, Path):
        return config.index
    parents = {folder.parent for folder in folders}
    home = parents.pop() if len(parents) == 1 and folders[0].name else REPORTS
    return home / ("index.html" if config_path.name == CONFIG else f"index-{config_path.stem}.html")
