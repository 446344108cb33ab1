"""The record of what a report folder holds and what it was made from. It switches together with the files."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from reporter.runs.folder.switch import PRIVATE

MANIFEST = f"{PRIVATE}/manifest.json"


@dataclass(frozen=True)
class Manifest:
    """`files` has the SHA-256 of each file that we wrote. `analysis` says which source and response the folder is for.

    `inputs` and `looks` hold a digest of each thing that the numbers and the documents depend on. `unwritten` lists
    formats that were asked for and could not be made. `seen` is the state of the data file when it was last hashed.
    `archived` is the name that the run was given in the history. `index` is the path to the page that lists it,
    and `locale` says how its pages write dates. `keys` are those of its stand-in labels and masked settings.
    """

    created: str = ""
    analysis: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    looks: dict[str, str] = field(default_factory=dict)
    seen: str = ""
    files: dict[str, str] = field(default_factory=dict)
    unwritten: list[str] = field(default_factory=list)
    archived: str = ""
    index: str = ""
    locale: str | None = None
    keys: dict[str, str] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        (folder / PRIVATE).mkdir(exist_ok=True)
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    def stamp(self) -> str:
        """When the run was made, as a folder's name."""
        return datetime.fromisoformat(self.created).astimezone(UTC).strftime("%Y-%m-%d_%H%M%SZ")

    def pristine(self, folder: Path, name: str) -> bool:
        """Whether the file is there, exactly as we wrote it."""
        return name in self.files and (folder / name).is_file() and sha256(folder / name) == self.files[name]


_VALIDATOR = TypeAdapter(Manifest)


def read_manifest(folder: Path) -> Manifest | None:
    """None if the folder has no manifest that can be read."""
    try:
        manifest = _VALIDATOR.validate_json((folder / MANIFEST).read_bytes())
        if manifest.created:
            manifest.stamp()
    except (OSError, ValueError, OverflowError):
        return None
    # The files that it names get deleted, so none may lie outside the folder.
    if any(Path(name).anchor or ".." in Path(name).parts for name in manifest.files):
        return None
    return manifest


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()
