#include "models/nvidia/deadlock.h"

#include <fmt/core.h>

#include "models/nvidia/meeting_unit.h"

namespace tmasim::nvidia {
namespace {

constexpr std::size_t kMostLabels = 8;

struct Blocked {
  std::string what;  // continues "the warp waits ..."
  std::string help;
  const ResidentBarrier* barrier = nullptr;
  int suspicion = 0;  // a phase that is partly paid is likelier to be the cause than one that nothing has reached
};

Blocked explain_mbarrier_wait(const ResidentCta& cta, const op::BarrierWait& wait) {
  const ResidentBarrier& barrier = cta.barriers.at(wait.barrier.offset);
  const Mbarrier& state = barrier.state;
  Blocked blocked{
      fmt::format("on {} for parity {}, whose {}", state.name(), wait.parity & 1, state.describe()), {}, &barrier};
  if (const Bytes owed = state.expected_bytes() - state.delivered_bytes(); owed > 0) {
    blocked.what += fmt::format(" ({} still owed)", owed);
    blocked.help =
        state.delivered_bytes() == 0
            ? fmt::format("no copy credits {} in this phase: check the copy's barrier, and what it waits for",
                          state.name())
            : fmt::format("expect {} bytes, or issue the copies that bring the other {}", state.delivered_bytes(),
                          owed);
    blocked.suspicion = 3;
  } else if (!state.idle()) {
    blocked.help =
        fmt::format("{} more arrival{} must come: add {}, or lower the barrier's count", state.pending_arrivals(),
                    state.pending_arrivals() == 1 ? "" : "s", state.pending_arrivals() == 1 ? "it" : "them");
    blocked.suspicion = 2;
  } else {
    blocked.help =
        state.phase() == 0
            ? "nothing has arrived; a producer's first wait on an empty stage takes parity 1, which passes at once"
            : fmt::format("nothing has arrived since phase {0} completed; a wait for that phase takes parity {1}",
                          state.phase() - 1, (state.phase() - 1) & 1);
  }
  return blocked;
}

Blocked explain_meeting(const std::string& name, const Meeting& meeting, std::int64_t needed) {
  return {fmt::format("at {}, which {} of {} warps have reached", name, meeting.arrived.size(), needed),
          "every warp that it counts must reach it, the same number of times", nullptr, 1};
}

Blocked explain(const ResidentWarp& warp, const Kernel& kernel) {
  const ResidentCta& cta = *warp.cta;
  const Action& action = warp.operation->action;
  if (const auto* wait = std::get_if<op::BarrierWait>(&action)) return explain_mbarrier_wait(cta, *wait);
  if (const auto* barrier = std::get_if<op::CtaBarrier>(&action)) {
    const Meeting& meeting = cta.named_barriers.at(barrier->id);
    return explain_meeting(fmt::format("CTA barrier {}", barrier->id), meeting,
                           meeting.needed.value_or(cta.live_warps));
  }
  if (const auto* wait = std::get_if<op::FlagWait>(&action)) {
    return {fmt::format("for the flag at {} to reach {}", kernel.describe_address(Space::kGlobal, wait->address),
                        wait->value),
            "a CTA that has not started cannot set it: check that the whole grid fits on the GPU at once"};
  }
  if (std::holds_alternative<op::Commit>(action)) {
    return explain_meeting("its warpgroup's wgmma.commit", cta.warpgroups.at(kernel.warps[warp.origin.warp].warpgroup),
                           kWarpgroupWarps);
  }
  return explain_meeting("the cluster barrier", cta.cluster->barrier, cta.cluster->live_warps);
}

}  // namespace

Finding explain_deadlock(const ResidentCluster& cluster, const Kernel& kernel) {
  std::vector<std::pair<Blocked, const ResidentWarp*>> waits;
  for (const ResidentCta& cta : cluster.ctas) {
    for (const ResidentWarp& warp : cta.warps) {
      if (warp.program) waits.emplace_back(explain(warp, kernel), &warp);
    }
  }
  std::ranges::stable_sort(waits, std::greater{}, [](const auto& wait) { return wait.first.suspicion; });

  Finding finding{&rules::kDeadlock, "deadlock", waits.front().first.help};
  const auto add_label = [&](const Origin& origin, std::string text) {
    const bool listed =
        std::ranges::any_of(finding.labels, [&](const Label& label) { return label.origin.site == origin.site; });
    if (!listed) finding.labels.push_back({origin, std::move(text)});
    return !listed;
  };
  for (const auto& [blocked, warp] : waits) {
    const char* joint = finding.labels.empty() ? ":" : ";";
    if (add_label(warp->origin, "waits for ever")) {
      finding.message += fmt::format("{} {} waits {}", joint, kernel.warps[warp->origin.warp].name, blocked.what);
    }
  }
  for (const auto& [blocked, warp] : waits) {
    if (blocked.barrier == nullptr) continue;
    for (const Origin& payer : blocked.barrier->payers) {
      if (finding.labels.size() < kMostLabels)
        add_label(payer, "counted towards this phase of " + blocked.barrier->state.name());
    }
  }
  return finding;
}

}  // namespace tmasim::nvidia
