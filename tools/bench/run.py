#!/usr/bin/python3
"""Times each of tmasim's features, checker included, on a small input and on one with ten times the work.

It needs the build that tools/test makes, and prints Markdown.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cases
from cases import ROOT, Case, Command

SMALL, LARGE = 1, 10
ENOUGH_SECONDS = 2
Row = TypeVar("Row")


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float  # of all its processes
    wall_seconds: float
    megabytes: float  # the peak of its largest process


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def time_text(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


@dataclass(frozen=True)
class Bench:
    build: Path
    repeats: int
    pattern: re.Pattern[str]

    def chosen(self, rows: Mapping[str, Row]) -> dict[str, Row]:
        return {name: row for name, row in rows.items() if self.pattern.search(name)}

    @contextmanager
    def prepared(self, command: Command) -> Iterator[tuple[list[str], Path]]:
        """Gives the command's words, and a new folder to run them in."""
        program, *arguments = map(str, command.words)
        with tempfile.TemporaryDirectory() as folder:
            for name, text in command.files.items():
                Path(folder, name).write_text(text)
            yield [sys.executable if program == "python" else str(self.build / program), *arguments], Path(folder)

    def run_once(self, command: Command) -> Cost:
        with self.prepared(command) as (words, folder), (folder / "log").open("w") as log:
            began = time.perf_counter()
            # A child's peak memory is never below its parent's, so the small GNU time starts it.
            process = subprocess.Popen(
                ["time", "--format=%M", "--output=peak", *words],
                cwd=folder,
                stdout=log,
                stderr=log,
                env={**os.environ, "PYTHONPATH": str(self.build / "python")},
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.perf_counter() - began
            if status != 0:
                sys.exit(f"failed: {words}\n{(folder / 'log').read_text()}")
            return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, int((folder / "peak").read_text()) / 1024)

    def cost(self, command: Command) -> Cost:
        """The best of a few runs; of fewer, if they are long."""
        costs = [self.run_once(command)]
        while len(costs) < self.repeats and sum(cost.cpu_seconds for cost in costs) < ENOUGH_SECONDS:
            costs.append(self.run_once(command))
        return min(costs)

    def requests(self, command: Command) -> int:
        with (
            self.prepared(command) as (words, folder),
            subprocess.Popen([*words, "--json", "-"], cwd=folder, stdout=subprocess.PIPE, text=True) as process,
        ):
            # The count comes early, and the rest of a long trace's report takes seconds to read.
            count = next(line for line in process.stdout or () if '"requests"' in line)
            process.kill()
        return int(count.split()[-1].rstrip(","))

    def bare_rate(self) -> float:
        outputs = (subprocess.check_output([self.build / "bare_model"], stderr=subprocess.DEVNULL) for _ in range(3))
        return max(float(output.split()[-1]) for output in outputs)

    def growth(self, case: Case) -> tuple[Cost, list[str]]:
        """The cost of the large input, and the cells that compare it with the small one."""
        small, large = self.cost(case(SMALL)), self.cost(case(LARGE))
        times = [time_text(small.cpu_seconds), time_text(large.cpu_seconds)]
        return large, [*times, f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"]


GROWTH_TITLES = ("A tenth of it", "CPU time", "Memory")


def time_start_up(bench: Bench) -> None:
    if rows := bench.chosen(cases.START_UP):
        print_head("Start-up", "Wall time", "Memory")
    for name, command in rows.items():
        cost = bench.cost(command)
        print_row(name, time_text(cost.wall_seconds), f"{cost.megabytes:.0f} MB")


def time_tma_traces(bench: Bench) -> None:
    if rows := bench.chosen(cases.TMA_TRACES):
        bare = bench.bare_rate()
        print_head("Trace", *GROWTH_TITLES, "M requests/s", f"Against the bare model's {bare / 1e6:.1f}")
    for name, case in rows.items():
        large, cells = bench.growth(case)
        rate = bench.requests(case(LARGE)) / large.cpu_seconds
        print_row(name, *cells, f"{rate / 1e6:.1f}", f"{rate / bare:.1f}x")


def time_cases(bench: Bench, title: str, table: Mapping[str, Case]) -> None:
    if rows := bench.chosen(table):
        print_head(title, *GROWTH_TITLES)
    for name, case in rows.items():
        print_row(name, *bench.growth(case)[1])


def time_checker(bench: Bench) -> None:
    paths = sorted((ROOT / "tools/bench_check/workloads").iterdir())
    if rows := bench.chosen({f"checker: {path.stem}": path for path in paths}):
        # Its exit status is 1 for a missed target, which the table shows.
        done = subprocess.run([bench.build / "bench_check", *rows.values()], stdout=subprocess.PIPE, text=True)
        if done.returncode not in (0, 1):
            sys.exit("bench_check failed")
        print_head("Checker on", "Unchecked", "Checked", "Time added", "Memory added", "With ten times the work")
        for line in done.stdout.splitlines()[1:]:
            name, plain, checked, added, memory, longer = line.split()
            print_row(name, f"{plain} ms", f"{checked} ms", added, f"{memory} MB", f"{longer} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="time only the rows whose names hold one of these")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument(
        "--repeats", type=int, default=3, choices=range(1, 10), help="take the best of up to this many runs"
    )
    options = parser.parse_args()
    pattern = re.compile("|".join(map(re.escape, options.names)), re.IGNORECASE)
    bench = Bench(options.build.resolve(), options.repeats, pattern)
    time_start_up(bench)
    time_tma_traces(bench)
    time_cases(bench, "Input", cases.INPUTS)
    time_cases(bench, "Output", cases.OUTPUTS)
    time_checker(bench)


if __name__ == "__main__":
    main()
