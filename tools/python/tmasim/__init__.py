"""Simulate and check tensor memory accelerators: `run` makes one run, and `Sweep` makes many."""

from tmasim._core import InputError, machines
from tmasim._core import version as __version__
from tmasim.result import Finding, Line, Result, to_frame
from tmasim.runner import config, run
from tmasim.sweeps.results import SweepResults
from tmasim.sweeps.sweep import Sweep
from tmasim.sweeps.sweep_file import load_sweep

__all__ = [
    "Finding",
    "InputError",
    "Line",
    "Result",
    "Sweep",
    "SweepResults",
    "__version__",
    "config",
    "load_sweep",
    "machines",
    "run",
    "to_frame",
]
