// Prepares a file's text for MLIR's parser.
#pragma once

#include "sim/source_map.h"

namespace tmasim::mlir {

// MLIR's parser recurses without a limit. Throws InputError for text that could overflow its stack.
void check_recursion(const SourceFile& file);

struct LineRange {
  int first = 1;
  int last = 0;
};

// The parts between `// -----` lines. Throws InputError if there are too many.
std::vector<LineRange> split_modules(const SourceFile& file);
// It keeps its line numbers.
std::string module_text(const SourceFile& file, LineRange lines);

// An op that states its own location hides its place in the file, so those statements are blanked.
std::string without_locations(std::string text);

}  // namespace tmasim::mlir
