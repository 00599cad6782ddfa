#include "sim/check/defined_bytes.h"

namespace tmasim::check {

DefinedBytes::DefinedBytes(const Kernel& kernel) {
  for (const Buffer& buffer : kernel.buffers) {
    if (buffer.space == Space::kShared && buffer.fill.stated) add_range({buffer.address, buffer.end()});
  }
}

void DefinedBytes::add(const TileBytes& bytes) {
  if (bytes.tile.solid()) {
    add_range(bytes.bounds);
  } else {
    scattered_.add(bytes);
  }
}

void DefinedBytes::add(const LaneBytes& bytes) {
  // Bytes that are written again are likely to be written often, and a range is quicker to ask.
  if (!scattered_.add(bytes) && scattered_.covers(bytes.bounds)) add_range(bytes.bounds);
}

void DefinedBytes::add_range(ByteRange range) {
  const auto first = range_after(range.begin - 1);
  auto last = first;
  for (; last != ranges_.end() && last->begin <= range.end; ++last) range = range.hull(*last);
  ranges_.insert(ranges_.erase(first, last), range);
}

std::uint64_t DefinedBytes::bits_in_ranges(std::int64_t index) const {
  std::uint64_t bits = 0;
  for (auto range = range_after(index * Word::kBytes); range != ranges_.end() && range->bits_at(index) != 0; ++range) {
    bits |= range->bits_at(index);
  }
  return bits;
}

}  // namespace tmasim::check
