"""A sweep's definition, and its run."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from tmasim import _core
from tmasim.job import Job, Source, path_and_text, spell, spell_all
from tmasim.result import MEASURES, REGION_PREFIX
from tmasim.sweeps import plot as plotting
from tmasim.sweeps import tables
from tmasim.sweeps.cluster import run_on_cluster
from tmasim.sweeps.journal import Journal
from tmasim.sweeps.local import run_locally
from tmasim.sweeps.points import Point, Predicate, expand
from tmasim.sweeps.progress import ProgressBar
from tmasim.sweeps.results import SweepResults
from tmasim.sweeps.tasks import prepare

_MOST_PROCESSES = 1024
ARGUMENT_KEY = re.compile(r"arg(\d+)")


def _refuse_overwrites(outputs: Sequence[Path], inputs: Iterable[Source]) -> None:
    taken = {Path(path).resolve(): "an input" for path in inputs}
    for output in outputs:
        if other := taken.get(output.resolve()):
            raise _core.InputError(f"the output '{output}' is also {other}; choose another name")
        taken[output.resolve()] = "another output"
        if output.is_dir() or not os.access(output.parent, os.W_OK):
            raise _core.InputError(f"cannot write '{output}': it needs a folder that can be written, and a free name")


@dataclass
class Sweep:
    """The points to run. A key is a trace's param, a dotted config key, `config` or `input`; for MLIR, also `entry` or
    an argument, such as `arg0`.

    Attributes:
        input: A path, or a trace's text if it has a line break.
        grid: Values for each key, to be tried in every combination.
        points: Chosen combinations, each of which is tried with the whole grid.
        where: What a point must satisfy: expressions in the trace language, or functions of the point.
        minimise: The column by which points are ranked: cycles, unless this or `maximise` names one.
        colour: The key by which the plot colours its points.
        file: The YAML file that the sweep was read from, if any.

    The others are as `tmasim.run` takes them.
    """

    input: Source = ""
    _: KW_ONLY
    grid: Mapping[str, Any] = field(default_factory=dict)
    points: Sequence[Mapping[str, Any]] = ()
    where: str | Predicate | Sequence[str | Predicate] = ()
    config: Source = "h100"
    set: Mapping[str, Any] = field(default_factory=dict)
    minimise: str = ""
    maximise: str = ""
    colour: str = ""
    check: bool = True
    max_steps: int | None = None
    entry: str = ""
    args: Mapping[int, Any] = field(default_factory=dict)
    file: Source = ""

    def run(
        self,
        output: Source | None = None,
        *,
        plot: Source | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: bool | None = None,
    ) -> SweepResults:
        """Runs every point whose result is not in the output's journal.

        Args:
            output: A .csv or .jsonl file. Results go to OUTPUT.journal as they arrive, from where a later run resumes.
            plot: A .png, .svg or .pdf file.
            jobs: How many processes to use; by default, one for each core.
            scheduler: The address of a Dask scheduler, whose workers then run the points.
            progress: Whether to show a bar; by default, in a terminal or a notebook.

        Raises:
            InputError: The sweep cannot be used, or none of its points loads. A point that fails is only a row.
        """
        where = [self.where] if isinstance(self.where, str) or callable(self.where) else self.where
        points = expand(self.grid, self.points, where, self.set)
        self._check_options(points, output, plot, jobs)
        tasks, file_sets = prepare([self._job(point) for point in points])
        _refuse_overwrites([Path(path) for path in (output, plot) if path], [self.file, *itertools.chain(*file_sets)])

        with closing(Journal(Path(f"{output}.journal") if output else None)) as journal:
            reused = sum(task.key in journal.rows for task in tasks)
            left = list({task.key: task for task in tasks if task.key not in journal.rows}.values())
            if scheduler and left:
                finished = run_on_cluster(left, file_sets, scheduler)
            else:
                finished = run_locally(left, file_sets, jobs or len(os.sched_getaffinity(0)))
            with closing(finished), closing(ProgressBar(len(left), progress)) as bar:
                for task, row in finished:
                    journal.add(task.key, row)
                    bar.advance()

        rows = [journal.rows[task.key] for task in tasks]
        results = SweepResults(points, rows, self._objective, maximise=bool(self.maximise), reused=reused)
        if output:
            results.write(output)
        if plot:
            results.plot(plot, colour=self.colour)
        return results

    @property
    def _objective(self) -> str:
        return self.minimise or self.maximise or "cycles"

    def _job(self, point: Point) -> Job:
        values = {"input": self.input, "config": self.config, **self.set, **point}
        path, text = path_and_text(values.pop("input"), "<text>")
        if not path:
            raise _core.InputError(f"{self.file or 'the sweep'} needs an `input`: a trace, a launch or an MLIR file")
        config = spell(values.pop("config"))
        entry, arguments = self.entry, dict(self.args)
        if path.lower().endswith(".mlir"):
            entry = spell(values.pop("entry", entry))
            arguments |= {int(key[1]): values.pop(key[0]) for key in map(ARGUMENT_KEY.fullmatch, list(values)) if key}
        return Job(path, text, config, spell_all(values), entry, spell_all(arguments), self.check, self.max_steps)

    def _check_options(self, points: list[Point], output: Source | None, plot: Source | None, jobs: int | None) -> None:
        """Finds now what would otherwise fail after the last point."""
        if self.minimise and self.maximise:
            raise _core.InputError("a sweep can minimise or maximise, but not both")
        if self._objective not in MEASURES and not self._objective.startswith(REGION_PREFIX):
            hint = _core.suggest([*MEASURES, f"{REGION_PREFIX}NAME"], self._objective)
            raise _core.InputError(f"points cannot be ranked by '{self._objective}'; {hint}")
        keys = list({key: None for point in points for key in point})
        if self.colour and self.colour not in keys:
            raise _core.InputError(f"cannot colour by '{self.colour}'; {_core.suggest(keys, self.colour)}")
        if jobs is not None and not 1 <= jobs <= _MOST_PROCESSES:
            raise _core.InputError(f"jobs is {jobs}, but must be from 1 to {_MOST_PROCESSES}")
        if output:
            tables.check_path(output)
        if plot:
            plotting.check_path(plot)
