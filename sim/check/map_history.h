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

  void edited(const Actor& actor, GlobalAddress address);
  void acquired(const Actor& actor, GlobalAddress address);
  // `done` is the copy's stamp.
  void used(const Actor& actor, GlobalAddress address, Stamp done) {
    if (!is_constant(address)) check_use(actor, address, done);
  }
  // Whether nothing can edit the map.
  bool is_constant(GlobalAddress address) {
    return (address >= constant_begin_ && address < constant_end_) || find_constant(address);
  }

 private:
  struct Steps {
    std::int32_t cluster = 0;
    std::vector<Step> steps;
  };
  struct Map {
    Steps edit;                                                        // the latest, if there is one
    std::unordered_map<std::int32_t, std::vector<Step>> acquisitions;  // of that edit, by cluster
    std::unordered_map<std::int32_t, Steps> uses;                      // since that edit
  };

  static const Step* first_unknown(const Steps& steps, const Actor& actor, View view = View::kSeen);
  bool find_constant(GlobalAddress address);
  void check_use(const Actor& actor, GlobalAddress address, Stamp done);
  void report_race(const Origin& copy, const Origin& edit, GlobalAddress address) const;
  void report_missing_fence(const Actor& actor, const Steps& edit, GlobalAddress address) const;

  const Kernel& kernel_;
  FindingLog& log_;
  GlobalAddress constant_begin_ = 0;  // the latest read-only buffer that held a map
  GlobalAddress constant_end_ = 0;
  std::unordered_map<GlobalAddress, Map> maps_;
};

}  // namespace tmasim::check
