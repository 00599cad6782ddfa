#include "sim/check/race_report.h"

#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

std::string_view noun_of(Mode mode) {
  switch (mode.agent) {
    case Agent::kWarp: return mode.writes ? "write" : "read";
    case Agent::kSignal: return "mbarrier update";
    case Agent::kLaneCopy: return "cp.async";
    case Agent::kLoad: return "asynchronous load";
    case Agent::kStore: return mode.strong ? "asynchronous reduction" : "asynchronous store";
    case Agent::kPeerCopy: return "copy between CTAs";
    case Agent::kMatrix: return "wgmma";
  }
  return {};
}

Label label_of(const Access& access) {
  return {access.origin, fmt::format("{} the bytes{}", access.mode.writes ? "writes" : "reads",
                                     access.mode.agent == Agent::kWarp ? "" : ", some time after it is issued")};
}

const Rule& rule_of(const Conflict& conflict) {
  const Access& earlier = conflict.earlier;
  if (conflict.seen < earlier.stamp.epoch)
    return conflict.space == Space::kShared ? rules::kSharedRace : rules::kGlobalRace;
  if (earlier.mode.agent == Agent::kLaneCopy) return rules::kUnfencedLaneCopy;
  return earlier.mode.writes ? rules::kMissingProxyFence : rules::kUnfencedRefill;
}

Finding missing_fence(const Conflict& conflict, const std::string& where) {
  const Mode earlier = conflict.earlier.mode;
  const std::string_view fence =
      conflict.space == Space::kShared ? "fence.proxy.async" : "fence.proxy.async for global memory";
  return {
      .message = fmt::format("the {} {} {} after {} {} of it, with no {} between them", noun_of(conflict.later.mode),
                             conflict.later.mode.writes ? "overwrites" : "reads", where,
                             earlier.agent == Agent::kWarp ? "an ordinary" : "a", noun_of(earlier), fence),
      .help = fmt::format("a barrier does not order the two proxies: put the fence after the {}, before the barrier "
                          "or arrival that hands the bytes on",
                          earlier.agent == Agent::kWarp ? noun_of(earlier) : "wait for the cp.async")};
}

}  // namespace

std::string RaceReport::how_to_await(const Access& access, Space space) const {
  switch (access.mode.agent) {
    case Agent::kLoad:
    case Agent::kPeerCopy:
      return fmt::format("wait on {}, with the parity of the phase that the copy credits",
                         kernel.describe_address(Space::kShared, access.barrier));
    case Agent::kStore:
      return space == Space::kShared
                 ? "commit the store and cover it with bulk.wait.read, in the warp that issued it"
                 : "commit the store and cover it with a bulk.wait without .read, in the warp that issued it";
    case Agent::kMatrix: return "commit the wgmma and cover it with wgmma.wait";
    case Agent::kLaneCopy: return "commit the cp.async and wait for its group";
    case Agent::kWarp:
    case Agent::kSignal: break;
  }
  return "synchronise the two CTAs, as with sync.cluster";
}

std::string RaceReport::advice(const Conflict& conflict) const {
  const Access& earlier = conflict.earlier;
  const Origin& first = earlier.origin;
  const Origin& second = conflict.later.origin;
  if (first.cta / kernel.cluster_size != second.cta / kernel.cluster_size) {
    return "CTAs of different clusters run in any order: give each its own bytes, use a reduction, or pass a flag with "
           "release and acquire";
  }
  const Agent later = conflict.later.mode.agent;
  const std::string_view barrier = first.cta == second.cta ? "sync.cta" : "sync.cluster";
  if (earlier.mode.agent == Agent::kWarp) {
    if (later == Agent::kLoad && conflict.space == Space::kShared && !earlier.mode.writes) {
      return fmt::format(
          "if the read wants the loaded bytes, first {}; otherwise issue the load only after {} or an mbarrier "
          "shows that the read is done",
          how_to_await(conflict.later, conflict.space), barrier);
    }
    return fmt::format("put {}{}, or an mbarrier arrival and wait, between them",
                       conflict.later.mode.asynchronous() && earlier.mode.writes ? "fence.proxy.async and " : "",
                       barrier);
  }
  std::string text =
      earlier.mode.agent == later ? "copies are not ordered among themselves: use separate bytes, or first " : "first ";
  text += how_to_await(earlier, conflict.space);
  if (earlier.mode.agent == Agent::kStore || earlier.mode.agent == Agent::kMatrix) {
    text += fmt::format(" (it is in commit group {}, and only {} are known to be complete)", earlier.stamp.epoch,
                        conflict.seen);
  }
  if (first.cta != second.cta || first.warp != second.warp) {
    text += fmt::format("; if another warp does the waiting, follow it with {} or an mbarrier", barrier);
  }
  return text;
}

void RaceReport::conflict(const Conflict& conflict) const {
  const Access& earlier = conflict.earlier;
  const Access& later = conflict.later;
  log.report(rule_of(conflict), later.origin.site, earlier.origin.site, [&] {
    const std::string where = kernel.describe_address(conflict.space, conflict.address);
    Finding finding;
    if (conflict.seen >= earlier.stamp.epoch) {
      finding = missing_fence(conflict, where);
    } else {
      finding.message =
          fmt::format("nothing orders this {} and {} {}, and both touch {}", noun_of(later.mode),
                      noun_of(earlier.mode) == noun_of(later.mode) ? "another" : "the", noun_of(earlier.mode), where);
      finding.help = advice(conflict);
    }
    finding.labels = {label_of(later), label_of(earlier)};
    return finding;
  });
}

void RaceReport::outlives_cta(const Access& access, const Origin& exit) const {
  // Which warp is the last to end depends on timing, so the exit is no part of the mistake's identity.
  log.report(rules::kExitRace, access.origin.site, access.origin.site, [&] {
    return Finding{
        .message = fmt::format("CTA {} can exit, which frees its shared memory, before this {} is done with it",
                               exit.cta, noun_of(access.mode)),
        .help = fmt::format("before the exit, {}", how_to_await(access, Space::kShared)),
        .labels = {{access.origin, "may still be under way"}, {exit, "the CTA's last warp ends"}}};
  });
}

void RaceReport::unwritten_read(const Access& access, std::int64_t address) const {
  log.report(rules::kUnwrittenRead, access.origin.site, access.origin.site, [&] {
    return Finding{.message = fmt::format("the {} takes bytes that nothing has written, from {}", noun_of(access.mode),
                                          kernel.describe_address(Space::kShared, address)),
                   .help =
                       "on hardware they hold whatever an earlier CTA left: write them first, or state the buffer's "
                       "fill= if their values do not matter",
                   .labels = {{access.origin}}};
  });
}

}  // namespace tmasim::check
