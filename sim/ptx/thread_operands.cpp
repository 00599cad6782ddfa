#include "sim/ptx/cache_policy.h"
#include "sim/ptx/issuer.h"

namespace tmasim::ptx {
namespace {

namespace source = copy_source;

// PTX numbers f32.ftz, f64 and bf16 differently from the driver.
std::int64_t driver_type(std::int64_t ptx_type) {
  constexpr std::int64_t kFirst = 8;
  constexpr std::array kTypes{ElementType::kF32Ftz, ElementType::kF64, ElementType::kBf16};
  const bool differs = ptx_type >= kFirst && ptx_type < kFirst + std::ssize(kTypes);
  return differs ? static_cast<std::int64_t>(kTypes[ptx_type - kFirst]) : ptx_type;
}

class Filler {
 public:
  Filler(const Instruction& instruction, const Registers& registers, int lane)
      : instruction_(instruction), registers_(registers), lane_(lane) {}

  void operator()(op::TensorCopy& copy) const {
    fill_copy(copy);
    copy.map = wide(source::kGlobal);
    int next = source::kFirstCoordinate;
    for (int index = 0; index < copy.coordinate_count; ++index)
      copy.coordinates[index] = static_cast<std::int32_t>(wide(next++));
    for (int index = 0; index < copy.offset_count; ++index) copy.offsets[index] = half(next++);
  }

  void operator()(op::BulkCopy& copy) const {
    fill_copy(copy);
    if (copy.direction == Direction::kPeer) {
      copy.peer_source = shared(source::kGlobal).offset;
    } else {
      copy.global = wide(source::kGlobal);
    }
    copy.size = narrow(source::kSize);
    if (copy.byte_mask) copy.byte_mask = half(source::kByteMask);
  }

  void operator()(op::MapReplace& replace) const {
    const bool in_shared = resolve_space(instruction_.space, wide(0)) == StateSpace::kShared;
    replace.space = in_shared ? Space::kShared : Space::kGlobal;
    replace.address = in_shared ? shared(0).offset : wide(0);
    replace.value = replace.field == MapField::kBase || replace.field == MapField::kStride ? wide(1) : narrow(1);
    if (replace.field == MapField::kRank) ++replace.value;
    if (replace.field == MapField::kType) replace.value = driver_type(replace.value);
  }

  void operator()(op::MapPublish& publish) const { publish = {shared(1).offset, wide(0)}; }
  void operator()(op::MapPrefetch& prefetch) const { prefetch.map = wide(0); }
  void operator()(op::MapAcquire& acquire) const { acquire.map = wide(0); }
  void operator()(op::BarrierInit& init) const { init = {shared(0), narrow(1)}; }
  void operator()(op::BarrierInvalidate& invalidate) const { invalidate.barrier = shared(0); }
  void operator()(op::BarrierWait& wait) const { wait = {shared(0), wide(1) & 1, instruction_.spins}; }
  void operator()(op::Delay& delay) const { delay.cycles = wide(0); }
  void operator()(auto& /*complete*/) const {}

 private:
  [[nodiscard]] std::int64_t wide(int index) const {
    return static_cast<std::int64_t>(registers_.at(instruction_.sources[index], lane_));
  }
  [[nodiscard]] std::int64_t narrow(int index) const { return static_cast<std::uint32_t>(wide(index)); }
  [[nodiscard]] std::int64_t half(int index) const { return static_cast<std::uint16_t>(wide(index)); }
  [[nodiscard]] SharedAddress shared(int index) const { return shared_address(wide(index)); }

  void fill_copy(op::CopyOperands& copy) const {
    copy.shared = shared(source::kShared);
    copy.barrier = shared(source::kBarrier);
    if (copy.multicast) copy.multicast = half(source::kMulticast);
    copy.eviction = eviction_of(wide(source::kPolicy));
  }

  const Instruction& instruction_;
  const Registers& registers_;
  int lane_;
};

}  // namespace

void fill_operands(const Instruction& instruction, const Registers& registers, int lane, Action& action) {
  std::visit(Filler(instruction, registers, lane), action);
}

}  // namespace tmasim::ptx
