# Broken: the barrier expects twice the bytes that the load delivers.
ptx: copy.ptx
kernel: copy_hangs
grid: [32, 32]
block: 128
buffers:
  input: {size: 4 MiB, fill: iota}
  output: {size: 4 MiB}
args:
  - {base: input, dtype: s32, dims: [1024, 1024], strides: [4096], box: [32, 32]}
  - {base: output, dtype: s32, dims: [1024, 1024], strides: [4096], box: [32, 32]}
