// The bytes of one CTA's shared memory, indexed by shared address. They take host memory only once they are needed.
#pragma once

#include <map>
#include <string>

#include "models/core/byte_block.h"
#include "models/core/kernel.h"

namespace tmasim {

class SharedMemory {
 public:
  explicit SharedMemory(const Kernel& kernel) : kernel_(kernel) {}

  ByteBlock& bytes() {
    if (block_.size() == 0) fill();
    return block_;
  }

  // The fully tracked buffers, by name.
  std::map<std::string, ByteBlock> snapshot();

 private:
  void fill();

  const Kernel& kernel_;
  ByteBlock block_;
};

}  // namespace tmasim
