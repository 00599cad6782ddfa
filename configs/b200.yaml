# NVIDIA B200. No card was at hand. Its sizes are published; DRAM is fitted to the 2D load streams of SemiAnalysis's
# microbench-blackwell (Apache-2.0); everything else is assumed to be as on the H100.
extends: h100
name: b200
caveat: B200 timing is fitted to published DRAM streams only; the rest is the H100's
clock_mhz: 1965                     # microbench-blackwell
features: [tma, gather4, im2col_w, cta_group, swizzle_atoms, packed_types, cp_mask]

grid:
  gpcs: [18, 20, 18, 18, 18, 20, 18, 18]  # 148 SMs (Chips and Cheese); the split is assumed
  spare_sms: 0                      # assumed
  first_gpc: 0                      # assumed

link:
  clock_mhz: 1965                   # as the SMs
  read_bytes_per_cycle: 1070        # 16.8 TB/s from L2 (Chips and Cheese), over eight GPCs
  delivery_bytes_per_cycle: 3200    # assumed: three links' worth, as on the H100
  write_bytes_per_cycle: 617        # assumed: in the H100's proportion
  reduce_bytes_per_cycle: 580       # assumed: likewise

l2:
  size: 132644864                   # microbench-blackwell
  slices: 184                       # assumed

dram:
  channels: 256                     # eight HBM3e stacks of 32 pseudo-channels
  clock_mhz: 3760                   # 7.7 TB/s (Lenovo's product guide)
  efficiency: 0.955                 # fitted
  latency_ns: 215                   # fitted
  refresh_ns: 140                   # fitted
  busy_pause_ns: 250                # fitted
  refresh_share: 0.11               # fitted
