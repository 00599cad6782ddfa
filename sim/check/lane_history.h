// The bytes of one CTA's shared memory that one warp's lanes have touched in one mode, by the epoch of the last touch.
// They are kept as layers from the catalog while a few will do, which is quickest, and from then on in a table.
#pragma once

#include "sim/check/touch_layer.h"
#include "sim/check/touch_table.h"

namespace tmasim::check {

class LaneHistory {
 public:
  // It is empty until the access is recorded.
  LaneHistory(const Access& first, const TouchCatalog& catalog) : newest_(first), open_(0, catalog) {
    newest_.stamp.epoch = 0;
  }

  [[nodiscard]] const Access& newest() const { return newest_; }

  // Returns whether any of the bytes is new to the epoch.
  bool record(const Origin& origin, Epoch epoch, const LaneBytes& bytes, TouchCatalog& catalog) {
    if (table_ == nullptr && newest_.stamp.epoch != epoch) start_layer(epoch, catalog);
    newest_.origin = origin;
    newest_.stamp.epoch = epoch;
    if (table_ == nullptr) {
      if (const std::optional<bool> added = open_.add(origin.site, origin.loops, bytes, catalog)) return *added;
      move_to_table(catalog);
    }
    return table_->add({epoch, origin.site, origin.loops}, bytes);
  }

  // Of the newest epoch's bytes, or more.
  [[nodiscard]] std::uint64_t zones() const { return table_ != nullptr ? UINT64_MAX : open_.zones(); }
  // Whether it has a table, or may_meet(layer) holds for a layer after epoch `known`. Ordered history costs nothing.
  template <class MayMeet>
  bool may_meet_after(Epoch known, MayMeet&& may_meet) const {
    return table_ != nullptr || first_layer_after(known, may_meet) != nullptr;
  }
  struct Meeting {
    std::int64_t address;
    Access access;
  };
  // One of the shape's bytes that was touched after epoch `known`, and by what.
  template <class Shape>
  [[nodiscard]] std::optional<Meeting> meeting_after(Epoch known, const Shape& shape) const {
    std::optional<std::int64_t> address;
    if (table_ != nullptr) {
      address = table_->first_after(known, shape);
      return address ? std::optional(meeting_at(*address, table_->at(*address))) : std::nullopt;
    }
    const TouchLayer* layer = first_layer_after(known, [&](const TouchLayer& each) {
      if ((each.zones() & shape.bounds.zones()) != 0) address = each.touches().bytes.first_common(shape);
      return address.has_value();
    });
    return address ? std::optional(meeting_at(*address, touch_at(*layer, *address))) : std::nullopt;
  }

  // The zones that held reads, or writes, which this warp did not know, when those were last searched.
  struct Unknown {
    std::uint64_t version = 0;
    std::uint64_t zones = 0;
  };
  Unknown unknown_reads;
  Unknown unknown_writes;

 private:
  // They are tried newest first.
  template <class Test>
  const TouchLayer* first_layer_after(Epoch known, Test&& test) const {
    if (open_.epoch() <= known) return nullptr;
    if (test(open_)) return &open_;
    for (auto layer = closed_.rbegin(); layer != closed_.rend() && layer->epoch() > known; ++layer) {
      if (test(*layer)) return &*layer;
    }
    return nullptr;
  }
  static TouchTable::Touch touch_at(const TouchLayer& layer, std::int64_t address);
  [[nodiscard]] Meeting meeting_at(std::int64_t address, const TouchTable::Touch& touch) const;
  void start_layer(Epoch epoch, TouchCatalog& catalog);
  void move_to_table(const TouchCatalog& catalog);

  Access newest_;
  std::unique_ptr<TouchTable> table_;
  TouchLayer open_;
  // Oldest first. Each holds its epoch's bytes, less those that later ones hold.
  std::vector<TouchLayer> closed_;
};

}  // namespace tmasim::check
