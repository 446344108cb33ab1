"""Telling others of a run: the mail and the `on_change` command, if they are owed."""

from pathlib import Path

from reporter.runs.mail import outbox
from reporter.runs.refresh import on_change
from reporter.settings import Settings


def announce(settings: Settings, folder: Path) -> outbox.Sent:
    """Neither waits on the other's success."""
    try:
        return outbox.send_pending(settings, folder)
    finally:
        on_change.run_pending(settings, folder)
