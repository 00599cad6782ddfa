# Kernels of hardware/triton_kernels.py (Triton 3.6) on an H100 SXM, by Nsight Compute with a cold L2: the mean
# sm__cycles_active.max of two runs, and the wavefronts of shared loads and stores.
copy: {cycles: 51720, wavefronts: 131072}
accumulate: {cycles: 38262, wavefronts: 0}
row_sums: {cycles: 29418, wavefronts: 264448}
gather: {cycles: 19380, wavefronts: 131072}
transpose: {cycles: 3066, wavefronts: 1088}
hot_matmul: {cycles: 109630}
matmul: {cycles: 27274}
persistent: {cycles: 92673}
attention: {cycles: 52976}
