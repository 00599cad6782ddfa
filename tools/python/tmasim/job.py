"""One run, as the native library takes it."""

import hashlib
import importlib
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from tmasim import _core

Source = str | os.PathLike[str]
Settings = tuple[tuple[str, str], ...]

# A version number stays the same over many changes to the model. This does not.
BUILD = f"{_core.version}+{hashlib.sha256(Path(_core.__file__).read_bytes()).hexdigest()[:16]}"

# SystemC has one current context in a process. A fork waits for the run in progress, which the child could not finish.
NATIVE_LOCK = threading.Lock()
os.register_at_fork(before=NATIVE_LOCK.acquire, after_in_parent=NATIVE_LOCK.release, after_in_child=NATIVE_LOCK.release)


@dataclass(frozen=True, slots=True)
class Job:
    path: str
    text: str | None
    config: str
    settings: Settings
    entry: str
    arguments: Settings
    check: bool
    max_steps: int | None

    def __post_init__(self) -> None:
        if self.max_steps is not None and not 0 < self.max_steps < 1 << 63:
            raise _core.InputError(f"max_steps is {self.max_steps}, but must be from 1 to {(1 << 63) - 1}")


def path_and_text(source: Source, name: str) -> tuple[str, str | None]:
    """A string of several lines is the program itself, which is then called `name`."""
    if isinstance(source, str) and "\n" in source:
        return name, source
    return os.fspath(source), None


def spell(value: Any) -> str:
    """A value as the command line would give it."""
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return f"[{', '.join(map(spell, value))}]"
    whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return str(int(value) if whole else value)


def spell_all(values: Mapping[Any, Any] | None) -> Settings:
    return tuple((str(key), spell(value)) for key, value in (values or {}).items())


def write_file(path: Source, contents: bytes) -> None:
    """The file appears whole or not at all. Raises InputError."""
    _core.write_file(os.fsencode(path), contents)


def require(package: str, purpose: str) -> ModuleType:
    """Imports a package that only some features need."""
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        name = package.partition(".")[0]
        message = f"{purpose} needs the Python package {name}: `pip install {name}`, or Debian's python3-{name}"
        raise ModuleNotFoundError(message, name=name) from error
