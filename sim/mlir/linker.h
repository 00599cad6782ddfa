// Readies the ops that the entry function can reach: their semantics, their symbols and their places in the source.
#pragma once

#include "sim/mlir/parser.h"

namespace tmasim::mlir {

// Throws InputError for an op that is not modelled.
void link(ParsedFile& file, SourceMap& sources);

// The linked ops from `first` on, with those of the functions that they call or launch, once each.
std::vector<const Op*> reachable_ops(const Region& region, std::size_t first = 0);

// The name of the op's first result in the source, without its %; empty if it has none.
std::string result_name(const Op& op, const SourceMap& sources);

}  // namespace tmasim::mlir
