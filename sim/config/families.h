// The device families that a config's `family` key can name.
#pragma once

#include <memory>

#include "models/core/chip.h"
#include "sim/yaml_reader.h"

namespace tmasim {

// A chip whose parameters are not set yet. Throws InputError for an unknown family.
std::unique_ptr<Chip> make_chip(const YamlNode& family);

}  // namespace tmasim
