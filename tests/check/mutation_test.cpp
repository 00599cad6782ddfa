// Breaks correct pipelines in one place each. The verdicts are model-labelled, with the reason beside each.
#include <gmock/gmock.h>
#include <random>

#include "sim/report/finding_text.h"
#include "tests/check/checked_run.h"

namespace tmasim::test {
namespace {

constexpr std::string_view kPipeline = R"(
param stages = 1
param size = 1
param steps = 1
param load_pause = 0
param use_pause = 0
param skew = 0
grid ctas=2*size cluster=size
global A size=1MiB
global C size=1MiB
tensormap a base=A dtype=bf16 dims=[64, 8192] strides=[128] box=[64, 8]
tensormap c base=C dtype=bf16 dims=[1024, 512] strides=[2048] box=[64, 8]
shared tiles size=stages*size*1024
shared results size=2048
mbarrier full[stages] count=1
mbarrier empty[stages] count=2*size
warp producer {
  for k in 0..steps {
    let s = k % stages
    delay cycles=load_pause*(1 + cluster_rank)
    mbarrier.wait empty[s] parity=(k/stages + 1)%2
    mbarrier.arrive full[s] expect_tx=size*1024
    tma.load a coords=[0, (k*size + cluster_rank)*8] dst=tiles + (s*size + cluster_rank)*1024 mbar=full[s] MULTICAST
  }
  for k in steps..steps + stages {
    mbarrier.wait empty[k%stages] parity=(k/stages + 1)%2
  }
}
warp consumer count=2 {
  for k in 0..steps {
    let s = k % stages
    delay cycles=use_pause + warp*skew
    mbarrier.wait full[s] parity=k/stages%2
    ld.shared addr=tiles + s*size*1024 + lane*size*32 bytes=16
    fence.proxy.async # after the read
    for peer in 0..size {
      mbarrier.arrive empty[s] cta=peer
    }
    if warp == 0 {
      bulk.wait.read pending=1
    }
    bar.sync id=1 warps=2
    st.shared addr=results + k%2*1024 + warp*512 + lane*16 bytes=16 value=k
    fence.proxy.async # after the write
    bar.sync id=2 warps=2
    if warp == 0 {
      tma.store c coords=[cta*64, k*8] src=results + k%2*1024
      bulk.commit
    }
  }
  bulk.wait pending=0
}
)";

enum class Verdict : std::uint8_t { kClean, kWarning, kError, kErrorInClusters };

struct Mutation {
  std::string_view from;
  std::string_view to;
  Verdict verdict;
  std::string_view reason;
};

using enum Verdict;
constexpr auto kMutations = std::to_array<Mutation>({
    {"", "", kClean, "the original"},
    {"mbarrier.wait empty[s] parity=(k/stages + 1)%2", "", kError, "a stage is refilled under its readers"},
    {"mbarrier.wait full[s] parity=k/stages%2", "", kError, "a stage is read before it lands"},
    {"mbarrier.wait empty[k%stages] parity=(k/stages + 1)%2", "", kErrorInClusters,
     "peers arrive on a CTA that has gone"},
    {"bulk.wait.read pending=1", "", kError, "results are overwritten under a store"},
    {"bulk.wait.read pending=1", "bulk.wait.read pending=2", kError, "the wait misses the store of this buffer"},
    {"bulk.wait.read pending=1", "bulk.wait.read pending=0", kClean, "a stricter wait"},
    {"    if warp == 0 {\n      bulk.wait.read", "    if warp == 1 {\n      bulk.wait.read", kError,
     "it has no groups"},
    {"bulk.wait pending=0", "", kError, "the CTA exits under a store"},
    {"bulk.wait pending=0", "bulk.wait pending=1", kError, "the CTA exits under the last store"},
    {"bulk.wait pending=0", "bulk.wait.read pending=0", kClean, "the exit needs only the source"},
    {"bulk.commit", "", kError, "no wait covers a store"},
    {"bar.sync id=1 warps=2", "", kError, "warp 1 does not learn of the wait"},
    {"bar.sync id=2 warps=2", "", kError, "the store does not wait for warp 1"},
    {"fence.proxy.async # after the read", "", kWarning, "a read is refilled without a fence"},
    {"fence.proxy.async # after the write", "", kError, "the store may read stale bytes"},
    {"fence.proxy.async # after the write\n    bar.sync id=2 warps=2", "bar.sync id=2 warps=2\nfence.proxy.async",
     kClean, "the fence is still on the chain"},
    {"full[s] parity=k/stages%2", "full[s] parity=(k/stages + 1)%2", kError, "it passes a phase early"},
    {"full[s] parity=k/stages%2", "full[s] parity=0", kError, "the parity goes stale"},
    {"empty[s] parity=(k/stages + 1)%2", "empty[s] parity=k/stages%2", kError, "the first wait never passes"},
    {"empty[s] parity=(k/stages + 1)%2", "empty[s] parity=1", kError, "the parity goes stale"},
    {"full[stages] count=1", "full[stages] count=2", kError, "an arrival never comes"},
    {"count=2*size", "count=2*size + 1", kError, "an arrival never comes"},
    {"count=2*size", "count=2*size - 1", kError, "a stage is released under its last reader"},
    {"expect_tx=size*1024", "expect_tx=size*1024 + 16", kError, "bytes never come"},
    {"expect_tx=size*1024", "expect_tx=size*1024 - 16", kError, "too many bytes come"},
    {"expect_tx=size*1024", "expect_tx=size*1024 - 1024", kError, "a whole copy is not counted"},
    {"mbarrier.arrive full[s] expect_tx=size*1024",
     "mbarrier.expect_tx full[s] bytes=size*1024\nmbarrier.arrive full[s]", kClean, "the same in two steps"},
    {"mbarrier.arrive full[s] expect_tx=size*1024",
     "mbarrier.arrive full[s]\nmbarrier.expect_tx full[s] bytes=size*1024", kError,
     "the phase completes before it expects anything"},
    {"coords=[cta*64, k*8]", "coords=[cta*64, k*4]", kError, "a warp's stores overlap"},
    {"coords=[cta*64, k*8]", "coords=[cta*56, k*8]", kError, "two CTAs' stores overlap"},
});

Verdict verdict_of(const std::vector<ReportedFinding>& findings) {
  if (std::ranges::count(findings, Severity::kError, &ReportedFinding::severity) != 0) return kError;
  return rules_broken(findings).empty() ? kClean : kWarning;
}

// Pauses and latencies from nothing to far longer than a copy, so that each side of a race sometimes wins.
Settings random_timing(std::mt19937& random) {
  Settings settings;
  for (const char* key :
       {"load_pause", "use_pause", "skew", "grid.peer_latency", "tma.credit_latency", "sm.shared_latency",
        "tma.tensor_latency", "tma.store_latency", "l2.hit_latency", "dram.latency_ns"}) {
    settings.emplace_back(key, std::to_string(random() % (4U << random() % 12)));
  }
  return settings;
}

class Mutants : public testing::TestWithParam<std::tuple<int, int>> {};

TEST_P(Mutants, GetTheirVerdictsUnderEveryTiming) {
  constexpr int kTimings = 4;
  const auto [stages, size] = GetParam();
  std::mt19937 random(stages * 100 + size);
  const std::string original =
      replaced(std::string(kPipeline), "MULTICAST", size > 1 ? "multicast=(1 << size) - 1" : "");
  for (const Mutation& mutation : kMutations) {
    const Verdict expected = mutation.verdict != kErrorInClusters ? mutation.verdict : size > 1 ? kError : kClean;
    const auto steps = 2 * stages + 1 + random() % 6;
    for (int timing = 0; timing < kTimings; ++timing) {
      Settings settings = timing == 0 ? Settings{} : random_timing(random);
      settings.insert(
          settings.end(),
          {{"stages", std::to_string(stages)}, {"size", std::to_string(size)}, {"steps", std::to_string(steps)}});
      const auto findings = run_trace(replaced(original, mutation.from, mutation.to), "h100", settings).findings;
      EXPECT_EQ(verdict_of(findings), expected)
          << mutation.from << " -> " << mutation.to << ": " << mutation.reason << '\n'
          << testing::PrintToString(settings) << '\n'
          << render_findings(findings, false);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(StagesAndClusterSizes, Mutants,
                         testing::Combine(testing::Range(1, 5), testing::Values(1, 2, 4)));

}  // namespace
}  // namespace tmasim::test
