# A warp-specialised 1024 x 1024 x 1024 product with multicast: see gemm.cu.
ptx: gemm.ptx
kernel: gemm
grid: [16, 8]
block: 288
shared_bytes: 97 KiB
buffers:
  A: {size: 2 MiB, fill: zero}
  B: {size: 2 MiB, fill: zero}
  C: {size: 4 MiB}
args:
  - {base: A, dtype: bf16, dims: [1024, 1024], strides: [2048], box: [64, 64], swizzle: 128B}
  - {base: B, dtype: bf16, dims: [1024, 1024], strides: [2048], box: [64, 64], swizzle: 128B}
  - C
  - 1024
