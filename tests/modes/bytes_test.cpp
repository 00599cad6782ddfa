// The fast paths that move and combine bytes, against slow and obvious ones.
#include <gtest/gtest.h>
#include <random>

#include "models/core/small_float.h"
#include "models/memory/global_memory.h"
#include "models/memory/reduce.h"

namespace tmasim::test {
namespace {

TEST(Reductions, SixteenBitSumsAreTheExactSumRoundedOnce) {
  std::mt19937 random(1);
  for (const auto& [type, format] : {std::pair{ElementType::kF16, kHalf}, {ElementType::kBf16, kBfloat16}}) {
    for (std::uint32_t left = 0; left <= UINT16_MAX; ++left) {
      const std::uint32_t near = (left + random() % 4096) & UINT16_MAX;
      for (const std::uint32_t right : {near, near ^ 0x8000U, left ^ 0x8001U, std::uint32_t(random() & UINT16_MAX)}) {
        ASSERT_EQ(reduce_element({ReduceOp::kAdd, type}, left, right),
                  format.encode(format.decode(left) + format.decode(right)))
            << name_of(type) << " " << left << " + " << right;
      }
    }
  }
}

struct NoWarps : Kernel {
  [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& /*place*/) const override { return nullptr; }
};

TEST(GlobalMemory, AnyMixOfKnownAndUnknownWritesReadsBackAsAFlatArrayWould) {
  constexpr Bytes kSize = 3 * kMiB + 6;
  NoWarps kernel;
  const Buffer& buffer =
      kernel.buffers[kernel.add_buffer({.name = "A", .size = kSize, .fill = {Fill::Pattern::kIota}})];
  GlobalMemory memory(kernel);
  ByteBlock flat(kSize);
  for (Bytes at = 0; at < kSize; ++at) flat.data()[at] = static_cast<std::byte>(at / 4 >> at % 4 * 8);
  std::mt19937 random(2);
  for (int step = 0; step < 3000; ++step) {
    ByteBlock piece(1 + static_cast<Bytes>(random() % 9000));
    const auto place = [&] { return static_cast<Bytes>(random() % (kSize - piece.size() + 1)); };
    const Bytes from = place();
    memory.read(buffer, buffer.address + from, piece.size(), piece, 0);
    ASSERT_EQ(std::memcmp(piece.data(), flat.data() + from, piece.size()), 0);
    ASSERT_EQ(piece.known(0, piece.size()), flat.known(from, piece.size()));
    if (step % 20 == 0) piece.set_known(piece.size() / 2, 1, false);
    const Bytes to = place();
    memory.write(buffer, buffer.address + to, piece.size(), piece, 0);
    flat.copy_from(to, piece, 0, piece.size());
  }
  ASSERT_TRUE(flat.first_unknown());
  EXPECT_EQ(memory.first_unknown(buffer), flat.first_unknown());
}

}  // namespace
}  // namespace tmasim::test
