#!/usr/bin/python3
"""Writes the figures and the plot of docs/accuracy.md. With --check, fails if the model is now worse than that page."""

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from recordings import ROOT, Recording, Simulator, load

PAGE = ROOT / "docs" / "accuracy.md"
PLOT = ROOT / "docs" / "images" / "accuracy.png"
BEGIN, END = "<!-- made by tools/calibrate/accuracy.py -->\n", "<!-- end of what it makes -->\n"
TOLERANCE = 0.15  # percentage points; the page rounds to a tenth
WORST_LISTED = 10
USES = {"fitted": "used in the fit", "probes": "probes seen while tuning", "unfitted": "never fitted"}


@dataclass(frozen=True)
class Suite:
    title: str
    recordings: list[Recording]
    errors: list[float]

    def by_family(self) -> dict[str, list[float]]:
        families = defaultdict(list)
        for recording, error in zip(self.recordings, self.errors, strict=True):
            families[recording.family].append(error)
        return {"**all**": self.errors, **families}


def measure(program: Path) -> list[Suite]:
    """Each file is named MACHINE-USE."""
    suites = []
    for path in sorted((ROOT / "tests" / "accuracy").glob("*.jsonl.xz")):
        machine, use = path.name.split(".")[0].split("-")
        recordings = load([path])
        title = f"{machine.upper()}, {USES[use]}"
        suites.append(Suite(title, recordings, Simulator(machine, program).errors(recordings)))
    return suites


def tables(suites: list[Suite]) -> str:
    lines = []
    for suite in suites:
        lines += [f"### {suite.title}", "", "| Family | Cases | Mean error | Bias | Worst |", "|---|--:|--:|--:|--:|"]
        for family, errors in suite.by_family().items():
            figures = f"{mean(abs(error) for error in errors):.1%} | {mean(errors):+.1%} | {max(errors, key=abs):+.1%}"
            lines.append(f"| {family} | {len(errors)} | {figures} |")
        lines.append("")
    cases = [(suite, *case) for suite in suites for case in zip(suite.recordings, suite.errors, strict=True)]
    lines += ["### The worst cases", "", "| Case | Set | Measured | Predicted | Error |", "|---|---|--:|--:|--:|"]
    for suite, recording, error in sorted(cases, key=lambda case: -abs(case[2]))[:WORST_LISTED]:
        figures = f"{recording.cycles:,.0f} | {recording.cycles * (1 + error):,.0f} | {error:+.1%}"
        lines.append(f"| {recording.name} | {suite.title} | {figures} |")
    return "\n".join(lines) + "\n"


def mean_errors(text: str) -> dict[tuple[str, str], float]:
    sections = (section.split("\n", 1) for section in text.split("### ")[1:])
    row = re.compile(r"^\| (\S+) \| \d+ \| ([\d.]+)% \|", re.MULTILINE)
    return {(title, family): float(error) for title, body in sections for family, error in row.findall(body)}


def regressions(published: str, current: str) -> list[str]:
    before = mean_errors(published)
    return [
        f"{title}, {family}: {error}% now, {before.get((title, family), 'nothing')}% on the page"
        for (title, family), error in mean_errors(current).items()
        if error > before.get((title, family), -1) + TOLERANCE
    ]


def plot(suites: list[Suite]) -> None:
    from matplotlib.figure import Figure  # slow to load, and --check needs none

    figure = Figure(figsize=(4 * len(suites), 4), layout="constrained")
    for axes, suite in zip(figure.subplots(1, len(suites), squeeze=False)[0], suites, strict=True):
        measured = [recording.cycles for recording in suite.recordings]
        ends = [min(measured), max(measured)]
        axes.loglog(ends, ends, color="0.7", linewidth=1)
        axes.scatter(
            measured, [cycles * (1 + error) for cycles, error in zip(measured, suite.errors, strict=True)], s=7
        )
        axes.set(title=suite.title, xlabel="measured cycles", ylabel="predicted cycles")
    figure.savefig(PLOT, dpi=80)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--tmasim", type=Path, default=Simulator.program)
    arguments = parser.parse_args()
    head, rest = PAGE.read_text().split(BEGIN)
    published, tail = rest.split(END)
    suites = measure(arguments.tmasim)
    if arguments.check:
        worse = regressions(published, tables(suites))
        print("\n".join(worse) or "no family is worse than docs/accuracy.md says")
        return 1 if worse else 0
    PAGE.write_text(head + BEGIN + tables(suites) + END + tail)
    plot(suites)
    return 0


if __name__ == "__main__":
    sys.exit(main())
