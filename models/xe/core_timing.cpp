#include "models/xe/core_timing.h"

namespace tmasim::xe {

void CoreConfig::declare(const ParameterSection& root) {
  const ParameterSection core = root.section("core");
  core.add("vector_engines", &vector_engines, "engines", "in an Xe core, each with a matrix unit", {1, 64});
  core.add("threads_per_engine", &threads_per_engine, "threads", "hardware threads of a vector engine", {1, 64});
  core.add("messages_in_flight", &messages_in_flight, "messages", "that one thread can have unfinished", {1, 4096});
  core.cycles("message_issue", &message_issue, "a thread's time to send one message");
  core.cycles("global_fence", &global_fence, "a fence of global memory within the core, after the thread's accesses");
  core.add("multiply_bytes_per_cycle", &multiply_bytes_per_cycle, "bytes",
           "M x N x K bytes that one matrix unit multiplies", {1, 1e6});
  core.cycles("multiply_latency", &multiply_latency, "from the end of a multiply's issue to its result");
  blocks.declare(root.section("blocks"));
  l1.declare(root.section("l1"), 64 * kMiB);
  root.add("l1.bytes_per_cycle", &l1_bytes_per_cycle, "bytes", "bandwidth of the load and store unit", {1, 1e6});
  root.add("l3.core_bytes_per_cycle", &link_bytes_per_cycle, "bytes", "bandwidth of one core's link to L3", {1, 1e6});
  const ParameterSection slm = root.section("slm");
  slm.add("size", &slm_bytes, "bytes", "shared local memory of a core", {0, 64 * kMiB});
  slm.add("banks", &slm_banks, "banks", "of 4 bytes, each serving one word a cycle", {1, kMostBanks});
  slm.cycles("latency", &slm_latency, "from a load's last pass to its result");
  slm.cycles("fence", &slm_fence, "a fence of shared local memory, after the thread's accesses");
}

CoreTiming::CoreTiming(const CoreConfig& config, intel::LastLevel& last_level, const Kernel& /*kernel*/)
    : config_(config), last_level_(last_level), l1_(config.l1), multipliers_(config.vector_engines) {}

std::vector<ResourceUse> CoreTiming::utilisations(Cycles elapsed) const {
  return {{"load and store unit", port_.utilisation(elapsed)},
          {"shared local memory", slm_.utilisation(elapsed)},
          {"l3 link", link_.utilisation(elapsed)},
          {"matrix unit", highest_utilisation(multipliers_, elapsed)}};
}

void CoreTiming::keep(LineNumber line, CacheHint hint, Outer& outer) {
  const auto how = hint == CacheHint::kStreaming ? SetCache::Keep::kBriefly : SetCache::Keep::kNormally;
  if (const auto victim = l1_.insert(line, hint == CacheHint::kWriteBack, how))
    outer.add(last_level_.write(*victim, outer.now));
}

void CoreTiming::read(LineNumber line, CacheHints hints, Outer& outer) {
  const bool hit = hints.l1 != CacheHint::kUncached && l1_.touch(line);
  if (!hit) outer.add(last_level_.read(line, outer.now, hints.l3 != CacheHint::kUncached));
  if (hints.l1 == CacheHint::kReadInvalidate) {
    l1_.erase(line);
  } else if (!hit && hints.l1 != CacheHint::kUncached) {
    keep(line, hints.l1, outer);
  }
}

void CoreTiming::write(LineNumber line, CacheHints hints, Outer& outer) {
  const bool stays = hints.l1 == CacheHint::kWriteBack;
  if (hints.l1 == CacheHint::kUncached) {
    l1_.erase(line);
  } else if (!l1_.touch(line, stays)) {
    keep(line, hints.l1, outer);
  }
  if (!stays) outer.add(last_level_.write(line, outer.now, hints.l3 != CacheHint::kUncached));
}

// Returns when the last request has left for L3 and been accepted there.
Cycles CoreTiming::finish(const Outer& outer) {
  if (outer.lines == 0) return outer.now;
  const Cycles crossing = static_cast<double>(outer.lines * CacheConfig::kLineBytes) / config_.link_bytes_per_cycle;
  return std::max(link_.book(outer.now, crossing), outer.now + outer.slowest.wait);
}

MessageTime CoreTiming::access(std::span<const LineNumber> lines, Transfer transfer, CacheHints hints, Cycles now) {
  Outer outer{now};
  for (const LineNumber line : lines) {
    if (transfer == Transfer::kAtomic) read(line, {CacheHint::kUncached, CacheHint::kCached}, outer);
    if (transfer == Transfer::kLoad || transfer == Transfer::kPrefetch) {
      read(line, hints, outer);
    } else {
      write(line, hints, outer);
    }
  }
  const Cycles accesses = static_cast<double>(lines.size() * CacheConfig::kLineBytes) / config_.l1_bytes_per_cycle;
  MessageTime time{port_.book(now, std::max(accesses, 1.0))};
  const Cycles accepted = std::max(time.sent, finish(outer));
  const Cycles beyond_l1 = std::max(outer.slowest.latency - config_.l1.latency, 0.0);
  time.ready = accepted + config_.l1.latency + beyond_l1;
  time.latency[LatencyPart::kQueue] = time.sent - now;
  time.latency[LatencyPart::kIssue] = config_.l1.latency;
  time.latency[LatencyPart::kLinks] = accepted - time.sent;
  time.latency[outer.slowest.hit ? LatencyPart::kL2 : LatencyPart::kDram] = beyond_l1;
  return time;
}

MessageTime CoreTiming::access_slm(int passes, Cycles now) {
  const Cycles sent = slm_.book(now, passes);
  return {sent, sent + config_.slm_latency};
}

Cycles CoreTiming::fence(const Fence& fence, Cycles now) {
  if (fence.space == Space::kShared) return now + config_.slm_fence;
  const FenceAction action = fence.action;
  const bool leaves_core = fence.scope > FenceScope::kLocal;
  Outer outer{now};
  if (action == FenceAction::kDiscard) l1_.drop_all();
  if (leaves_core || action == FenceAction::kEvict || action == FenceAction::kClean) {
    for (const LineNumber line : l1_.clean()) outer.add(last_level_.write(line, now));
  }
  if (action == FenceAction::kEvict || action == FenceAction::kInvalidate) l1_.drop_clean_lines();
  Cycles done = finish(outer) + std::max(outer.slowest.latency, leaves_core ? last_level_.hit_latency() : 0);
  if (action == FenceAction::kFlushL3) done = last_level_.write_back(done);
  return done + config_.global_fence;
}

Cycles CoreTiming::multiply(const Multiply& multiply, std::int64_t thread, Cycles now) {
  const double bytes =
      static_cast<double>(multiply.m) * static_cast<double>(multiply.n) * static_cast<double>(multiply.k_bytes);
  return multipliers_[thread % config_.vector_engines].book(now, bytes / config_.multiply_bytes_per_cycle) +
         config_.multiply_latency;
}

}  // namespace tmasim::xe
