// A pointer is taken to stay in the buffer that it was derived from, as C++ demands.
#include <algorithm>

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {
namespace {

// A bit for each buffer. The last stands for all the rest.
using BufferSet = Word;
constexpr BufferSet kAnyBuffer = ~BufferSet{0};

BufferSet only(const Kernel& kernel, const Buffer& buffer) {
  return BufferSet{1} << std::min<std::ptrdiff_t>(&buffer - kernel.buffers.data(), 63);
}

BufferSet holding(const Kernel& kernel, Word address) {
  const Buffer* buffer = kernel.find_buffer(Space::kGlobal, static_cast<GlobalAddress>(address));
  return buffer == nullptr ? 0 : only(kernel, *buffer);
}

class BufferUse {
 public:
  BufferUse(const Listing& listing, const Kernel& kernel)
      : kernel_(kernel),
        origins_(propagate(listing, [&](const Instruction& instruction, BufferSet inputs) -> BufferSet {
          if (instruction.is_operation()) return instruction.loads() && instruction.type.bits == 64 ? kAnyBuffer : 0;
          for (const Value& source : instruction.sources) inputs |= holding(kernel, source.constant);
          return inputs;
        })) {
    for (const Instruction& instruction : listing.instructions) note(instruction);
    written |= tracked | targets_of_maps();
  }

  BufferSet written = 0;
  BufferSet tracked = 0;  // by stores of values that may be needed

 private:
  [[nodiscard]] BufferSet pointed_at(const Value& address) const {
    const BufferSet set = address.is_constant() ? holding(kernel_, address.constant) : origins_[address.reg];
    return set == 0 ? kAnyBuffer : set;
  }

  void note(const Instruction& instruction) {
    const auto& sources = instruction.sources;
    const bool global = may_access(instruction, StateSpace::kGlobal);
    if (instruction.stores() && global) (instruction.moves_data ? tracked : written) |= pointed_at(sources[0]);
    if (does<op::MapPublish>(instruction) || (does<op::MapReplace>(instruction) && global))
      tracked |= pointed_at(sources[0]);
    if (const auto* bulk = std::get_if<op::BulkCopy>(&instruction.action);
        bulk != nullptr && bulk->direction == Direction::kStore) {
      written |= pointed_at(sources[copy_source::kGlobal]);
    }
    if (const auto* tensor = std::get_if<op::TensorCopy>(&instruction.action);
        tensor != nullptr && tensor->direction == Direction::kStore) {
      store_maps_ |= pointed_at(sources[copy_source::kGlobal]);
    }
  }

  [[nodiscard]] BufferSet targets_of_maps() const {
    if ((store_maps_ & (written | tracked)) != 0) return kAnyBuffer;
    BufferSet targets = 0;
    for (const DeclaredMap& declared : kernel_.maps) {
      if ((holding(kernel_, declared.address) & store_maps_) != 0) targets |= holding(kernel_, declared.map.base);
    }
    return targets;
  }

  const Kernel& kernel_;
  std::vector<BufferSet> origins_;  // of each register's value
  BufferSet store_maps_ = 0;        // where the maps of tensor stores lie
};

}  // namespace

void classify_buffers(const Listing& listing, Kernel& kernel, bool track_everything) {
  const BufferUse use(listing, kernel);
  const bool tracks_shared = std::ranges::any_of(listing.instructions, [](const Instruction& each) {
    return ((each.loads() || each.stores()) && each.moves_data && may_access(each, StateSpace::kShared)) ||
           does<op::MapReplace>(each) || does<op::MapPublish>(each);
  });
  for (Buffer& buffer : kernel.buffers) {
    const bool global = buffer.space == Space::kGlobal;
    const bool tracked = global ? (use.tracked & only(kernel, buffer)) != 0 : tracks_shared;
    buffer.read_only = global && (use.written & only(kernel, buffer)) == 0;
    buffer.tracking = track_everything ? Tracking::kEverything : tracked ? Tracking::kLaneStores : Tracking::kNothing;
  }
}

}  // namespace tmasim::ptx
