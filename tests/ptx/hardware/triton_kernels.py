"""Triton kernels for checking the model against a GPU.

    triton_kernels.py compile INDEX COUNT   warms Triton's cache with every COUNTth case
    triton_kernels.py run FOLDER            launches each case once and writes FOLDER/CASE/launch.yaml

Run the second under Nsight Compute, as docs/kernels.md shows.
"""

import sys
import traceback
import zlib
from pathlib import Path

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor
from triton_launch import write_launch


@triton.jit
def k_copy(A, C, N, BM: tl.constexpr, BN: tl.constexpr, STAGES: tl.constexpr):
    for n in tl.range(0, N, BN, num_stages=STAGES):
        C.store([tl.program_id(0) * BM, n], A.load([tl.program_id(0) * BM, n]) + 1)


@triton.jit
def k_transpose(A, C, BM: tl.constexpr, BN: tl.constexpr):
    m, n = tl.program_id(1) * BM, tl.program_id(0) * BN
    C.store([n, m], A.load([m, n]).T)


@triton.jit
def k_accumulate(A, C, BM: tl.constexpr, BN: tl.constexpr):
    n = tl.program_id(0) * BN
    C.atomic_add([tl.program_id(1) // 4 * BM, n], A.load([tl.program_id(1) * BM, n]))


@triton.jit
def k_row_sums(A, C, N, BM: tl.constexpr, BN: tl.constexpr):
    sums = tl.zeros([BM, BN], tl.int32)
    for n in tl.range(0, N, BN, num_stages=3):
        sums += A.load([tl.program_id(0) * BM, n])
    tl.store(C + tl.program_id(0) * BM + tl.arange(0, BM), tl.sum(sums, 1))


@triton.jit
def k_total(A, C, B: tl.constexpr):
    tl.atomic_add(C + tl.program_id(0) % 64, tl.sum(tl.load(A + tl.program_id(0) * B + tl.arange(0, B))), sem="relaxed")


@triton.jit
def k_scan(A, C, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(C + at, tl.cumsum(tl.load(A + at), 0))


@triton.jit
def k_add(A, B, C, N, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(C + at, tl.load(A + at, at < N) + tl.load(B + at, at < N), at < N)


@triton.jit
def k_gather(A, ROWS, C, R: tl.constexpr, BN: tl.constexpr):
    for r in range(R):
        row = tl.program_id(0) * R + r
        C.store([row, 0], A.load([(tl.load(ROWS + row) & 0x3FFF), 0]))


@triton.jit
def k_softmax(A, C, BM: tl.constexpr):
    x = A.load([tl.program_id(0) * BM, 0]).to(tl.float32)
    e = tl.exp(x - tl.max(x, 1)[:, None])
    C.store([tl.program_id(0) * BM, 0], (e / tl.sum(e, 1)[:, None]).to(tl.bfloat16))


@triton.jit
def k_matmul(A, B, C, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m, n = tl.program_id(1) * BM, tl.program_id(0) * BN
    sums = tl.zeros([BM, BN], tl.float32)
    for k in range(0, K, BK):
        sums = tl.dot(A.load([m, k]), B.load([n, k]).T, sums)
    C.store([m, n], sums.to(tl.bfloat16))


@triton.jit
def k_hot_matmul(A, B, C, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    sums = tl.zeros([BM, BN], tl.float32)
    for k in range(0, K, BK):
        sums = tl.dot(A.load([0, k % 256]), B.load([0, k % 256]).T, sums)
    C.store([0, 0], sums.to(tl.bfloat16))


@triton.jit
def k_scaled(A, B, SA, SB, C, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m, n = tl.program_id(1) * BM, tl.program_id(0) * BN
    sums = tl.zeros([BM, BN], tl.float32)
    for k in range(0, K, BK):
        scales = tl.load(SA + k // BK * 2048 + m + tl.arange(0, BM)) * tl.load(SB + k // BK * 16 + n // BN)
        sums += tl.dot(A.load([m, k]), B.load([n, k]).T) * scales[:, None]
    C.store([m, n], sums.to(tl.bfloat16))


@triton.jit
def k_pointer_matmul(A, B, C, N: tl.constexpr, K: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m, n = tl.program_id(1) * BM + tl.arange(0, BM), tl.program_id(0) * BN + tl.arange(0, BN)
    sums = tl.zeros([BM, BN], tl.float32)
    for step in range(0, K, BK):
        k = step + tl.arange(0, BK)
        sums = tl.dot(tl.load(A + m[:, None] * K + k[None, :]), tl.load(B + k[:, None] * N + n[None, :]), sums)
    tl.store(C + m[:, None] * N + n[None, :], sums.to(tl.bfloat16))


@triton.jit
def k_persistent(A, B, C, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, SPECIALIZE: tl.constexpr):
    a = tl.make_tensor_descriptor(A, [M, K], [K, 1], [BM, BK])
    b = tl.make_tensor_descriptor(B, [N, K], [K, 1], [BN, BK])
    c = tl.make_tensor_descriptor(C, [M, N], [N, 1], [BM, BN])
    across = tl.cdiv(N, BN)
    for tile in tl.range(tl.program_id(0), tl.cdiv(M, BM) * across, tl.num_programs(0), warp_specialize=SPECIALIZE):
        m, n = tile // across * BM, tile % across * BN
        sums = tl.zeros([BM, BN], tl.float32)
        for k in range(tl.cdiv(K, BK)):
            sums = tl.dot(a.load([m, k * BK]), b.load([n, k * BK]).T, sums)
        c.store([m, n], sums.to(tl.bfloat16))


@triton.jit
def k_attention(Q, K, V, C, S, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    head = tl.program_id(1) * S
    q = Q.load([head + tl.program_id(0) * BM, 0])
    top, total, sums = tl.full([BM], -1e30, tl.float32), tl.zeros([BM], tl.float32), tl.zeros([BM, D], tl.float32)
    for n in range(0, S, BN):
        scores = tl.dot(q, K.load([head + n, 0]).T)
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        total = total * decay + tl.sum(weights, 1)
        sums = tl.dot(weights.to(tl.bfloat16), V.load([head + n, 0]), sums * decay[:, None])
        top = new_top
    C.store([head + tl.program_id(0) * BM, 0], (sums / total[:, None]).to(tl.bfloat16))


def random(*shape, dtype=torch.int32):
    """The launch file's fill random(1)."""
    count = torch.Size(shape).numel() * dtype.itemsize // 4
    word = torch.arange(count, device="cuda") + 0x9E3779B9
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        word = (word ^ word >> shift) * factor & 0xFFFFFFFF
    return word.to(torch.int32).view(dtype).view(shape)


def zeros(*shape, dtype=torch.bfloat16):
    return (
        torch.zeros(torch.Size(shape).numel() * dtype.itemsize, dtype=torch.uint8, device="cuda")
        .view(dtype)
        .view(shape)
    )


def tiles(tensor, *box):
    return TensorDescriptor.from_tensor(tensor, list(box))


def copy(ctas, n, bm, bn, stages):
    return (
        k_copy,
        (ctas,),
        (tiles(random(ctas * bm, n), bm, bn), tiles(random(ctas * bm, n), bm, bn), n, bm, bn, stages),
    )


def transpose(m, n, bm, bn, dtype):
    a, c = random(m, n, dtype=dtype), random(n, m, dtype=dtype)
    return k_transpose, (n // bn, m // bm), (tiles(a, bm, bn), tiles(c, bn, bm), bm, bn)


def accumulate(m, n, bm, bn):
    return k_accumulate, (n // bn, m // bm), (tiles(random(m, n), bm, bn), tiles(random(m // 4, n), bm, bn), bm, bn)


def row_sums(m, n, bm, bn):
    return k_row_sums, (m // bm,), (tiles(random(m, n), bm, bn), random(m), n, bm, bn)


def total(ctas, block):
    return k_total, (ctas,), (random(ctas * block), random(64), block)


def scan(ctas, block):
    return k_scan, (ctas,), (random(ctas * block), random(ctas * block), block)


def add(n, block):
    return k_add, (triton.cdiv(n, block),), (random(n), random(n), random(n), n, block)


def gather(ctas, rows, width):
    a, c = random(0x4000, width), random(ctas * rows, width)
    return k_gather, (ctas,), (tiles(a, 1, width), random(ctas * rows), tiles(c, 1, width), rows, width)


def softmax(m, n, bm):
    return k_softmax, (m // bm,), (tiles(zeros(m, n), bm, n), tiles(zeros(m, n), bm, n), bm)


def matmul(m, n, k, bm, bn, bk, dtype=torch.bfloat16):
    a, b = tiles(zeros(m, k, dtype=dtype), bm, bk), tiles(zeros(n, k, dtype=dtype), bn, bk)
    return k_matmul, (n // bn, m // bm), (a, b, tiles(zeros(m, n), bm, bn), k, bm, bn, bk)


def hot_matmul(k, bm, bn, bk):
    return k_hot_matmul, *matmul(bm, bn, k, bm, bn, bk)[1:]


def scaled(m, n, k, bm, bn, bk):
    _, grid, (a, b, *rest) = matmul(m, n, k, bm, bn, bk, torch.float8_e4m3fn)
    return k_scaled, grid, (a, b, zeros(k // bk, 2048, dtype=torch.float32), zeros(k, dtype=torch.float32), *rest)


def pointer_matmul(m, n, k, bm, bn, bk):
    return k_pointer_matmul, (n // bn, m // bm), (zeros(m, k), zeros(k, n), zeros(m, n), n, k, bm, bn, bk)


def persistent(ctas, m, n, k, bm, bn, bk, specialize):
    return k_persistent, (ctas,), (zeros(m, k), zeros(n, k), zeros(m, n), m, n, k, bm, bn, bk, specialize)


def attention(heads, s, bm, bn, d):
    maps = [tiles(zeros(heads * s, d), rows, d) for rows in (bm, bn, bn, bm)]
    return k_attention, (s // bm, heads), (*maps, s, bm, bn, d)


# The case, its warps and stages, and its sizes.
CASES = [
    (copy, 4, 3, 132, 2048, 64, 64, 3),
    (copy, 4, 3, 132, 1024, 16, 16, 1),
    (copy, 8, 3, 528, 1024, 32, 32, 2),
    (copy, 4, 3, 32, 2048, 32, 16, 4),
    (transpose, 4, 3, 2048, 4096, 32, 32, torch.int32),
    (transpose, 8, 3, 4096, 4096, 128, 128, torch.int16),
    (transpose, 4, 3, 4096, 4096, 32, 64, torch.uint8),
    (accumulate, 4, 3, 4096, 2048, 16, 32),
    (accumulate, 4, 3, 8192, 1024, 128, 64),
    (row_sums, 4, 3, 4096, 2048, 16, 64),
    (row_sums, 8, 3, 8192, 1024, 64, 32),
    (total, 4, 3, 4096, 2048),
    (scan, 4, 3, 4096, 1024),
    (add, 4, 3, 4_000_000, 1024),
    (gather, 1, 3, 1024, 16, 128),
    (softmax, 4, 3, 32768, 256, 16),
    (softmax, 8, 3, 65536, 128, 128),
    (matmul, 8, 3, 2048, 2048, 2048, 128, 128, 64),
    (matmul, 4, 3, 2048, 2048, 2048, 64, 64, 32),
    (matmul, 8, 3, 4096, 2048, 1024, 256, 128, 64),
    (matmul, 4, 5, 1024, 1024, 4096, 64, 128, 64),
    (matmul, 4, 1, 2048, 2048, 1024, 128, 64, 128),
    (matmul, 4, 4, 16, 8192, 4096, 16, 64, 128),
    (matmul, 8, 4, 2048, 2048, 4096, 128, 128, 128, torch.float8_e4m3fn),
    (matmul, 4, 3, 2048, 2048, 512, 128, 128, 32, torch.float32),
    (scaled, 8, 3, 2048, 2048, 4096, 128, 128, 128),
    (pointer_matmul, 8, 3, 2048, 2048, 2048, 128, 128, 64),
    (persistent, 8, 3, 132, 4096, 2048, 1024, 128, 256, 64, False),
    (persistent, 4, 4, 512, 2048, 2048, 1024, 64, 128, 64, False),
    (persistent, 4, 3, 132, 2048, 4096, 2048, 128, 128, 64, True),
    (attention, 4, 2, 16, 1024, 64, 64, 64),
    (attention, 8, 2, 16, 2048, 128, 128, 128),
    (attention, 4, 3, 8, 2048, 128, 64, 64),
    (attention, 4, 3, 16, 1024, 64, 128, 128),
    # One CTA each, so that the memory system is idle.
    (hot_matmul, 8, 3, 8192, 128, 128, 128),
    (hot_matmul, 4, 3, 16384, 64, 64, 256),
    (hot_matmul, 4, 4, 8192, 128, 128, 64),
    (hot_matmul, 8, 4, 8192, 128, 128, 64),
    (hot_matmul, 8, 4, 8192, 128, 256, 64),
    (hot_matmul, 4, 6, 8192, 64, 64, 32),
    (hot_matmul, 4, 1, 8192, 64, 64, 64),
    (matmul, 8, 3, 128, 128, 64, 128, 128, 64),
    (matmul, 8, 3, 128, 256, 64, 128, 256, 64),
    (persistent, 8, 3, 1, 128, 128, 64, 128, 128, 64, False),
    (persistent, 4, 3, 1, 128, 128, 64, 128, 128, 64, True),
    (persistent, 4, 3, 1, 128, 128, 8192, 128, 128, 64, True),
    (transpose, 4, 3, 64, 64, 64, 64, torch.int16),
    (accumulate, 4, 3, 64, 32, 16, 32),
    (copy, 4, 3, 1, 2048, 32, 8, 4),
    (copy, 4, 3, 1, 2048, 16, 16, 1),
    (softmax, 4, 3, 16, 256, 16),
    (add, 4, 3, 1024, 1024),
    (scan, 4, 3, 1, 1024),
    (attention, 4, 3, 1, 64, 64, 64, 64),
    # Many CTAs that do little.
    (persistent, 4, 2, 2048, 4096, 2048, 64, 64, 64, 64, False),
    (persistent, 4, 2, 132, 4096, 2048, 64, 64, 64, 64, False),
    (matmul, 4, 2, 4096, 2048, 64, 64, 64, 64),
    (transpose, 4, 3, 1024, 1024, 8, 8, torch.int32),
]


def run(name, folder, kernel, grid, args, options):
    compiled = kernel[grid](*args, **options)
    launch = write_launch(folder / name, compiled, grid, *args, save_up_to=0)
    output = args[kernel.arg_names.index("C")]
    output = output.base if isinstance(output, TensorDescriptor) else output
    if not output.is_floating_point():
        launch.write_text(launch.read_text().replace("}  # larger than save_up_to, so not saved", ", fill: random(1)}"))
        (folder / name / "crc32").write_text(str(zlib.crc32(output.cpu().numpy().tobytes())))
    print("ran", name, flush=True)


def main():
    triton.set_allocator(lambda size, _alignment, _stream: torch.empty(size, dtype=torch.uint8, device="cuda"))
    compiling = sys.argv[1] == "compile"
    chosen = slice(int(sys.argv[2]), None, int(sys.argv[3])) if compiling else slice(None)
    for index, (case, warps, stages, *sizes) in list(enumerate(CASES))[chosen]:
        try:
            kernel, grid, args = case(*sizes)
            options = {"num_warps": warps, "num_stages": stages}
            if compiling:
                kernel.warmup(*args, grid=grid, **options)[grid + (1,) * (3 - len(grid))]
            else:
                run(f"{case.__name__}_{index}", Path(sys.argv[2]), kernel, grid, args, options)
        except Exception:
            traceback.print_exc(limit=-2)


main()
