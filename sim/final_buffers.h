// The bytes that a run left in its observed buffers: global ones, and CTA 0's own.
#pragma once

#include <functional>

#include "models/memory/global_memory.h"
#include "sim/program.h"

namespace tmasim {

class FinalBuffers {
 public:
  explicit FinalBuffers(const Kernel& kernel) : global(kernel), kernel_(kernel) {}

  GlobalMemory global;
  std::map<std::string, ByteBlock> local;

  // Throws InputError if there is no such buffer.
  [[nodiscard]] const Buffer& find(std::string_view name) const;
  // The offset of the first byte whose value was not computed, if there is one.
  [[nodiscard]] std::optional<Bytes> first_unknown(const Buffer& buffer) const;
  // Hands over the bytes in order, a piece at a time.
  void read(const Buffer& buffer, const std::function<void(std::string_view)>& consume) const;
  // The element type of a tensor map that describes the buffer; bytes if there is none.
  [[nodiscard]] ElementType element_type(const Buffer& buffer) const;
  // Raw bytes, or NumPy where the path ends in .npy.
  void dump(const Buffer& buffer, const std::string& path) const;

 private:
  const Kernel& kernel_;
};

}  // namespace tmasim
