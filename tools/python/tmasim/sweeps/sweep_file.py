"""Reads a sweep from YAML. Its keys are Sweep's fields."""

import os
import re
from collections.abc import Callable, Collection
from typing import Any

from tmasim import _core
from tmasim._core import YamlNode
from tmasim.job import NATIVE_LOCK, Source
from tmasim.sweeps.points import MOST_POINTS, Constraint
from tmasim.sweeps.sweep import Sweep


def _entries(node: YamlNode, known: Collection[str]) -> dict[str, YamlNode]:
    for entry in node.entries():
        if entry.key not in known:
            hint = _core.suggest(list(known), entry.key)
            raise _core.InputError(f"{entry.key_place}: unknown key '{entry.key}'; {hint}")
    return {entry.key: entry for entry in node.entries()}


def _one_or_more(node: YamlNode) -> list[YamlNode]:
    return node.items() if node.is_list else [node]


def _flag(node: YamlNode) -> bool:
    if node.text().lower() not in ("true", "false"):
        raise _core.InputError(f"{node.place}: {node.key} must be true or false")
    return node.text().lower() == "true"


def _position(node: YamlNode) -> int:
    if not node.key.isdecimal():
        raise _core.InputError(f"{node.key_place}: an argument is named by its position, such as 0")
    return int(node.key)


def _range(node: YamlNode) -> list[int]:
    limits = {key: each.integer() for key, each in _entries(node, ("from", "to", "step", "times")).items()}
    if not {"from", "to"} <= limits.keys() or {"step", "times"} <= limits.keys():
        raise _core.InputError(f"{node.place}: a range has from and to, and may have either step or times")
    values: list[int] = []
    value = limits["from"]
    while value <= limits["to"] and len(values) <= MOST_POINTS:
        values.append(value)
        value = value * limits["times"] if "times" in limits else value + limits.get("step", 1)
        if value <= values[-1]:
            raise _core.InputError(f"{node.place}: the range never gets beyond {values[-1]}")
    if not values:
        raise _core.InputError(f"{node.place}: the range is empty")
    return values


class _Reader:
    def __init__(self, path: str) -> None:
        self._folder = os.path.dirname(path)
        self.fields: dict[str, Callable[[YamlNode], Any]] = {
            "input": lambda node: self._value("input", node),
            "config": lambda node: self._value("config", node),
            "set": self._point,
            "grid": lambda node: {entry.key: self._axis(entry) for entry in node.entries()},
            "points": lambda node: [self._point(item) for item in node.items()],
            "where": lambda node: [Constraint(item.text(), item.place) for item in _one_or_more(node)],
            "minimise": YamlNode.text,
            "maximise": YamlNode.text,
            "colour": YamlNode.text,
            "check": _flag,
            "max_steps": YamlNode.integer,
            "entry": YamlNode.text,
            "args": lambda node: {_position(entry): self._value("args", entry) for entry in node.entries()},
        }

    def _value(self, key: str, node: YamlNode) -> Any:
        if node.is_list and key not in ("input", "config"):
            return [self._value(key, item) for item in node.items()]
        text = node.text()
        if key == "input" or (key == "config" and "." in text) or (key == "args" and text.endswith(".npy")):
            return os.path.join(self._folder, text)
        number = re.fullmatch(r"-?(?:0|[1-9]\d{0,18})(\.\d+)?", text)
        return text if not number or key == "config" else float(text) if number[1] else int(text)

    def _point(self, node: YamlNode) -> dict[str, Any]:
        return {entry.key: self._value(entry.key, entry) for entry in node.entries()}

    def _axis(self, node: YamlNode) -> list[Any]:
        return _range(node) if node.is_map else [self._value(node.key, item) for item in _one_or_more(node)]


def load_sweep(path: Source) -> Sweep:
    """The files that a sweep names are relative to it. Raises InputError."""
    reader = _Reader(os.fspath(path))
    with NATIVE_LOCK:
        root = YamlNode.read(os.fspath(path))
    try:
        return Sweep(**{key: reader.fields[key](node) for key, node in _entries(root, reader.fields).items()})
    except UnicodeDecodeError as error:
        raise _core.InputError(f"{path}: {error.object!r} is not UTF-8") from None
