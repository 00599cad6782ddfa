// Turns MLIR's types and attributes into plain data.
#pragma once

#include <mlir-c/IR.h>
#include <unordered_map>

#include "sim/mlir/ir.h"

namespace tmasim::mlir {

inline std::string to_string(MlirStringRef text) { return {text.data, text.length}; }

// Calls one of MLIR's printers.
template <class Entity>
std::string printed(void (*print)(Entity, MlirStringCallback, void*), Entity entity) {
  std::string text;
  print(
      entity, [](MlirStringRef piece, void* into) { *static_cast<std::string*>(into) += to_string(piece); }, &text);
  return text;
}

class TypeTable {
 public:
  explicit TypeTable(std::deque<Type>& types) : types_(types) {}

  const Type* convert(MlirType type);
  Attribute convert(MlirAttribute attribute);

 private:
  const Type* inner_type(MlirType type, const std::string& text);

  std::deque<Type>& types_;
  std::unordered_map<const void*, const Type*> converted_;
};

}  // namespace tmasim::mlir
