ptx: copy.ptx
kernel: "k_copy"
grid: [32]
block: 128
cluster: 1
shared_bytes: 8216
registers: 20
clock_mhz: 1990
buffers:
  A: {size: 8388608, fill: random(1)}
  C: {size: 8388608, fill: random(1)}
args:
  - {base: A, dtype: s32, dims: [2048, 1024], strides: [8192], box: [16, 32], swizzle: 64B, l2_promotion: 128B, oob_fill: zero}
  - 1024
  - 2048
  - 2048
  - 1
  - {base: C, dtype: s32, dims: [2048, 1024], strides: [8192], box: [16, 32], swizzle: 64B, l2_promotion: 128B, oob_fill: zero}
  - 1024
  - 2048
  - 2048
  - 1
  - 2048
  - 0
  - 0
