// Reads the parameters of a dialect's types and attributes from their printed form: MLIR's C interface has no accessors
// for them.
#pragma once

#include "sim/mlir/value.h"

namespace tmasim::mlir {

// What follows "key = " in a printed type or attribute, up to the end of that parameter; empty if it is absent.
std::string_view parameter(std::string_view text, std::string_view key);
Indices integer_parameter(std::string_view text, std::string_view key);
std::int64_t integer_parameter(std::string_view text, std::string_view key, std::int64_t otherwise);
// The last word of a printed enumeration: `x` of `#gpu<dim x>`.
std::string_view enumerator(const Op& op, std::string_view key);

}  // namespace tmasim::mlir
