#include "models/xe/register_image.h"

namespace tmasim::xe {

RegisterImage::RegisterImage(const BlockShape& shape) : shape_(shape), packed_rows_(packed_rows(shape)) {
  const bool transposed = shape.mode == BlockMode::kTranspose;
  pitch_ =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(transposed ? shape.height : shape.width)));
  block_bytes_ = pitch_ * (transposed ? shape.width : round_up(shape.height, packed_rows_)) * shape.element_bytes;
}

LanePlace RegisterImage::lane_of(const BlockElement& element, std::int64_t lanes) const {
  const std::int64_t index = index_of(element.y, element.x);
  const std::int64_t unit = index / packed_rows_;
  const std::int64_t neighbours = std::max<std::int64_t>(1, pitch_ / lanes);
  const std::int64_t items = ceil_div(block_bytes_ / shape_.element_bytes / packed_rows_, lanes);
  return {unit / neighbours % lanes,
          element.block * items + unit / (neighbours * lanes) * neighbours + unit % neighbours,
          index % packed_rows_ * shape_.element_bytes};
}

}  // namespace tmasim::xe
