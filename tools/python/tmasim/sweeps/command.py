"""`tmasim sweep`, after the native command has parsed its options."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tmasim import _core
from tmasim.job import write_file
from tmasim.sweeps.sweep_file import load_sweep


def _sweep(path: str, output: str, plot: str, jobs: str, scheduler: str, config: str, *settings: str) -> int:
    sweep = load_sweep(path)
    fixed = dict(setting.split("=", 1) for setting in settings) | ({"config": config} if config else {})
    sweep.set = {**sweep.set, **fixed}
    sweep.grid = {key: values for key, values in sweep.grid.items() if key not in fixed}
    sweep.points = [{key: value for key, value in point.items() if key not in fixed} for point in sweep.points]
    output = output or f"{Path(path).stem}.csv"
    results = sweep.run(output, plot=plot, jobs=int(jobs) if jobs else None, scheduler=scheduler)
    write_file("-", os.fsencode(f"{results}\n\nwrote {' and '.join(filter(None, (output, plot)))}\n"))
    return 0 if any(row["status"] == "ok" for row in results) else 1


def main(arguments: Sequence[str]) -> int:
    """An option that was not given is an empty string."""
    try:
        return _sweep(*arguments)
    except KeyboardInterrupt:
        print("tmasim: interrupted; the same command resumes the sweep", file=sys.stderr)
        return 130
    except MemoryError:
        print("tmasim: error: out of memory", file=sys.stderr)
        return 2
    except (_core.InputError, ModuleNotFoundError, OSError) as error:
        print(f"tmasim: error: {error}", file=sys.stderr)
        return 2
