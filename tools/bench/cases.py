"""What the benchmark times. Each case makes a command from a scale, which multiplies its work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import traces

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "traces/kernels"
MLIR = ROOT / "tools/bench/mlir"
CHECKED = ROOT / "tools/bench/checked"


@dataclass(frozen=True)
class Command:
    """It runs in a folder that holds only `files`. The first word is `tmasim` or `python`."""

    words: Sequence[object]
    files: Mapping[str, str] = field(default_factory=dict)


Case = Callable[[int], Command]


def trace(text: str, *options: object) -> Command:
    return Command(["tmasim", "run", "input.trace", *options], {"input.trace": text})


def gemm(scale: int, *options: object) -> Command:
    return Command(["tmasim", "run", ROOT / "traces/gemm.trace", "--set", f"steps={25 * scale}", *options])


def checked(name: str) -> Case:
    return lambda scale: Command(["tmasim", "run", CHECKED / f"{name}.trace", "--set", f"scale={scale}"])


def mlir(name: str, config: str, arguments: Mapping[int, object], *options: object) -> Command:
    given = [f"--arg={position}={value}" for position, value in arguments.items()]
    return Command(["tmasim", "run", MLIR / name, "--config", config, *given, *options])


def xegpu_gemm(scale: int) -> Command:
    depth = 128 * scale
    return mlir("xegpu_gemm.mlir", "pvc", {0: f"1024x{depth}", 1: f"{depth}x1024", 3: depth})


def lane_transpose(scale: int, *options: object) -> Command:
    return mlir("lane_transpose.mlir", "h100", {0: f"{256 * scale}x1024", 1: f"1024x{256 * scale}"}, *options)


def launch(name: str, grid: Sequence[int], rest: str, *options: object) -> Command:
    text = f"ptx: {KERNELS / name}.ptx\nkernel: {name}\ngrid: {list(grid)}\n{rest}"
    return Command(["tmasim", "run", "launch.yaml", *options], {"launch.yaml": text})


def ptx_copy(scale: int, *options: object) -> Command:
    rows = 1024 * scale
    tensor = f"dtype: s32, dims: [1024, {rows}], strides: [4096], box: [32, 32]"
    rest = f"""block: 128
buffers: {{A: {{size: {rows * 4096}, fill: iota}}, C: {{size: {rows * 4096}}}}}
args: [{{base: A, {tensor}}}, {{base: C, {tensor}}}]"""
    return launch("copy", [32, rows // 32], rest, *options)


def ptx_gemm(scale: int) -> Command:
    depth = 1024 * scale
    tensor = f"dtype: bf16, dims: [{depth}, 1024], strides: [{depth * 2}], box: [64, 64], swizzle: 128B"
    rest = f"""block: 288
shared_bytes: 97 KiB
buffers: {{A: {{size: {depth * 2048}}}, B: {{size: {depth * 2048}}}, C: {{size: 4 MiB}}}}
args: [{{base: A, {tensor}}}, {{base: B, {tensor}}}, C, {depth}]"""
    return launch("gemm", [16, 8], rest)


def explain(scale: int) -> Command:
    box = ["dtype=bf16", f"box=64,{24 * scale}", "swizzle=128B", "--access", "ldmatrix count=1 row=lane col=0"]
    return Command(["tmasim", "explain", *box, "--lines", 24 * scale, "--cell", 2, "--svg", "tile.svg"])


def export(scale: int) -> Command:
    words = ["tmasim", "export", "cuda", "input.trace", "-o", "replay.cu"]
    return Command(words, {"input.trace": traces.many_lines(10_000 * scale)})


def sweep(scale: int) -> Command:
    text = f"""input: {ROOT / "traces/stream.trace"}
grid: {{rows: [32, 64], stages: [1, 2, 3, 4, 6], l2.hit_latency: {{from: 200, to: {199 + 5 * scale}}}}}"""
    return Command(["tmasim", "sweep", "sweep.yaml"], {"sweep.yaml": text})


def python_runs(scale: int) -> Command:
    code = f"import tmasim\nfor _ in range({100 * scale}): assert tmasim.run('{ROOT}/traces/ragged_edge.trace').ok"
    return Command(["python", "-c", code])


def python_arrays(scale: int) -> Command:
    code = f"""import numpy, tmasim
array = numpy.ones({132 * 16 * 2048 * scale}, numpy.float32)
assert tmasim.run("input.trace", inputs={{"C": array}}, outputs="C").outputs["C"].shape == array.shape"""
    return Command(["python", "-c", code], {"input.trace": traces.store_stream("tma.store m", 16 * scale)})


START_UP: dict[str, Command] = {
    "a small trace": Command(["tmasim", "run", ROOT / "traces/ragged_edge.trace"]),
    "a small MLIR file": Command(["tmasim", "run", ROOT / "traces/one_tile/copy.mlir", "--entry", "nvgpu"]),
    "explain a tensor map": Command(["tmasim", "explain", "dtype=bf16", "box=64,8", "swizzle=128B"]),
    "Python's import": Command(["python", "-c", "import tmasim"]),
}

TMA_TRACES: dict[str, Case] = {
    "L2 reads": lambda scale: trace(traces.rows(128, 64, 96 * scale, "warm", wrap=1)),
    "DRAM reads": lambda scale: trace(traces.rows(128, 64, 96 * scale)),
    "DRAM writes": lambda scale: trace(traces.store_stream("tma.store m", 96 * scale)),
    "1 KiB boxes": lambda scale: trace(traces.rows(64, 16, 192 * scale)),
    "16-byte rows": lambda scale: trace(traces.rows(16, 64, 96 * scale)),
    "reduce": lambda scale: trace(traces.store_stream("tma.reduce m op=add", 96 * scale)),
    "im2col": lambda scale: trace(traces.im2col(scale)),
    "rank 5": lambda scale: trace(traces.rank_five(scale)),
    "64 GiB sparse tensor": lambda scale: trace(traces.sparse(scale)),
    "100,000 CTAs": lambda scale: trace(traces.many_ctas(scale)),
    "a million lines": lambda scale: trace(traces.many_lines(100_000 * scale)),
}

# A name gives the work at ten times the scale.
INPUTS: dict[str, Case] = {
    "PTX: a copy in 10,240 CTAs": ptx_copy,
    "PTX: a GEMM of 160 steps": ptx_gemm,
    "MLIR: 84,000 nvgpu loads": lambda scale: mlir("nvgpu_stream.mlir", "h100", {0: f"{4096 * scale}x8448"}),
    "MLIR: an xegpu GEMM of 1.6 M messages and multiplies": xegpu_gemm,
    "MLIR: an amx GEMM of 1 M tile instructions": lambda scale: mlir(
        "amx_gemm.mlir", "sapphire-rapids", {0: f"{512 * scale}x1056", 2: f"{512 * scale}x528"}
    ),
    "MLIR: a transpose of 2.6 M elements, lane by lane": lane_transpose,
    "Xe: 1.3 M block loads": lambda scale: trace(traces.xe_blocks(scale), "--config", "pvc"),
    "Xe: 400,000 gathers and scatters": lambda scale: trace(traces.xe_gathers(scale), "--config", "pvc"),
    "AMX: 650,000 tile moves": lambda scale: trace(traces.amx_copy(scale), "--config", "sapphire-rapids"),
}

OUTPUTS: dict[str, Case] = {
    "the demo GEMM, 250 steps": gemm,
    "the GEMM with --html": lambda scale: gemm(scale, "--html", "page.html"),
    "the GEMM with --timeline": lambda scale: gemm(scale, "--timeline", "timeline.json"),
    "the GEMM with --vcd": lambda scale: gemm(scale, "--vcd", "waves.vcd"),
    "--json of 100,000 lines": lambda scale: trace(traces.many_lines(10_000 * scale), "--json", "report.json"),
    "--dump after 330 MiB of loads": lambda scale: trace(traces.rows(128, 64, 32 * scale), "--dump", "tile=/dev/null"),
    "--dump of 330 MiB of stores": lambda scale: trace(
        traces.store_stream("tma.store m", 32 * scale), "--dump", "C=/dev/null"
    ),
    "--dump of the PTX copy": lambda scale: ptx_copy(scale, "--dump", "C=/dev/null"),
    "--dump of the MLIR transpose": lambda scale: lane_transpose(scale, "--dump", "arg1=/dev/null"),
    "explain 15,000 elements as SVG": explain,
    "export 100,000 lines": export,
    "Python: 1,000 small runs": python_runs,
    "Python: a 165 MiB array in and out": python_arrays,
    "a sweep of 500 points": sweep,
}

# The checker's targets hold for these, whose scale multiplies their iterations.
CHECKED_PIPELINES: dict[str, Case] = {
    "1 KiB loads": checked("small_loads"),
    "interleaved stores": checked("interleaved_stores"),
    "a transpose in place": checked("in_place_transpose"),
    "a multicast GEMM": checked("multicast_gemm"),
    "the demo GEMM": gemm,
    "a GEMM from PTX": ptx_gemm,
    "a GEMM in 32 warps, without tensor cores": checked("shared_gemm"),
    "a GEMM of cp.async and ldmatrix": checked("cp_async"),
    "a grid-stride loop": checked("grid_stride"),
}

# In these the checker keeps something of each CTA, or of addresses that follow no pattern.
CHECKED_OTHERS: dict[str, Case] = {
    "100,000 CTAs of one load and one store": lambda scale: trace(traces.many_ctas(scale)),
    "20,000 CTAs of saxpy": checked("saxpy"),
    "1,280 CTAs of 4-byte fragment stores": checked("fragment_stores"),
    "a million lookups in a shared table": checked("table_lookups"),
    "650,000 rows stored to scattered places": checked("scattered_rows"),
    "1.3 M lanes stored to scattered places": checked("scattered_lanes"),
}
