#include "models/intel/thread_context.h"

#include "models/core/lane_rules.h"
#include "models/memory/lane_transfer.h"

namespace tmasim::intel {
namespace {

bool is_strong(const op::LaneAccess& access) {
  return access.kind == AccessKind::kReduce || access.ordering != op::Ordering::kPlain;
}

}  // namespace

RunContext::RunContext(const Launch& of)
    : launch(of), moves_bytes(std::ranges::any_of(of.kernel.buffers, [](const Buffer& buffer) {
        return buffer.tracking == Tracking::kEverything;
      })) {}

void ThreadContext::write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from,
                          Bytes offset) const {
  if (buffer.tracking == Tracking::kEverything) {
    run.launch.memory.write(buffer, address, size, from, offset);
  } else {
    run.launch.memory.forget(buffer);
  }
}

void ThreadContext::announce_flags(const op::LaneAccess& access, bool after) const {
  if (!is_strong(access) || access.kind == (after ? AccessKind::kRead : AccessKind::kWrite)) return;
  const bool orders = access.ordering == op::Ordering::kAcquireRelease ||
                      access.ordering == (after ? op::Ordering::kRelease : op::Ordering::kAcquire);
  for_each_bit(access.mask, [&](int lane) {
    observers()(after ? &Observer::flag_written : &Observer::flag_read, origin, access.space, (*access.addresses)[lane],
                orders);
  });
}

void ThreadContext::access_buffer(const op::LaneAccess& access, LaneMask mask, const Buffer& buffer) {
  bool unchanged = true;
  for_each_bit(mask, [&](int lane) { unchanged &= transfer_lane(access, lane, run.launch.memory, buffer, run.row); });
  cover_lanes(*access.addresses, mask, access.bytes, run.boxes);
  for (const GlobalBox& box : run.boxes) {
    observers()(&Observer::global_accessed, {origin, buffer, box, access.kind, is_strong(access), unchanged});
  }
}

void ThreadContext::access_global(const op::LaneAccess& access) {
  const LaneExtent extent = check_lanes(kernel(), access);
  announce_flags(access, false);
  if (extent.buffer != nullptr) {
    access_buffer(access, access.mask, *extent.buffer);
  } else {
    for_each_bit(access.mask, [&](int lane) {
      access_buffer(access, LaneMask{1} << lane, *kernel().find_buffer(Space::kGlobal, (*access.addresses)[lane]));
    });
  }
  announce_flags(access, true);
}

BankCost ThreadContext::access_shared(const op::LaneAccess& access, const BankCounter& count) {
  const LaneExtent extent = check_lanes(kernel(), access);
  announce_flags(access, false);
  LaneMask unchanged = 0;
  for_each_bit(access.mask, [&](int lane) {
    if (transfer_lane(access, lane, shared_.bytes(), (*access.addresses)[lane])) unchanged |= LaneMask{1} << lane;
  });
  const LanePattern& pattern = run.patterns.of(access, extent.lowest, count);
  observers()(&Observer::shared_accessed,
              {origin, access, pattern, 0, extent.lowest, extent.end, unchanged, false, pattern.cost});
  announce_flags(access, true);
  return pattern.cost;
}

void add_lines(const op::LaneAccess& access, std::vector<LineNumber>& lines) {
  for_each_bit(access.mask, [&](int lane) {
    const LineNumber line = line_of((*access.addresses)[lane]);
    const auto place = std::ranges::lower_bound(lines, line);
    if (place == lines.end() || *place != line) lines.insert(place, line);
  });
}

}  // namespace tmasim::intel
