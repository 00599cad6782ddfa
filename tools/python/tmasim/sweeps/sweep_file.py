"""Reads a sweep from YAML. Its keys are Sweep's fields."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from tmasim import _core
from tmasim._core import YamlNode
from tmasim.job import NATIVE_LOCK, Source
from tmasim.sweeps.points import MOST_POINTS, Constraint
from tmasim.sweeps.sweep import ARGUMENT_KEY, Sweep

_RANGE_KEYS = ("from", "to", "step", "times")
# The file that an MLIR argument ends with, after any shape.
_ARGUMENT_FILE = re.compile(r"""[^,\s][^,]*\.npy$|(?<=file\(["'])[^"']+|(?<=file\()[^"')]+""")


def _entries(node: YamlNode, known: Collection[str]) -> dict[str, YamlNode]:
    for entry in node.entries():
        if entry.key not in known:
            hint = _core.suggest(list(known), entry.key)
            raise _core.InputError(f"{entry.key_place}: unknown key '{entry.key}'; {hint}")
    return {entry.key: entry for entry in node.entries()}


def _dotted(node: YamlNode, prefix: str = "") -> Iterator[tuple[str, YamlNode]]:
    """Config keys may be nested, as in a config file."""
    for entry in node.entries():
        if entry.is_map and entry.entries() and not any(inner.key in _RANGE_KEYS for inner in entry.entries()):
            yield from _dotted(entry, f"{prefix}{entry.key}.")
        else:
            yield prefix + entry.key, entry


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
    limits = {key: each.integer() for key, each in _entries(node, _RANGE_KEYS).items()}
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
            "grid": lambda node: {key: self._axis(key, entry) for key, entry in _dotted(node)},
            "points": lambda node: [self._point(item) for item in node.items()],
            "where": lambda node: [Constraint(item.text(), item.place) for item in _one_or_more(node)],
            "minimise": YamlNode.text,
            "maximise": YamlNode.text,
            "colour": YamlNode.text,
            "check": _flag,
            "max_steps": YamlNode.integer,
            "entry": YamlNode.text,
            "args": lambda node: {_position(entry): self._value(f"arg{entry.key}", entry) for entry in node.entries()},
        }

    def _value(self, key: str, node: YamlNode) -> Any:
        if node.is_list and key not in ("input", "config"):
            return [self._value(key, item) for item in node.items()]
        text = node.text()
        if key == "input" or (key == "config" and "." in text):
            return os.path.join(self._folder, text)
        if ARGUMENT_KEY.fullmatch(key):
            text = _ARGUMENT_FILE.sub(lambda file: os.path.join(self._folder, file[0]), text)
        number = re.fullmatch(r"-?(?:0|[1-9]\d{0,18})(\.\d+)?", text)
        return text if not number or key in ("config", "entry") else float(text) if number[1] else int(text)

    def _point(self, node: YamlNode) -> dict[str, Any]:
        return {key: self._value(key, entry) for key, entry in _dotted(node)}

    def _axis(self, key: str, node: YamlNode) -> list[Any]:
        if node.is_map:
            return _range(node)
        names_one_thing = node.is_list or key in ("input", "config") or ARGUMENT_KEY.fullmatch(key)
        if not names_one_thing and re.match(r"[\w. ]+?(,|\.\.)", node.text()):
            raise _core.InputError(f"{node.place}: write several values as [1, 2, 4], or as {{from: 1, to: 4}}")
        return [self._value(key, item) for item in _one_or_more(node)]


def load_sweep(path: Source) -> Sweep:
    """The files that a sweep names are relative to it. Raises InputError."""
    if os.fspath(path).endswith((".trace", ".mlir", ".ptx")):
        raise _core.InputError(f"{path}: a sweep is a YAML file, with `input: {path}` and a `grid` of values to try")
    reader = _Reader(os.fspath(path))
    with NATIVE_LOCK:
        root = YamlNode.read(os.fspath(path))
    try:
        return Sweep(
            **{key: reader.fields[key](node) for key, node in _entries(root, reader.fields).items()}, file=path
        )
    except UnicodeDecodeError as error:
        raise _core.InputError(f"{path}: {error.object!r} is not UTF-8") from None
