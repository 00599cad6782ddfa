# NVIDIA H100 SXM 80 GB. `tmasim config h100` gives each key's unit and meaning; the comments here give its source:
#   spec      NVIDIA's documents, or what the driver reports
#   measured  read off a probe on the card
#   fitted    to the recordings in tests/accuracy: some with tools/calibrate, the rest by hand
#   assumed   nothing recorded depends on it
name: h100
family: nvidia
clock_mhz: 1980                     # spec
features: [tma, wgmma]

grid:
  gpcs: [16, 16, 16, 16, 16, 16, 18, 18]  # measured: %smid within clusters; the spare SMs' GPC is fitted
  max_cluster: 16                   # spec
  spare_sms: 8                      # measured
  first_gpc: 6                      # measured
  peer_latency: 45                  # fitted
  peer_bytes_per_cycle: 20.3        # fitted

sm:
  max_threads: 2048                 # spec
  max_ctas: 32                      # spec
  max_cta_threads: 1024             # spec
  registers: 65536                  # spec
  shared_bytes: 228KiB              # spec
  shared_latency: 23                # assumed
  shared_accesses_in_flight: 8      # fitted
  global_accesses_in_flight: 64     # assumed
  global_latency: 145               # measured: an L2 hit takes 285 cycles in all
  load_sector_cycles: 0.5           # assumed

tma:
  queue_depth: 7                    # measured
  batch: 64                         # the simulator's own
  requests_in_flight: 2048          # assumed: at least 1024
  descriptor_cache: 32              # assumed
  descriptor_miss: 34.1             # fitted
  credit_latency: 67.8              # fitted
  tensor_latency: 7.48              # fitted
  request_cycles: 1                 # measured
  fill_sector_cycles: 0.299         # measured: one SM's loads peak at 107 B/cycle
  outside_latency: 134              # fitted
  multicast_latency: 239            # fitted
  store_sector_cycles: 1            # measured: one SM's stores run at 32 B/cycle
  overtake_cycles: 0.58             # fitted
  store_latency: 34.9               # fitted
  store_bank_cycles: 1              # fitted to transposes whose banks are saturated

link:
  clock_mhz: 1980                   # the SM clock of the recordings
  read_bytes_per_cycle: 545         # measured, with the other GPCs idle
  write_bytes_per_cycle: 290        # fitted
  reduce_bytes_per_cycle: 279       # fitted
  contention: 0.06                  # measured: 513 B/cycle with all of them busy
  delivery_bytes_per_cycle: 1630    # measured: 18 SMs that read the same tiles
  merged_bytes: 22                  # fitted
  multicast_share: 0.146            # fitted
  distance_spread: 12               # fitted
  loaded_latency: 28.7              # fitted
  loaded_delivery_latency: 414      # fitted
  read_backlog: 480                 # fitted
  write_backlog: 20.4               # fitted
  merge_entries: 4096               # fitted
  merge_wait: 70                    # fitted
  merge_window: 830                 # fitted
  pair_head_start: 477              # fitted
  catch_up: 0.465                   # fitted
  wait_overlap: 0.716               # fitted

l2:
  size: 50MiB                       # spec
  partitions: 2                     # spec
  slices: 80                        # spec
  interleave_bytes: 512             # fitted
  hit_latency: 133                  # fitted
  distance_spread: 10.7             # fitted
  far_latency: 68.4                 # fitted
  request_cycles: 1.05              # fitted
  same_line_cycles: 0.5             # fitted
  write_sector_cycles: 1            # assumed
  reduce_sector_cycles: 0.905       # fitted
  partial_write_cycles: 2.9         # fitted
  fetch_bytes: 64                   # fitted
  eviction_spread: 0.15             # fitted
  dirty_share: 0.57                 # fitted
  read_backlog: 1700                # fitted
  write_backlog: 1620               # fitted

dram:
  channels: 160                     # spec: five HBM3 stacks of 32 pseudo-channels
  clock_mhz: 2619                   # spec
  bytes_per_clock: 8                # spec: 32 bits, on both edges
  efficiency: 0.946                 # fitted
  write_efficiency: 0.958           # fitted
  page_bytes: 512                   # fitted
  least_read_bytes: 67.2            # fitted
  open_page_ns: 0.05                # fitted
  turnaround_ns: 1.53               # fitted
  fill_ns: 0.9                      # fitted
  latency_ns: 178                   # fitted
  refresh_ns: 165                   # fitted
  busy_pause_ns: 484                # fitted
  load_exponent: 2.38               # fitted
  write_pause_ns: 1460              # fitted
  refresh_share: 0.1                # fitted
  window_ns: 420                    # fitted

tensor_cores:
  operations_per_cycle: 4096        # spec
  operand_bytes_per_cycle: 128      # spec: 32 banks of 4 bytes
  latency: 55                       # measured
  queue_depth: 4                    # fitted to one-CTA Triton products

# A trace's statements, as nvcc compiles them for `tmasim export cuda`. All fitted: trust their sums, not the split.
trace:
  issue:
    cta_start: 0
    cta_interval: 0
    tensor_copy: 7.33
    bulk_copy: 8.55
    commit: 9.68
    group_wait: 12.7
    arrive: 3.95
    expect: 5.55
    remote_arrive: 29.2
    wait: 74.8
    wake: 95.2
    cta_barrier: 2
    barrier_warp: 1.6
    cluster_barrier: 800
    proxy_fence: 20
    global_proxy_fence: 520
    memory_fence: 200
    map_edit: 6
    map_fence: 380
    map_acquire: 57
    map_refetch: 200
    shared_access: 18.3
    global_access: 10
    matrix: 4
  scalar:
    operation: 1.74
    division: 9.6
    branch: 43.7
    loop_turn: 22
    region: 12.4
    delay: 27.7

# Kernels that come as PTX. Measured with %clock probes, or fitted to Triton kernels under Nsight Compute.
compiled:
  issue:
    cta_start: 500
    cta_interval: 1.1
    tensor_copy: 15
    bulk_copy: 15
    commit: 9
    group_wait: 12
    arrive: 10
    expect: 13
    remote_arrive: 31
    wait: 20
    wake: 50
    cta_barrier: 10
    barrier_warp: 2
    cluster_barrier: 400            # assumed: compiled code mostly arrives without a release
    proxy_fence: 50
    global_proxy_fence: 520
    memory_fence: 660
    map_edit: 40
    map_fence: 520
    map_acquire: 520                # with the fetch that follows
    map_refetch: 0
    shared_access: 2
    global_access: 4
    matrix: 4
  schedulers:
    count: 4
    dependent_issue: 4
    unhidden_share: 0.3
    pipes:
      integer: 2
      float: 1
      double: 2
      special: 8
      convert: 8
      shuffle: 4
      tensor: 1.6
