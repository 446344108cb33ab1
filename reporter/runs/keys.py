"""Where the keys of stand-in labels are kept: the user's own secret, and in a report's folder those that it used."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from reporter.results.result import Result
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.tables.secret import SETTINGS, Secret


def secret_for(folder: Path | None) -> Secret:
    """A folder's keys come first, so that its labels keep their owners whoever refreshes it."""
    manifest = read_manifest(folder) if folder else None
    return Secret(os.environ.get("REPORTER_KEY") or _users_own(), (manifest or Manifest()).keys)


def keys_used(secret: Secret, results: Iterable[Result]) -> dict[str, str]:
    purposes = set()
    for result in results:
        for column in result.data.columns:
            if column.reading.role == "person" or any(note.code == "stand_ins" for note in column.notes):
                purposes.add(column.name)
        if result.provenance.settings.keys() & {"where", "query"}:
            purposes.add(SETTINGS)
    return {purpose: secret.key(purpose) for purpose in sorted(purposes)}


def _users_own() -> str:
    """Made on first use. With nowhere to keep it, each run has a new one."""
    path, new = Path(click.get_app_dir("reporter"), "key"), Secret().own
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(new)
    with suppress(OSError, ValueError):
        return path.read_text(encoding="utf-8").strip() or new
    return new
