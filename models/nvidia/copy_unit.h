// Issues an SM's tensor and bulk copies: checks them, moves their bytes, queues them for the engine, and credits their
// barriers or groups when they end. Bytes move at issue: a program without races cannot tell.
#pragma once

#include <boost/container/static_vector.hpp>
#include <deque>

#include "models/nvidia/copy_data.h"
#include "models/nvidia/resident.h"
#include "models/nvidia/tma_engine.h"

namespace tmasim::nvidia {

// The buffer that holds the tile's first byte. Throws Fault unless it holds all of the tile.
const Buffer& require_in_shared_buffer(const Kernel& kernel, const SharedTile& tile);

class CopyUnit {
 public:
  explicit CopyUnit(Sm& sm);

  // A load does not wait for the stores issued before it, nor a store for the loads.
  TmaEngine loads;
  TmaEngine stores;

  void execute(ResidentWarp& warp, const op::TensorCopy& copy);
  void execute(ResidentWarp& warp, const op::BulkCopy& copy);

  [[nodiscard]] Cycles next_step() const { return std::min(loads.next_step(), stores.next_step()); }
  void step();

 private:
  static constexpr std::size_t kLargestCluster = 16;

  struct Copy : TmaJob {
    ResidentWarp* warp = nullptr;
    Origin origin;
    Cycles issued = 0;
    Cycles issue_cost = 0;
    boost::container::static_vector<event::Landing, kLargestCluster> landings;
  };
  // What the two kinds of copy have to say about themselves.
  struct Details {
    const op::CopyOperands& operands;
    CopyFormat format;
    GlobalAddress anchor = 0;  // its buffer must hold every global row
    const TensorMap* map = nullptr;
    GlobalAddress map_address = 0;
    bool pair_barriers = false;
    bool four_rows = false;
    std::optional<SharedTile> peer_source{};
  };

  Copy& new_copy(ResidentWarp& warp, const op::CopyOperands& operands, Cycles issue_cost);
  void issue(Copy& copy, const Details& details);
  const Buffer* check_global_rows(const Copy& copy, GlobalAddress anchor);
  void find_landings(Copy& copy, const Details& details);
  void move_bytes(const Copy& copy, const Details& details, const Buffer* global);
  TmaEngine& engine_for(const Copy& copy) {
    return copy.direction == Direction::kLoad || copy.direction == Direction::kPrefetch ? loads : stores;
  }
  void submit(Copy& copy, Cycles now);
  void complete(Copy& copy, Cycles now);

  Sm& sm_;
  std::deque<Copy> storage_;
  std::vector<Copy*> unused_;
  std::vector<Copy*> held_;  // their warps are parked until the engine's queue has room
  std::vector<GlobalBox> boxes_;
};

}  // namespace tmasim::nvidia
