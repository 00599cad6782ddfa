// Reads an MLIR file through the plug-in, and picks the function to run.
#pragma once

#include <memory>

#include "sim/mlir/ir.h"
#include "sim/source_map.h"

namespace tmasim::mlir {

struct ParsedFile {
  std::unique_ptr<Module> module;  // its locations are places in the file
  Op* entry = nullptr;
  std::map<const Op*, Location> stated;  // the ops' own `loc(...)`
};

// A file may hold several modules between `// -----` lines, as MLIR's own tests do. Throws InputError.
ParsedFile parse_file(const SourceFile& file, std::string_view entry);

const std::string& symbol_name(const Op& op);

// Calls visit(op) for every op inside `parent`, outermost first.
template <class Parent, class Visit>
void walk(Parent& parent, Visit&& visit) {
  for (auto& region : parent.regions) {
    for (auto& op : region.ops) {
      visit(op);
      walk(op, visit);
    }
  }
}

}  // namespace tmasim::mlir
