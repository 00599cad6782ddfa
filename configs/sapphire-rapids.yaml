# Intel Xeon Platinum 8480+ (Sapphire Rapids), as far as AMX tile moves need it. Times are core cycles.
# measured: with tools/amx_probe on an Emerald Rapids Xeon, whose core, L1 and L2 are the same; docs/intel.md has the method.
# ORM: Intel's Optimization Reference Manual, table 20-2. CC: Chips and Cheese, "Sapphire Rapids: Golden Cove Hits Servers".
name: sapphire-rapids
family: amx
features: [amx]
clock_mhz: 3800  # boost
cores: 56

thread:  # estimates, for a core that issues six instructions a cycle
  instruction: 0.17
  division: 1  # by a constant, which becomes a multiply
  barrier: 300

tiles:
  multiply_interval: 16   # ORM
  multiply_latency: 52    # ORM
  accumulate_latency: 16  # measured
  configure: 199          # measured; ORM gives 204
  release: 13             # ORM
  window: 24              # estimate: a 512-entry reorder buffer, at about 20 micro-operations a tile move

load:  # measured, but for the latency
  least: 3.3
  start: 0.55
  row: 0.57
  latency: 35  # ORM's 45, less the rows' time
  miss: 1.34
  streaming_miss: 1.17
  same_bank: 0.15
  split_row: 2.62
  split_miss: 0.6
  streaming_split_miss: 4.4
  split_queue: 6
  split_replay: 9.5

store:  # measured
  row: 1
  unused_row: 0.5
  page_split: 22
  miss: 4.15
  same_set: 0.35
  unprefetched_miss: 8.9
  split_miss: 2.6
  split_miss_new_page: 3.6

l1: {size: 48 KiB, ways: 12, latency: 5}  # CC
l2: {size: 2 MiB, ways: 16, latency: 16}  # CC

l3:
  size: 105 MiB
  ways: 15
  latency: 125          # CC: 33 ns
  bytes_per_cycle: 140  # CC: 534 GB/s over 32 cores
  core_line: 4.6        # measured, on Emerald Rapids' larger L3

dram:
  bandwidth: 200  # GB/s; CC
  latency: 107    # ns; CC
  core_line: 6.6  # measured, on Emerald Rapids
