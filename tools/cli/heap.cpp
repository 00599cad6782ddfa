#include "tools/cli/heap.h"

#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

#include "models/core/units.h"

namespace tmasim::cli {

void prefer_huge_pages() {
  constexpr int kHugePage = 2 * kMiB;
  constexpr int kAdvised = 14 * kHugePage;
  // The block must come from the heap, and stay in it once it is freed.
  mallopt(M_MMAP_THRESHOLD, kAdvised + 2 * kHugePage);
  mallopt(M_TRIM_THRESHOLD, 4 * kAdvised);
  void* block = std::aligned_alloc(kHugePage, kAdvised);
  if (block != nullptr) madvise(block, kAdvised, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace tmasim::cli
