"""Replacing several files in a folder as one step.

No file system renames several files at once, and a report must be plain files that can be copied and mailed. So the
files become symbolic links for a moment:

1. Each name becomes a link through `current`, which points at a copy of the old files. Readers see no difference.
2. One rename points `current` at the new files. This is the switch.
3. Each link is replaced by the plain file that it leads to. Readers see no difference.

A process killed at any point leaves one whole set, and `recover` finishes the work. Where that cannot be done (Windows,
FAT, some network drives) the files are renamed one after another, and a failure or the next
run puts the old set back.
"""

import errno
import filecmp
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PRIVATE = ".reporter"


def files_in(folder: Path) -> list[str]:
    """The relative names, with forward slashes, of all files under `folder`."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def switch(folder: Path, staged: Path, remove: Iterable[str]) -> None:
    """Move the files under `staged` into `folder` and delete those named in `remove`, all or nothing."""
    work, preparing = folder / PRIVATE / "switch", folder / PRIVATE / "scratch" / "switch"
    names = sorted({*files_in(staged), *remove})
    (preparing / "old").mkdir(parents=True)
    for name in names:
        if (folder / name).is_file():
            duplicate(folder / name, preparing / "old" / name)
    staged.rename(preparing / "new")
    flush(preparing)
    preparing.rename(work)
    try:
        if _point(work, "old"):
            for name in names:
                _link(folder / name, work / "current" / name, work)
            _point(work, "new", required=True)
        else:
            _settle(folder, work, "new")
            _discard(work)
    finally:
        recover(folder)


def recover(folder: Path) -> None:
    """Finish or undo an interrupted switch, and clear away whatever an earlier run left half-written."""
    work = folder / PRIVATE / "switch"
    if work.is_dir():
        current = work / "current"
        _settle(folder, work, current.readlink().name if current.is_symlink() else "old")
        _discard(work)
    shutil.rmtree(folder / PRIVATE / "scratch", ignore_errors=True)


def unfinished(folder: Path) -> bool:
    """Whether a run is at work in the folder, or has left something for `recover`."""
    return any((folder / PRIVATE / name).exists() for name in ("switch", "scratch"))


def duplicate(source: Path, target: Path) -> None:
    """A second name for a file, which needs no space, or else a copy."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        shutil.copy2(source, target)


def flush(folder: Path) -> None:
    """Force the files to disk, so that a power cut or a late "disk full" cannot leave empty ones under good names."""
    for name in files_in(folder):
        # Windows flushes only what is open for writing, and a file that we cannot open so is not one we just wrote.
        with suppress(PermissionError), (folder / name).open("r+b") as file:
            os.fsync(file.fileno())


def prune(path: Path, within: Path) -> None:
    """Remove the folders above `path` that are now empty, up to `within`."""
    with suppress(OSError):
        for parent in path.relative_to(within).parents[:-1]:
            (within / parent).rmdir()


def _point(work: Path, side: str, required: bool = False) -> bool:
    """Point `current` at one side. False where that cannot be done in one step."""
    # Windows cannot rename over a link to a folder.
    if os.name == "nt":
        return False
    try:
        (work / "next").symlink_to(side)
    except OSError as error:
        if required or error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    (work / "next").replace(work / "current")
    return True


def _link(path: Path, target: Path, work: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (work / "link").symlink_to(os.path.relpath(target, path.parent))
    (work / "link").replace(path)


def _settle(folder: Path, work: Path, side: str) -> None:
    """Make the folder hold one side's files as plain files. A file that somebody has replaced since is left alone."""
    chosen, other = work / side, work / ("old" if side == "new" else "new")
    for name in sorted({*files_in(chosen), *files_in(other)}):
        path = folder / name
        if not path.is_symlink() and path.exists() and not _same(path, other / name):
            continue
        if (chosen / name).is_file():
            (work / "file").unlink(missing_ok=True)
            duplicate(chosen / name, work / "file")
            path.parent.mkdir(parents=True, exist_ok=True)
            (work / "file").replace(path)
        else:
            path.unlink(missing_ok=True)
            prune(path, folder)


def _same(path: Path, other: Path) -> bool:
    filecmp.clear_cache()
    return other.is_file() and (path.samefile(other) or filecmp.cmp(path, other, shallow=False))


def _discard(work: Path) -> None:
    # One rename, because a half-deleted side would look like a set with files missing.
    shutil.rmtree(work.with_name("scratch"), ignore_errors=True)
    work.rename(work.with_name("scratch"))
