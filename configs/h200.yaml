# NVIDIA H200 SXM 141 GB: an H100's SMs with more and faster memory. Sources are labelled as in h100.yaml.
extends: h100
name: h200

link:
  read_bytes_per_cycle: 605         # fitted
  write_bytes_per_cycle: 316.6      # fitted
  reduce_bytes_per_cycle: 300.9     # fitted
  merged_bytes: 38.23               # fitted

l2:
  size: 60MiB                       # spec
  slices: 96                        # spec: in proportion to the size
  same_line_cycles: 0.9892          # fitted
  request_cycles: 0.8962            # fitted
  eviction_spread: 0.5              # fitted

dram:
  channels: 192                     # spec: six HBM3e stacks
  clock_mhz: 3201                   # spec
  efficiency: 0.9174                # fitted
  latency_ns: 163                   # fitted
  refresh_ns: 213.6                 # fitted
  busy_pause_ns: 252.3              # fitted
  turnaround_ns: 2.0                # fitted
  refresh_share: 0.1246             # fitted
  window_ns: 316.3                  # fitted
  write_efficiency: 0.8918          # fitted
  fill_ns: 1.029                    # fitted
