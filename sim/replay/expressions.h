// Writes a trace's expressions as C++. A trace computes in 64 bits and a kernel's author would not, so each operation
// gets the narrowest type that provably holds its values.
#pragma once

#include <string>

#include "sim/trace/nodes.h"

namespace tmasim::replay {

struct Range {
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;

  [[nodiscard]] Range operator|(const Range& other) const {
    return {std::min(least, other.least), std::max(most, other.most)};
  }
  [[nodiscard]] Range operator+(const Range& other) const;
  [[nodiscard]] std::string_view type() const;
};

// An expression whose C++ type is its range's.
struct Code {
  std::string text;
  Range range;

  [[nodiscard]] std::string as(std::string_view type) const;
};

class Expressions {
 public:
  trace::NodePool nodes;
  std::string tables;  // definitions that the code needs at file scope

  // `like` passes on what the value depends on: the lane, and buffers' addresses.
  trace::NodeId add_variable(Code code, trace::NodeId like = 0);
  // A C++ name that nothing else has.
  std::string unique_name(std::string_view name);
  Code code(trace::NodeId id);

 private:
  Code element(const trace::Node& node);

  std::vector<Code> variables_;
  int names_ = 0;
};

}  // namespace tmasim::replay
