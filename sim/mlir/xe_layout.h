// What xegpu's types and attributes say about how an op is shared out and cached.
#pragma once

#include "models/xe/instruction.h"
#include "sim/mlir/thread.h"

namespace tmasim::mlir {

struct Box {
  Indices start;
  Indices sizes;
};

// The parts of a tile of `shape` that this subgroup moves, one for each instruction, as the layout of the op or of its
// descriptor says. With fewer subgroups than the layout has, each stands in for several.
std::vector<Box> share_of(const Thread& thread, const Op& op, const Integers& shape, bool writes);

// The op's layout, or its descriptor's, as MLIR prints it.
std::string_view layout_of(const Op& op);

// An op whose vector is one lane's part of the descriptor's tile.
bool is_lane_level(const Op& op);

// The op's transfer and cache hints.
xe::Message message_of(const Op& op, xe::Transfer transfer);

// A memref, or the memory at a pointer.
View source_of(const Lane& lane, ValueRef source, Bytes element_bytes);

}  // namespace tmasim::mlir
