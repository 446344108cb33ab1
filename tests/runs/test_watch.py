"""File events are real. The clock is ours: it moves a quarter of a second a tick, and files change at set times."""

import sys
from pathlib import Path

import pytest
import watchfiles

from reporter.runs.refresh import watch


class Clock:
    def __init__(self, monkeypatch, events, until):
        self.now, self.events, self.until, self.watch = 0, events, until, watchfiles.watch
        monkeypatch.setattr(watch, "time", self)
        monkeypatch.setattr(watchfiles, "watch", self.ticks)

    def monotonic(self):
        return self.now

    def ticks(self, *folders, **options):
        for batch in self.watch(*folders, **options | {"rust_timeout": 20, "step": 10}):
            self.now += 0.25
            self.events.pop(self.now, lambda: None)()
            if self.now > self.until:
                raise KeyboardInterrupt
            yield batch


def refresh_times(monkeypatch, events, until, every=300):
    clock, times = Clock(monkeypatch, events, until), []
    with pytest.raises(KeyboardInterrupt):
        for _ in watch.changes(Path("reporter.toml"), 2, every):
            times.append(clock.now)
    return times


def append(name):
    def write():
        with Path(name).open("a") as file:
            file.write("\n")

    return write


def test_it_waits_until_a_file_has_rested(project, monkeypatch):
    events = dict.fromkeys((3, 4, 5), append("data.csv")) | {10: append("tiny/report.md.j2"), 14: append("unrelated")}
    assert refresh_times(monkeypatch, events, until=18) == pytest.approx([2, 8, 13], abs=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how a file is open")
def test_it_waits_for_a_writer_that_pauses(project, monkeypatch):
    with Path("data.csv").open("a") as file:
        assert refresh_times(monkeypatch, {4: file.close}, until=6) == [4]


def test_data_is_seen_in_a_folder_that_is_made_later_and_servers_are_asked_at_intervals(project, monkeypatch):
    project.configure('data = "later/data.csv"')
    events = {3: lambda: project.data("later/data.csv"), 8: append("later/data.csv")}
    assert refresh_times(monkeypatch, events, until=18, every=5) == pytest.approx([2, 6, 11, 16], abs=1)


def test_it_survives_bad_data_and_a_bad_configuration(project, monkeypatch):
    events = {
        3: lambda: Path("data.csv").write_text("nonsense"),
        7: lambda: Path("reporter.toml").write_text("[["),
        11: lambda: project.configure('data = "data.csv"'),
        12: lambda: project.data(rows=150),
    }
    Clock(monkeypatch, events, until=16)
    assert project.run("watch") == 130
    assert project.out.count("rebuilt") == 2 and project.err.count("Error:") == 2
    assert project.result()["data"]["rows_read"] == 150
