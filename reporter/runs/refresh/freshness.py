"""Whether a report is up to date. Loads no numerical library and writes nothing."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reporter.errors import InputError
from reporter.runs.folder.manifest import Manifest, digest, read_manifest, sha256
from reporter.runs.folder.publishing import MODEL_FILE, OVERVIEW, PREDICTIONS, RESULT, safe_name
from reporter.runs.folder.switch import files_in, unfinished
from reporter.settings import Appearance, Reading, Settings, flag_names, non_default
from reporter.tables.sources import fetching, source
from reporter.version import __version__

REPORTS = Path("reports")
# Some file systems record times no more finely than this.
CLOCK_SECONDS = 2
_RESPONSES_NAMED = 3


@dataclass(frozen=True)
class Staleness:
    """`need` is the least that brings the report up to date, and `reasons` names what changed."""

    need: Literal["nothing", "render", "build"]
    reasons: tuple[str, ...] = ()


def analysis_of(settings: Settings) -> str:
    """Digests of the question asked: this response, in this table. Other settings only refine the answer.

    A file is known by its relative and by its absolute path, so a project can be moved with its data or without.
    Links are not followed, so that latest.csv stays one source.
    """
    data = settings.data or ""
    if not data or source.is_remote(data):
        places = [source.display(data)]
    else:
        places = [os.path.abspath(Path(data).expanduser())]  # noqa: PTH100
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            places.insert(0, Path(os.path.relpath(places[0])).as_posix())
    asked = settings.responses or settings.response
    parts = (settings.sheet, settings.object, settings.query, settings.table, asked, settings.by)
    return " ".join(digest([place, *parts]) for place in places)


def folder_for(settings: Settings, analysis: str) -> Path:
    """`--out`, or else reports/<data>-<response>, with a suffix if another analysis has that name already."""
    if settings.out:
        return settings.out
    words = [source.stem(settings), *(settings.responses[:_RESPONSES_NAMED] or [settings.response or ""])]
    name = "-".join(map(safe_name, [*words, "by", settings.by] if settings.by else words))
    for folder in (REPORTS / name, *REPORTS.glob(f"{name}-????????")):
        if (owner := read_manifest(folder)) and set(owner.analysis.split()) & set(analysis.split()):
            return folder
    return REPORTS / (f"{name}-{analysis[:8]}" if read_manifest(REPORTS / name) else name)


def survey(settings: Settings, earlier: Manifest | None = None, data: str | None = None) -> Manifest:
    """A manifest, as yet without files, of what a report built now would depend on.

    `data` is the digest of the data if that is known. A file that is untouched since `earlier` is not read again.
    """
    seen = file_state(settings.data)
    if data is None:
        unmoved = earlier and seen and earlier.seen == seen and not settings.joined
        data = earlier.inputs.get("data", "") if earlier and unmoved else fetching.fingerprint(settings)
    values = non_default(settings, source.display)
    values.pop("timeout", None)
    appearance = {flag: values.pop(flag) for flag in flag_names(Appearance).values() if flag in values}
    inputs = {
        "data": data,
        "settings": digest(values),
        "dictionary": _content(settings.dictionary, "--dictionary"),
        "new data": fetching.fingerprint(Reading(data=settings.predict)) if settings.predict else "",
        "version": __version__,
    }
    return Manifest(analysis=analysis_of(settings), inputs=inputs, looks=looks_of(settings, appearance), seen=seen)


def looks_of(settings: Appearance, values: object) -> dict[str, str]:
    from reporter.render.text.packaged import TEMPLATES

    notes = [_content(path, "--note") for path in settings.note_files.values()]
    return {
        "appearance": digest([values, _content(settings.logo, "--logo"), *notes]),
        "templates": digest([_content(TEMPLATES, "templates"), _content(settings.template, "--template")]),
    }


def staleness(folder: Path, now: Manifest) -> Staleness:
    """What the report in `folder` needs, given a survey."""
    earlier = read_manifest(folder)
    if earlier is None:
        return Staleness("build", ("not built yet",))
    changed = [f"{name} changed" for name, value in now.inputs.items() if earlier.inputs.get(name) != value]
    results = [name for name in earlier.files if name.endswith((RESULT, PREDICTIONS, OVERVIEW, MODEL_FILE))]
    missing = [name for name in earlier.files if not (folder / name).is_file()]
    changed += [f"{name} is missing" for name in missing if name in results]
    changed += [
        f"{name} was altered"
        for name in results
        if name.endswith(".json") and name not in missing and not earlier.pristine(folder, name)
    ]
    if changed:
        return Staleness("build", tuple(changed))
    changed = [f"{name} changed" for name, value in now.looks.items() if earlier.looks.get(name) != value]
    changed += [f"{name} is missing" for name in (*missing, *earlier.unwritten)]
    if unfinished(folder):
        changed.append("a run has not finished")
    return Staleness("render" if changed else "nothing", tuple(changed))


def file_state(data: str | None) -> str:
    """A text that is sure to change when the file does, or "" if there is none.

    Programs can set a file's modification time, but not its change time. Windows keeps no change time, and a file
    written a moment ago could be written again within the same tick of the clock.
    """
    if not data or source.is_remote(data) or os.name == "nt":
        return ""
    try:
        status = Path(data).expanduser().stat()
    except OSError:
        return ""
    if time.time() - status.st_ctime < CLOCK_SECONDS:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _content(path: Path | None, option: str) -> str:
    if path is None:
        return ""
    try:
        if not path.is_dir():
            return sha256(path)
        # Editors keep their swap and backup files beside the real ones.
        names = [name for name in files_in(path) if "/." not in f"/{name}" and not name.endswith("~")]
        return digest([(name, sha256(path / name)) for name in names])
    except OSError as error:
        raise InputError(f"{option}: cannot read {path}: {error.strerror}.") from None
