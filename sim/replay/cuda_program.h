// A trace as a standalone CUDA program, which runs it on a Hopper GPU and prints a recording (see recording.h).
#pragma once

#include "sim/run.h"

namespace tmasim::replay {

// Does not judge the trace: run it first. Throws InputError for what cannot be exported.
std::string write_cuda_program(const Input& input, const Program& program);

}  // namespace tmasim::replay
