// The entry function's arguments: what `--arg N=...` says of them, and their defaults.
#pragma once

#include "sim/mlir/kernel.h"
#include "sim/program.h"

namespace tmasim::mlir {

// The function's frame, with a buffer for each memref and descriptor. Throws InputError.
Frame bind_arguments(const Op& entry, const Settings& given, MlirKernel& kernel, Program& program);

}  // namespace tmasim::mlir
