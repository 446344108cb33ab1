"""Earlier runs, each in a dated folder under history/."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from reporter.runs.folder.links import link_old
from reporter.runs.folder.manifest import MANIFEST, Manifest, read_manifest
from reporter.runs.folder.switch import PRIVATE, flush, prune

HISTORY = "history"


def archive(folder: Path, manifest: Manifest, successor: Collection[str]) -> None:
    """Copy the present run into the history, where it appears whole or not at all. `successor` names the new files."""
    stamp = manifest.stamp()
    for attempt in count(1):
        target = folder / HISTORY / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        if not target.exists():
            break
        if (kept := read_manifest(target)) and kept.created == manifest.created:
            return
    copy = folder / PRIVATE / "scratch" / "archive"
    copy.mkdir(parents=True)
    files = {name: content for name, content in manifest.files.items() if manifest.pristine(folder, name)}
    for name in files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, copy / name)
    files |= link_old(copy, files, target, manifest, successor)
    replace(manifest, files=files, archived=target.name).write(copy)
    flush(copy)
    target.parent.mkdir(exist_ok=True)
    copy.rename(target)


def earlier_runs(folder: Path) -> list[tuple[Path, Manifest]]:
    """From the oldest."""
    runs = [(path, run) for path in (folder / HISTORY).glob("*") if (run := read_manifest(path)) and run.created]
    return sorted(runs, key=lambda run: run[1].created)


def retain(folder: Path, newest: int) -> None:
    """Delete all but the newest runs. A run that the user renamed or copied is theirs, as is a file added or edited."""
    runs = [(path, run) for path, run in earlier_runs(folder) if path.name == (run.archived or run.stamp())]
    for path, manifest in runs[: max(0, len(runs) - newest)]:
        for name in [*(name for name in manifest.files if manifest.pristine(path, name)), MANIFEST]:
            with suppress(OSError):
                (path / name).unlink()
            prune(path / name, folder)
