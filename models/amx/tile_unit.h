// One thread's tile state, and the instructions that act on it. The core runs out of order and renames tiles, so only
// an instruction that reads a tile waits for the one that wrote it.
#pragma once

#include "models/amx/core_timing.h"

namespace tmasim::amx {

class TileUnit : public intel::ThreadUnit {
 public:
  TileUnit(const CoreConfig& config, CoreTiming& timing, intel::ThreadContext& context);

  intel::Admission admit(const Operation& operation) override;
  intel::Step execute(const op::Intel& instruction, intel::Issue issue) override;
  intel::Step execute(const op::LaneAccess& access, intel::Issue issue) override;

 private:
  struct Tile {
    ByteBlock bytes{kTileBytes};
    Cycles ready = 0;
    Cycles ready_to_accumulate = 0;
  };

  // Each returns when the instruction is complete.
  Cycles run(const TileConfig& config, intel::Issue issue);
  Cycles run(const ConfigMove& move, intel::Issue issue);
  Cycles run(const Move& move, intel::Issue issue);
  Cycles run(const Zero& zero, intel::Issue issue);
  Cycles run(const Multiply& multiply, intel::Issue issue);

  Cycles move_rows(const Move& move, const Rows& rows, ByteBlock& tile, intel::Issue issue);
  void advise(const Move& move, const Rows& rows);
  intel::Step complete(Cycles now, Cycles ready);

  const CoreConfig& config_;
  CoreTiming& timing_;
  intel::ThreadContext& context_;
  TileConfig state_;
  std::array<Tile, kTiles> tiles_;
  InFlight window_;
  Cycles configured_ = 0;
};

}  // namespace tmasim::amx
