"""Runs each line of data/instructions.txt on the GPU, and rewrites its CRC-32. Needs CuPy and ptxas."""

import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cupy

DATA = Path(__file__).parent.parent / "data"


def assemble(instruction, cubin):
    ptx = cubin.with_suffix(".ptx")
    ptx.write_text((DATA / "harness.ptx").read_text().replace("INSTRUCTION;", instruction + ";"))
    subprocess.run(["ptxas", "-arch=sm_90a", ptx, "-o", cubin], check=True)
    return cubin


def run(cubin):
    results = cupy.zeros(4096 * 16, cupy.uint8)
    cupy.RawModule(path=str(cubin)).get_function("harness")((4,), (1024,), (results,))
    return results.get().tobytes()


def main():
    table = DATA / "instructions.txt"
    instructions = [line.split(" ", 1)[1] for line in table.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        cubins = pool.map(assemble, instructions, (Path(folder, f"{n}.cubin") for n in range(len(instructions))))
        results = [run(cubin) for cubin in cubins]
    table.write_text("".join(f"{zlib.crc32(r):08x} {i}\n" for r, i in zip(results, instructions, strict=True)))
    # The bytes themselves show which inputs a mismatch comes from.
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_bytes(b"".join(results))


main()
