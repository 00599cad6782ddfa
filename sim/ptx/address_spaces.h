// How PTX's address spaces map onto the machine's.
// A global, constant or kernel-parameter address is its own generic address; the other spaces have windows.
#pragma once

#include "models/core/kernel.h"
#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

constexpr Word kSharedWindow = Word{0x7F00} << 32;
constexpr Word kLocalWindow = Word{0x7E00} << 32;
constexpr Word kCodeWindow = Word{0x7D00} << 32;

// Functions are inlined, so their addresses serve only to tell them apart.
inline Word address_of(const Function& function) { return kCodeWindow + function.at; }

// Above its offset, a shared address holds 0 for the CTA's own memory, or one more than another CTA's rank.
constexpr int kRankShift = 24;

constexpr Word window_of(StateSpace space) {
  if (space == StateSpace::kShared) return kSharedWindow;
  return space == StateSpace::kLocal ? kLocalWindow : 0;
}

// kShared, kLocal or kGlobal.
constexpr StateSpace resolve_space(StateSpace stated, Word address) {
  const Word window = stated == StateSpace::kGeneric ? address & ~low_bits(32) : window_of(stated);
  if (window == kSharedWindow) return StateSpace::kShared;
  return window == kLocalWindow ? StateSpace::kLocal : StateSpace::kGlobal;
}

// Takes a generic or a shared address. Offsets are signed, so that one just below zero stays in its CTA.
constexpr SharedAddress shared_address(Word address) {
  const std::int64_t value = static_cast<std::int32_t>(address);
  const std::int64_t tag = (value + (1 << (kRankShift - 1))) >> kRankShift;
  if (tag <= 0) return {value};
  return {value - (tag << kRankShift), tag - 1};
}

// Kernel parameters and .const variables, which reach a warp through the constant cache at no cost in traffic.
// They are the kernel's first buffers.
class ConstantMemory {
 public:
  explicit ConstantMemory(const Kernel& kernel) : kernel_(kernel) {}

  // Makes the kernel's buffers so far constant.
  void seal() { end_ = kernel_.buffers.back().end(); }
  [[nodiscard]] bool may_hold(Word address) const { return address < end_; }
  // Empty for other memory, and for the bytes of a tensor map, which only the machine can encode.
  [[nodiscard]] std::optional<Word> read(Word address, Bytes size) const;

 private:
  const Kernel& kernel_;
  Word end_ = 0;
};

}  // namespace tmasim::ptx
