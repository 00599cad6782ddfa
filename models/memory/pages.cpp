#include "models/memory/pages.h"

#include <sys/mman.h>

namespace tmasim {

void advise_huge_pages(void* block, std::size_t size) {
  if (std::align(kHugePageBytes, kHugePageBytes, block, size) != nullptr)
    madvise(block, size / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

std::byte* PagePool::allocate() {
  constexpr Bytes kBlockBytes = 8 * kHugePageBytes;
  if (left_ == 0) {
    // The first block has ordinary pages, so that a short run does not wait for a huge one to be cleared.
    const bool huge = !blocks_.empty();
    left_ = huge ? kBlockBytes : kHugePageBytes;
    auto* block = static_cast<std::byte*>(std::aligned_alloc(kHugePageBytes, left_));
    if (block == nullptr) throw std::bad_alloc();
    blocks_.emplace_back(block);
    if (huge) advise_huge_pages(block, left_);
  }
  left_ -= kHostPageBytes;
  return blocks_.back().get() + left_;
}

void PageTable::set(std::size_t page, std::byte* bytes) {
  const std::size_t group = page / kGroupPages;
  if (group >= groups_.size()) groups_.resize(group + 1);
  if (!groups_[group]) groups_[group] = std::make_unique<Group>();
  (*groups_[group])[page % kGroupPages] = bytes;
}

}  // namespace tmasim
