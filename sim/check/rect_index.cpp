#include "sim/check/rect_index.h"

// Boost 1.74's geometry headers include headers that Boost itself has deprecated.
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry/algorithms/disjoint.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>

namespace tmasim::check {
namespace {

namespace geometry = boost::geometry;
// Doubles hold every offset exactly, and their areas cannot overflow.
using Corner = geometry::model::point<double, 2, geometry::cs::cartesian>;
using Box = geometry::model::box<Corner>;
using Value = std::pair<Box, std::size_t>;

// Boost's boxes include their edges, so neighbours must not touch.
constexpr double kInset = 0.5;

Box box_of(const Rect& rect) {
  return {{static_cast<double>(rect.top), static_cast<double>(rect.left)},
          {static_cast<double>(rect.bottom) - kInset, static_cast<double>(rect.right) - kInset}};
}

Rect rect_of(const Box& box) {
  return {static_cast<std::int64_t>(box.min_corner().get<0>()), static_cast<std::int64_t>(box.min_corner().get<1>()),
          static_cast<std::int64_t>(box.max_corner().get<0>() + kInset),
          static_cast<std::int64_t>(box.max_corner().get<1>() + kInset)};
}

}  // namespace

struct RectIndex::Tree : geometry::index::rtree<Value, geometry::index::linear<16>> {
  using rtree::rtree;
};

RectIndex::RectIndex(std::span<const Entry> entries) {
  std::vector<Value> values;
  values.reserve(entries.size());
  for (const Entry& entry : entries) values.emplace_back(box_of(entry.rect), entry.id);
  tree_ = std::make_unique<Tree>(values.begin(), values.end());
}

RectIndex::~RectIndex() = default;

void RectIndex::insert(const Entry& entry) { tree_->insert({box_of(entry.rect), entry.id}); }

bool RectIndex::any_overlapping(const Rect& query, const std::function<bool(const Entry&)>& visit) const {
  for (auto value = tree_->qbegin(geometry::index::intersects(box_of(query))); value != tree_->qend(); ++value) {
    if (visit({rect_of(value->first), value->second})) return true;
  }
  return false;
}

}  // namespace tmasim::check
