// What Xe's load and store messages accept: SPV_INTEL_2d_block_io's restrictions, and the shapes that Intel's graphics
// compiler checks for. The check_ functions throw Fault.
#pragma once

#include <optional>
#include <string>

#include "models/core/kernel.h"
#include "models/core/parameters.h"
#include "models/intel/thread_context.h"
#include "models/xe/instruction.h"

namespace tmasim::xe {

// How generations differ.
struct BlockRules {
  std::int64_t widest_vnni = 0;
  std::int64_t zeroes_short_blocks = 0;

  void declare(const ParameterSection& section);
};

struct ShapeLimits {
  std::int64_t least_width = 1;
  std::int64_t most_width = 1;
  std::int64_t least_height = 1;
  std::int64_t most_height = 1;
  std::int64_t most_count = 1;
};

// Throws Fault if no message has that mode and element size.
ShapeLimits limits_of(Transfer transfer, const BlockShape& shape, const BlockRules& rules);
// The limit that the shape breaks, if any.
std::optional<std::string> shape_problem(Transfer transfer, const BlockShape& shape, const BlockRules& rules);

void check_shape(Transfer transfer, const BlockShape& shape, const BlockRules& rules);
void check_surface(const Kernel& kernel, const Surface& surface, Bytes element_bytes, Bytes base_alignment = 64);
// check_surface leaves this rule to its caller: compilers' tests often break it, so the run goes on after the error.
constexpr Bytes kNarrowestSurface = 64;
Finding narrow_surface(Bytes width);
void check_position(std::int64_t x, std::int64_t y, Bytes element_bytes);
void check_message(const LinearMessage& message);
void check_message(const LaneMessage& message);

// The hints with their defaults filled in, or nothing if the hardware lacks the pair.
std::optional<CacheHints> resolve_hints(Transfer transfer, CacheHints hints);

// The part of a message's blocks that lies on the surface: the rest loads as zero and is not stored.
struct Clip {
  std::int64_t first_column = 0;  // of the blocks side by side
  std::int64_t columns = 0;
  std::int64_t first_row = 0;
  GlobalBox box{.rows = 0};

  [[nodiscard]] bool empty() const { return box.rows == 0; }
};
Clip clip(const BlockMessage& message);

constexpr std::int64_t kMostBanks = 64;
// Shared local memory serves one 4-byte word from each bank in a pass.
BankCost count_passes(const op::LaneAccess& access, std::int64_t banks);

}  // namespace tmasim::xe
