// A compiled trace. Each warp block is a short list of steps, which its warps interpret one operation at a time.
#pragma once

#include "sim/source_map.h"
#include "sim/trace/instructions.h"

namespace tmasim::trace {

// Declared mbarriers have addresses of their own, above every shared buffer, so that no access can reach them by
// accident.
constexpr std::int64_t kDeclaredBarrierBase = 15 * kMiB;

// Where a warp keeps a variable.
using Slot = std::uint16_t;
constexpr std::size_t kMostSlots = 1 << 16;

// Every warp starts with these variables.
enum BuiltinSlot : std::uint8_t { kCtaSlot, kRankSlot, kWarpSlot, kBuiltinSlots };

struct Step {
  enum class Kind : std::uint8_t {
    kAssign,       // slot = node
    kAssignLanes,  // the same for each lane
    kJumpUnless,   // to target, if node is zero
    kJump,
    kEnterLoop,  // slot, slot + 1 and slot + 2 hold the variable, its end and its step; to target if the range is empty
    kRepeat,     // advances the variable; to target unless it has reached its end
    kOperation,
  };
  Kind kind = Kind::kOperation;
  Slot slot = 0;
  std::array<Slot, std::tuple_size_v<LoopValues>> loop_slots{};
  SiteId site = 0;
  NodeId node = 0;
  std::uint32_t target = 0;
  ScalarWork work{};
  Builder build{};
};

struct WarpBlock {
  std::int32_t first_warp = 0;
  std::size_t slot_count = kBuiltinSlots;
  std::vector<Step> steps{};  // the last is the exit
};

struct TraceKernel : Kernel {
  explicit TraceKernel(const SourceMap& source_map) : sources(source_map) {}
  [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& place) const override;

  const SourceMap& sources;
  NodePool nodes;
  std::vector<WarpBlock> blocks;
};

}  // namespace tmasim::trace
