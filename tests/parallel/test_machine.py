import psutil
import pytest

from reporter.parallel import machine


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [("memory.max", "max", None), ("memory.max", "1000", 1000), ("memory/memory.limit_in_bytes", "7", 7)],
)
def test_a_containers_memory_limit_is_respected(tmp_path, monkeypatch, name, text, limit):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    assert machine.memory() == (limit or psutil.virtual_memory().total)
