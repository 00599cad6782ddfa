// The configs that are built into the program.
#pragma once

#include "sim/yaml_reader.h"

namespace tmasim {

// Null if no built-in machine has that name.
const YamlNode* find_builtin_machine(std::string_view name);

}  // namespace tmasim
