#!/usr/bin/python3
"""Refits a chip's YAML to traces that were replayed on it, and prints the new file."""

import argparse
import json
import re
import sys
from pathlib import Path

from fit import Fit
from recordings import CalibrationError, Simulator, load

# What differs between cards of one generation. Sizes and clocks come from the data sheet, not from a fit.
USUAL_KEYS = [
    "tma.credit_latency",
    "link.read_bytes_per_cycle",
    "link.write_bytes_per_cycle",
    "link.merged_bytes",
    "l2.request_cycles",
    "dram.efficiency",
    "dram.write_efficiency",
    "dram.turnaround_ns",
    "dram.latency_ns",
    "dram.refresh_ns",
    "dram.busy_pause_ns",
]


def starting_values(simulator: Simulator, keys: list[str]) -> dict[str, float]:
    values = {parameter.name: parameter.value for parameter in simulator.parameters()}
    for key in keys:
        if not re.fullmatch(r"[\d.e+-]+", values.get(key, "")) or float(values[key]) <= 0:
            raise CalibrationError(f"'{key}' is not a positive number in this config; `tmasim config` lists the keys")
    return {key: float(values[key]) for key in keys}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path, help="replay results, folders of them, or .jsonl files")
    parser.add_argument("--config", default="h100", help="the machine or file to start from")
    parser.add_argument("--keys", nargs="+", default=USUAL_KEYS, help="the values to fit")
    parser.add_argument("--rounds", type=int, default=4, help="each runs every recording once for each key")
    parser.add_argument("--tmasim", type=Path, default=Simulator.program)
    arguments = parser.parse_args()
    simulator = Simulator(arguments.config, arguments.tmasim)
    recordings = load(arguments.recordings)
    fit = Fit(simulator, recordings, starting_values(simulator, arguments.keys))
    fit.run(arguments.rounds, lambda text: print(text, file=sys.stderr))

    base = Path(arguments.config)
    print(f"# Fitted to {len(recordings)} recordings, with a mean error of {abs(fit.errors).mean():.1%}.")
    print("extends:", json.dumps(str(base.resolve() if base.exists() else base)))
    for key, value in fit.values.items():
        print(f"{key}: {value:g}")


if __name__ == "__main__":
    try:
        main()
    except CalibrationError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
