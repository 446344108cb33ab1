"""A report's folder: which one it is, its lock, and which of its files are ours to replace."""

import errno
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path, PurePosixPath

from reporter.errors import InputError, Public, ReporterError
from reporter.parallel import progress
from reporter.runs.folder import history, links
from reporter.runs.folder.manifest import Manifest, read_manifest, sha256
from reporter.runs.folder.switch import PRIVATE, duplicate, files_in, prune, recover, switch

RESULT = "result.json"
PREDICTIONS = "predictions.csv"
OVERVIEW = "overview.json"
MODEL = "model"
MODEL_FILE = f"{MODEL}/model.zip"
# The formats that are for forwarding. All other files hold unrounded figures, or rows.
DOCUMENTS = ("html", "pdf", "docx", "pptx")
# Files that are finished when written. All others belong to the Quarto project, which is there to be edited.
FINISHED = {RESULT, PREDICTIONS, OVERVIEW, "model.zip", "index.html", "index.pdf"} | {
    f"report.{suffix}" for suffix in (*DOCUMENTS, "xlsx")
}
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(text: str) -> str:
    """`text` as a short file name that every system accepts. Different texts may give the same one."""
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" or c in "._" else "-" for c in text)
    name = re.sub("-+", "-", unicodedata.normalize("NFC", kept)).encode()[:80].decode(errors="ignore").strip("-.")
    return f"_{name}" if not name or _DEVICES.match(name) else name


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs, after repairing what a killed one left. The system frees a dead run's lock.

    A folder that was made for this run is removed again if nothing is published in it.
    """
    from filelock import FileLock, Timeout

    private = folder / PRIVATE
    lock = FileLock(private / "lock")
    try:
        existing = next(path for path in (private, *private.parents) if path.exists())
        private.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.report("Waiting for another run")
            lock.acquire()
    except OSError as error:
        raise unwritable(folder, error) from None
    try:
        with writing(folder):
            recover(folder)
            # Making a file is the only sure test that we may.
            for place in (folder / f"{PRIVATE}-probe", private / "probe"):
                place.touch()
                place.unlink()
        yield
    finally:
        shutil.rmtree(private / "scratch", ignore_errors=True)
        with suppress(OSError):
            if existing != private and [path.name for path in private.iterdir()] == ["lock"]:
                try:
                    (private / "lock").unlink()
                except PermissionError:
                    # Windows deletes no file that is open, here or in a run that has taken the lock since.
                    lock.release()
                    (private / "lock").unlink(missing_ok=True)
                prune(private / "lock", existing)
        lock.release()


def unwritable(folder: Path, error: OSError) -> ReporterError:
    start = Public(f"Cannot write to {folder}: ", f"Cannot write to {folder.name}: ")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return ReporterError(start, Public(f"{error.strerror}. Free some space and run this again."))
    return InputError(
        start,
        Public(f"{error.strerror or error}. ", f"{error.strerror or 'it was refused'}. "),
        "Check that it is a folder that you may write to and that none of its files is open, or choose another with "
        "--out.",
    )


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write into one message."""
    try:
        yield
    except OSError as error:
        # Jinja's error for a missing template is an OSError too, with no number.
        if error.errno is None:
            raise
        raise unwritable(folder, error) from error


def staging(folder: Path) -> Path:
    """An empty folder, on the same file system, for the next set of files."""
    staged = folder / PRIVATE / "scratch" / "staged"
    staged.mkdir(parents=True)
    return staged


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    """Raise if writing `names` would replace a file that we did not write.

    A report that was copied without its manifest is known by its result, and its files count as edited.
    """
    manifest = read_manifest(folder)
    for name in names:
        path = folder / name
        if not (path.exists() or path.is_symlink()):
            continue
        if path.is_dir() or not (name in manifest.files if manifest else _holds_result(path.parent)):
            raise InputError(f"{path} was not written by reporter. Move it, or choose another folder with --out.")


def publish(folder: Path, staged: Path, record: Manifest, keep: Iterable[str] = ()) -> tuple[list[str], list[str]]:
    """Switch the folder to the staged files, and those of its own named in `keep`. Returns their names, and warnings.

    The run that is replaced goes to the history, unless `record` describes that same run. A result at schema 1
    always does, since it holds more than is written in its place.
    """
    # Without a manifest nothing is known about a report's files, so they all count as edited.
    old = read_manifest(folder) or Manifest(files=dict.fromkeys(FINISHED, "") if _holds_result(folder) else {})
    kept = {name: old.files.get(name) or sha256(folder / name) for name in keep if (folder / name).is_file()}
    warnings, released = _spare_project(folder, staged, old)
    files = {name: sha256(staged / name) for name in files_in(staged)}
    clashing = [name for name in files if _differs(folder, name, files[name]) and not old.pristine(folder, name)]
    refuse_foreign(folder, clashing)
    unwanted = [name for name in old.files.keys() - files.keys() - kept.keys() - released if (folder / name).is_file()]
    edited = [name for name in unwanted if not old.pristine(folder, name)]
    warnings += [_set_aside(folder, name) for name in sorted(clashing + edited)]
    if old.created and (old.created != record.created or any(_is_schema_1(folder / name) for name in files)):
        history.archive(folder, old, kept | files)
    record = replace(record, index=record.index or old.index, keys=old.keys | record.keys)
    files |= _link(folder, staged, files, record)
    replace(record, files=kept | files).write(staged)
    switch(folder, staged, unwanted)
    return list(kept | files), warnings


def _link(folder: Path, staged: Path, names: Iterable[str], record: Manifest) -> dict[str, str]:
    if record.archived and folder.absolute().parent.name == history.HISTORY:
        latest = read_manifest(folder.absolute().parents[1]) or Manifest()
        return links.link_old(staged, names, folder, record, latest.files)
    return links.link_current(staged, names, folder, record, history.earlier_runs(folder))


def relink(folder: Path, index: str | None = None) -> None:
    """Renew the links in a locked folder's pages, after earlier runs were deleted or the path to the index changed."""
    if not (record := read_manifest(folder)):
        return
    record = record if index is None else replace(record, index=index)
    with writing(folder):
        staged = staging(folder)
        pages = [name for name in links.pages_in(record.files) if record.pristine(folder, name)]
        for name in pages:
            (staged / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder / name, staged / name)
        replace(record, files=record.files | _link(folder, staged, pages, record)).write(staged)
        switch(folder, staged, ())


def is_finished(name: str) -> bool:
    return PurePosixPath(name).name in FINISHED


def _is_schema_1(path: Path) -> bool:
    return path.name == RESULT and path.is_file() and path.read_bytes().startswith(b'{"schema_version":1,')


def _holds_result(folder: Path) -> bool:
    for name, mark in ((RESULT, b'"best_model"'), (OVERVIEW, b'"levels"')):
        with suppress(OSError):
            text = (folder / name).read_bytes()
            if b'"schema_version"' in text and mark in text:
                return True
    return False


def _differs(folder: Path, name: str, content: str) -> bool:
    path = folder / name
    return sha256(path) != content if path.is_file() else path.exists() or path.is_symlink()


def _spare_project(folder: Path, staged: Path, old: Manifest) -> tuple[list[str], set[str]]:
    """Leave an edited Quarto project whole where it is, and stage the new one in a folder beside it.

    Returns warnings, and the files that are the user's from now on.
    """
    owned = [name for name in old.files if not is_finished(name)]
    edited = {_project_of(name) for name in owned if (folder / name).exists() and not old.pristine(folder, name)}
    released = {name for name in owned if _project_of(name) in edited}
    project = {name: sha256(staged / name) for name in files_in(staged) if not is_finished(name)}

    def is_free(place: str) -> bool:
        return place not in edited and not any(
            _differs(folder, place + name, content) and not old.pristine(folder, place + name)
            for name, content in project.items()
        )

    if not project or is_free(""):
        return [], released
    place = next(filter(is_free, ("latest/" if n == 1 else f"latest-{n}/" for n in count(1))))
    for name in project:
        (staged / place / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).rename(staged / place / name)
    return [f"The Quarto project in {folder} has your edits, so the new one is in {folder / place}."], released


def _project_of(name: str) -> str:
    match = re.match(r"latest(-\d+)?/", name)
    return match[0] if match else ""


def _set_aside(folder: Path, name: str) -> str:
    """Keep an edited document under a dated name, so that its usual name never holds a stale report."""
    path = folder / name
    stamps = (f"{date.today()}" if n == 1 else f"{date.today()}-{n}" for n in count(1))
    aside = next(p for stamp in stamps if not (p := path.with_stem(f"{path.stem}.edited-{stamp}")).exists())
    duplicate(path, aside)
    return f"{path} was changed after it was written. That version is kept as {aside.name}."


def whole_report(folder: Path) -> Path:
    """A level's folder belongs to the set of the `--by` report above it. Any other is its own."""
    own = folder.resolve()
    above = read_manifest(own.parent)
    return own.parent if above and f"{own.name}/{RESULT}" in above.files else folder
