// Which buffers a trace's bytes can travel between, so that only bytes that something can see are moved.
// It goes by the buffers that each operand names; an operand that names none may mean any.
#pragma once

#include <set>

#include "models/core/kernel.h"
#include "sim/trace/nodes.h"

namespace tmasim::trace {

class DataFlow {
 public:
  explicit DataFlow(const NodePool& nodes) : nodes_(nodes) {}

  void copy(NodeId source, NodeId destination) {
    flows_.insert({named_by(source), named_by(destination), MapSide::kNeither});
  }
  void tensor_load(NodeId map, NodeId destination) {
    flows_.insert({named_by(map), named_by(destination), MapSide::kSource});
  }
  void tensor_store(NodeId source, NodeId map) {
    flows_.insert({named_by(source), named_by(map), MapSide::kDestination});
  }
  // Values that the trace itself supplies.
  void store(NodeId address) { stored_ |= named_by(address); }
  // The bytes there steer the run, or are checked.
  void observe(NodeId address) { observed_ |= named_by(address); }
  void observe_buffer(std::size_t index) { observed_ |= buffer_bit(index); }
  void edit_map(NodeId address) {
    store(address);
    observe(address);
  }

  // Sets each buffer's `tracking` and `read_only`.
  void apply(Kernel& kernel, bool track_everything) const;

 private:
  enum class MapSide : std::uint8_t { kNeither, kSource, kDestination };
  struct Flow {
    BufferSet source;
    BufferSet destination;
    MapSide map;
    auto operator<=>(const Flow&) const = default;
  };

  [[nodiscard]] BufferSet named_by(NodeId node) const {
    return nodes_[node].buffers != 0 ? nodes_[node].buffers : kAnyBuffer;
  }

  const NodePool& nodes_;
  std::set<Flow> flows_;
  BufferSet stored_ = 0;
  BufferSet observed_ = 0;
};

}  // namespace tmasim::trace
