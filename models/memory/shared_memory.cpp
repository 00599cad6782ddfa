#include "models/memory/shared_memory.h"

#include "models/memory/fill.h"

namespace tmasim {

void SharedMemory::fill() {
  block_ = ByteBlock(round_up(kSharedBase + kernel_.shared_bytes, kKiB));
  for (const Buffer& buffer : kernel_.buffers) {
    if (buffer.space != Space::kShared) continue;
    if (buffer.tracking == Tracking::kNothing) {
      block_.set_known(buffer.address, buffer.size, false);
    } else {
      generate_fill(buffer.fill, 0, buffer.size, block_.data() + buffer.address);
    }
  }
}

std::map<std::string, ByteBlock> SharedMemory::snapshot() {
  std::map<std::string, ByteBlock> buffers;
  for (const Buffer& buffer : kernel_.buffers) {
    if (buffer.space != Space::kShared || buffer.tracking != Tracking::kEverything) continue;
    buffers.try_emplace(buffer.name, buffer.size).first->second.copy_from(0, bytes(), buffer.address, buffer.size);
  }
  return buffers;
}

}  // namespace tmasim
