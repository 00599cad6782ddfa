ptx: hot_matmul.ptx
kernel: "k_hot_matmul"
grid: [1, 1]
block: 256
cluster: 1
shared_bytes: 131104
registers: 90
clock_mhz: 1970
buffers:
  A: {size: 2097152, fill: zero}
  B: {size: 2097152, fill: zero}
  C: {size: 32768, fill: zero}
args:
  - {base: A, dtype: bf16, dims: [8192, 128], strides: [16384], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 128
  - 8192
  - 8192
  - 1
  - {base: B, dtype: bf16, dims: [8192, 128], strides: [16384], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 128
  - 8192
  - 8192
  - 1
  - {base: C, dtype: bf16, dims: [128, 128], strides: [256], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 128
  - 128
  - 128
  - 1
  - 8192
  - 0
  - 0
