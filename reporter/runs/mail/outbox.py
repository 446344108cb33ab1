"""A run's mail is owed from just before the folder switches to it, until the server has taken it for each recipient.

The outbox has a line for each run that is owed, and one for each recipient who has it. Only the folder's present run
is ever sent, so a newer one takes the place of one that never left.
"""

from dataclasses import dataclass
from pathlib import Path

from reporter.errors import Public, ReporterError
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.runs.folder.publishing import locked, writing
from reporter.runs.folder.switch import PRIVATE
from reporter.settings import Running, Settings

OUTBOX = f"{PRIVATE}/outbox"


@dataclass(frozen=True)
class Sent:
    to: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def check(settings: Running) -> None:
    if settings.email:
        from reporter.runs.mail.server import from_environment

        from_environment()


def expect(settings: Running, folder: Path, record: Manifest) -> None:
    if settings.email:
        _record(folder, [record.created])


def send_pending(settings: Settings, folder: Path) -> Sent:
    if not (settings.email and (folder / OUTBOX).exists()):
        return Sent()
    with locked(folder):
        run = (read_manifest(folder) or Manifest()).created
        lines = (folder / OUTBOX).read_text(encoding="utf-8").splitlines() if (folder / OUTBOX).exists() else []
        waiting = [address for address in settings.email if run in lines and f"{run} {address}" not in lines]
        sent = _send(folder, run, waiting, settings.timeout) if waiting else Sent()
        (folder / OUTBOX).unlink(missing_ok=True)
    return sent


def _send(folder: Path, run: str, recipients: list[str], timeout: float) -> Sent:
    from reporter.runs.loading import load_edition
    from reporter.runs.mail.message import compose
    from reporter.runs.mail.server import Undelivered, from_environment
    from reporter.runs.news import suspicions

    edition = load_edition(folder)
    if suspicions(edition.results.values()):
        return Sent(warnings=(f"The report in {folder} was not mailed, because its data looks like a broken export.",))
    server = from_environment()
    try:
        refused = server.send(compose(edition, folder, server.sender, recipients), recipients, timeout)
    except Undelivered as error:
        raise _unsent(folder, f": {error}") from None
    _record(folder, [f"{run} {address}" for address in recipients if address not in refused])
    if refused:
        raise _unsent(folder, " to " + " or ".join(f"{address} ({reason})" for address, reason in refused.items()))
    return Sent(tuple(recipients))


def _record(folder: Path, lines: list[str]) -> None:
    with writing(folder), (folder / OUTBOX).open("a", encoding="utf-8") as outbox:
        outbox.writelines(f"{line}\n" for line in lines)


def _unsent(folder: Path, why: str) -> ReporterError:
    return ReporterError(
        Public(f"The report in {folder} is up to date, but was not mailed", "The report was not mailed to everyone"),
        why,
        Public(". The next refresh will send it."),
    )
