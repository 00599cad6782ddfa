// A kernel as warps run it: runs of arithmetic, each with its cost summed and with one other instruction at its end.
#pragma once

#include <set>

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {

struct Run {
  std::vector<Instruction> arithmetic;  // only what is needed
  op::Compute cost;                     // as the assembler would place it; the machine adds that of an operation
  std::vector<std::uint32_t> awaits;    // scoreboard entries
  Instruction last;                     // its targets are runs
  SiteId site = 0;                      // of its first instruction that takes time
  std::uint32_t next = 0;
  bool joins = false;  // diverged lanes are expected to meet here
};

struct Code {
  std::vector<Run> runs;  // in the order of order_blocks
  RegisterId registers = 0;
  std::uint32_t scoreboard_entries = 0;
  std::vector<PresetRegister> presets;
  Bytes local_bytes = 0;
  std::set<SiteId> product_sites;
};

// Analyses the listing, and classifies the kernel's buffers.
Code compile(Listing listing, Kernel& kernel, bool track_everything);

// Renumbers the needed registers, so that those which live within one block share numbers, and drops the others.
void allocate_registers(Listing& listing, const std::vector<Block>& blocks, const std::vector<bool>& needed);

}  // namespace tmasim::ptx
