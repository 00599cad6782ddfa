// One CTA hands data to another through a volatile flag, with its fences in various places.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/ptx/small_kernel.h"

namespace tmasim::test {
namespace {

constexpr std::string_view kByAllThenBarrier = "membar.gl; bar.sync 0;";
constexpr std::string_view kByOneThenBarrier = "@%p1 membar.gl; bar.sync 0;";
constexpr std::string_view kBarrierThenByAll = "bar.sync 0; membar.gl;";
constexpr std::string_view kBarrierThenByOne = "bar.sync 0; @%p1 membar.gl;";

// Both warps of each CTA touch the data, and thread 0 alone the flag.
bool races(std::string_view before_flag_write, std::string_view after_flag_read) {
  const SmallKernel kernel{fmt::format(R"(mov.u32 %r1, %ctaid.x; setp.eq.u32 %p0, %r1, 1; setp.eq.u32 %p1, %t, 0;
mad.wide.u32 %d0, %t, 4, %in; @%p0 bra TAKE;
st.global.u32 [%d0+4096], %t;
{}
@%p1 st.volatile.global.u32 [%in], 1; ret;
TAKE: @!%p1 bra SEEN;
SPIN: ld.volatile.global.u32 %r2, [%in]; setp.eq.u32 %p2, %r2, 0; @%p2 bra SPIN;
SEEN: {}
ld.global.u32 %r0, [%d0+4096];)",
                                       before_flag_write, after_flag_read),
                           64, "grid: 2"};
  const Report report = kernel.run();
  EXPECT_TRUE(report.completed);
  for (const ReportedFinding& finding : report.findings) EXPECT_EQ(finding.rule, "global-race");
  return !report.findings.empty();
}

TEST(Flags, AFenceMayBeOnEitherSideOfTheBarrier) {
  for (const std::string_view release : {kByAllThenBarrier, kBarrierThenByOne}) {
    for (const std::string_view acquire : {kByOneThenBarrier, kBarrierThenByAll})
      EXPECT_FALSE(races(release, acquire)) << release << " and " << acquire;
  }
}

TEST(Flags, AFenceCoversOnlyWhatIsOrderedWithIt) {
  for (const std::string_view release : {kByOneThenBarrier, {"membar.gl;"}, {"bar.sync 0;"}})
    EXPECT_TRUE(races(release, kBarrierThenByAll)) << release;
  for (const std::string_view acquire : {kBarrierThenByOne, {"membar.gl;"}, {"bar.sync 0;"}})
    EXPECT_TRUE(races(kByAllThenBarrier, acquire)) << acquire;
}

}  // namespace
}  // namespace tmasim::test
