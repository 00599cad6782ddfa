#include <cstring>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::uint32_t word_at(const std::string& bytes, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes.at(offset), sizeof word);
  return word;
}

std::string load_trace(std::string_view map, std::string_view coords, int destination = 0,
                       std::string_view fill = "iota") {
  return fmt::format(R"(global G size=4MiB fill={}
tensormap m base=G {}
shared S size=200KiB fill=random(2)
mbarrier full count=1
warp main {{
  mbarrier.arrive full expect_tx=bytes(m)
  tma.load m coords={} dst=S + {} mbar=full
  mbarrier.wait full parity=0
}})",
                     fill, map, coords, destination);
}

TEST(TiledCopy, TheSwizzleActsOnTheAbsoluteAddress) {
  const std::string map = "dtype=u32 dims=[32, 8] strides=[128] box=[32, 2] swizzle=128B";
  EXPECT_EQ(word_at(final_bytes(load_trace(map, "[0, 0]"), "S"), 128), 36U);
  EXPECT_EQ(word_at(final_bytes(load_trace(map, "[0, 0]", 384), "S"), 384), 12U);
}

TEST(TiledCopy, NanFillRepeatsOnePatternWhateverTheType) {
  const std::string bytes = final_bytes(load_trace("dtype=f32 dims=[4] box=[8] oob_fill=nan", "[0]"), "S");
  EXPECT_EQ(word_at(bytes, 12), 3U);
  EXPECT_EQ(word_at(bytes, 16), 0x7FF77FF7U);
}

TEST(TiledCopy, Tf32LoadsRoundTiesToEven) {
  const std::string map = "dtype=tf32 dims=[65536] box=[4]";
  EXPECT_EQ(word_at(final_bytes(load_trace(map, "[0x1000]"), "S"), 0), 0U);
  EXPECT_EQ(word_at(final_bytes(load_trace(map, "[0x1000]"), "S"), 4), 0x2000U);
  EXPECT_EQ(word_at(final_bytes(load_trace(map, "[0x3000]"), "S"), 0), 0x4000U);
}

TEST(TiledCopy, AStoreClipsARowAtTheNextMultipleOfSixteenBytes) {
  const std::string bytes = final_bytes(R"(global G size=64
tensormap m base=G dtype=u32 dims=[5] box=[16]
shared S size=64 fill=iota
warp main {
  tma.store m coords=[0] src=S
  bulk.commit
  bulk.wait pending=0
})",
                                        "G");
  EXPECT_EQ(word_at(bytes, 28), 7U);
  EXPECT_EQ(word_at(bytes, 32), 0U);
}

RC_GTEST_PROP(TiledCopy, ALoadMatchesAnElementByElementGather, ()) {
  const int rank = *rc::gen::inRange(1, 6);
  const int span = *rc::gen::element(0, 32, 64, 128);
  std::vector<int> dims{*rc::gen::inRange(1, 40)};
  std::vector<int> box{4 * *rc::gen::inRange(1, span == 0 ? 9 : span / 16 + 1)};
  std::vector<int> coords{4 * *rc::gen::inRange(-2, 8)};
  std::vector<int> steps{1};
  std::vector<int> strides;
  for (int dim = 1; dim < rank; ++dim) {
    dims.push_back(*rc::gen::inRange(1, 7));
    box.push_back(*rc::gen::inRange(1, 6));
    coords.push_back(*rc::gen::inRange(-2, 6));
    steps.push_back(*rc::gen::inRange(1, 4));
    strides.push_back(16 * *rc::gen::inRange(0, 200));
  }
  const auto list = [](const std::vector<int>& values) { return fmt::format("[{}]", fmt::join(values, ", ")); };
  const int destination = 128 * *rc::gen::inRange(0, 8);
  const std::string map =
      fmt::format("dtype=u32 dims={} strides={} box={} element_strides={} swizzle={}", list(dims), list(strides),
                  list(box), list(steps), span == 0 ? "none" : fmt::format("{}B", span));
  const std::string bytes = final_bytes(load_trace(map, list(coords), destination), "S");

  std::vector<int> at(rank);
  for (int row = 0, dim = 1; dim < std::max(rank, 2); ++row) {
    for (at[0] = 0; at[0] < box[0]; ++at[0]) {
      int word = 0;
      bool inside = true;
      for (int axis = 0; axis < rank; ++axis) {
        inside &= coords[axis] + at[axis] >= 0 && coords[axis] + at[axis] < dims[axis];
        word += (coords[axis] + at[axis]) * (axis == 0 ? 1 : strides[axis - 1] / 4);
      }
      const int plain = destination + row * std::max(span, 4 * box[0]) + 4 * at[0];
      const int place = span == 0 ? plain : plain ^ (plain / 128 % (span / 16) * 16);
      RC_ASSERT(word_at(bytes, place) == static_cast<std::uint32_t>(inside ? word : 0));
    }
    for (dim = 1; dim < rank && (at[dim] += steps[dim]) >= box[dim]; ++dim) at[dim] = 0;
    if (rank == 1) break;
  }
}

TEST(TiledCopy, AHugeTensorTakesNoHostMemory) {
  const std::string bytes = final_bytes(R"(global G size=64GiB fill=iota
tensormap m base=G dtype=u32 dims=[1024, 16777216] strides=[4096] box=[4, 1]
shared S size=16
mbarrier full count=1
warp main {
  mbarrier.arrive full expect_tx=16
  tma.load m coords=[4, 16777215] dst=S mbar=full
  mbarrier.wait full parity=0
})",
                                        "S");
  EXPECT_EQ(word_at(bytes, 0), 0xFFFFFC04U);
}

struct MapCase {
  std::string_view map;
  std::string_view complaint;  // empty if the driver accepts it
};

TEST(MapRules, TheDriversLimitsHoldOnBothSides) {
  const std::vector<MapCase> cases{
      {"dtype=u8 dims=[256] box=[256]", ""},
      {"dtype=u8 dims=[512] box=[272]", "box[0] is 272, but must be from 1 to 256"},
      {"dtype=u8 dims=[1 << 32] box=[16]", ""},
      {"dtype=u8 dims=[(1 << 32) + 1] box=[16]", "dims[0] is 4294967297"},
      {"dtype=u8 dims=[16, 2] strides=[0] box=[16, 1]", ""},
      {"dtype=u8 dims=[16, 2] strides=[24] box=[16, 1]", "24 bytes, which is not a multiple of 16"},
      {"dtype=u8 dims=[16, 2] strides=[1 << 40] box=[16, 1]", "strides[0] is 1099511627776"},
      {"dtype=u16 dims=[64] box=[12]", "is 24 bytes, which is not a multiple of 16"},
      {"dtype=u16 dims=[64] box=[32] swizzle=32B", "wider than the swizzle span of 32"},
      {"dtype=u32 dims=[64] box=[4] oob_fill=nan", "NaN fill needs a float type"},
      {"dtype=u32 dims=[256, 256] strides=[1024] box=[256, 228]", ""},
      {"dtype=u32 dims=[256, 256] strides=[1024] box=[256, 229]", "the limit is 233472"},
      {"dtype=u32 dims=[256, 256] strides=[1024] box=[256, 256] element_strides=[2, 1]", ""},
      {"dtype=u8 dims=[16] box=[16] element_strides=[9]", "from 1 to 8"},
      {"dtype=u8 dims=[16, 2] strides=[16] box=[16, 1] interleave=16B", "needs at least 3"},
      {"dtype=u8 dims=[16, 1, 1, 1, 1, 1] strides=[16, 16, 16, 16, 16] box=[16, 1, 1, 1, 1, 1]", "the rank is 6"},
      {"dtype=u8 dims=[16, 4, 4, 1] strides=[16, 64, 256] lower=[-128, 0] upper=[0, 127] channels=16 pixels=1024", ""},
      {"dtype=u8 dims=[16, 4, 4, 1] strides=[16, 64, 256] lower=[-129, 0] upper=[0, 0] channels=16 pixels=8",
       "from -128 to 127"},
      {"dtype=u8 dims=[16, 4, 1] strides=[16, 64] lower=[2] upper=[-2] channels=16 pixels=8", "the window is empty"},
  };
  for (const auto& [map, complaint] : cases) {
    SCOPED_TRACE(map);
    const Report report = run_trace(fmt::format("global G size=1KiB\ntensormap m base=G {}", map));
    ASSERT_EQ(report.findings.size(), complaint.empty() ? 0U : 1U);
    if (complaint.empty()) continue;
    EXPECT_THAT(report.findings[0].message, HasSubstr(std::string(complaint)));
    EXPECT_THAT(report.findings[0].lines, ElementsAre(2));
  }
}

TEST(CopyRules, WhatTheHardwareRejectsIsAFault) {
  const std::string map = "dtype=u32 dims=[64, 1 << 20] strides=[256] box=[16, 4]";
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[2, 0]"))), ElementsAre("illegal-coordinate"));
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0, 1 << 31]"))), ElementsAre("illegal-coordinate"));
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0]"))), ElementsAre("illegal-operand"));
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0, 0]", 64))), ElementsAre("misaligned-address"));
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0, 16380]"))), ElementsAre());
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0, 16381]"))), ElementsAre("out-of-bounds"));
  EXPECT_THAT(rules_of(run_trace(load_trace(map, "[0, 0]", 200 * 1024 - 128))), ElementsAre("out-of-bounds"));
}

TEST(Requests, ARowIsCutAtLinesAndHalfSectors) {
  const auto requests = [](int first_byte) {
    return run_trace(load_trace("dtype=u8 dims=[1024] box=[128]", fmt::format("[{}]", first_byte))).tma_requests;
  };
  EXPECT_EQ(requests(0), 1);
  EXPECT_EQ(requests(32), 2);
  EXPECT_EQ(requests(16), 3);
  EXPECT_EQ(requests(48), 4);
}

std::pair<std::int64_t, std::int64_t> bank_cost(std::string_view statement) {
  const Report report = run_trace(fmt::format("shared S size=32KiB fill=zero\nwarp main {{\n{}\n}}", statement));
  return {report.wavefronts, report.bank_conflicts};
}

TEST(Banks, WavefrontsAreThoseThatTheCountersShow) {
  using testing::Pair;
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane*4 bytes=4"), Pair(1, 0));
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane*128 bytes=4"), Pair(32, 31));
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane bytes=1"), Pair(1, 0));
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane*16 bytes=16"), Pair(4, 0));
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane/2*16 bytes=16"), Pair(2, 0));
  EXPECT_THAT(bank_cost("st.shared addr=S + lane/2*16 bytes=16"), Pair(4, 0));
  EXPECT_THAT(bank_cost("ld.shared addr=S + lane*16 bytes=16 if=lane < 8"), Pair(1, 0));
  EXPECT_THAT(bank_cost("ldmatrix count=2 addr=S + lane*128"), Pair(16, 14));
  EXPECT_THAT(bank_cost("ldmatrix count=4 addr=S + swizzle(128B, lane*128)"), Pair(4, 0));
}

}  // namespace
}  // namespace tmasim::test
