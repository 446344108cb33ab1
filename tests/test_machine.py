import os

import psutil
import pytest

from reporter import machine


@pytest.mark.parametrize(
    ("files", "cores", "memory"),
    [
        ({}, 16, None),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 16, None),
        ({"cpu.max": "250000 100000", "memory.max": "1000"}, 3, 1000),
        ({"cpu.max": "9900000 100000"}, 16, None),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16, None),
        ({"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100", "memory/memory.limit_in_bytes": "7"}, 1, 7),
    ],
)
def test_a_containers_limits_are_respected(tmp_path, monkeypatch, files, cores, memory):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert (machine.cores(), machine.memory()) == (cores, memory or psutil.virtual_memory().total)
