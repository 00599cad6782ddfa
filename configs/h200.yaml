extends: h100
name: h200
l2:
  size: 60MiB
  slices: 96
dram:
  channels: 192
  clock_mhz: 3201
