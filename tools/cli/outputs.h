// What every command asks of its output paths, before it does its work.
#pragma once

#include <string>
#include <vector>

namespace tmasim::cli {

// Throws InputError if an output cannot be written, or would replace an input or another output. `-` is a standard
// stream.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace tmasim::cli
