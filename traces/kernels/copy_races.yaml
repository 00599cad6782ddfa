# Broken: no proxy fence lies between the threads' writes and the TMA store.
ptx: copy.ptx
kernel: copy_races
grid: [32, 32]
block: 128
buffers:
  input: {size: 4 MiB, fill: iota}
  output: {size: 4 MiB}
args:
  - {base: input, dtype: s32, dims: [1024, 1024], strides: [4096], box: [32, 32]}
  - {base: output, dtype: s32, dims: [1024, 1024], strides: [4096], box: [32, 32]}
