"""A real scheduler and two workers on loopback, each a process in a folder of its own."""

import csv
import json
import socket
import subprocess
import sys
from pathlib import Path

import distributed
import pytest
from support import LOAD, journalled, wait_until

import tmasim
from tmasim.sweeps import cluster

# Dask would otherwise look for the host's outward address, and serve HTTP on every interface.
ON_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture
def dask(tmp_path):
    processes = []

    def start(kind, *words):
        folder = tmp_path / f"{kind}{len(processes)}"
        folder.mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *ON_LOOPBACK, *words]
        processes.append(subprocess.Popen(command, cwd=folder))

    try:
        found = tmp_path / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", found)
        wait_until(lambda: found.exists() and found.read_text().endswith("}"))
        address = json.loads(found.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", ".")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_sweep_needs_no_shared_files_and_outlives_a_worker(dask, program, tmp_path, monkeypatch):
    address, client, (_, worker, _) = dask
    files = {
        "load.trace": LOAD.replace("size=64KiB", f'size=64KiB fill=file("{tmp_path}/data.bin")'),
        "data.bin": "bytes",
        "mine.yaml": "extends: h200\ntma: {batch: 2}\n",
        "sweep.yaml": "input: load.trace\nconfig: mine.yaml\nset: {turns: 200000}\n"
        "grid: {rows: {from: 161, to: 260}}\n",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    tmasim.load_sweep("sweep.yaml").run("local.csv")

    with subprocess.Popen([program, "sweep", "sweep.yaml", "--scheduler", address]) as process:
        wait_until(Path("sweep.csv.journal").exists)
        for name in files:
            Path(name).unlink()
        wait_until(lambda: journalled("sweep.csv") > 0)
        assert all(client.processing().values())
        worker.kill()
        assert journalled("sweep.csv") < 100
        assert process.wait(timeout=300) == 0
    assert len(client.nthreads()) == 1
    assert Path("sweep.csv").read_text() == Path("local.csv").read_text()
    with open("sweep.csv", newline="") as table:
        assert [row["status"] for row in csv.DictReader(table)] == ["ok"] * 96 + ["error"] * 4

    monkeypatch.setattr(cluster, "BUILD", "another")
    with pytest.raises(tmasim.InputError, match="install the same wheel"):
        tmasim.Sweep(LOAD).run(scheduler=address)


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    # The port is ours, and nothing listens on it.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(tmasim.InputError, match="cannot reach a Dask scheduler"):
            tmasim.Sweep(LOAD).run(scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")


def test_a_lost_scheduler_ends_the_sweep_and_keeps_its_results(dask, program):
    address, _, (scheduler, *_) = dask
    Path("load.trace").write_text(LOAD)
    Path("sweep.yaml").write_text("input: load.trace\nset: {turns: 400000}\ngrid: {rows: {from: 1, to: 100}}\n")
    words = [program, "sweep", "sweep.yaml", "--scheduler", address]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: journalled("sweep.csv") > 0)
        scheduler.kill()
        assert "run the sweep again to resume" in process.communicate(timeout=200)[1]
    assert process.returncode == 2
    assert 0 < tmasim.load_sweep("sweep.yaml").run("sweep.csv").reused < 100
