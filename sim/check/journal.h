// The events that are still to be checked.
// Clusters take turns every few events, and their histories together are far larger than the host's cache. So events
// are noted as they come, and then checked cluster by cluster. A short-lived cluster's history lasts only a moment.
#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <unordered_map>

#include "sim/check/cluster.h"

namespace tmasim::check {

class Journal {
 public:
  // It is checked whenever it would hold more than about `capacity` bytes.
  Journal(Grid& grid, std::size_t capacity);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { replay(false); }

  // Notes a call of check(cluster, lists...) for the CTA's cluster. Each list is a range, which is copied, and comes
  // back as a span.
  template <class Check, class... Lists>
  void add(std::int32_t cta, Check check, const Lists&... lists) {
    using Noted = Entry<Check, std::ranges::range_value_t<Lists>...>;
    const std::size_t size = sizeof(Noted) + (bytes_of<std::ranges::range_value_t<Lists>>(lists.size()) + ... + 0);
    if (size > capacity_ - used_) make_room(size);
    if (cta != latest_cta_) start_turn(cta);
    std::byte* place = bytes_.get() + used_;
    used_ += size;
    for (std::size_t line = 0; line < sizeof(Noted); line += kLineBytes)
      __builtin_prefetch(place + kBytesAhead + line, 1);
    log_.now += static_cast<FindingLog::Moment>(size);
    new (place) Noted(std::move(check), {static_cast<std::uint32_t>(lists.size())...});
    place += sizeof(Noted);
    (keep(lists, place), ...);
  }

  // Checks all that has been noted. Only within each cluster is that done in order.
  void catch_up() { replay(true); }
  // Checks all that is left, and closes the clusters that have not ended.
  void finish();

 private:
  // Checks the entry if there is a cluster, and destroys it. Returns the next.
  using Replay = std::byte* (*)(std::byte* entry, Cluster* cluster);

  // The lists follow it.
  template <class Check, class... Items>
  struct Entry {
    using Lengths = std::array<std::uint32_t, sizeof...(Items)>;

    // As an aggregate it would first be cleared.
    Entry(Check&& noted, const Lengths& of_lists) : check(std::move(noted)), lengths(of_lists) {}

    Replay replay_itself = &replay;
    Check check;
    [[no_unique_address]] Lengths lengths;

    static std::byte* replay(std::byte* place, Cluster* cluster) {
      Entry* entry = std::launder(reinterpret_cast<Entry*>(place));
      place += sizeof(Entry);
      const auto kept = [&](auto... lengths) { return std::tuple{take<Items>(lengths, place)...}; };
      const auto lists = std::apply(kept, entry->lengths);
      if (cluster != nullptr) std::apply([&](auto... each) { entry->check(*cluster, each...); }, lists);
      std::destroy_at(entry);
      return place;
    }
  };
  // Consecutive entries of one cluster.
  struct Turn {
    std::uint32_t begin;
    std::uint32_t end;
    std::int32_t cluster;
  };
  // Turns are sorted into these by their cluster's number. Few clusters that run at once share one.
  static constexpr std::size_t kBuckets = 8192;
  // Events are too far apart for the host to see a stream in their entries, so the room for them is fetched ahead.
  static constexpr std::uint32_t kLineBytes = 64;
  static constexpr std::uint32_t kBytesAhead = 4 * kLineBytes;

  template <class Item>
  static constexpr std::size_t bytes_of(std::size_t length) {
    return (length * sizeof(Item) + alignof(Replay) - 1) & -alignof(Replay);
  }
  template <class List>
  static void keep(const List& list, std::byte*& place) {
    using Item = std::ranges::range_value_t<List>;
    static_assert(std::is_trivially_destructible_v<Item>);
    Item* copy = reinterpret_cast<Item*>(place);
    for (const Item& item : list) std::construct_at(copy++, item);
    place += bytes_of<Item>(list.size());
  }
  template <class Item>
  static std::span<const Item> take(std::size_t length, std::byte*& place) {
    return {reinterpret_cast<const Item*>(std::exchange(place, place + bytes_of<Item>(length))), length};
  }

  std::uint32_t& bucket_of(const Turn& turn) { return buckets_[static_cast<std::size_t>(turn.cluster) % kBuckets]; }
  void start_turn(std::int32_t cta);
  void allocate(std::size_t capacity);
  void make_room(std::size_t size);
  // Empties it, and returns its turns cluster by cluster.
  std::span<const Turn> take_turns();
  void replay(bool checking);

  std::unique_ptr<std::byte, decltype(&std::free)> bytes_{nullptr, &std::free};
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::int32_t latest_cta_ = Origin::kNoCta;  // of the open turn
  std::int32_t cluster_size_;
  FindingLog& log_;  // whose moments count the bytes that have been noted
  Grid& grid_;
  std::vector<Turn> turns_;
  std::vector<Turn> sorted_;
  std::vector<std::uint32_t*> used_buckets_;
  std::unordered_map<std::int32_t, Cluster> clusters_;
  std::array<std::uint32_t, kBuckets> buckets_{};  // 0, except while turns are sorted
};

}  // namespace tmasim::check
