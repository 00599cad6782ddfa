// The read-only registers that tell a thread where it is.
#pragma once

#include <optional>

#include "models/core/kernel.h"
#include "sim/ptx/types.h"

namespace tmasim::ptx {

using Extent = std::array<std::int64_t, 3>;
constexpr std::int64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }
// As YAML writes it.
std::string to_text(const Extent& extent);

// The machine numbers CTAs cluster by cluster; within both, x runs fastest.
struct Geometry {
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  Extent cluster{1, 1, 1};
  Bytes dynamic_shared_bytes = 0;
  Bytes shared_bytes = 0;
};

// Cooperative groups keep their scratch space among the bytes below kSharedBase. Its place there is tmasim's own
// choice.
constexpr std::string_view kReservedSharedRegister = "%reserved_smem_offset_1";
constexpr std::int64_t kReservedSharedStart = 256;

struct SpecialRegister {
  std::uint8_t name = 0;
  std::uint8_t axis = 0;

  static std::optional<SpecialRegister> find(std::string_view text);
  [[nodiscard]] bool varies_by_lane() const;
  [[nodiscard]] Word value(const Geometry& geometry, const WarpPlace& place, int lane) const;
};

}  // namespace tmasim::ptx
