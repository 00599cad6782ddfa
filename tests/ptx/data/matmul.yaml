ptx: matmul.ptx
kernel: "k_matmul"
grid: [8, 16]
block: 128
cluster: 1
shared_bytes: 122920
registers: 90
clock_mhz: 1820
buffers:
  A: {size: 8388608, fill: zero}
  B: {size: 8388608, fill: zero}
  C: {size: 2097152, fill: zero}
args:
  - {base: A, dtype: bf16, dims: [4096, 1024], strides: [8192], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 1024
  - 4096
  - 4096
  - 1
  - {base: B, dtype: bf16, dims: [4096, 1024], strides: [8192], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 1024
  - 4096
  - 4096
  - 1
  - {base: C, dtype: bf16, dims: [1024, 1024], strides: [2048], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 1024
  - 1024
  - 1024
  - 1
  - 4096
  - 0
  - 0
