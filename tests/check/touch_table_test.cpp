#include "sim/check/touch_table.h"

#include <gtest/gtest.h>
#include <map>

#include "tests/support/dice.h"

namespace tmasim::check {
namespace {

class RandomLanes : public test::Dice {
 public:
  // Up to eight lanes within [begin, begin + 4 KiB), whose bytes are listed in `addresses`.
  LaneBytes next(std::int64_t begin, int bytes) {
    LaneIntegers lanes{};
    const int count = 1 + below(8);
    addresses.clear();
    for (int lane = 0; lane < count; ++lane) {
      lanes[lane] = begin + std::int64_t{below(4096 / bytes)} * bytes;
      for (int byte = 0; byte < bytes; ++byte) addresses.push_back(lanes[lane] + byte);
    }
    const auto [lowest, highest] = std::ranges::minmax(addresses);
    const op::LaneAccess access{.bytes = bytes, .mask = (1U << count) - 1, .addresses = &lanes};
    const auto no_cost = [](const op::LaneAccess&) { return BankCost{}; };
    return {{lowest, highest + 1}, words_.of(patterns_.of(access, lowest, no_cost))};
  }

  std::vector<std::int64_t> addresses;

 private:
  LanePatterns patterns_;
  LaneWordCache words_;
};

// The span grows both ways, the lanes get narrower, and unused touches are dropped many times.
TEST(TouchTable, AgreesWithAMapOfBytes) {
  constexpr SiteId kAccesses = 6000;
  RandomLanes dice;
  TouchTable table;
  std::map<std::int64_t, std::pair<Epoch, SiteId>> expected;
  Epoch epoch = 1;
  int met = 0;
  for (SiteId site = 0; site < kAccesses; ++site) {
    epoch += dice.below(20) == 0 ? 1 : 0;
    const int stage = 1 + static_cast<int>(site * 5 / kAccesses);
    const LaneBytes bytes = dice.next(8 * kKiB + (dice.below(stage) - stage / 2) * kKiB, 16 >> dice.below(stage));
    bool added = false;
    for (const std::int64_t address : dice.addresses) {
      if (expected[address].first == epoch) continue;
      expected[address] = {epoch, site};
      added = true;
    }
    ASSERT_EQ(table.add({epoch, site, {}}, bytes), added) << site;

    const LaneBytes probe = dice.next(dice.below(16) * kKiB, 1 << dice.below(5));
    const Epoch known = epoch - std::min<Epoch>(epoch, dice.below(4));
    const auto is_later = [&](std::int64_t address) { return expected[address].first > known; };
    const std::optional<std::int64_t> found = table.first_after(known, probe);
    ASSERT_EQ(found.has_value(), std::ranges::any_of(dice.addresses, is_later)) << site;
    if (!found) continue;
    ++met;
    ASSERT_TRUE(is_later(*found) && std::ranges::count(dice.addresses, *found) > 0) << site;
    ASSERT_EQ(std::pair(table.at(*found).epoch, table.at(*found).site), expected[*found]) << site;
  }
  EXPECT_GT(met, kAccesses / 10);
}

}  // namespace
}  // namespace tmasim::check
