"""The `on_change` command. It is owed from just before a switch until it succeeds, so none is ever lost."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from reporter.errors import InputError, Public, ReporterError
from reporter.runs.folder.manifest import Manifest, digest, read_manifest
from reporter.runs.folder.publishing import RESULT, writing
from reporter.runs.folder.switch import PRIVATE
from reporter.settings import Running

PENDING = f"{PRIVATE}/pending"


def check(settings: Running) -> None:
    if settings.on_change and not shutil.which(settings.on_change[0]):
        raise InputError(f"--on-change: {settings.on_change[0]!r} is not a program that can be run from here.")


def expect(settings: Running, folder: Path, record: Manifest, action: str) -> None:
    """Note that the command is owed as soon as the folder holds the run that `record` describes."""
    if settings.on_change:
        with writing(folder), (folder / PENDING).open("a", encoding="utf-8") as pending:
            pending.write(f"{_edition(record)} {action}\n")


def run_pending(settings: Running, folder: Path) -> None:
    """Run the command if it is owed. It holds a lock of its own, so it may itself call reporter on the folder."""
    if not (settings.on_change and (folder / PENDING).exists()):
        return
    from filelock import FileLock

    with FileLock(folder / f"{PENDING}.lock"):
        owed = _owed(folder)
        if action := owed.get(_edition(read_manifest(folder) or Manifest())):
            _run(settings.on_change, folder, action)
        # A later run may have added its own line meanwhile.
        if _owed(folder) == owed:
            (folder / PENDING).unlink(missing_ok=True)


def _owed(folder: Path) -> dict[str, str]:
    try:
        lines = (folder / PENDING).read_text(encoding="utf-8").splitlines()
    except FileNotFoundError:
        return {}
    return {edition: action for edition, _, action in (line.partition(" ") for line in lines)}


def _edition(record: Manifest) -> str:
    return digest([record.created, record.looks])


def _run(arguments: tuple[str, ...], folder: Path, action: str) -> None:
    names = [name for name in (read_manifest(folder) or Manifest()).files if Path(name).name == RESULT]
    results = [json.loads((folder / name).read_bytes()) for name in names]
    material = action == "built" and any(not result["changes"] or result["changes"]["material"] for result in results)
    suspect = any(finding["code"] == "suspect_update" for result in results for finding in result["findings"])
    variables = {
        "REPORTER_FOLDER": str(folder.resolve()),
        "REPORTER_ACTION": action,
        "REPORTER_MATERIAL": "1" if material else "0",
        "REPORTER_SUSPECT": "1" if suspect else "0",
    }
    # Given a bare name, Windows starts only an .exe, though `which` finds a .cmd or .bat too.
    command = [shutil.which(arguments[0]) or arguments[0], *arguments[1:]]
    try:
        # Its output goes to standard error, which leaves standard output to `refresh --json`.
        code = subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=2).returncode
        fault = f"ended with exit code {code}" if code else None
    except OSError as error:
        fault = f"could not be started ({error.strerror})"
    if fault:
        raise ReporterError(
            Public(f"The report in {folder} is up to date, but on_change ({arguments[0]})", "The on_change command"),
            Public(f" {fault}. The next refresh will run it again."),
        )
