// What the assembler does to PTX, as far as it changes a kernel's time.
#pragma once

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {

// Whether ptxas makes each wgmma wait for the one before, as it warns with C7515: it does so when a wait for products
// can also be reached by a path that gives their accumulators other values and issues none.
bool serialises_products(const Listing& listing, const Definitions& definitions);

// Sets each instruction's `awaits` and `signals`, and returns the number of scoreboard entries.
std::uint32_t assign_scoreboard(Listing& listing, bool serial_products);

// Reorders costs, not instructions, within each block. Afterwards an operation's cost is that of the arithmetic which
// has moved ahead of it, and each `chain` is what the instruction adds to the block's longest path.
void schedule(Listing& listing, const std::vector<Block>& blocks);

}  // namespace tmasim::ptx
