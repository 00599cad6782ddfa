# Which box, swizzle and stage count stream a matrix fastest, and what does less shared memory cost?
#   tmasim sweep traces/stream.sweep.yaml --plot stream.png
input: stream.trace
points:
  - {swizzle: none, columns: 32}
  - {swizzle: none, columns: 64}
  - {swizzle: 32B, columns: 16}
  - {swizzle: 64B, columns: 32}
  - {swizzle: 128B, columns: 64}
grid:
  rows: {from: 16, to: 256, times: 2}
  stages: {from: 1, to: 10}
  promotion: [none, 64B, 128B, 256B]
