// Gives addresses to a kernel's parameters, to the variables that it uses and to the launch's buffers, and fills them.
#pragma once

#include "sim/program.h"
#include "sim/ptx/compiled_kernel.h"
#include "sim/ptx/decoder.h"
#include "sim/yaml_reader.h"

namespace tmasim::ptx {

// `kernel` is the program's, and has its geometry. Throws InputError.
Addresses lay_out(const Module& module, const Function& function, const UsedNames& used, const YamlNode& launch,
                  Program& program, CompiledKernel& kernel);

}  // namespace tmasim::ptx
