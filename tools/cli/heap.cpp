#include "tools/cli/heap.h"

#include <cstdlib>
#include <malloc.h>

#include "models/memory/pages.h"

namespace tmasim::cli {

void prefer_huge_pages() {
  // The blocks must come from the heap, which takes none of 32 MiB or more, and stay in it once they are freed.
  constexpr int kBlockBytes = 14 * kHugePageBytes;
  std::array<void*, 8> blocks{};
  mallopt(M_MMAP_THRESHOLD, kBlockBytes + 2 * kHugePageBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * std::ssize(blocks) * kBlockBytes);
  for (void*& block : blocks) {
    block = std::aligned_alloc(kHugePageBytes, kBlockBytes);
    if (block != nullptr) advise_huge_pages(block, kBlockBytes);
  }
  for (void* block : blocks) std::free(block);
}

}  // namespace tmasim::cli
