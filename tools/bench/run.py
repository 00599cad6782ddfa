#!/usr/bin/python3
"""Times tmasim, checker included, on small and large inputs. It needs the build that tools/test makes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workloads import TRACES, rows, store_stream

ROOT = Path(__file__).resolve().parents[2]
REPEATS = 3


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def cost_of(command: Sequence[object]) -> Cost:
    """The best of a few runs."""
    costs = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"failed: {command}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024))
    return min(costs)


def time_traces(build: Path, scratch: Path) -> None:
    runs = (subprocess.run([build / "bare_model"], capture_output=True, check=True) for _ in range(REPEATS))
    bare = max(float(run.stdout.split()[-1]) for run in runs)
    print(f"\nThe bare SystemC model: {bare / 1e6:.1f} M requests a CPU second.\n")
    print("| Trace | A tenth of it | CPU time | Memory | M requests/s | Against the bare model |")
    print("|---|--:|--:|--:|--:|--:|")
    trace, report = scratch / "bench.trace", scratch / "report.json"
    for name, make in TRACES.items():
        costs = []
        for scale in (1, 10):
            trace.write_text(make(scale))
            costs.append(cost_of([build / "tmasim", "run", trace]))
        subprocess.run([build / "tmasim", "run", trace, "--json", report], stdout=subprocess.DEVNULL, check=True)
        with report.open() as text:
            summary = "".join(iter(text.readline, '  "lines": [\n')) + '"lines": []}'
        small, large = costs
        rate = json.loads(summary)["tma"]["requests"] / large.cpu_seconds
        times = f"{small.cpu_seconds:.2f} s | {large.cpu_seconds:.2f} s"
        print(f"| {name} | {times} | {large.megabytes:.0f} MB | {rate / 1e6:.1f} | {rate / bare:.1f}x |", flush=True)


def time_interfaces(build: Path, scratch: Path) -> None:
    tmasim = build / "tmasim"
    (scratch / "loads.trace").write_text(rows(128, 64, 256))
    (scratch / "stores.trace").write_text(store_stream("tma.store m", 256))
    commands: dict[str, list[object]] = {
        "a small trace": ["run", "traces/ragged_edge.trace"],
        "a CUDA GEMM's PTX": ["run", "traces/kernels/gemm.yaml"],
        "the demo GEMM": ["run", "traces/gemm.trace"],
        "... with --html": ["run", "traces/gemm.trace", "--html", scratch / "page.html"],
        "264 MiB of loads, with --dump": ["run", scratch / "loads.trace", "--dump", "tile=/dev/null"],
        "264 MiB of stores, with --dump": ["run", scratch / "stores.trace", "--dump", "C=/dev/null"],
    }
    print("| Command | Wall time | Memory |\n|---|--:|--:|")
    for name, arguments in commands.items():
        cost = cost_of([tmasim, *arguments])
        print(f"| {name} | {cost.wall_seconds * 1000:,.0f} ms | {cost.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    build = parser.parse_args().build.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        # A child's peak memory is never below this process's, which the long traces raise.
        time_interfaces(build, Path(scratch))
        time_traces(build, Path(scratch))


if __name__ == "__main__":
    main()
