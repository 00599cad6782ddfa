// NumPy's .npy format, as far as buffers need it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/core/element_type.h"
#include "models/core/units.h"
#include "sim/input_error.h"

namespace tmasim {

struct NpyArray {
  std::vector<std::int64_t> shape;
  std::string bytes;
};

// By its extension, in any case.
bool is_npy(std::string_view path);
// Throws InputError.
NpyArray read_npy(const std::string& path, const Place& named_at);

// The array's bytes if `path` ends in .npy, else the whole file. Throws InputError.
std::string read_data_file(const std::string& path, const Place& named_at);

// The header of a one-dimensional array of `size` bytes. Types that NumPy lacks become unsigned integers.
std::string npy_header(ElementType type, Bytes size);

}  // namespace tmasim
