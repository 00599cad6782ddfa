ptx: attention.ptx
kernel: "k_attention"
grid: [16, 8]
block: 128
cluster: 1
shared_bytes: 65592
registers: 188
clock_mhz: 1830
buffers:
  Q: {size: 2097152, fill: zero}
  K: {size: 2097152, fill: zero}
  V: {size: 2097152, fill: zero}
  C: {size: 2097152, fill: zero}
args:
  - {base: Q, dtype: bf16, dims: [64, 16384], strides: [128], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 64
  - 64
  - 1
  - {base: K, dtype: bf16, dims: [64, 16384], strides: [128], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 64
  - 64
  - 1
  - {base: V, dtype: bf16, dims: [64, 16384], strides: [128], box: [64, 64], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 64
  - 64
  - 1
  - {base: C, dtype: bf16, dims: [64, 16384], strides: [128], box: [64, 128], swizzle: 128B, l2_promotion: 128B, oob_fill: zero}
  - 16384
  - 64
  - 64
  - 1
  - 2048
  - 0
  - 0
