// Gives memrefs, mbarriers and tensor maps their buffers. Every function throws Fault for what is not modelled.
#pragma once

#include "sim/mlir/kernel.h"

namespace tmasim::mlir {

// A name that is taken gets a number.
Buffer& add_buffer(MlirKernel& kernel, Buffer buffer);

// `buffer` gives the name, fill and site. Dynamic strides are dense, and a dynamic offset is 0.
View add_memref(MlirKernel& kernel, const Type& type, const Indices& sizes, Buffer buffer);
View add_global(MlirKernel& kernel, const Op& global);
// With a count, the barriers are initialised before any warp starts.
View add_barriers(MlirKernel& kernel, const Type& group, const std::string& name, std::optional<std::int64_t> count,
                  SiteId site);
// The map's address. The tensor's sizes and the box are outermost first, as MLIR writes them.
GlobalAddress add_tensor_map(MlirKernel& kernel, const Type& descriptor, const View& tensor, Scalar scalar,
                             const Indices& box, SiteId site);

}  // namespace tmasim::mlir
