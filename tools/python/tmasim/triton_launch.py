"""Writes a launch file for a compiled Triton kernel.

It imports nothing of tmasim's, so it can be copied alone to the machine that has the GPU.
"""

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

# In PTX's numbering, which Triton's metadata uses.
_ELEMENT_TYPES = "u8 u16 u32 s32 u64 s64 f16 f32 f32_ftz f64 bf16 tf32 tf32_ftz b4x16 b4x16_p64 b6x16_p32".split()
_SWIZZLES = ("none", "32B", "64B", "128B")
_FLOAT_TYPES = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "f32": "f32", "fp64": "f64"}


class _Arguments:
    """Turns Python values into the kernel's parameters, and gathers the storages that they point into."""

    def __init__(self, descriptor_layouts: Sequence[dict[str, Any]]) -> None:
        self._layouts = iter(descriptor_layouts)
        self.buffers: dict[int, tuple[str, Any]] = {}

    def expand(self, name: str, kind: str | tuple[Any, ...], value: Any) -> Iterator[str]:
        if isinstance(kind, tuple):
            for index, (inner_kind, inner) in enumerate(zip(kind, value, strict=True)):
                yield from self.expand(f"{name}_{index}", inner_kind, inner)
        elif kind.startswith("tensordesc"):
            yield self._tensor_map(name, value)
            yield from (str(int(number)) for number in (*value.shape, *value.strides))
        elif kind.startswith("*"):
            yield self._address(name, value)
        elif kind in _FLOAT_TYPES:
            yield f"{{{_FLOAT_TYPES[kind]}: {float(value)!r}}}"
        elif kind != "constexpr":
            yield str(int(value))

    def _address(self, name: str, tensor: Any) -> str:
        if tensor is None or tensor.data_ptr() == 0:
            return "0"
        start = tensor.untyped_storage().data_ptr()
        buffer, _ = self.buffers.setdefault(start, (name, tensor))
        offset = tensor.data_ptr() - start
        return f"{buffer} + {offset}" if offset else buffer

    def _tensor_map(self, name: str, descriptor: Any) -> str:
        layout = next(self._layouts, None)
        if layout is None:
            raise ValueError(f"'{name}' was not compiled to a tensor map: the kernel needs sm_90 or later")
        dims = [int(size) for size in reversed(descriptor.shape)]
        if layout["fp4_padded"]:
            dims[0] *= 2
        fields = {
            "base": self._address(name, descriptor.base),
            "dtype": _ELEMENT_TYPES[layout["elem_type"]],
            "dims": dims,
            "strides": [int(stride) * layout["elem_size"] for stride in reversed(descriptor.strides[:-1])],
            "box": list(reversed(layout["block_size"])),
            "swizzle": _SWIZZLES[layout["swizzle"]],
            "l2_promotion": "128B",
            "oob_fill": descriptor.padding,
        }
        return "{" + ", ".join(f"{key}: {value}" for key, value in fields.items()) + "}"


def _buffer_line(folder: Path, name: str, tensor: Any, save_up_to: int) -> str:
    storage = tensor.untyped_storage()
    size = storage.nbytes()
    if size > save_up_to:
        return f"{name}: {{size: {size}}}  # larger than save_up_to, so not saved"
    import torch

    torch.empty(0, dtype=torch.uint8).set_(storage.cpu()).numpy().tofile(folder / f"{name}.bin")
    return f"{name}: {{size: {size}, fill: 'file(\"{name}.bin\")'}}"


def write_launch(
    folder: str | os.PathLike[str],
    compiled: Any,
    grid: Sequence[int],
    /,
    *args: Any,
    save_up_to: int = 1 << 28,
    **kwargs: Any,
) -> Path:
    """Writes launch.yaml, kernel.ptx and the tensors' present contents into `folder`; returns the launch file.

    `compiled` is what `kernel[grid](...)` or `kernel.warmup(...)` returned. Pass the same arguments here; the
    constexpr ones may be left out. A tensor of more than `save_up_to` bytes is not saved, and starts as zeros.
    """
    signature = compiled.src.signature
    metadata = compiled.metadata
    values = dict(zip(signature, args, strict=False), **kwargs)
    if missing := [name for name, kind in signature.items() if kind != "constexpr" and name not in values]:
        raise TypeError(f"the kernel also takes {', '.join(missing)}")
    arguments = _Arguments(metadata.tensordesc_meta or ())
    lines = [line for name, kind in signature.items() for line in arguments.expand(name, kind, values.get(name))]

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    buffers = [_buffer_line(folder, name, tensor, save_up_to) for name, tensor in arguments.buffers.values()]
    ctas = [grid[0] * metadata.num_ctas, *grid[1:]]
    for name in ("global_scratch", "profile_scratch"):
        size = getattr(metadata, f"{name}_size") * math.prod(ctas)
        lines.append(name if size else "0")
        if size:
            buffers.append(f"{name}: {{size: {size}}}")

    ptx = compiled.asm["ptx"]
    # Warp specialisation adds warps to those that the user asked for.
    threads = re.search(r"\.reqntid (\d+)", ptx)
    settings = {
        "ptx": "kernel.ptx",
        "kernel": json.dumps(metadata.name),
        "grid": ctas,
        "block": threads[1] if threads else 32 * metadata.num_warps,
        "cluster": metadata.num_ctas,
        "shared_bytes": metadata.shared,
        "registers": getattr(compiled, "n_regs", None),  # known once the kernel has been loaded
    }
    text = "".join(f"{key}: {value}\n" for key, value in settings.items() if value is not None)
    text += "buffers:\n" + "".join(f"  {line}\n" for line in buffers)
    text += "args:\n" + "".join(f"  - {line}\n" for line in lines)
    (folder / "kernel.ptx").write_text(ptx)
    (folder / "launch.yaml").write_text(text)
    return folder / "launch.yaml"
