#include "models/core/kernel.h"

#include <algorithm>
#include <fmt/core.h>

namespace tmasim {
namespace {

// The spaces start far apart, so that an address passed to the wrong kind of operand is caught.
struct SpaceLayout {
  std::string_view name;
  std::int64_t first_address;
  Bytes alignment;
  Bytes gap;  // an overrun lands in no buffer, rather than in the next
};
constexpr std::array<SpaceLayout, 3> kLayouts{{{"global", kGlobalBase, 2 * kMiB, 1},
                                               {"shared", kSharedBase, kKiB, 0},
                                               {"register", std::int64_t{1} << 32, 64, 0}}};

const SpaceLayout& layout_of(Space space) { return kLayouts[static_cast<std::size_t>(space)]; }

}  // namespace

std::size_t Kernel::add_buffer(Buffer buffer) {
  const SpaceLayout& layout = layout_of(buffer.space);
  auto& indices = by_address_[static_cast<std::size_t>(buffer.space)];
  buffer.address =
      indices.empty() ? layout.first_address : round_up(buffers[indices.back()].end() + layout.gap, layout.alignment);
  if (buffer.space == Space::kShared) shared_bytes = buffer.end() - kSharedBase;
  indices.push_back(buffers.size());
  buffers.push_back(std::move(buffer));
  return indices.back();
}

const Buffer* Kernel::find_buffer(Space space, std::int64_t address) const {
  const auto& indices = by_address_[static_cast<std::size_t>(space)];
  const auto after = std::ranges::upper_bound(indices, address, {}, [&](auto index) { return buffers[index].address; });
  if (after == indices.begin()) return nullptr;
  const Buffer& buffer = buffers[*std::prev(after)];
  return address < buffer.end() ? &buffer : nullptr;
}

const Buffer& Kernel::require_inside(Space space, std::int64_t anchor, std::int64_t begin, std::int64_t end) const {
  const Buffer* buffer = find_buffer(space, anchor);
  if (buffer == nullptr) {
    throw Fault(rules::kOutOfBounds,
                fmt::format("address {} is in no {} buffer", describe_address(space, anchor), layout_of(space).name),
                "check the offset, and that the operand names a buffer of that kind");
  }
  if (begin < buffer->address || end > buffer->end()) {
    throw Fault(
        rules::kOutOfBounds,
        fmt::format("the access covers bytes {} to {} of {} buffer '{}', which has {} bytes", begin - buffer->address,
                    end - buffer->address, layout_of(space).name, buffer->name, buffer->size),
        fmt::format("keep the access inside '{}', or make it at least {} bytes", buffer->name, end - buffer->address));
  }
  return *buffer;
}

const DeclaredBarriers* Kernel::find_barriers(std::int64_t offset) const {
  const auto holds = [&](const DeclaredBarriers& group) {
    return offset >= group.offset && offset < group.offset + group.length * kBarrierBytes;
  };
  const auto group = std::ranges::find_if(barriers, holds);
  return group == barriers.end() ? nullptr : &*group;
}

std::string Kernel::describe_address(Space space, std::int64_t address) const {
  if (const DeclaredBarriers* group = space == Space::kShared ? find_barriers(address) : nullptr) {
    return group->indexed ? fmt::format("{}[{}]", group->name, (address - group->offset) / kBarrierBytes) : group->name;
  }
  // An address just past a buffer is best named after it.
  constexpr Bytes kNear = kGiB;
  const Buffer* nearest = nullptr;
  for (const Buffer& buffer : buffers) {
    if (address < buffer.address || address >= buffer.end() + kNear) continue;
    if (nearest == nullptr || buffer.address > nearest->address) nearest = &buffer;
  }
  if (nearest == nullptr) return std::to_string(address);
  return address == nearest->address ? nearest->name
                                     : fmt::format("{} + {}", nearest->name, address - nearest->address);
}

}  // namespace tmasim
