"""What a run gives back, as plain objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from tmasim.job import require

if TYPE_CHECKING:
    import numpy.typing
    import pandas

Row = dict[str, Any]

# The columns that sum up a run, and where each is in the JSON report.
MEASURES = {
    "cycles": ("cycles",),
    "microseconds": ("microseconds",),
    "shared_bytes": ("shared_memory", "bytes"),
    "tma_bytes": ("tma", "bytes"),
    "tma_requests": ("tma", "requests"),
    "gigabytes_per_second": ("tma", "gigabytes_per_second"),
    "wavefronts": ("shared_memory", "wavefronts"),
    "bank_conflicts": ("shared_memory", "bank_conflicts"),
    "l2_hit_rate": ("l2", "hit_rate"),
    "dram_read_bytes": ("dram", "read_bytes"),
    "dram_write_bytes": ("dram", "write_bytes"),
}
REGION_PREFIX = "region."


@dataclass(frozen=True)
class Finding:
    severity: str
    kind: str
    rule: str
    basis: str
    message: str
    help: str
    lines: list[int]
    count: int
    labels: list[dict[str, Any]] = field(repr=False)


@dataclass(frozen=True)
class Line:
    """What one line of the program cost, over all warps. Latencies are in cycles."""

    line: int
    source: str
    count: int
    mean: float
    median: int
    p99: int
    stall_cycles: int
    stall_reason: str
    bytes: int
    wavefronts: int
    bank_conflicts: int
    user_file: str | None
    user_line: int | None


def _pick(kind: type[Any], values: Mapping[str, Any]) -> Any:
    return kind(**{each.name: values.get(each.name) for each in fields(kind)})


def summarise(report: Mapping[str, Any]) -> Row:
    """One flat row. A run that did not finish has no figures, since they would pass for good ones."""
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    warnings = sorted({finding["rule"] for finding in report["findings"] if finding["severity"] != "error"})
    row: Row = {
        "status": "error" if errors else "ok",
        "reason": f"{errors[0]['rule']}: {errors[0]['message']}" if errors else "",
        "warnings": " ".join(warnings),
    }
    if report["completed"]:
        for name, (section, *key) in MEASURES.items():
            row[name] = report[section][key[0]] if key else report[section]
        row |= {REGION_PREFIX + name: region["cycles"] for name, region in report["regions"].items()}
        row["bottleneck"] = report["bottleneck"]
    return row


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Printing it gives the command line's report."""

    report: dict[str, Any]  # all that `--json` writes
    text: str
    outputs: dict[str, numpy.typing.NDArray[Any]]  # empty if the run did not finish
    views: dict[str, str]

    @property
    def ok(self) -> bool:
        """No error was found; there may be warnings."""
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def cycles(self) -> int:
        return int(self.report["cycles"])

    @property
    def regions(self) -> dict[str, int]:
        return {name: region["cycles"] for name, region in self.report["regions"].items()}

    @property
    def findings(self) -> list[Finding]:
        return [_pick(Finding, finding) for finding in self.report["findings"]]

    @property
    def lines(self) -> list[Line]:
        return [_pick(Line, line | line["latency"]) for line in self.report["lines"]]

    def row(self) -> Row:
        return {"input": self.report["input"], "machine": self.report["machine"], **summarise(self.report)}

    def __repr__(self) -> str:
        return self.text


def to_frame(items: Iterable[Result | Finding | Line | Row]) -> pandas.DataFrame:
    """A DataFrame with a row for each result, finding, line or point of a sweep."""
    rows = [item.row() if isinstance(item, Result) else item for item in items]
    return require("pandas", "a DataFrame").DataFrame(rows)
