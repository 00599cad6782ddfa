# NVIDIA H200 SXM 141 GB: an H100's SMs with more and faster memory. Sources are labelled as in h100.yaml.
extends: h100
name: h200

link:
  read_bytes_per_cycle: 632         # fitted
  write_bytes_per_cycle: 318        # fitted
  reduce_bytes_per_cycle: 294       # fitted
  contention: 0.0533                # fitted
  delivery_bytes_per_cycle: 1900    # assumed: three links' worth, as on the H100
  merged_bytes: 25                  # fitted
  multicast_share: 0.179            # fitted
  merge_window: 666                 # fitted

l2:
  size: 60MiB                       # spec
  slices: 96                        # spec: in proportion to the size
  request_cycles: 1.03              # fitted
  same_line_cycles: 0.832           # fitted
  eviction_spread: 0.5              # fitted
  dirty_share: 0.411                # fitted
  read_backlog: 1030                # fitted

dram:
  channels: 192                     # spec: six HBM3e stacks
  clock_mhz: 3201                   # spec
  efficiency: 0.95                  # fitted
  write_efficiency: 0.892           # fitted
  least_read_bytes: 75.8            # fitted
  turnaround_ns: 1.97               # fitted
  fill_ns: 0.629                    # fitted
  latency_ns: 184                   # fitted
  refresh_ns: 187                   # fitted
  busy_pause_ns: 482                # fitted
  write_pause_ns: 1180              # fitted
  refresh_share: 0.102              # fitted
