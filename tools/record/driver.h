// The little of the CUDA driver's binary interface that the recorder needs, so that it builds without CUDA.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace tmasim::record {

using Status = int;
constexpr Status kSuccess = 0;
constexpr Status kNotFound = 500;

using Dimensions = std::array<unsigned, 3>;

struct LaunchAttribute {
  static constexpr int kClusterDimensions = 4;
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchConfig {
  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes;
  void* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

using SymbolFinder = void* (*)(void*, const char*);
// The C library's dlsym, which this library replaces.
SymbolFinder real_dlsym();
void* driver_symbol(const char* name);

template <class... Arguments>
Status call_driver(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<Status (*)(Arguments...)>(driver_symbol(name));
  return function == nullptr ? kNotFound : function(arguments...);
}

template <class... Arguments>
void require_driver(const char* name, Arguments... arguments) {
  if (const Status status = call_driver(name, arguments...); status != kSuccess) {
    throw std::runtime_error(std::string(name) + " failed with status " + std::to_string(status));
  }
}

}  // namespace tmasim::record
