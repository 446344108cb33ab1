"""On a real scheduler with two worker processes, all on loopback."""

import json
import os
import socket
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import reporter
from reporter.cli.commands import run
from reporter.errors import InputError, ReporterError, suggestion
from reporter.parallel import tasks

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50, "memory_limit": 0}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_each_array_is_sent_once_and_errors_keep_their_kind(address, monkeypatch):
    sent, scatter = [], distributed.Client.scatter
    monkeypatch.setattr(distributed.Client, "scatter", lambda c, data, **k: sent.extend(data) or scatter(c, data, **k))
    large = np.arange(100_000.0)

    def refuse():
        raise InputError(suggestion("a", ["aa"]))

    with tasks.workers(1, address):
        for _ in range(2):
            assert tasks.run([partial(np.take, large.copy(), k) for k in range(4)]) == [0, 1, 2, 3]
        assert len(sent) == 1
        assert os.getpid() not in tasks.run([os.getpid] * 2)
        assert tasks.run([os.getpid], here=True) == [os.getpid()]
        with pytest.raises(InputError, match="aa"):
            tasks.run([refuse])


def test_the_numbers_equal_a_local_runs(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 5)), columns=list("abcde"))
    frame = frame.assign(y=frame.a + frame.b**2 + random.normal(size=600), side=np.repeat(["left", "right"], 300))
    frame.to_csv("d.csv", index=False)
    Path("tiny").mkdir()
    Path("tiny/report.md.j2").write_text("# Summary")
    defaults = 'data = "d.csv"\nresponse = "y"\nformat = "html"\ntemplate = "tiny"\nmodels = "lasso,tree"\njobs = 1'
    found = []
    for place, options in (("here", []), ("there", ["--scheduler", address])):
        reports = f'[[report]]\nout = "{place}/whole"\n[[report]]\nout = "{place}/by"\nby = "side"'
        Path("reporter.toml").write_text(f"[defaults]\n{defaults}\n{reports}")
        assert run(["refresh", *options]) == 0
        flags = ["--format", "html", "--template", "tiny", "--models", "linear,lasso,tree", "--jobs", "1"]
        assert run(["build", "d.csv", "--response", "y", "--out", f"{place}/one", *flags, *options]) == 0
        results = [json.loads(path.read_text()) for path in sorted(Path(place).rglob("result.json"))]
        found.append([result | {"provenance": None} for result in results])
    assert len(found[0]) == 4 and found[0] == found[1]


def every_kind():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"dose": random.normal(size=160), "arm": random.choice(["old", "new"], 160)})
    signal = rows.dose + (rows.arm == "new")
    noisy = signal + random.normal(size=160)
    lasts, followed = random.exponential(10 * np.exp(-signal)), random.uniform(5, 20, 160)
    months = pd.date_range("2010-01-01", periods=160, freq="MS")
    return {
        "count": (rows.assign(y=random.poisson(np.exp(signal / 2))), {"task": "count", "focus": "arm"}),
        "ordinal": (rows.assign(y=pd.qcut(noisy, 3, labels=["low", "medium", "high"])), {"predict": rows[:20]}),
        "duration": (rows.assign(y=np.minimum(lasts, followed), died=lasts < followed), {"event": "died"}),
        "quantity": (pd.DataFrame({"month": months, "y": 50 + noisy.cumsum()}), {"horizon": 3}),
    }


@pytest.mark.parametrize("kind", every_kind())
def test_each_kind_and_analysis_gives_a_local_runs_numbers(address, kind):
    frame, options = every_kind()[kind]
    models = "linear,boosting,blend" + ",forecaster" * ("horizon" in options)
    options |= {"models": models, "set": {"boosting.rounds": 20}, "folds": 3}
    here = reporter.analyze(frame, "y", jobs=1, **options)
    there = reporter.analyze(frame, "y", jobs=2, scheduler=address, **options)
    assert here.response.kind == kind and {model.status for model in there.models.values()} == {"fitted"}
    assert here.result.model_dump(exclude={"provenance"}) == there.result.model_dump(exclude={"provenance"})
    if options.keys() & {"predict", "horizon"}:
        pd.testing.assert_frame_equal(here.predictions, there.predictions, check_exact=True)


def test_a_killed_worker_loses_nothing(address, tmp_path):
    def total(values, k):
        if k == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            psutil.Process().kill()
        time.sleep(0.02)
        return values.sum() + k

    arrays = [np.full(10_000, float(k)) for k in range(12)]
    with tasks.workers(1, address):
        for _ in range(2):
            assert tasks.run([partial(total, a, k) for k, a in enumerate(arrays)]) == [10_001 * k for k in range(12)]
    assert (tmp_path / "killed").exists()


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("reporter.parallel.cluster.WAIT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(ReporterError, match=f"cannot reach a Dask scheduler at {address}"),
            tasks.workers(1, address),
        ):
            pass
