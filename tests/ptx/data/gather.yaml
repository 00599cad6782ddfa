ptx: gather.ptx
kernel: "k_gather"
grid: [1024]
block: 32
cluster: 1
shared_bytes: 1032
registers: 10
clock_mhz: 1990
buffers:
  A: {size: 8388608, fill: random(1)}
  ROWS: {size: 65536, fill: random(1)}
  C: {size: 8388608, fill: random(1)}
args:
  - {base: A, dtype: s32, dims: [128, 16384], strides: [512], box: [128, 1], swizzle: none, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 128
  - 128
  - 1
  - ROWS
  - {base: C, dtype: s32, dims: [128, 16384], strides: [512], box: [128, 1], swizzle: none, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 128
  - 128
  - 1
  - 0
  - 0
