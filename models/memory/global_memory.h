// The bytes of global memory. Only pages that are written take host memory; reading the others computes their fill.
// This knows nothing of time: see memory_system.h.
#pragma once

#include <unordered_map>
#include <vector>

#include "models/core/byte_block.h"
#include "models/core/kernel.h"
#include "models/memory/pages.h"

namespace tmasim {

// Every range must lie inside `buffer`, which must be one of the kernel's.
class GlobalMemory {
 public:
  explicit GlobalMemory(const Kernel& kernel) : kernel_(kernel), buffers_(kernel.buffers.size()) {}

  void read(const Buffer& buffer, GlobalAddress address, Bytes size, ByteBlock& into, Bytes into_offset) const;
  void write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from, Bytes from_offset);
  // The bytes themselves, if they lie in one page that has been written and holds no unknown byte. Otherwise null.
  [[nodiscard]] std::byte* in_place(const Buffer& buffer, GlobalAddress address, Bytes size) {
    const auto offset = static_cast<std::size_t>(address - buffer.address);
    const auto within = static_cast<Bytes>(offset % kHostPageBytes);
    std::byte* page = contents_of(buffer).known.find(offset / kHostPageBytes);
    return page != nullptr && within + size <= kHostPageBytes ? page + within : nullptr;
  }

  // A write was skipped, so nothing more is known about the buffer's bytes.
  void forget(const Buffer& buffer) { contents_of(buffer).forgotten = true; }
  [[nodiscard]] bool forgotten(const Buffer& buffer) const { return contents_of(buffer).forgotten; }

  [[nodiscard]] std::optional<Bytes> first_unknown(const Buffer& buffer) const;

 private:
  // A page moves from `known` to `doubtful` when an unknown byte is first written to it.
  struct Contents {
    PageTable known;
    std::unordered_map<std::int64_t, ByteBlock> doubtful;
    bool forgotten = false;
  };

  void write_doubtful(const Buffer& buffer, std::int64_t page, Bytes within, Bytes size, const ByteBlock& from,
                      Bytes from_offset);

  Contents& contents_of(const Buffer& buffer) { return buffers_[&buffer - kernel_.buffers.data()]; }
  [[nodiscard]] const Contents& contents_of(const Buffer& buffer) const {
    return buffers_[&buffer - kernel_.buffers.data()];
  }

  const Kernel& kernel_;
  PagePool pool_;
  Bytes unneeded_bytes_ = 0;
  std::vector<Contents> buffers_;
};

}  // namespace tmasim
