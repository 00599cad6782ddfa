"""A finished sweep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tmasim import _core
from tmasim.job import Source
from tmasim.result import MEASURES, Row, to_frame
from tmasim.sweeps import plot, tables
from tmasim.sweeps.points import Point

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas


class SweepResults:
    """A row for each point, in the sweep's order. Printing it gives the command line's summary.

    Attributes:
        rows: Dictionaries with the same columns. The status is `ok`; `error` if the program has one; `invalid` if it
            could not be loaded; or `crashed`.
        keys: The columns that were swept. One that is named like a result's column starts with `param.`.
        reused: How many rows came from the journal.
    """

    def __init__(
        self, points: Sequence[Point], outcomes: Sequence[Row], objective: str, *, maximise: bool, reused: int
    ) -> None:
        regions = {column: None for outcome in outcomes for column in outcome if "." in column}
        columns = ["status", *MEASURES, *regions, "bottleneck", "pareto", "warnings", "reason"]
        names = {key: f"param.{key}" if key in columns else key for point in points for key in point}
        self.keys = list(names.values())
        self.rows: list[Row] = [
            {name: point.get(key) for key, name in names.items()} | dict.fromkeys(columns) | outcome | {"pareto": False}
            for point, outcome in zip(points, outcomes, strict=True)
        ]
        self.objective = objective
        self.reused = reused
        self._sign = -1 if maximise else 1
        if objective not in columns and any(row["status"] == "ok" for row in self.rows):
            raise _core.InputError(f"no point has a '{objective}'; {_core.suggest([*regions, 'cycles'], objective)}")
        for row in self.pareto():
            row["pareto"] = True

    def ranked(self) -> list[Row]:
        """The points without an error, the best first. Of equals, the one with less shared memory leads."""
        usable = [row for row in self.rows if row["status"] == "ok" and row[self.objective] is not None]
        return sorted(usable, key=lambda row: (self._sign * row[self.objective], row["shared_bytes"]))

    def best(self, count: int = 5) -> list[Row]:
        return self.ranked()[:count]

    def pareto(self) -> list[Row]:
        """The points that no other beats without more shared memory, the smallest first. Of equals, only one."""
        front: list[Row] = []
        for row in self.ranked():
            if not front or row["shared_bytes"] < front[-1]["shared_bytes"]:
                front.append(row)
        return front[::-1]

    def to_frame(self) -> pandas.DataFrame:
        return to_frame(self.rows)

    def write(self, path: Source) -> None:
        """As CSV or JSON Lines, by the extension."""
        tables.write(path, self.rows)

    def plot(self, path: Source | None = None, *, colour: str = "") -> matplotlib.figure.Figure:
        """The objective against shared memory, with the Pareto front. `colour` is a swept key."""
        colour = f"param.{colour}" if f"param.{colour}" in self.keys else colour
        return plot.draw(self.ranked(), self.pareto(), self.keys, self.objective, colour, path)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def _failures(self) -> list[str]:
        """One example of each cause: a broken rule, or a place in the input."""
        causes: dict[str, list[str]] = {}
        for row in self.rows:
            if row["status"] != "ok":
                causes.setdefault(row["reason"].partition(": ")[0], []).append(row["reason"])
        return [f"  {len(each):,} like {each[0]}" for each in sorted(causes.values(), key=len, reverse=True)[:5]]

    def __repr__(self) -> str:
        statuses = ", ".join(f"{count:,} {name}" for name, count in Counter(row["status"] for row in self).items())
        reused = f"; {self.reused:,} from the journal" if self.reused else ""
        lines = [f"{len(self):,} point{'' if len(self) == 1 else 's'}: {statuses}{reused}"]
        lines += self._failures()
        if best := self.best():
            columns = [*self.keys, *dict.fromkeys([self.objective, "cycles", "shared_bytes", "bottleneck"])]
            lines += ["", f"Best by {self.objective}", *tables.as_text(best, columns)]
            lines += ["", "Pareto front against shared memory", *tables.as_text(self.pareto(), columns)]
        return "\n".join(lines)
