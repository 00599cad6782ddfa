# Rebuilds the examples' PTX, which is kept so that nothing else needs CUDA.
all: copy.ptx gemm.ptx

# Drops this machine's folders, the debugger's strings, and comments and blank lines.
%.ptx: %.cu
	nvcc -ptx -O3 -lineinfo -arch=sm_90a $< -o - | \
	  sed -E -e '/\.file/ { s|"$(CURDIR)/|"|; s|"/.*/include/|"include/|; }' -e '/^\s*\.section/,$$ d' \
	         -e '/^\s*(\/\/.*inline asm)?\s*$$/ d' > $@
