// Host memory for the pages of global memory that have been written.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "models/core/units.h"

namespace tmasim {

constexpr Bytes kHostPageBytes = 4 * kKiB;
constexpr Bytes kHugePageBytes = 2 * kMiB;

// Asks for huge pages wherever the block holds a whole one. They take fewer faults and TLB misses. It is only advice.
void advise_huge_pages(void* block, std::size_t size);

// Hands out pages from blocks that the operating system can map in one fault each. They live as long as the pool.
class PagePool {
 public:
  // Its bytes have any value.
  std::byte* allocate();

 private:
  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };

  std::vector<std::unique_ptr<std::byte, Free>> blocks_;
  Bytes left_ = 0;  // in the last block
};

// Two levels, so that a few pages of a huge buffer take little room.
class PageTable {
 public:
  // Null if there is none.
  [[nodiscard]] std::byte* find(std::size_t page) const {
    const std::size_t group = page / kGroupPages;
    return group < groups_.size() && groups_[group] ? (*groups_[group])[page % kGroupPages] : nullptr;
  }
  void set(std::size_t page, std::byte* bytes);

 private:
  static constexpr std::size_t kGroupPages = 512;
  using Group = std::array<std::byte*, kGroupPages>;

  std::vector<std::unique_ptr<Group>> groups_;
};

}  // namespace tmasim
