ptx: row_sums.ptx
kernel: "k_row_sums"
grid: [256]
block: 128
cluster: 1
shared_bytes: 8208
registers: 30
clock_mhz: 1990
buffers:
  A: {size: 33554432, fill: random(1)}
  C: {size: 16384, fill: random(1)}
args:
  - {base: A, dtype: s32, dims: [2048, 4096], strides: [8192], box: [32, 16], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 4096
  - 2048
  - 2048
  - 1
  - C
  - 2048
  - 0
  - 0
