#include "models/nvidia/warm_up.h"

#include "models/nvidia/copy_rules.h"

namespace tmasim::nvidia {
namespace {

// Runs the warps in turns of one operation, with no waiting, and touches what they name in the warm buffers.
class Rehearsal {
 public:
  Rehearsal(const RunContext& context, MemorySystem& memory)
      : context_(context), memory_(memory), steps_(context.steps) {}

  void run_wave(std::int64_t first_cta, const std::vector<int>& gpc_of_cta) {
    const Kernel& kernel = context_.kernel;
    std::vector<std::pair<std::unique_ptr<Warp>, int>> warps;
    for (std::int64_t cta = first_cta; cta < std::min(kernel.ctas, first_cta + std::ssize(gpc_of_cta)); ++cta) {
      for (std::int32_t warp = 0; warp < std::ssize(kernel.warps); ++warp) {
        warps.emplace_back(kernel.start_warp({static_cast<std::int32_t>(cta), warp}), gpc_of_cta[cta - first_cta]);
      }
    }
    while (!warps.empty()) std::erase_if(warps, [&](const auto& warp) { return !step(*warp.first, warp.second); });
  }

 private:
  bool step(Warp& warp, int gpc) {
    Operation& operation = warp.next(0);
    steps_.add(operation.steps, 0);
    operation.result.value = 1;
    if (const auto* tensor = std::get_if<op::TensorCopy>(&operation.action)) {
      const auto declared = std::ranges::find(context_.kernel.maps, tensor->map, &DeclaredMap::address);
      if (declared == context_.kernel.maps.end()) return true;
      check_tensor_copy(declared->map, *tensor, context_.features);
      walk_box(declared->map, *tensor, layout_);
      for (const RowRun& run : layout_.runs) touch(run.box(), gpc, tensor->direction == Direction::kStore);
    } else if (const auto* bulk = std::get_if<op::BulkCopy>(&operation.action)) {
      touch({bulk->global, bulk->size}, gpc, bulk->direction == Direction::kStore);
    } else if (const auto* access = std::get_if<op::LaneAccess>(&operation.action)) {
      for_each_bit(access->mask, [&](int lane) {
        touch({(*access->addresses)[lane], 1}, gpc, access->kind != AccessKind::kRead);
      });
    } else if (const auto* copy = std::get_if<op::LaneCopy>(&operation.action)) {
      for_each_bit(copy->mask, [&](int lane) { touch({(*copy->global)[lane], 1}, gpc, false); });
    }
    return !std::holds_alternative<op::Exit>(operation.action);
  }

  void touch(const GlobalBox& box, int gpc, bool writes) {
    const Buffer* buffer = context_.kernel.find_buffer(Space::kGlobal, box.address);
    if (buffer == nullptr || !buffer->warm || box.row_bytes <= 0 || box.row_bytes > buffer->size) return;
    for (std::int64_t row = 0; row < box.rows; ++row) {
      memory_.warm(box.address + row * box.stride, box.row_bytes, gpc, writes ? AccessKind::kWrite : AccessKind::kRead);
    }
  }

  const RunContext& context_;
  MemorySystem& memory_;
  StepCounter steps_;
  CopyLayout layout_;
};

}  // namespace

void warm_up(const RunContext& context, const std::vector<int>& gpc_of_cta, MemorySystem& memory) {
  const L2Config& l2 = context.config.memory.l2;
  Bytes warm_bytes = 0;
  for (const Buffer& buffer : context.kernel.buffers) warm_bytes += buffer.warm ? buffer.size : 0;
  // While every partition can hold all of it, who reads what makes no difference.
  if (static_cast<double>(warm_bytes * l2.partitions) <= static_cast<double>(l2.size) * (1 - l2.eviction_spread)) {
    const int last_gpc = static_cast<int>(context.config.grid.gpcs.size()) - 1;
    for (const Buffer& buffer : context.kernel.buffers) {
      if (!buffer.warm) continue;
      for (const int gpc : {0, last_gpc}) memory.warm(buffer.address, buffer.size, gpc, AccessKind::kRead);
    }
    return;
  }
  try {
    Rehearsal rehearsal(context, memory);
    for (std::int64_t cta = 0; cta < context.kernel.ctas; cta += std::ssize(gpc_of_cta))
      rehearsal.run_wave(cta, gpc_of_cta);
  } catch (const Fault&) {
    return;  // the real run meets the same fault, and says where
  }
}

}  // namespace tmasim::nvidia
