// One thread's register buffers, and the scoreboard that makes a message wait for the registers that it names.
#pragma once

#include <map>
#include <span>

#include "models/core/kernel.h"
#include "models/xe/instruction.h"

namespace tmasim::xe {

// A message's register operand.
struct RegisterSpan {
  ByteBlock* bytes = nullptr;  // null for a prefetch
  Bytes offset = 0;
  std::span<Cycles> busy_until{};  // one for each register; none if the front end holds the bytes

  [[nodiscard]] Cycles free_at() const { return busy_until.empty() ? 0 : std::ranges::max(busy_until); }
  void hold_until(Cycles time) const { std::ranges::fill(busy_until, time); }
};

class RegisterFile {
 public:
  explicit RegisterFile(const Kernel& kernel) : kernel_(kernel) {}

  // Throws Fault unless the operand starts a register and `size` bytes from there lie in one buffer.
  RegisterSpan find(const Registers& operand, Bytes size);
  void snapshot(std::map<std::string, ByteBlock>& buffers);

 private:
  struct Contents {
    ByteBlock bytes;
    std::vector<Cycles> busy_until;
  };
  Contents& contents_of(const Buffer& buffer);

  const Kernel& kernel_;
  std::map<const Buffer*, Contents> buffers_;  // those in use
};

}  // namespace tmasim::xe
