#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <set>

#include "models/xe/tile_lowering.h"
#include "sim/explain/explain.h"
#include "sim/files.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using xe::BlockMode;
using xe::BlockShape;
using xe::LanePlace;
using xe::RegisterImage;
using xe::Transfer;

constexpr xe::BlockRules kWidestRules{64, 1};

std::string program(const std::string& body, int threads = 1) {
  return fmt::format(
      "global A size=256KiB fill=random(1)\nglobal N size=4KiB fill=iota\nshared S size=4KiB\n"
      "registers r size=64KiB fill=random(2)\nregisters n size=1KiB fill=iota\nwarp main count={} {{\n{}\n}}\n",
      threads, body);
}
Report run_body(const std::string& body, int threads = 1) { return run_trace(program(body, threads), "pvc"); }
std::string after(const std::string& body, const std::string& buffer, const std::string& chip = "pvc") {
  return final_bytes(program(body), buffer, chip);
}
const std::string& initial_memory() {
  static const std::string bytes = after("", "A");
  return bytes;
}

std::vector<std::uint32_t> words(const std::string& bytes, std::size_t first, std::size_t count) {
  std::vector<std::uint32_t> values(count);
  std::memcpy(values.data(), bytes.data() + 4 * first, 4 * count);
  return values;
}

std::string first_error(const std::string& body, const std::string& chip = "pvc") {
  const Report report = run_trace(program(body), chip);
  return report.has(Severity::kError) ? report.findings.front().rule + ": " + report.findings.front().message : "";
}

std::vector<BlockShape> legal_shapes(Transfer transfer) {
  std::vector<BlockShape> shapes;
  for (const BlockMode mode : {BlockMode::kPlain, BlockMode::kTranspose, BlockMode::kVnni}) {
    for (const Bytes element : {1, 2, 4, 8}) {
      if (mode != BlockMode::kPlain && (transfer != Transfer::kLoad || (mode == BlockMode::kVnni) != (element < 4)))
        continue;
      for (std::int64_t index = 0; index < 66 * 34 * 5; ++index) {
        const BlockShape shape{element, index % 66, index / 66 % 34, index / (66 * 34), mode};
        if (!xe::shape_problem(transfer, shape, kWidestRules)) shapes.push_back(shape);
      }
    }
  }
  return shapes;
}

template <class Visit>
void for_each_element(const BlockShape& shape, Visit&& visit) {
  for (std::int64_t block = 0; block < shape.count; ++block) {
    for (std::int64_t y = 0; y < shape.height; ++y) {
      for (std::int64_t x = 0; x < shape.width; ++x) visit(xe::BlockElement{block, y, x});
    }
  }
}

TEST(RegisterImage, MatchesTheWorkedExamples) {
  const RegisterImage plain({2, 16, 16, 2});
  EXPECT_EQ(plain.offset_of({1, 5, 3}), 678);
  EXPECT_EQ(plain.lane_of({1, 5, 3}), (LanePlace{3, 21, 0}));
  const RegisterImage vnni({2, 16, 16, 2, BlockMode::kVnni});
  EXPECT_EQ(vnni.offset_of({1, 5, 3}), 654);
  EXPECT_EQ(vnni.lane_of({1, 5, 3}), (LanePlace{3, 10, 2}));
  const RegisterImage transposed({4, 8, 16, 1, BlockMode::kTranspose});
  EXPECT_EQ(transposed.offset_of({0, 5, 3}), 212);
  EXPECT_EQ(transposed.lane_of({0, 5, 3}), (LanePlace{5, 3, 0}));
}

TEST(RegisterImage, NarrowRowsShareAnItemAndWideRowsGiveALaneNeighbours) {
  const RegisterImage narrow({4, 8, 4});
  EXPECT_EQ(narrow.lane_of({0, 2, 7}), (LanePlace{7, 1, 0}));
  EXPECT_EQ(narrow.lane_of({0, 3, 0}), (LanePlace{8, 1, 0}));
  const RegisterImage wide({1, 32, 4});
  EXPECT_EQ(wide.lane_of({0, 1, 6}), (LanePlace{3, 2, 0}));
  EXPECT_EQ(wide.lane_of({0, 1, 7}), (LanePlace{3, 3, 0}));
}

TEST(RegisterImage, EveryLegalShapeGivesEachElementItsOwnBytesAndItsOwnPlaceInALane) {
  const std::vector<BlockShape> shapes = legal_shapes(Transfer::kLoad);
  ASSERT_GT(shapes.size(), 3000);
  for (const BlockShape& shape : shapes) {
    const RegisterImage image(shape);
    std::array<bool, 2048> in_registers{};
    std::array<std::array<bool, 256>, 16> in_lanes{};
    bool distinct = true;
    for_each_element(shape, [&](const xe::BlockElement& element) {
      const Bytes offset = image.offset_of(element);
      const LanePlace place = image.lane_of(element);
      distinct =
          distinct && offset % shape.element_bytes == 0 && offset / image.block_stride() == element.block &&
          !std::exchange(in_registers.at(offset), true) &&
          !std::exchange(
              in_lanes.at(place.lane).at(place.item * xe::packed_rows(shape) * shape.element_bytes + place.byte), true);
    });
    ASSERT_TRUE(distinct && image.bytes() <= 2048)
        << shape.element_bytes << ": " << shape.width << 'x' << shape.height << 'x' << shape.count;
  }
}

TEST(Shapes, AStoreMovesAtMost512Bytes) {
  Bytes largest = 0;
  for (const BlockShape& shape : legal_shapes(Transfer::kStore))
    largest = std::max(largest, RegisterImage(shape).bytes());
  EXPECT_EQ(largest, 512);
}

// A surface of 96 bytes by 20 rows, 112 bytes apart, and a message that may hang over any of its edges.
struct Placed {
  explicit Placed(const std::vector<BlockShape>& shapes)
      : shape(*rc::gen::elementOf(shapes)),
        x(*rc::gen::resize(100, rc::gen::inRange(-8, 14)) * 8 / shape.element_bytes),
        y(*rc::gen::resize(100, rc::gen::inRange(-8, 22))) {}

  [[nodiscard]] std::string operands() const {
    return fmt::format(
        "base=A+64 dtype=u{} width=96 height=20 pitch=112 coords=[{}, {}] block=[{}, {}] count={} mode={}",
        8 * shape.element_bytes, x, y, shape.width, shape.height, shape.count, name_of(shape.mode));
  }
  // Calls visit(offset in memory, offset in registers) for the elements on the surface.
  template <class Visit>
  void for_each_inside(Visit&& visit) const {
    for_each_element(shape, [&](const xe::BlockElement& element) {
      const Bytes column = (x + element.block * shape.width + element.x) * shape.element_bytes;
      const std::int64_t row = y + element.y;
      if (column >= 0 && column < 96 && row >= 0 && row < 20)
        visit(64 + row * 112 + column, RegisterImage(shape).offset_of(element));
    });
  }

  BlockShape shape;
  std::int64_t x;
  std::int64_t y;
};

RC_GTEST_PROP(Blocks, ALoadGivesTheSurfacesElementsAndZeroForAllElse, ()) {
  static const std::vector<BlockShape> shapes = legal_shapes(Transfer::kLoad);
  const Placed load(shapes);
  const Bytes element = load.shape.element_bytes;
  std::string expected(RegisterImage(load.shape).bytes(), '\0');
  load.for_each_inside(
      [&](Bytes memory, Bytes image) { expected.replace(image, element, initial_memory(), memory, element); });
  RC_ASSERT(after("xe.load2d dst=r " + load.operands(), "r", "bmg").substr(0, expected.size()) == expected);
}

RC_GTEST_PROP(Blocks, AStoreWritesOnlyOnTheSurface, ()) {
  static const std::vector<BlockShape> shapes = legal_shapes(Transfer::kStore);
  static const std::string registers = after("", "r");
  const Placed store(shapes);
  const Bytes element = store.shape.element_bytes;
  std::string expected = initial_memory();
  store.for_each_inside(
      [&](Bytes memory, Bytes image) { expected.replace(memory, element, registers, image, element); });
  RC_ASSERT(after("xe.store2d src=r " + store.operands(), "A") == expected);
}

TEST(Blocks, OnlyBattlemageZeroesTheRestOfAShortBlocksRegister) {
  const std::string load = "xe.load2d base=N dtype=u32 width=64 height=8 pitch=64 coords=[1, 1] block=[2, 1] dst=n";
  EXPECT_THAT(words(after(load, "n", "pvc"), 0, 4), ElementsAre(17, 18, 2, 3));
  EXPECT_THAT(words(after(load, "n", "bmg"), 0, 4), ElementsAre(17, 18, 0, 0));
}

TEST(Blocks, EachRestrictionIsNamedWithItsValue) {
  const auto error = [](const std::string& surface, const std::string& block, const std::string& chip = "pvc") {
    return first_error("xe.load2d dst=r " + surface + ' ' + block, chip);
  };
  const std::string block = "dtype=f16 coords=[0, 0] block=[16, 8]";
  EXPECT_THAT(error("base=A+32 width=64 height=8 pitch=64", block),
              HasSubstr("illegal-surface: the surface's base, A + 32"));
  EXPECT_THAT(error("base=A width=60 height=8 pitch=64", block),
              HasSubstr("width is 60 bytes; it must be at least 64"));
  EXPECT_THAT(error("base=A width=66 height=8 pitch=80", block), HasSubstr("66 bytes, which is not a multiple of 4"));
  EXPECT_THAT(error("base=A width=64 height=0 pitch=64", block), HasSubstr("height is 0 rows"));
  EXPECT_THAT(error("base=A width=64 height=8 pitch=72", block), HasSubstr("72 bytes, which is not a multiple of 16"));
  EXPECT_THAT(error("base=A width=64 height=8 pitch=16MiB+16", block), HasSubstr("1 to 16777216"));
  const std::string surface = "base=A width=256 height=64 pitch=256";
  EXPECT_THAT(error(surface, "dtype=u8 coords=[2, 0] block=[16, 8]"), HasSubstr("unaligned-block"));
  EXPECT_THAT(error(surface, "dtype=u8 coords=[0, 1<<31] block=[16, 8]"), HasSubstr("does not fit 32 bits"));
  EXPECT_THAT(error(surface, "dtype=f16 coords=[0, 0] block=[16, 33]"), HasSubstr("33 rows high"));
  EXPECT_THAT(error(surface, "dtype=f16 coords=[0, 0] block=[16, 8] count=4"), HasSubstr("128 bytes a row"));
  EXPECT_THAT(error(surface, "dtype=f16 coords=[0, 0] block=[8, 8] mode=transpose"), HasSubstr("4 or 8 bytes, not 2"));
  EXPECT_THAT(error(surface, "dtype=f64 coords=[0, 0] block=[4, 4] mode=transpose"), HasSubstr("only 8"));
  EXPECT_THAT(error(surface, "dtype=f16 coords=[0, 0] block=[32, 8] mode=vnni"), HasSubstr("takes 2 to 16"));
  EXPECT_EQ(error(surface, "dtype=f16 coords=[0, 0] block=[32, 8] mode=vnni", "bmg"), "");
}

// A rank-4 tensor of 2-byte elements whose outer strides are not multiples of 64 bytes.
constexpr std::array<std::int64_t, 4> kDims{72, 40, 3, 4};
constexpr std::array<Bytes, 4> kStrides{2, 144, 5776, 17360};

// Calls visit(offset in memory, offset in the dense tile) for the elements inside the tensor, and returns the operands.
template <class Visit>
std::string gather(std::size_t rank, const std::array<std::int64_t, 4>& at, const std::array<std::int64_t, 4>& block,
                   Visit&& visit) {
  for (std::int64_t index = 0; index < block[0] * block[1] * block[2] * block[3]; ++index) {
    Bytes offset = 0;
    bool inside = true;
    for (std::int64_t dimension = 0, rest = index; dimension < 4; rest /= block[dimension++]) {
      const std::int64_t coordinate = at[dimension] + rest % block[dimension];
      inside = inside && coordinate >= 0 && coordinate < kDims[dimension];
      offset += coordinate * kStrides[dimension];
    }
    if (inside) visit(offset, 2 * index);
  }
  const auto list = [&](const auto& values, std::size_t first) {
    std::string text;
    for (std::size_t index = first; index < rank; ++index)
      text += fmt::format("{}{}", text.empty() ? '[' : ',', values[index]);
    return text + ']';
  };
  return fmt::format("base=A dtype=f16 dims={} strides={} coords={} block={}", list(kDims, 0), list(kStrides, 1),
                     list(at, 0), list(block, 0));
}

bool load_matches_gather(std::size_t rank, const std::array<std::int64_t, 4>& at,
                         const std::array<std::int64_t, 4>& block) {
  std::string expected(2 * block[0] * block[1] * block[2] * block[3], '\0');
  const std::string operands = gather(
      rank, at, block, [&](Bytes memory, Bytes tile) { expected.replace(tile, 2, initial_memory(), memory, 2); });
  return after("xe.load dst=r " + operands, "r").substr(0, expected.size()) == expected;
}

TEST(Tiles, Rank3AndRank4LoadsMatchAPlainGather) {
  EXPECT_TRUE(load_matches_gather(3, {8, 4, 1, 0}, {32, 16, 2, 1}));
  EXPECT_TRUE(load_matches_gather(4, {40, 30, 1, 2}, {64, 16, 2, 2}));
}

TEST(Tiles, AnOuterIndexOutOfRangeLoadsZerosAndNotTheNextSlice) {
  EXPECT_TRUE(load_matches_gather(4, {0, 0, 2, 0}, {16, 8, 2, 1}));
  EXPECT_TRUE(load_matches_gather(4, {0, 0, 0, -1}, {16, 8, 1, 2}));
}

RC_GTEST_PROP(Tiles, AnyTileLoadsAndStoresAsAGatherAndAScatterWould, ()) {
  static const std::string registers = after("", "r");
  const auto pick = [](int least, int end) {
    return std::int64_t{*rc::gen::resize(100, rc::gen::inRange(least, end))};
  };
  const std::array at{2 * pick(0, 40), pick(-10, 45), pick(-1, 4), pick(-1, 5)};
  const std::array block{2 * pick(1, 45), pick(1, 45), pick(1, 3), pick(1, 3)};
  RC_ASSERT(load_matches_gather(4, at, block));
  std::string expected = initial_memory();
  const std::string operands =
      gather(4, at, block, [&](Bytes memory, Bytes tile) { expected.replace(memory, 2, registers, tile, 2); });
  RC_ASSERT(after("xe.store src=r " + operands, "A") == expected);
}

TEST(Tiles, TheReportShowsHowATileIsSplit) {
  const Report report =
      run_body("xe.load base=A dtype=f16 dims=[128, 64] strides=[256] coords=[0, 0] block=[80, 40] dst=r");
  ASSERT_THAT(rules_of(report, Severity::kWarning), ElementsAre("split-tile"));
  EXPECT_THAT(report.findings.front().message, HasSubstr("6 messages: 2 of 32x32, 1 of 16x32, 2 of 32x8, 1 of 16x8"));
  EXPECT_EQ(report.tma_copies, 6);
  EXPECT_EQ(report.tma_bytes, 80 * 40 * 2);
}

TEST(Tiles, ARealignedBaseExposesBytesLeftOfTheTensor) {
  const std::string load = "xe.load base=N+8 dtype=u32 dims=[32, 4] strides=[128] coords=[-4, 0] block=[8, 1] dst=n";
  EXPECT_THAT(words(after(load, "n"), 0, 6), ElementsAre(0, 0, 0, 1, 2, 3));
  EXPECT_THAT(rules_of(run_body(load), Severity::kWarning), ElementsAre("unguarded-left-edge"));
}

TEST(Lanes, AGatherIsComponentMajorAndLeavesDisabledLanesAlone) {
  const std::string image = after("xe.gather addr=N+lane*40 dtype=u32 vector=2 if=lane!=1 dst=n", "n");
  EXPECT_THAT(words(image, 0, 3), ElementsAre(0, 1, 20));
  EXPECT_THAT(words(image, 16, 3), ElementsAre(1, 17, 21));
}

TEST(Lanes, NarrowElementsAreWidenedToAWord) {
  EXPECT_THAT(words(after("xe.gather addr=N+1200+lane dtype=u8 dst=n", "n"), 0, 2), ElementsAre(300 % 256, 1));
}

TEST(Lanes, ABlockAndAScatterGoThroughSharedLocalMemory) {
  const std::string body =
      "xe.load1d addr=N+400 dtype=u32 count=64 dst=r\nxe.scatter addr=S+(15-lane)*4 dtype=u32 src=r\n"
      "xe.load1d addr=S dtype=u64 count=8 dst=r\nxe.store1d addr=N dtype=u32 count=64 src=r";
  EXPECT_THAT(words(after(body, "N"), 14, 3), ElementsAre(101, 100, 116));
  EXPECT_THAT(first_error("xe.load1d addr=N dtype=u32 count=5 dst=r"), HasSubstr("illegal-message"));
}

TEST(Lanes, AtomicsActLaneByLaneAndReturnOldValues) {
  const auto memory = [](const std::string& atomic) {
    return words(after("xe.atomic dtype=s32 " + atomic, "N"), 100, 2);
  };
  EXPECT_THAT(memory("op=inc addr=N+400"), ElementsAre(116, 101));
  EXPECT_THAT(memory("op=dec addr=N+400+lane%2*4"), ElementsAre(92, 93));
  EXPECT_THAT(memory("op=sub addr=N+400 src=n"), ElementsAre(-20, 101));
  EXPECT_THAT(memory("op=min addr=N+400+lane*4 src=n+64"), ElementsAre(16, 17));
  EXPECT_THAT(memory("op=cas addr=N+400 src=n+384"), ElementsAre(116, 101));
  EXPECT_THAT(words(after("xe.atomic op=add dtype=u32 addr=N+400 src=n dst=r", "r"), 0, 4),
              ElementsAre(100, 100, 101, 103));
}

TEST(SharedLocalMemory, SixteenBanksServeAWordEachInAPass) {
  const auto cost = [](int stride) {
    const Report report = run_body(fmt::format("xe.scatter addr=S+lane*{} dtype=u32 src=r", stride));
    return std::vector{report.wavefronts, report.bank_conflicts};
  };
  EXPECT_THAT(cost(4), ElementsAre(1, 0));
  EXPECT_THAT(cost(8), ElementsAre(2, 1));
  EXPECT_THAT(cost(64), ElementsAre(16, 15));
  EXPECT_THAT(cost(68), ElementsAre(1, 0));
}

TEST(SharedLocalMemory, AdviceOnAConflictGivesThePaddingAndNoSwizzle) {
  const Report report = run_body("st.shared addr=S+lane*64 bytes=4 if=lane<16");
  ASSERT_THAT(rules_of(report, Severity::kWarning), ElementsAre("bank-conflict"));
  EXPECT_THAT(report.findings.front().help, testing::StartsWith("padding each row of 64 bytes to 68 removes all"));
}

TEST(Threads, ABarrierOrdersThemAndAMissingArrivalIsADeadlock) {
  const auto errors = [](const std::string& between) {
    return rules_of(run_body("xe.store1d addr=S+warp*64 dtype=u32 count=16 src=r\n" + between +
                                 "\nxe.load1d addr=S dtype=u32 count=32 dst=r",
                             2));
  };
  EXPECT_THAT(errors(""), ElementsAre("shared-race"));
  EXPECT_THAT(errors("sync.cta"), IsEmpty());
  EXPECT_THAT(errors("bar.arrive id=3 warps=2\ndelay cycles=warp*500\nxe.barrier.wait id=3"), IsEmpty());
  EXPECT_THAT(errors("bar.sync id=3 warps=3"), ElementsAre("deadlock"));
}

TEST(Explain, DrawsTheRegisterImageAndTheLaneView) {
  const explain::Explanation answer =
      explain::explain({.text = "xe.load2d dtype=f16 block=[16, 16] count=2 coords=[0, -1]", .lines = 32});
  ASSERT_TRUE(answer.legal);
  EXPECT_EQ(answer.pictures[0].rows[21].label, "r10+32");
  EXPECT_EQ(answer.pictures[0].rows[21].cells[3].text, "5,19");
  EXPECT_EQ(answer.pictures[1].rows[21].cells[3].text, "5,19");
  EXPECT_EQ(answer.pictures[0].rows[0].cells[0].kind, explain::Cell::Kind::kFill);
  EXPECT_FALSE(explain::explain({"xe.store2d dtype=f16 block=[16, 16]"}).legal);
}

TEST(Examples, TheTileCopyMeetsItsExpectation) {
  EXPECT_THAT(run_trace(read_file(source_path("traces/one_tile/xe.trace")), "pvc").findings, IsEmpty());
}

const std::string kLoad = "xe.load2d base=A dtype=u32 width=64 height=64 pitch=64 coords=[0, 0] block=[16, 8] dst=r ";

std::int64_t cycles_of_load_after(const std::string& earlier) {
  return run_body(earlier + "\nregion load {\n" + kLoad + "\n}").regions.at("load");
}

TEST(Caches, HintsDecideWhichLevelServesTheNextLoad) {
  EXPECT_NEAR(cycles_of_load_after(kLoad), 45, 4);
  EXPECT_NEAR(cycles_of_load_after(kLoad + "l1=uncached"), 440, 12);
  EXPECT_NEAR(cycles_of_load_after(kLoad + "\n" + kLoad + "l1=read_invalidate"), 440, 12);
  EXPECT_NEAR(cycles_of_load_after(kLoad + "\nxe.fence action=invalidate"), 440, 12);
  EXPECT_NEAR(cycles_of_load_after(kLoad + "l1=uncached l3=uncached"), 960, 12);
  EXPECT_NEAR(
      cycles_of_load_after("xe.prefetch2d base=A dtype=u32 width=64 height=64 pitch=64 coords=[0, 0] block=[16, 8]"),
      45, 4);
}

TEST(Caches, AWriteBackStoreReachesDramOnlyThroughFences) {
  const std::string store = "xe.store1d addr=A dtype=u32 count=64 src=r l1=write_back\n";
  EXPECT_EQ(run_body(store).memory.requests, 0);
  EXPECT_EQ(run_body(store + "xe.fence scope=gpu").memory.requests, 4);
  EXPECT_EQ(run_body(store + "xe.fence scope=gpu action=flush_l3").memory.dram_write_bytes, 256);
}

TEST(Caches, APairThatTheHardwareLacksFallsBackToTheDefault) {
  EXPECT_THAT(rules_of(run_body(kLoad + "l1=read_invalidate l3=uncached"), Severity::kWarning),
              ElementsAre("ignored-cache-hints"));
  EXPECT_NEAR(cycles_of_load_after(kLoad + "l1=read_invalidate l3=uncached"), 45, 4);
}

TEST(Timing, AThreadThatWaitsForItsRegistersHoldsUpNoOther) {
  const std::string copy =
      kLoad +
      "\nxe.store2d base=A dtype=u32 width=4096 height=64 pitch=4096 coords=[16+warp*16, 0] block=[16, 8] src=r";
  EXPECT_LT(run_body(copy, 32).cycles, run_body(copy, 1).cycles + 32 * 16);
}

TEST(Timing, AMessageThatWaitsForItsRegistersDoesNotOverlapTheLoadThatFillsThem) {
  const auto load = [](int row, int offset) {
    return fmt::format(
        "xe.load2d base=A dtype=u32 width=4096 height=64 pitch=4096 coords=[0, {}] block=[16, 32] dst=r+{}\n", row,
        offset);
  };
  const auto cycles = [](const std::string& body) {
    return run_trace(program(body), "pvc", {{"l3.core_bytes_per_cycle", "1"}}).cycles;
  };
  EXPECT_NEAR(cycles(load(0, 0) + load(32, 0)), 2 * cycles(load(0, 0)), 20);
  EXPECT_LT(cycles(load(0, 0) + load(32, 2048)), 2 * cycles(load(0, 0)) - 500);
}

TEST(Timing, AFullGridStreamsAtTheBandwidthOfDramAndSaysThatItIsUncalibrated) {
  const Report report = run_trace(
      "grid ctas=40\nglobal A size=40MiB\nregisters r size=8KiB\nwarp main count=16 {\nfor i in 0..32 {\n"
      "xe.load2d base=A+cta*1MiB dtype=u8 width=1024 height=1024 pitch=1024 coords=[warp*64, i*32] block=[64, 32] "
      "dst=r+i%4*2KiB\n}\n}",
      "bmg");
  EXPECT_NEAR(report.gigabytes_per_second(), 456, 5);
  EXPECT_THAT(report.caveat, HasSubstr("uncalibrated"));
}

}  // namespace
}  // namespace tmasim::test
