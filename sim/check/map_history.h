// Tensor maps that kernels edit. A copy needs the chain edit, release, acquire, use; and must be over before the next
// edit.
#pragma once

#include <unordered_map>

#include "sim/check/access.h"
#include "sim/check/finding_log.h"
#include "sim/check/warp_order.h"

namespace tmasim::check {

class MapHistory {
 public:
  // A warp at a statement.
  struct Actor {
    const Origin& origin;
    const WarpClock& warp;
    std::int32_t cluster;
  };

  MapHistory(const Kernel& kernel, FindingLog& log) : kernel_(kernel), log_(log) {}

  // `echo` is that of the warp, for releases of maps.
  void edited(const Actor& actor, Slot echo, GlobalAddress address);
  void acquired(const Actor& actor, GlobalAddress address);
  // `done` is the copy's stamp.
  void used(const Actor& actor, GlobalAddress address, Stamp done);
  // Whether nothing can edit the map.
  bool is_constant(GlobalAddress address) {
    return (address >= constant_begin_ && address < constant_end_) || find_constant(address);
  }

 private:
  struct Steps {
    std::int32_t cluster = 0;
    std::vector<Step> steps;

    // Forgets those of another cluster.
    void add(const Actor& actor, Stamp stamp);
  };
  struct Map {
    Steps edit;                                                        // the latest, if there is one
    Steps release;                                                     // the same, stamped in the echoes
    std::unordered_map<std::int32_t, std::vector<Step>> acquisitions;  // of that edit, by cluster
    std::unordered_map<std::int32_t, Steps> uses;                      // since that edit
  };

  static const Step* first_unknown(const Steps& steps, const Actor& actor);
  bool find_constant(GlobalAddress address);

  void report_race(const Origin& copy, const Origin& edit, GlobalAddress address) const;
  void report_missing_fence(const Actor& actor, const Map& map, GlobalAddress address) const;

  const Kernel& kernel_;
  FindingLog& log_;
  GlobalAddress constant_begin_ = 0;  // the latest read-only buffer that held a map
  GlobalAddress constant_end_ = 0;
  std::unordered_map<GlobalAddress, Map> maps_;
};

}  // namespace tmasim::check
