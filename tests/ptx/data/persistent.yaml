ptx: persistent.ptx
kernel: "k_persistent"
grid: [1]
block: 384
cluster: 1
shared_bytes: 131544
registers: 168
clock_mhz: 1970
buffers:
  A: {size: 2097152, fill: zero}
  B: {size: 2097152, fill: zero}
  C: {size: 32768, fill: zero}
  global_scratch: {size: 512}
args:
  - A
  - B
  - C
  - 128
  - 128
  - 8192
  - global_scratch
  - 0
