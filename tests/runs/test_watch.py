"""The watch runs on a clock of our own, on which files are changed at set times."""

import sys
from pathlib import Path

import pytest

from reporter.runs import watch


class Clock:
    def __init__(self, events, until):
        self.now, self.events, self.until = 0, events, until

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.events.pop(self.now, lambda: None)()
        if self.now > self.until:
            raise KeyboardInterrupt


def refresh_times(monkeypatch, events, until, every=300):
    clock, times = Clock(events, until), []
    monkeypatch.setattr(watch, "time", clock)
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
    events = dict.fromkeys((5, 6, 7), append("data.csv")) | {12: append("tiny/report.md.j2"), 16: append("unrelated")}
    assert refresh_times(monkeypatch, events, until=20) == [2, 9, 14]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how a file is open")
def test_it_waits_for_a_writer_that_pauses(project, monkeypatch):
    with Path("data.csv").open("a") as file:
        assert refresh_times(monkeypatch, {4: file.close}, until=6) == [4]


def test_servers_are_asked_at_intervals(project, monkeypatch):
    project.configure('data = "http://127.0.0.1/data.csv"')
    monkeypatch.setattr(watch, "being_written", lambda paths: False)
    assert refresh_times(monkeypatch, {}, until=25, every=10) == [2, 12, 22]


def test_it_survives_bad_data_and_a_bad_configuration(project, monkeypatch):
    events = {
        3: lambda: Path("data.csv").write_text("nonsense"),
        6: lambda: Path("reporter.toml").write_text("[["),
        9: lambda: project.configure('data = "data.csv"'),
        10: lambda: project.data(rows=150),
    }
    monkeypatch.setattr(watch, "time", Clock(events, until=13))
    assert project.run("watch") == 130
    assert project.out.count("rebuilt") == 2 and project.err.count("Error:") == 2
    assert project.result()["data"]["rows_read"] == 150
