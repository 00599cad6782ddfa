#!/usr/bin/python3
"""Times each of tmasim's features, checker included, on a small input and on one with ten times the work.

It needs the build that tools/test makes, and prints Markdown. The exit status is 1 if the checker misses a target.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import cases
from cases import ROOT, Case, Command

SMALL, LARGE = 1, 10
ENOUGH_SECONDS = 2
MOST_TIME_ADDED = 0.25
MOST_MEMORY_GROWTH = 0.1  # from the small input to the large, as a share of the small one's memory
Row = TypeVar("Row")


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float  # of all its processes
    wall_seconds: float
    megabytes: float  # the peak of its largest process


@dataclass(frozen=True)
class Overhead:
    """What the checker adds."""

    unchecked: Cost
    time_share: float
    megabytes: float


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

    def run_once(self, command: Command, *launcher: str) -> Cost:
        with self.prepared(command) as (words, folder), (folder / "log").open("w") as log:
            began = time.perf_counter()
            # A child's peak memory is never below its parent's, so the small GNU time starts it.
            process = subprocess.Popen(
                [*launcher, "time", "--format=%M", "--output=peak", *words],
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

    def overhead(self, command: Command) -> Overhead:
        """Both runs share one core at once, so that the host's changing speed does not enter their ratio."""
        pair = [command, replace(command, words=[*command.words, "--no-check"])]
        on_one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
        shares = []
        with ThreadPoolExecutor(len(pair)) as pool:
            for _ in range(self.repeats):
                checked, unchecked = pool.map(lambda each: self.run_once(each, *on_one_core), pair)
                shares.append(checked.cpu_seconds / unchecked.cpu_seconds - 1)
        return Overhead(unchecked, statistics.median(shares), checked.megabytes - unchecked.megabytes)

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


def time_checker(bench: Bench, title: str, table: Mapping[str, Case]) -> list[str]:
    """Returns the rows that miss a target."""
    if rows := bench.chosen({f"checker: {name}": case for name, case in table.items()}):
        print_head(title, "Unchecked", "Time added", "To a tenth of it", "Memory added")
    missed = []
    for row, case in rows.items():
        name = row.removeprefix("checker: ")
        small, large = bench.overhead(case(SMALL)), bench.overhead(case(LARGE))
        shares = [large.time_share, small.time_share]
        memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
        print_row(name, time_text(large.unchecked.cpu_seconds), *(f"{share:.0%}" for share in shares), memory)
        growth = (large.megabytes - small.megabytes) / (small.unchecked.megabytes + small.megabytes)
        if max(shares) > MOST_TIME_ADDED or growth > MOST_MEMORY_GROWTH:
            missed.append(name)
    return missed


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
    missed = time_checker(bench, "Pipeline", cases.CHECKED_PIPELINES)
    time_checker(bench, "Other kernel", cases.CHECKED_OTHERS)
    if missed:
        sys.exit(f"the checker misses a target in: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
