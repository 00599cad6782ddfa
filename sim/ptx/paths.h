// Where a warp's lanes are. Of the groups that can run, the one furthest behind does; groups that meet join.
#pragma once

#include <span>
#include <vector>

#include "models/core/units.h"

namespace tmasim::ptx {

struct Path {
  enum class State : std::uint8_t {
    kReady,
    kYielded,  // it polled in vain, and lets the others try
    kParked,   // at an instruction that other lanes must reach too
  };
  std::uint32_t position = 0;
  LaneMask lanes = 0;
  State state = State::kReady;
};

class Paths {
 public:
  explicit Paths(LaneMask lanes) : current_{0, lanes}, alive_(lanes) {}

  [[nodiscard]] const Path& current() const { return current_; }
  [[nodiscard]] std::span<const Path> others() const { return others_; }
  [[nodiscard]] LaneMask alive() const { return alive_; }
  // The current path is parked only if every path is.
  [[nodiscard]] bool stuck() const { return current_.state == Path::State::kParked; }
  [[nodiscard]] bool others_can_run() const;

  // Sends some of the current lanes elsewhere. A call of move_to must follow.
  void split(LaneMask lanes, std::uint32_t position);
  void end(LaneMask lanes);
  // Moves the current lanes, and chooses what runs next.
  void move_to(std::uint32_t position) {
    current_.position = position;
    current_.state = Path::State::kReady;
    if (!others_.empty()) choose();
  }
  void park();
  void yield_at(std::uint32_t position);
  // Moves another path, which is parked, past its instruction.
  void release(const Path& other, std::uint32_t position);

 private:
  void choose();

  Path current_;
  std::vector<Path> others_;
  LaneMask alive_;
};

}  // namespace tmasim::ptx
