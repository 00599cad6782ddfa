// The bytes that one operation touches, kept as boxes so that their size costs nothing.
#pragma once

#include <algorithm>

#include "models/core/swizzle.h"
#include "models/core/units.h"

namespace tmasim {

// Evenly spaced rows of global memory. The stride is never negative.
struct GlobalBox {
  GlobalAddress address = 0;
  Bytes row_bytes = 0;
  std::int64_t rows = 1;
  Bytes stride = 0;

  bool operator==(const GlobalBox&) const = default;
  [[nodiscard]] GlobalAddress end() const { return address + (rows - 1) * stride + row_bytes; }
};

// Evenly spaced rows of shared memory, as they lie before the swizzle. Every figure is a multiple of kChunkBytes.
struct SharedTile {
  static constexpr Bytes kChunkBytes = 16;

  std::int64_t offset = 0;
  Bytes row_bytes = 0;
  std::int64_t rows = 1;
  Bytes pitch = 0;
  Swizzle swizzle = Swizzle::kNone;

  bool operator==(const SharedTile&) const = default;

  [[nodiscard]] std::int64_t end() const { return offset + (rows - 1) * pitch + row_bytes; }
  // Bounds on the swizzled addresses. They are exact for a solid tile.
  [[nodiscard]] std::int64_t lower_bound() const { return offset & -granule(); }
  [[nodiscard]] std::int64_t upper_bound() const { return (end() + granule() - 1) & -granule(); }
  [[nodiscard]] bool solid() const { return upper_bound() - lower_bound() == rows * row_bytes; }

  [[nodiscard]] bool contains(std::int64_t address) const {
    const std::int64_t within = swizzled(swizzle, address) - offset;
    if (within < 0 || within >= end() - offset) return false;
    return rows == 1 || within % pitch < row_bytes;
  }

  // Calls visit(begin, end) for the swizzled ranges, until it returns true; returns whether it did.
  template <class Visit>
  bool any_range(Visit&& visit) const {
    if (solid()) return visit(lower_bound(), upper_bound());
    for (std::int64_t row = 0; row < rows; ++row) {
      for (Bytes column = 0; column < row_bytes; column += kChunkBytes) {
        const std::int64_t chunk = swizzled(swizzle, offset + row * pitch + column) & -kChunkBytes;
        if (visit(chunk, chunk + kChunkBytes)) return true;
      }
    }
    return false;
  }

 private:
  [[nodiscard]] Bytes granule() const { return std::max(kChunkBytes, swizzle_span(swizzle)); }
};

}  // namespace tmasim
