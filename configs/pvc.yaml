# Intel Data Center GPU Max 1550 (Ponte Vecchio, Xe-HPC), both stacks. Times are core cycles. Nothing here was measured.
# HC: Intel at Hot Chips 34. CC: Chips and Cheese on the Max 1100 (2023). IGC: the scheduler estimates and checks of
# Intel's graphics compiler. Guide: Intel's oneAPI GPU optimization guide.
name: pvc
family: xe
features: [xe]
caveat: "timing is uncalibrated: it comes from published figures, and was not checked on an Xe GPU"
clock_mhz: 1600  # HC
cores: 128       # HC

thread:  # estimates
  instruction: 2
  division: 40
  barrier: 30

core:
  vector_engines: 8               # HC
  threads_per_engine: 8           # HC
  messages_in_flight: 16          # estimate
  message_issue: 2                # estimate
  global_fence: 35                # IGC
  multiply_bytes_per_cycle: 512   # estimate: 8 cycles for 8 x 16 x 16 of f16
  multiply_latency: 30            # estimate

blocks:  # IGC
  widest_vnni: 16
  zeroes_short_blocks: 0

l1:
  size: 384 KiB         # HC: 512 KiB, shared with SLM
  ways: 8               # estimate
  latency: 45           # IGC
  bytes_per_cycle: 512  # HC

slm:
  size: 128 KiB  # estimate
  banks: 16      # Guide
  latency: 28    # IGC
  fence: 23      # IGC

l3:
  size: 408 MiB             # HC
  ways: 16                  # estimate
  latency: 440              # CC: 286 ns
  bytes_per_cycle: 8192     # HC: 13 TB/s
  core_bytes_per_cycle: 64  # HC

dram:
  bandwidth: 2000  # GB/s; Argonne's Aurora guide: triad reaches 1 TB/s a stack, of 1.6
  latency: 600     # ns; CC
