name: h100
family: nvidia
clock_mhz: 1980
features: [tma, wgmma]
grid:
  gpcs: [16, 16, 16, 16, 16, 16, 18, 18]
  max_cluster: 16
  spare_sms: 8
  first_gpc: 6
  peer_latency: 45
  peer_bytes_per_cycle: 32
sm:
  max_threads: 2048
  max_ctas: 32
  max_cta_threads: 1024
  registers: 65536
  shared_bytes: 228KiB
  shared_latency: 23
  shared_accesses_in_flight: 8
  global_accesses_in_flight: 16
  global_latency: 110
  load_sector_cycles: 0.5
  barrier_wake: 50
tma:
  queue_depth: 64
  batch: 16
  requests_in_flight: 2048
  descriptor_cache: 32
  descriptor_miss: 35
  load_interval: 36
  store_interval: 30
  credit_latency: 85
  tensor_latency: 10
  request_cycles: 1
  fill_sector_cycles: 0.297
  outside_latency: 140
  store_sector_cycles: 1
  store_latency: 14
link:
  read_bytes_per_cycle: 513
  write_bytes_per_cycle: 296
  merged_share: 0.33
  multicast_share: 0.1
  read_backlog: 200
  write_backlog: 24
  merge_window: 100
  wait_overlap: 0.7
l2:
  size: 50MiB
  partitions: 2
  slices: 80
  interleave_bytes: 512
  hit_latency: 133
  distance_spread: 9
  far_latency: 105
  request_cycles: 1.05
  same_line_cycles: 0.3
  write_sector_cycles: 1
  reduce_sector_cycles: 1
  partial_write_cycles: 3
  fill_merge_cycles: 3
  fetch_bytes: 64
  eviction_spread: 0.15
  dirty_share: 0.6
  write_backlog: 2000
dram:
  channels: 160
  clock_mhz: 2619
  bytes_per_clock: 8
  efficiency: 0.93
  write_efficiency: 0.88
  page_bytes: 512
  open_page_ns: 0
  turnaround_ns: 0.7
  latency_ns: 166
  refresh_ns: 164
  busy_pause_ns: 100
  write_pause_ns: 600
  refresh_share: 0.128
  window_ns: 338
tensor_cores:
  operations_per_cycle: 4096
  operand_bytes_per_cycle: 128
  latency: 55
  queue_depth: 2
trace:
  issue:
    cta_start: 0
    tensor_copy: 15
    bulk_copy: 15
    commit: 9
    group_wait: 12
    arrive: 10
    expect: 13
    remote_arrive: 31
    wait: 87
    cta_barrier: 20
    cluster_barrier: 180
    proxy_fence: 20
    memory_fence: 200
    map_edit: 20
    map_fence: 200
    shared_access: 12
    global_access: 10
    matrix: 8
  scalar:
    operation: 1.8
    division: 12
    branch: 42
    loop_turn: 5
    region: 20
    delay: 33
compiled:
  issue:
    cta_start: 600
    tensor_copy: 29
    bulk_copy: 29
    commit: 9
    group_wait: 12
    arrive: 10
    expect: 13
    remote_arrive: 31
    wait: 30
    cta_barrier: 20
    cluster_barrier: 180
    proxy_fence: 20
    memory_fence: 200
    map_edit: 20
    map_fence: 200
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
