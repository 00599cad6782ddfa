// The front end for compiled kernels: a launch file and the PTX that it names.
#pragma once

#include "sim/program.h"

namespace tmasim {

// Throws InputError.
Program load_launch(const LoadRequest& request);

// A launch file for a kernel of that PTX file, with what only the user knows marked for filling in.
// `kernel` may be empty if the file has one; `named_as` is the path to write in it. Throws InputError.
std::string launch_template(const std::string& ptx_path, const std::string& kernel, const std::string& named_as);

}  // namespace tmasim
