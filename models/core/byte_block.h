// Bytes, each of which is known or unknown. A byte is unknown when the write that made it was skipped or was of a
// value that nothing computed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "models/core/units.h"

namespace tmasim {

class ByteBlock {
 public:
  explicit ByteBlock(Bytes size = 0) : bytes_(static_cast<std::size_t>(size)) {}

  [[nodiscard]] Bytes size() const { return static_cast<Bytes>(bytes_.size()); }
  [[nodiscard]] std::byte* data() { return bytes_.data(); }
  [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

  // False is a promise that every byte is known; true is no promise.
  [[nodiscard]] bool may_have_unknown() const { return !unknown_.empty(); }
  [[nodiscard]] bool known(Bytes offset, Bytes size) const {
    return unknown_.empty() || std::memchr(&unknown_[offset], 1, size) == nullptr;
  }
  [[nodiscard]] std::optional<Bytes> first_unknown() const {
    const auto found = std::ranges::find(unknown_, 1);
    return found == unknown_.end() ? std::nullopt : std::optional(found - unknown_.begin());
  }
  void set_known(Bytes offset, Bytes size, bool is_known) {
    if (is_known && unknown_.empty()) return;
    unknown_.resize(bytes_.size());
    std::memset(&unknown_[offset], is_known ? 0 : 1, size);
  }

  void copy_from(Bytes offset, const ByteBlock& source, Bytes source_offset, Bytes size) {
    std::memcpy(data() + offset, source.data() + source_offset, size);
    if (source.known(source_offset, size)) {
      set_known(offset, size, true);
      return;
    }
    unknown_.resize(bytes_.size());
    std::memcpy(&unknown_[offset], &source.unknown_[source_offset], size);
  }

  // One lane's access, with a bit for each unknown byte.
  std::uint16_t read_lane(Bytes offset, Bytes size, std::byte* into) const {
    std::memcpy(into, data() + offset, size);
    unsigned unknown = 0;
    if (!known(offset, size)) {
      for (Bytes index = 0; index < size; ++index) unknown |= static_cast<unsigned>(unknown_[offset + index]) << index;
    }
    return static_cast<std::uint16_t>(unknown);
  }
  void write_lane(Bytes offset, Bytes size, const std::byte* from, std::uint16_t unknown) {
    std::memcpy(data() + offset, from, size);
    set_known(offset, size, true);
    for_each_bit(unknown & ((1U << size) - 1), [&](int index) { set_known(offset + index, 1, false); });
  }

 private:
  std::vector<std::byte> bytes_;
  std::vector<std::uint8_t> unknown_;  // empty until some byte is unknown
};

}  // namespace tmasim
