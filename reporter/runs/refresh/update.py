"""Bringing a configuration's reports up to date. While all are fresh, nothing heavy is loaded and nothing written."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from reporter.parallel import tasks
from reporter.runs import failure
from reporter.runs.announcing import announce
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.runs.refresh import on_change
from reporter.runs.refresh.config import load
from reporter.runs.refresh.freshness import Staleness, analysis_of, folder_for, staleness, survey
from reporter.runs.refresh.index import link_back, update_index
from reporter.settings import Settings

# How many reports a cluster is given at once; each holds its table in memory here meanwhile.
_SIDE_BY_SIDE = 8


@dataclass(frozen=True)
class Report:
    """`name` is the folder as the configuration has it. `material` is None unless it was rebuilt and compared.

    `changes` then says what changed, and `suspect` whether the new data looks like a broken export.
    `public_error` is what the index may say of `error`.
    """

    name: str
    folder: Path
    status: Literal["fresh", "stale", "built", "rendered", "failed"]
    reasons: tuple[str, ...] = ()
    material: bool | None = None
    changes: tuple[str, ...] = ()
    suspect: bool = False
    warnings: tuple[str, ...] = ()
    error: str | None = None
    exit_code: int = 0
    public_error: str | None = None
    mailed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refreshed:
    reports: tuple[Report, ...]
    index: Path | None = None
    warnings: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        """2 only when the input is at fault in every report that failed."""
        return min((report.exit_code for report in self.reports if report.exit_code), default=0)

    def as_json(self) -> str:
        reports = [
            asdict(report) | {"created": (read_manifest(report.folder) or Manifest()).created or None}
            for report in self.reports
        ]
        for report in reports:
            del report["public_error"]
        return json.dumps({"ok": not self.exit_code, **asdict(self), "reports": reports}, default=str, indent=1)


def refresh(path: Path, overrides: Mapping[str, Any], check: bool = False, force: bool = False) -> Refreshed:
    """Refresh the reports of the configuration at `path`, whose folder is the current one."""
    config = load(path, overrides)
    together = len(config.reports) > 1 and all(settings.scheduler for settings in config.reports)
    calls = [partial(_attempt, settings, check, force, together) for settings in config.reports]
    if together:
        with tasks.workers(min(len(calls), _SIDE_BY_SIDE)):
            reports = tuple(tasks.run(calls, "Refreshing the reports"))
    else:
        reports = tuple(call() for call in calls)
    if check:
        return Refreshed(reports)
    errors = {Path(report.name): report.public_error for report in reports}
    try:
        index = None if config.index is False else update_index(path, config, errors)
        link_back(errors, index)
        return Refreshed(reports, index)
    except Exception as error:
        return Refreshed(reports, warnings=(f"The index page was not updated. {failure.describe(error)}",))


def _attempt(settings: Settings, check: bool, force: bool, as_one_task: bool) -> Report:
    analysis = analysis_of(settings)
    report = _at(folder_for(settings, analysis))
    try:
        earlier = read_manifest(report.folder)
        now = survey(settings, earlier, data="" if force else None)
        state = Staleness("build", ("forced",)) if force else staleness(report.folder, now)
        if check:
            return (
                report
                if state.need == "nothing"
                else replace(report, status="stale", reasons=state.reasons, exit_code=1)
            )
        if state.need != "nothing":
            from reporter.render.write import warmed_up

            with warmed_up(settings.format, settings.jobs):
                report = _update(settings, earlier, now, force, as_one_task)
        sent = announce(settings, report.folder)
        report = replace(report, mailed=sent.to, warnings=(*report.warnings, *sent.warnings))
    except Exception as error:
        report = replace(report, status="failed", error=failure.describe(error), exit_code=failure.exit_code(error))
        return replace(report, public_error=failure.for_pages(error))
    return report


def _at(folder: Path) -> Report:
    return Report(str(folder), folder.absolute(), "fresh")


def _update(settings: Settings, earlier: Manifest | None, now: Manifest, force: bool, as_one_task: bool) -> Report:
    from reporter.runs import news
    from reporter.runs.build import claimed, rebuild
    from reporter.runs.store import restyle

    with claimed(settings, now.analysis) as folder:
        # Another run may have done the work, even on newer data, while this one waited for the lock.
        present = read_manifest(folder)
        if present != earlier and not force:
            now = survey(settings, present)
        state = Staleness("build", ("forced",)) if force else staleness(folder, now)
        report = replace(_at(folder), reasons=state.reasons)
        if state.need == "nothing":
            return report
        if state.need == "render" and present:
            record = replace(now, created=present.created)
            # Putting back a missing document is no news.
            if record.looks != present.looks:
                on_change.expect(settings, folder, record, "rendered")
            with tasks.workers(settings.jobs):
                return replace(report, status="rendered", warnings=restyle(folder, settings, record).warnings)
        built = rebuild(settings, folder, now.analysis, as_one_task=as_one_task)
    results = {"": built.result} if built.result else built.levels
    compared = {place: result for place, result in results.items() if result.changes}
    doubts = news.suspicions(compared.values())
    return replace(
        report,
        status="built",
        material=any(result.changes and result.changes.material for result in compared.values()) if compared else None,
        changes=tuple(
            f"{place}: {line}" if place else line
            for place, result in compared.items()
            for line in (*news.moves(result), *news.changes(result))
        ),
        suspect=bool(doubts),
        warnings=(*(f"{folder}: {doubt}" for doubt in doubts), *built.warnings),
    )
