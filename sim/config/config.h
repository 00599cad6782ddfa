// A chip, resolved from a built-in or a user's YAML file, whatever that extends, and overrides.
#pragma once

#include <memory>

#include "sim/program.h"

namespace tmasim {

struct ConfigSource {
  std::string name = "h100";  // a built-in machine, or a file
  Settings overrides{};       // by dotted key
};

struct Config {
  std::unique_ptr<Chip> chip;
  std::vector<Parameter> parameters;  // these point into the chip
  std::vector<std::string> files_read;
};

// Throws InputError.
Config load_config(const ConfigSource& source);

std::vector<std::string> builtin_machines();

// A parameter's value, as YAML.
std::string format_value(const Parameter& parameter);
// A complete config file, with each key's unit and meaning as a comment.
std::string format_config(const Config& config);

}  // namespace tmasim
