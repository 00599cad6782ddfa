"""The picture of a sweep. It uses no window and leaves pyplot's state alone."""

import io
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tmasim import _core
from tmasim.job import Source, require, spell, write_file
from tmasim.result import Row
from tmasim.sweeps.tables import as_text

_FORMATS = (".png", ".svg", ".pdf")
_MOST_COLOURS = 10
_MOST_LABELS = 9
_KIB = 1024
_INK = "#1f2328"


def check_path(path: Source) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise _core.InputError(f"the plot '{path}' must end in one of {', '.join(_FORMATS)}")
    require("matplotlib", "a plot")


def _groups(rows: Sequence[Row], key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    # Shorter text first puts 64B before 128B.
    for row in sorted(rows, key=lambda row: (len(spell(row[key])), spell(row[key]))):
        groups.setdefault(spell(row[key]), []).append(row)
    return groups


def _coordinates(rows: Sequence[Row], objective: str) -> tuple[list[float], list[float]]:
    return [row["shared_bytes"] / _KIB for row in rows], [row[objective] for row in rows]


def _scale(set_scale: Any, axis: Any, values: Sequence[float], base: int) -> None:
    ticker = require("matplotlib.ticker", "a plot")
    if values and 0 < 8 * min(values) < max(values):
        set_scale("log", base=base)
        axis.set_major_locator(ticker.LogLocator(base, subs=(1, 2, 5) if base == 10 else (1,)))
        axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")


def _add_front(axes: Any, front: Sequence[Row], keys: Sequence[str], objective: str) -> None:
    """Numbers some of its points, the best among them, and lists those beside the plot."""
    axes.step(*_coordinates(front, objective), where="post", color=_INK, lw=1, label="Pareto front")
    # A point is not worth a number if a few more bytes buy the next.
    corners = [row for row, more in itertools.pairwise(front) if more["shared_bytes"] > 1.05 * row["shared_bytes"]]
    corners.append(front[-1])
    picks = {step * (len(corners) - 1) // (_MOST_LABELS - 1) for step in range(_MOST_LABELS)}
    chosen = [corners[index] for index in sorted(picks)]
    for number, place in enumerate(zip(*_coordinates(chosen, objective), strict=True), 1):
        axes.annotate(str(number), place, xytext=(-9, -12), textcoords="offset points", weight="bold")
    lines = as_text([{"": number, **row} for number, row in enumerate(chosen, 1)], ["", *keys, objective])
    axes.text(1, 0, "\n".join(lines), transform=axes.transAxes, family="monospace", size=8, va="bottom")


def _render(figure: Any, kind: str) -> bytes:
    contents = io.BytesIO()
    figure.savefig(contents, format=kind, dpi=110, bbox_inches="tight")
    return contents.getvalue()


def draw(
    rows: Sequence[Row], front: Sequence[Row], keys: Sequence[str], objective: str, colour: str, path: Source | None
) -> Any:
    if path:
        check_path(path)
    colour = colour or next((key for key in keys if 1 < len(_groups(rows, key)) <= _MOST_COLOURS), "")
    # The user's names are text, even with a dollar sign.
    with require("matplotlib", "a plot").rc_context({"text.parse_math": False}):
        figure = require("matplotlib.figure", "a plot").Figure(figsize=(7, 4.6))
        axes = figure.subplots()
        groups = _groups(rows, colour) if colour else {"": list(rows)}
        for index, (value, group) in enumerate(groups.items()):
            # Each colour's dots are smaller than the last's, so that points which coincide all show.
            area = (8 - 7 * index / len(groups)) ** 2
            label = f"{colour} = {value}" if colour else "points"
            axes.scatter(*_coordinates(group, objective), s=area, linewidths=0, label=label)
        sizes, scores = _coordinates(rows, objective)
        _scale(axes.set_xscale, axes.xaxis, sizes, 2)
        _scale(axes.set_yscale, axes.yaxis, scores, 10)
        axes.set(
            xlabel="shared memory of a CTA (KiB)", ylabel=objective, title=f"{len(rows):,} points without an error"
        )
        axes.margins(0.07)
        axes.grid(alpha=0.25)
        if front:
            _add_front(axes, front, keys, objective)
            axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=9)
        if path:
            write_file(path, _render(figure, Path(path).suffix[1:].lower()))
    # A notebook knows how to show a figure only once pyplot has been used.
    figure._repr_png_ = lambda: _render(figure, "png")
    return figure
