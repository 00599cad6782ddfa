ptx: transpose.ptx
kernel: "k_transpose"
grid: [1, 1]
block: 128
cluster: 1
shared_bytes: 8200
registers: 26
clock_mhz: 1970
buffers:
  A: {size: 8192, fill: random(1)}
  C: {size: 8192, fill: random(1)}
args:
  - {base: A, dtype: u16, dims: [64, 64], strides: [128], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 64
  - 64
  - 64
  - 1
  - {base: C, dtype: u16, dims: [64, 64], strides: [128], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 64
  - 64
  - 64
  - 1
  - 0
  - 0
