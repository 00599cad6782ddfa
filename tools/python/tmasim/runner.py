"""Single runs."""

import io
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from tmasim import _core
from tmasim.job import NATIVE_LOCK, Job, Source, path_and_text, require, spell_all
from tmasim.result import Result


def _as_array(name: str, value: Any) -> Any:
    numpy = require("numpy", "an array")
    array = numpy.frombuffer(value, numpy.uint8) if isinstance(value, bytes | bytearray) else numpy.asarray(value)
    if array.dtype.hasobject or array.dtype.kind == "U":
        raise _core.InputError(f"the data for '{name}' has the dtype {array.dtype}, but must be numbers or bytes")
    return array.astype(array.dtype.newbyteorder("<"), copy=False)


def _bytes_of(array: Any) -> memoryview:
    return memoryview(array.ravel().view("u1"))


def _from_npy(npy: bytearray, like: Any) -> Any:
    """The array shares the file's memory."""
    numpy = require("numpy", "an array")
    header = io.BytesIO(npy[: npy.index(b"\n") + 1])
    numpy.lib.format.read_magic(header)
    *_, dtype = numpy.lib.format.read_array_header_1_0(header)
    array = numpy.frombuffer(npy, dtype, offset=header.tell())
    return array.view(like.dtype).reshape(like.shape) if like is not None and like.nbytes == array.nbytes else array


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def run(
    source: Source,
    *,
    config: Source = "h100",
    set: Mapping[str, Any] | None = None,
    inputs: Mapping[str, Any] | None = None,
    outputs: str | Iterable[str] = (),
    views: str | Iterable[str] = (),
    check: bool = True,
    max_steps: int | None = None,
    entry: str = "",
    args: Mapping[int, Any] | None = None,
    name: str = "<text>",
) -> Result:
    """Simulates and checks a trace, a kernel launch or an MLIR file.

    Args:
        source: A path, or the program's text if it has a line break.
        config: A built-in machine or a YAML file.
        set: A trace's params and, by dotted key, config values.
        inputs: Arrays or bytes that buffers start with, in C order. Zeros follow.
        outputs: Buffers to return. One that an input filled exactly gets that input's dtype and shape; any other
            is flat, with the dtype of a tensor map that describes it, or else bytes.
        views: Any of "html", "timeline" and "vcd", to return as text.
        check: Whether to run the hazard checker.
        max_steps: Ends a run that executes more statements than this.
        entry: The MLIR function to run.
        args: That function's arguments, by position.
        name: What to call a program that is given as text. Its extension chooses the front end.

    Raises:
        InputError: The input or config cannot be used. What is wrong with the simulated program is in the findings.
    """
    job = Job(*path_and_text(source, name), os.fspath(config), spell_all(set), entry, spell_all(args), check, max_steps)
    arrays = {buffer: _as_array(buffer, value) for buffer, value in (inputs or {}).items()}
    contents = {buffer: _bytes_of(array) for buffer, array in arrays.items()}
    with NATIVE_LOCK:
        report, text, buffers, pictures = _core.simulate(job, contents, {*_names(outputs)}, _names(views))
    results = {buffer: _from_npy(npy, arrays.get(buffer)) for buffer, npy in buffers.items()}
    return Result(json.loads(report), text, results, pictures)


def config(name: Source = "h100", set: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A machine's resolved values, by dotted key."""
    with NATIVE_LOCK:
        return _core.config_values(os.fspath(name), spell_all(set))
