# What would an engine that makes requests faster buy, for narrow rows and for wide ones?
#   tmasim sweep traces/engine.sweep.yaml
input: stream.trace
set: {l2: warm, rows: 256}
points:
  - {swizzle: 32B, columns: 16}
  - {swizzle: 128B, columns: 64}
grid:
  stages: [2, 4, 8]
  tma.request_cycles: [2, 1, 0.5, 0.25]
where:
  - stages * rows * columns * sizeof(bf16) <= 128KiB
maximise: gigabytes_per_second
colour: tma.request_cycles
