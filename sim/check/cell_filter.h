// Tells quickly that a rectangle meets none of many small ones, by the cells of a grid that they touch.
#pragma once

#include "sim/check/lattice.h"

namespace tmasim::check {

class CellFilter {
 public:
  // The cells are such that `typical` covers a few of them wholly, if they can be.
  explicit CellFilter(const Rect& typical);

  // Returns false, and adds nothing, if the rectangle is too large.
  bool add(const Rect& rect);
  // False is certain.
  [[nodiscard]] bool may_meet(const Rect& rect) const;

 private:
  // Whether test(key) holds for one of its cells, or there are too many to try.
  template <class Test>
  bool any_cell(const Rect& rect, Test&& test) const;
  // Where the key is, or would be put.
  [[nodiscard]] std::size_t place_of(std::uint32_t key) const;
  void insert(std::uint32_t key);

  int row_shift_;
  int column_shift_;
  std::size_t count_ = 0;
  std::vector<std::uint32_t> keys_;  // hashes of cells, each at the next free place from its own; 0 is free
};

}  // namespace tmasim::check
