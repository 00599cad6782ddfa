// What one load asks of the memory system.
#pragma once

#include "models/nvidia/request_stream.h"

namespace tmasim::explain {

struct CopyCost {
  std::int64_t requests = 0;
  std::int64_t sectors = 0;
  Bytes fetched = 0;  // the bytes that lie inside the tensor

  explicit CopyCost(const nvidia::CopyLayout& layout) {
    nvidia::RequestStream stream;
    for (stream.start(layout, false); !stream.done(); ++requests)
      sectors += count_sectors(stream.next().request.sectors);
    for (const nvidia::RowRun& run : layout.runs) fetched += run.rows * run.inside;
  }
};

// The shared memory to set aside for a tile, from its first address on.
inline Bytes span_of(const SharedTile& tile) { return tile.upper_bound() - tile.offset; }

}  // namespace tmasim::explain
