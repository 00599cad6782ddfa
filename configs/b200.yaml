extends: h100
name: b200
clock_mhz: 1965
features: [tma, gather4, im2col_w, cta_group, swizzle_atoms, packed_types, cp_mask]
grid:
  gpcs: [18, 20, 18, 18, 18, 20, 18, 18]
l2:
  size: 132644864
  slices: 184
dram:
  channels: 256
  clock_mhz: 3996
  bytes_per_clock: 7.5
link:
  read_bytes_per_cycle: 1000
