// Finds the rectangles that overlap a given one.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sim/check/lattice.h"

namespace tmasim::check {

class RectIndex {
 public:
  struct Entry {
    Rect rect;
    std::size_t id;
  };

  explicit RectIndex(std::span<const Entry> entries = {});
  ~RectIndex();

  void insert(const Entry& entry);
  // Calls `visit` until it returns true; returns whether it did.
  bool any_overlapping(const Rect& query, const std::function<bool(const Entry&)>& visit) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace tmasim::check
