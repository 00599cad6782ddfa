#include "sim/check/barrier_report.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"
#include "sim/check/rules.h"

namespace tmasim::check {

std::string BarrierReport::name() const {
  const std::string own = kernel_.describe_address(Space::kShared, barrier_.offset);
  return kernel_.cluster_size > 1 ? fmt::format("{} of cluster rank {}", own, barrier_.rank) : own;
}

void BarrierReport::unordered_init(const Origin& use, const Origin& init) const {
  log_.report(rules::kUnorderedInit, use.site, init.site, [&] {
    return Finding{.message = fmt::format("nothing orders this use of {} and its initialisation", name()),
                   .help = fmt::format("put {} between them", use.cta == init.cta ? "sync.cta" : "sync.cluster"),
                   .labels = {{use, "uses the barrier"}, {init, "initialises it"}}};
  });
}

void BarrierReport::overwritten(const Origin& use, const Origin& write) const {
  log_.report(rules::kOverwrittenBarrier, write.site, write.site, [&] {
    return Finding{
        .message = fmt::format("this writes over the mbarrier at {}, which is still in use", name()),
        .help = fmt::format("keep the barrier's {} bytes clear of other data, or initialise it again afterwards",
                            kBarrierBytes),
        .labels = {{write, "overwrites the barrier"}, {use, "uses it afterwards"}}};
  });
}

void BarrierReport::wrong_phase(const Origin& arrival, const Origin& rival, Epoch phase) const {
  log_.report(rules::kWrongPhase, arrival.site, rival.site, [&] {
    return Finding{
        .message =
            fmt::format("this arrival joined phase {} of {}, but nothing makes it wait for phase {} to complete, "
                        "so it can be counted there",
                        phase, name(), phase - 1),
        .help =
            "arrive only after a wait which shows that the previous phase is over, and check that the barrier's "
            "count is the number of arrivals in one phase",
        .labels = {{arrival, "can come too early"},
                   {rival, fmt::format("phase {} may still be waiting for this", phase - 1)}}};
  });
}

void BarrierReport::uncounted_copy(const ByteAccount& account, Epoch phase) const {
  log_.report(rules::kExcessBytes, account.last_copy.site, account.last_expectation.site, [&] {
    return Finding{
        .message = fmt::format("phase {} of {} expects {} bytes, but copies of {} bytes can be delivered to it, so it "
                               "can complete before they have all landed",
                               phase, name(), account.expected, account.delivered),
        .help = fmt::format("expect {} bytes in all; or, if the copy belongs to the next phase, issue it after a wait "
                            "for this one",
                            account.delivered),
        .labels = {{account.last_copy, "may not be counted"},
                   {account.last_expectation, "sets what the phase waits for"}}};
  });
}

void BarrierReport::late_expectation(const Origin& expectation, const Origin& closer, Epoch phase, Bytes late,
                                     Bytes others) const {
  log_.report(rules::kLateExpectation, expectation.site, expectation.site, [&] {
    return Finding{
        .message = fmt::format("phase {} of {} can complete with {} bytes expected and delivered, before this "
                               "expect_tx adds its {}",
                               phase, name(), others, late),
        .help = "expect the bytes before the arrival that can complete the phase, or in that arrival",
        .labels = {{expectation, "can come too late"}, {closer, "can complete the phase first"}}};
  });
}

void BarrierReport::lapped(const Origin& wait, const Origin& closer, Epoch phase, bool repeated) const {
  log_.report(repeated ? rules::kStaleParity : rules::kLappedWaiter, wait.site, wait.site, [&] {
    const Epoch parity = (phase + 1) % 2;
    Finding finding{
        .labels = {{wait, fmt::format("waits with parity {}", parity)},
                   {closer, fmt::format("lets phase {} complete, whether or not the wait is over", phase)}}};
    if (repeated) {
      finding.message = fmt::format(
          "this warp has already passed {} with parity {}, so the wait passes again without "
          "waiting for phase {}",
          name(), parity, phase);
      finding.help =
          fmt::format("flip the parity each time that the barrier is used: phase {} needs {}", phase, phase % 2);
    } else {
      finding.message = fmt::format(
          "phase {} of {} can complete before this wait has seen {}; its parity then names a "
          "phase that is still to come",
          phase, name(), phase == 0 ? "the fresh barrier" : fmt::format("phase {}", phase - 1));
      finding.help = fmt::format(
          "if it is meant to wait for phase {}, use parity {}; otherwise hold that phase back until "
          "the waiter has passed, as with a second barrier on which it arrives",
          phase, phase % 2);
    }
    return finding;
  });
}

void BarrierReport::stale_parity(const Origin& wait, const Origin& rival, Epoch phase) const {
  log_.report(rules::kStaleParity, wait.site, wait.site, [&] {
    return Finding{.message = fmt::format(
                       "this wait passed on phase {} of {}, but nothing shows it that phase {} is complete; until "
                       "then, parity {} passes at once",
                       phase, name(), phase - 1, phase % 2),
                   .help = fmt::format("wait for every phase in turn: first with parity {}", (phase - 1) % 2),
                   .labels = {{wait, "can pass too early"},
                              {rival, fmt::format("phase {} may still be waiting for this", phase - 1)}}};
  });
}

}  // namespace tmasim::check
