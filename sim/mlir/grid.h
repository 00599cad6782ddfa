// Sets a kernel up at the moment of its launch: its grid, the values that it captures, and the memory that it
// allocates.
#pragma once

#include "sim/mlir/kernel.h"

namespace tmasim::mlir {

// For a gpu.launch or a gpu.launch_func.
void start_grid(MlirKernel& kernel, const SourceMap& sources, const Lane& launch);
// One block, of as many threads as the function's ops need, runs it from op `first` on.
void run_function_as_kernel(MlirKernel& kernel, const SourceMap& sources, const Op& function, std::size_t first,
                            const Frame& frame);

// An allocation's buffer is named after its SSA value.
std::string buffer_name(const Op& op, const SourceMap& sources);

// Runs set-up code, whose faults make the input unusable.
template <class Work>
void at_site(const SourceMap& sources, SiteId site, Work&& work) {
  try {
    work();
  } catch (const Fault& fault) {
    throw InputError(sources.place_of(site), fault.what());
  }
}

}  // namespace tmasim::mlir
