#include "tools/cli/heap.h"

#include <cstdlib>
#include <malloc.h>

#include "models/memory/pages.h"

namespace tmasim::cli {

void prefer_huge_pages() {
  constexpr int kAdvised = 14 * kHugePageBytes;
  // The block must come from the heap, and stay in it once it is freed.
  mallopt(M_MMAP_THRESHOLD, kAdvised + 2 * kHugePageBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kAdvised);
  void* block = std::aligned_alloc(kHugePageBytes, kAdvised);
  if (block != nullptr) advise_huge_pages(block, kAdvised);
  std::free(block);
}

}  // namespace tmasim::cli
