// The bytes of global memory. Only pages that are written take host memory; reading the others computes their fill.
// This knows nothing of time: see memory_system.h.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "models/core/byte_block.h"
#include "models/core/kernel.h"

namespace tmasim {

// Every range must lie inside `buffer`, which must be one of the kernel's.
class GlobalMemory {
 public:
  explicit GlobalMemory(const Kernel& kernel) : kernel_(kernel), buffers_(kernel.buffers.size()) {}

  void read(const Buffer& buffer, GlobalAddress address, Bytes size, ByteBlock& into, Bytes into_offset) const;
  void write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from, Bytes from_offset);

  // A write was skipped, so nothing more is known about the buffer's bytes.
  void forget(const Buffer& buffer) { contents_of(buffer).forgotten = true; }
  [[nodiscard]] bool forgotten(const Buffer& buffer) const { return contents_of(buffer).forgotten; }

  [[nodiscard]] std::optional<Bytes> first_unknown(const Buffer& buffer) const;

 private:
  static constexpr Bytes kPageBytes = 16 * kKiB;

  struct Contents {
    std::unordered_map<std::int64_t, ByteBlock> pages;
    bool forgotten = false;
  };

  Contents& contents_of(const Buffer& buffer) { return buffers_[&buffer - kernel_.buffers.data()]; }
  [[nodiscard]] const Contents& contents_of(const Buffer& buffer) const {
    return buffers_[&buffer - kernel_.buffers.data()];
  }

  const Kernel& kernel_;
  std::vector<Contents> buffers_;
};

}  // namespace tmasim
