#include "sim/trace/data_flow.h"

namespace tmasim::trace {
namespace {

// The tensors behind the maps in `maps`. A map that is not a declared one, left as it was, may describe anything.
BufferSet tensors_of(const Kernel& kernel, BufferSet maps, BufferSet edited) {
  const auto bit_of = [&](GlobalAddress address) {
    const Buffer* buffer = kernel.find_buffer(Space::kGlobal, address);
    return buffer != nullptr ? buffer_bit(buffer - kernel.buffers.data()) : 0;
  };
  BufferSet tensors = 0;
  BufferSet declared = 0;
  for (const DeclaredMap& map : kernel.maps) {
    declared |= bit_of(map.address);
    if ((maps & bit_of(map.address)) != 0) tensors |= bit_of(map.map.base);
  }
  return (maps & (edited | ~declared)) != 0 ? kAnyBuffer : tensors;
}

}  // namespace

void DataFlow::apply(Kernel& kernel, bool track_everything) const {
  BufferSet seen = track_everything ? kAnyBuffer : observed_;
  BufferSet written = stored_;
  std::vector<Flow> flows(flows_.begin(), flows_.end());
  for (const Flow& flow : flows) written |= flow.map == MapSide::kNeither ? flow.destination : 0;
  const BufferSet edited = written;
  for (Flow& flow : flows) {
    if (flow.map == MapSide::kNeither) continue;
    BufferSet& side = flow.map == MapSide::kSource ? flow.source : flow.destination;
    seen |= side;
    side = tensors_of(kernel, side, edited);
    written |= flow.destination;
  }
  for (BufferSet before = 0; before != seen;) {
    before = seen;
    for (const Flow& flow : flows) seen |= (flow.destination & seen) != 0 ? flow.source : 0;
  }
  for (std::size_t index = 0; index < kernel.buffers.size(); ++index) {
    Buffer& buffer = kernel.buffers[index];
    const BufferSet bit = buffer_bit(index);
    buffer.read_only = (written & bit) == 0;
    // Two stores of one value do not race, so the checker needs stored values even where nothing else does.
    const Tracking unseen = (stored_ & bit) != 0 ? Tracking::kLaneStores : Tracking::kNothing;
    buffer.tracking = (seen & bit) != 0 ? Tracking::kEverything : unseen;
  }
}

}  // namespace tmasim::trace
