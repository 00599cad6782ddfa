// What crosses the TLM-2.0 socket between an SM and the memory system: a few line requests at once, with no data.
// Bytes move separately, and only when something can see them.
#pragma once

#include <array>
#include <cstdint>

#include "models/core/observer.h"

namespace tmasim {

constexpr Bytes kLineBytes = 128;
constexpr Bytes kSectorBytes = 32;
constexpr int kLineShift = 7;
constexpr unsigned kWholeLine = 0xF;

// The sectors of its line that [address, address + size) touches. The range must lie in one line.
constexpr std::uint8_t sectors_of(GlobalAddress address, Bytes size) {
  const auto first = static_cast<unsigned>(address & (kLineBytes - 1));
  return static_cast<std::uint8_t>((2U << ((first + size - 1) / kSectorBytes)) - (1U << first / kSectorBytes));
}
constexpr int count_sectors(unsigned sectors) { return static_cast<int>(0x4332322132212110ULL >> (sectors * 4) & 7); }

// It has no initialisers, so that a batch costs nothing to make.
struct LineRequest {
  std::int64_t line;
  std::uint8_t sectors;
  bool continues;  // the row and line of the request before
  bool partial;    // it covers only part of a sector
};

struct RequestBatch {
  static constexpr int kCapacity = 64;

  AccessKind kind = AccessKind::kRead;
  bool returns_data = true;  // false for a prefetch
  int targets = 0;           // of a multicast; 0 for any other
  Cycles interval = 0;       // between the departures of two requests
  Bytes promotion = 0;       // a miss fetches the whole aligned block of this size
  EvictionHint eviction = EvictionHint::kNormal;
  int count = 0;
  int flits = 0;    // of a write: see count_flits()
  double sent = 0;  // requests of the same copy or instruction so far, these included
  std::array<LineRequest, kCapacity> requests;

  // The memory system's answer.
  Cycles finished = 0;   // the last data is back, or the last write has been taken
  Cycles more_at = 0;    // the sender should hold further requests until then
  Cycles link_wait = 0;  // these three split the latency of the last request to finish
  Cycles cache_time = 0;
  Cycles dram_time = 0;

  // What the writes take on a link, in 32-byte flits. One more carries a store's byte mask or a reduction's operation,
  // and half a sector shares it with the latter.
  void count_flits() {
    flits = 0;
    for (const LineRequest& request : std::span(requests).first(count))
      flits += count_sectors(request.sectors) + (request.partial != (kind == AccessKind::kReduce) ? 1 : 0);
  }
};

}  // namespace tmasim
