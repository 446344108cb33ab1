"""When a run was made, in words that tell it from the runs beside it."""

from collections.abc import Iterable
from datetime import UTC, datetime

from reporter.render.text import numbers
from reporter.render.text.labels import label


def run_date(created: datetime | str, among: Iterable[datetime | str]) -> str:
    """The date; with the time if another run shares the day, and with seconds if one shares the minute."""
    own = _utc(created)
    others = {_utc(other) for other in among} - {own}
    if all(other.date() != own.date() for other in others):
        return numbers.date(own)
    close = any(f"{other:%Y-%m-%d %H:%M}" == f"{own:%Y-%m-%d %H:%M}" for other in others)
    return label("pages.date_and_time", date=numbers.date(own), time=f"{own:%H:%M:%S}" if close else f"{own:%H:%M}")


def _utc(moment: datetime | str) -> datetime:
    return (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)
