#include "sim/check/map_history.h"

#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

// A map that a whole grid uses remembers only this many of its clusters.
constexpr std::int32_t kClustersKept = 1024;

}  // namespace

void MapHistory::Steps::add(const Actor& actor, Stamp stamp) {
  if (std::exchange(cluster, actor.cluster) != actor.cluster) steps.clear();
  keep_newest(steps, {actor.origin, stamp});
}

const Step* MapHistory::first_unknown(const Steps& steps, const Actor& actor) {
  const Clock& clock = actor.warp.clock;
  const LocalClock& known = steps.cluster == actor.cluster ? clock.local : clock.remote.seen.of(steps.cluster);
  const auto step = std::ranges::find_if(steps.steps, [&](const Step& old) { return !known.knows(old.stamp); });
  return step == steps.steps.end() ? nullptr : &*step;
}

void MapHistory::edited(const Actor& actor, Slot echo, GlobalAddress address) {
  Map& map = maps_[address];
  for (const auto& [bucket, uses] : map.uses) {
    if (const Step* use = first_unknown(uses, actor)) report_race(use->origin, actor.origin, address);
  }
  map.uses.clear();
  map.acquisitions.clear();
  map.edit.add(actor, actor.warp.now);
  map.release.add(actor, {echo, actor.warp.now.epoch});
}

void MapHistory::acquired(const Actor& actor, GlobalAddress address) {
  const auto map = maps_.find(address);
  if (map == maps_.end() || first_unknown(map->second.release, actor) != nullptr) return;
  std::vector<Step>& acquisitions = map->second.acquisitions[actor.cluster];
  // A warp's first acquisition is the one that others are likeliest to know.
  if (std::ranges::none_of(acquisitions, [&](const Step& old) { return old.stamp.slot == actor.warp.now.slot; })) {
    acquisitions.push_back({actor.origin, actor.warp.now});
  }
}

bool MapHistory::find_constant(GlobalAddress address) {
  const Buffer* buffer = kernel_.find_buffer(Space::kGlobal, address);
  if (buffer == nullptr || !buffer->read_only) return false;
  constant_begin_ = buffer->address;
  constant_end_ = buffer->end();
  return true;
}

void MapHistory::used(const Actor& actor, GlobalAddress address, Stamp done) {
  Map& map = maps_[address];
  if (const Step* edit = first_unknown(map.edit, actor)) {
    report_race(actor.origin, edit->origin, address);
  } else if (!map.edit.steps.empty()) {
    const auto known = [&](const Step& acquisition) { return actor.warp.clock.local.knows(acquisition.stamp); };
    if (std::ranges::none_of(map.acquisitions[actor.cluster], known)) report_missing_fence(actor, map, address);
  }
  map.uses[actor.cluster % kClustersKept].add(actor, done);
}

void MapHistory::report_race(const Origin& copy, const Origin& edit, GlobalAddress address) const {
  log_.report(rules::kMapRace, copy.site, edit.site, [&] {
    return Finding{.message = fmt::format("tensor map {} can be edited while this copy uses it",
                                          kernel_.describe_address(Space::kGlobal, address)),
                   .help =
                       "wait for the copies that use a map before editing it, and for the edit before issuing more; "
                       "give each CTA a map of its own",
                   .labels = {{copy, "reads the map, some time after it is issued"}, {edit, "edits it"}}};
  });
}

void MapHistory::report_missing_fence(const Actor& actor, const Map& map, GlobalAddress address) const {
  const Step* unreleased = first_unknown(map.release, actor);
  const Origin& editor = (unreleased != nullptr ? *unreleased : map.edit.steps.back()).origin;
  log_.report(rules::kMissingMapFence, actor.origin.site, editor.site, [&] {
    return Finding{.message = fmt::format("no fence.proxy.tensormap {} lies between the edit of tensor map {} and this "
                                          "copy, which may use the old map",
                                          unreleased != nullptr ? "release" : "acquire",
                                          kernel_.describe_address(Space::kGlobal, address)),
                   .help = "release after the last edit, then acquire the map in the CTA that uses it, before the copy",
                   .labels = {{actor.origin, "uses the map"}, {editor, "edits it"}}};
  });
}

}  // namespace tmasim::check
