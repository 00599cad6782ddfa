"""Traces whose cycles were measured on hardware, and what tmasim predicts for them."""

import json
import lzma
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import cpu_count
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


class CalibrationError(Exception):
    """Input that cannot be used."""


@dataclass(frozen=True)
class Recording:
    name: str
    family: str
    trace: str
    cycles: float  # of the region `measured`, or else of the whole run
    has_region: bool = True
    params: Mapping[str, str] = field(default_factory=dict, hash=False)


def _from_json(record: Mapping[str, Any]) -> Recording:
    region = record.get("regions", {}).get("measured")
    cycles = float(region["cycles"] if region else record["cycles"])
    if cycles <= 0:
        raise ValueError("the cycles must be positive")
    has_region = region is not None or "regions" not in record
    name = record["name"]
    return Recording(name, record.get("family", name), record["trace"], cycles, has_region, record.get("params", {}))


def _documents(path: Path) -> Iterator[tuple[int, str]]:
    data = path.read_bytes()
    text = (lzma.decompress(data) if path.suffix == ".xz" else data).decode("utf-8-sig")
    if ".jsonl" in path.suffixes:
        yield from ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    else:
        yield 1, text


def load(paths: Iterable[Path]) -> list[Recording]:
    """Reads replay recordings (.json), folders of them, and collections (.jsonl, .jsonl.xz)."""
    recordings = []
    for path in (file for given in paths for file in (sorted(given.glob("*.json")) if given.is_dir() else [given])):
        line = 1
        try:
            for line, document in _documents(path):  # noqa: B007 - the handler reports it
                recordings.append(_from_json(json.loads(document)))
        except KeyError as missing:
            raise CalibrationError(f"{path}:{line}: the recording has no {missing}") from None
        except (OSError, ValueError, TypeError, AttributeError, lzma.LZMAError) as problem:
            raise CalibrationError(f"{path}:{line}: {problem}") from None
    if not recordings:
        raise CalibrationError("there are no recordings")
    return recordings


@dataclass(frozen=True)
class Parameter:
    name: str
    value: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Simulator:
    config: str
    program: Path = ROOT / "build" / "tmasim"

    def _call(self, arguments: list[str], settings: Mapping[str, object], text: str = "") -> str:
        command = [str(self.program), *arguments, *(f"--set={key}={value}" for key, value in settings.items())]
        try:
            done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        except OSError as problem:
            raise CalibrationError(f"cannot run {self.program}: {problem.strerror}") from None
        if done.returncode not in (0, 1):
            raise CalibrationError(done.stderr.strip())
        return done.stdout

    def parameters(self) -> list[Parameter]:
        found = []
        path: list[str] = []
        line = re.compile(r"^( *)(\w+):(?: (.*?) +# \[(.*?)\] (.*))?$", re.MULTILINE)
        for indent, name, value, unit, meaning in line.findall(self._call(["config", self.config], {})):
            path = [*path[: len(indent) // 2], name]
            if unit:
                found.append(Parameter(".".join(path), value, unit, meaning))
        return found

    def predict(self, recording: Recording, overrides: Mapping[str, object]) -> float:
        arguments = ["run", "-", "--config", self.config, "--no-check", "--json", "-"]
        report = json.loads(self._call(arguments, {**recording.params, **overrides}, recording.trace))
        if not report["completed"]:
            raise CalibrationError(f"{recording.name}: {report['findings'][0]['message']}")
        return float(report["regions"]["measured"]["cycles"] if recording.has_region else report["cycles"])

    def errors(self, recordings: Iterable[Recording], overrides: Mapping[str, object] | None = None) -> list[float]:
        """Predicted over measured cycles, less one."""

        def error(recording: Recording) -> float:
            return self.predict(recording, overrides or {}) / recording.cycles - 1

        with ThreadPoolExecutor(cpu_count()) as pool:
            return list(pool.map(error, recordings))
