// Random programs, whose races a byte-by-byte search finds too.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "models/core/swizzle.h"
#include "tests/check/checked_run.h"
#include "tests/support/dice.h"

namespace tmasim::test {
namespace {

constexpr int kPrograms = 300;

// Knows no order: two touches of one byte race if their owners differ and one writes.
class ByteOracle {
 public:
  void touch(std::int64_t address, Bytes size, int owner, bool writes) {
    for (std::int64_t byte = address; byte < address + size; ++byte) {
      Owners& owners = bytes_[byte];
      owners.all.insert(owner);
      owners.written |= writes;
      races |= owners.written && owners.all.size() > 1;
    }
  }
  void synchronise() { bytes_.clear(); }

  bool races = false;

 private:
  struct Owners {
    std::set<int> all;
    bool written = false;
  };
  std::map<std::int64_t, Owners> bytes_;
};

struct Generated {
  std::string trace;
  bool races;
};

template <class Generate>
void expect_agreement(const std::string& rule, Generate&& generate) {
  Dice dice;
  int racy = 0;
  for (int program = 0; program < kPrograms; ++program) {
    const auto [trace, races] = generate(dice);
    ASSERT_EQ(rules_broken(trace).contains(rule), races) << trace;
    racy += races ? 1 : 0;
  }
  EXPECT_GT(racy, kPrograms / 8);
  EXPECT_LT(racy, kPrograms - kPrograms / 8);
}

// Three warps take turns at a few lanes of either memory, with a barrier now and then.
Generated lane_program(Dice& dice, std::string_view space) {
  std::string trace = fmt::format("{} buf size=4KiB fill=random(1)\nwarp main count=3 {{\n", space);
  ByteOracle oracle;
  for (int statement = 0; statement < 14; ++statement) {
    if (dice.below(6) == 0) {
      trace += "sync.cta\n";
      oracle.synchronise();
    }
    const int warp = dice.below(3);
    const bool writes = dice.below(2) == 0;
    const int bytes = 1 << dice.below(5);
    const int base = dice.below(512 / bytes) * bytes;
    const int stride = (1 + dice.below(9)) * bytes;
    const int lanes = 1 + dice.below(6);
    // No two statements store the same value in any byte, so each store is a change.
    const std::string value = writes ? fmt::format(" value={}*0x0101010101010101", statement + 1) : "";
    trace += fmt::format("delay cycles={}\n", dice.below(50));
    trace += fmt::format("{}.{} addr=buf + {} + lane*{} bytes={} if=warp == {} && lane < {}{}\n", writes ? "st" : "ld",
                         space, base, stride, writes ? std::min(bytes, 8) : bytes, warp, lanes, value);
    for (int lane = 0; lane < lanes; ++lane)
      oracle.touch(base + lane * stride, writes ? std::min(bytes, 8) : bytes, warp, writes);
  }
  return {trace + "}\n", oracle.races};
}

TEST(Oracle, AgreesOnLanesInSharedMemory) {
  expect_agreement("shared-race", [](Dice& dice) { return lane_program(dice, "shared"); });
}

TEST(Oracle, AgreesOnLanesInGlobalMemory) {
  expect_agreement("global-race", [](Dice& dice) { return lane_program(dice, "global"); });
}

TEST(Oracle, AgreesOnLanesBesideASwizzledTileWithGaps) {
  expect_agreement("shared-race", [](Dice& dice) -> Generated {
    const auto swizzle = static_cast<Swizzle>(1 + dice.below(3));
    const Bytes span = swizzle_span(swizzle);
    const int width = 16 * (1 + dice.below(static_cast<int>(span / 16)));
    const int rows = 1 + dice.below(12);
    const int start = 128 * dice.below(8);
    const int probe = start + 4 * dice.below(static_cast<int>(rows * span / 3));
    ByteOracle oracle;
    for (int byte = 0; byte < rows * width; ++byte)
      oracle.touch(swizzled(swizzle, start + byte / width * span + byte % width), 1, 0, true);
    oracle.touch(probe, 4, 1, false);
    return {fmt::format(R"(global A size=4KiB
tensormap m base=A dtype=u8 dims=[128, 32] strides=[128] box=[{}, {}] swizzle={}
shared buf size=4KiB fill=zero
mbarrier full count=1
warp main {{
  mbarrier.arrive full expect_tx=bytes(m)
  tma.load m coords=[0, 0] dst=buf + {} mbar=full
  ld.shared addr=buf + {} bytes=4
  mbarrier.wait full parity=0
}})",
                        width, rows, name_of(swizzle), start, probe),
            oracle.races};
  });
}

// Nothing orders any two stores, whether of one CTA or of two, through either of two views of the buffer.
TEST(Oracle, AgreesOnLoopsOfStoresThroughMapsOfDifferentPitches) {
  expect_agreement("global-race", [](Dice& dice) -> Generated {
    const int ctas = 1 + dice.below(3);
    std::string maps = fmt::format("grid ctas={}\nglobal C size=1MiB\nshared buf size=1KiB fill=zero\n", ctas);
    std::string body = "warp main {\n";
    ByteOracle oracle;
    int store = 0;
    for (int map = dice.below(2); map < 2; ++map) {
      const int pitch = 256 + 128 * dice.below(2);
      const int base = 16 * dice.below(16);
      const int rows = 1 + dice.below(2);
      const int turns = 2 + dice.below(60);
      const int period = 1 + dice.below(4);
      const int down = dice.below(5);
      const int aside = dice.below(9);
      const int wobble = 1 + dice.below(2) * dice.below(12);  // breaks the pattern
      maps += fmt::format("tensormap m{} base=C + {} dtype=u8 dims=[{}, 1024] strides=[{}] box=[16, {}]\n", map, base,
                          pitch, pitch, rows);
      body += fmt::format(
          "for k in 0..{} {{\ntma.store m{} coords=[(k%{} + cta*{})%16*16, k/{}*{} + k*k*k%{}*40] src=buf\n}}\n", turns,
          map, period, aside, period, down, wobble);
      for (int each = 0; each < ctas * turns; ++each, ++store) {
        const int k = each % turns;
        const int column = (k % period + each / turns * aside) % 16 * 16;
        const int top = k / period * down + k * k * k % wobble * 40;
        for (int row = top; row < top + rows; ++row) oracle.touch((base + row * pitch + column) / 16, 1, store, true);
      }
    }
    return {maps + body + "bulk.commit\nbulk.wait pending=0\n}\n", oracle.races};
  });
}

// A wait now and then orders a CTA's own stores. Far more are pending than the checker searches one by one.
TEST(Oracle, AgreesOnStoresToScatteredPlaces) {
  expect_agreement("global-race", [](Dice& dice) -> Generated {
    const int ctas = 1 + dice.below(2);
    const int turns = 40 + dice.below(60);
    const int period = 20 + dice.below(80);
    const int chunks = 1 + dice.below(3);
    const std::int64_t factor = 1 + dice.below(100'000);
    const int places = chunks * (4000 + dice.below(8000));
    ByteOracle between_ctas;
    ByteOracle within_cta;
    for (std::int64_t store = 0; store < std::int64_t{ctas} * turns; ++store) {
      if (store % turns % period == 0) within_cta.synchronise();
      const std::int64_t place = store * store * store * factor % 1'000'003 % places;
      between_ctas.touch(place, chunks, static_cast<int>(store / turns), true);
      within_cta.touch(place, chunks, static_cast<int>(store), true);
    }
    return {fmt::format(R"(grid ctas={0}
global C size=1MiB
shared buf size=1KiB fill=zero
warp main {{
  for k in 0..{1} {{
    if k%{2} == 0 {{ bulk.wait pending=0 }}
    let store = cta*{1} + k
    bulk.store src=buf dst=C + store*store*store*{3}%1000003%{4}*16 size={5}*16
    bulk.commit
  }}
  bulk.wait pending=0
}})",
                        ctas, turns, period, factor, places, chunks),
            between_ctas.races || within_cta.races};
  });
}

TEST(Oracle, AgreesOnLanesThatLieInRowsAndColumns) {
  expect_agreement("global-race", [](Dice& dice) -> Generated {
    const int across = 2 << dice.below(3);
    const int column_step = 4 * (2 + dice.below(3));
    const int row_step = 4 * (1 + dice.below(64));
    const int cta_step = 4 * dice.below(200);
    const int lanes = kLanes - dice.below(2) * dice.below(8);
    ByteOracle oracle;
    for (int cta = 0; cta < 2; ++cta) {
      for (int lane = 0; lane < lanes; ++lane)
        oracle.touch(cta * cta_step + lane / across * row_step + lane % across * column_step, 4, cta, true);
    }
    return {fmt::format(R"(grid ctas=2
global C size=8KiB
warp main {{
  st.global addr=C + cta*{0} + lane/{1}*{2} + lane%{1}*{3} bytes=4 if=lane < {4} value=cta + 1
}})",
                        cta_step, across, row_step, column_step, lanes),
            oracle.races};
  });
}

}  // namespace
}  // namespace tmasim::test
