#include "models/core/lane_rules.h"

#include <fmt/core.h>

namespace tmasim {
namespace {

// Where many like boxes of a few rows are evenly spaced, as a matrix fragment's are, the same row of each forms a box.
void join_across(std::vector<GlobalBox>& boxes) {
  const GlobalBox first = boxes[0];
  const std::int64_t count = std::ssize(boxes);
  const Bytes step = boxes[1].address - first.address;
  if (first.rows >= count || step <= 0) return;
  for (std::int64_t index = 1; index < count; ++index) {
    if (boxes[index] != GlobalBox{first.address + index * step, first.row_bytes, first.rows, first.stride}) return;
  }
  boxes.resize(first.rows);
  for (std::int64_t row = 0; row < first.rows; ++row)
    boxes[row] = {first.address + row * first.stride, first.row_bytes, count, step};
}

}  // namespace

LaneExtent check_lanes(const Kernel& kernel, const op::LaneAccess& access) {
  const Bytes bytes = access.bytes;
  if (bytes < 1 || bytes > LaneData::kMostBytes || !std::has_single_bit(static_cast<unsigned>(bytes))) {
    throw Fault(rules::kIllegalOperand, fmt::format("a lane cannot move {} bytes", bytes), "use 1, 2, 4, 8 or 16");
  }
  const LaneIntegers& addresses = *access.addresses;
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  std::int64_t any_bits = 0;
  for_each_bit(access.mask, [&](int lane) {
    lowest = std::min(lowest, addresses[lane]);
    highest = std::max(highest, addresses[lane]);
    any_bits |= addresses[lane];
  });
  const Buffer* buffer = kernel.find_buffer(access.space, lowest);
  if ((any_bits & (bytes - 1)) == 0 && buffer != nullptr && highest <= buffer->end() - bytes) {
    return {lowest, highest + bytes, buffer};
  }
  for_each_bit(access.mask, [&](int lane) {
    const std::int64_t address = addresses[lane];
    if ((address & (bytes - 1)) != 0) {
      throw Fault(
          rules::kMisaligned,
          fmt::format("lane {} accesses {} bytes at {}, which is not a multiple of {}", lane, bytes,
                      kernel.describe_address(access.space, address), bytes),
          fmt::format("the nearest legal address is {}", kernel.describe_address(access.space, address & -bytes)));
    }
    kernel.require_inside(access.space, address, address, std::min(address, INT64_MAX - bytes) + bytes);
  });
  return {lowest, highest + bytes, nullptr};
}

void cover_lanes(const LaneIntegers& addresses, LaneMask mask, Bytes bytes, std::vector<GlobalBox>& boxes) {
  boxes.clear();
  for_each_bit(mask, [&](int lane) {
    const GlobalAddress address = addresses[lane];
    if (!boxes.empty() && address >= boxes.back().address && address <= boxes.back().end()) {
      boxes.back().row_bytes = std::max(boxes.back().row_bytes, address + bytes - boxes.back().address);
    } else {
      boxes.push_back({address, bytes});
    }
  });
  std::size_t kept = 0;
  for (std::size_t index = 1; index < boxes.size(); ++index) {
    GlobalBox& last = boxes[kept];
    const GlobalBox row = boxes[index];
    const Bytes step = row.address - (last.end() - last.row_bytes);
    if (row.row_bytes == last.row_bytes && step > 0 && (last.rows == 1 || step == last.stride)) {
      last.stride = step;
      ++last.rows;
    } else {
      boxes[++kept] = row;
    }
  }
  if (!boxes.empty()) boxes.resize(kept + 1);
  if (boxes.size() > 1) join_across(boxes);
}

}  // namespace tmasim
