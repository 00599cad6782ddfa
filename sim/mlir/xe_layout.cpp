#include "sim/mlir/xe_layout.h"

#include <numeric>

#include "sim/mlir/kernel.h"
#include "sim/mlir/printed_text.h"

namespace tmasim::mlir {
namespace {

const Type* descriptor_of(const Op& op) {
  const auto found =
      std::ranges::find_if(op.operands, [](ValueRef operand) { return operand.type->is("!xegpu.tensor_desc"); });
  return found == op.operands.end() ? nullptr : found->type;
}

std::int64_t product(const Indices& values) {
  return std::accumulate(values.begin(), values.end(), std::int64_t{1}, std::multiplies());
}

Indices field_of(std::string_view layout, std::string_view key, const Integers& shape) {
  Indices values = integer_parameter(layout, key);
  constexpr std::int64_t kLargest = 1 << 20;
  if (!values.empty() &&
      (values.size() != shape.size() || std::ranges::min(values) < 1 || std::ranges::max(values) > kLargest)) {
    not_modelled("the layout's " + std::string(key) + " does not have one size for each dimension of the tile");
  }
  return values;
}

// Adds the boxes of `sizes` that lie `steps` apart within `whole`.
void add_grid(const Box& whole, const Indices& sizes, const Indices& steps, std::vector<Box>& boxes) {
  Indices counts;
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension)
    counts.push_back(ceil_div(whole.sizes[dimension], steps[dimension]));
  for (std::int64_t index = 0; index < product(counts); ++index) {
    Box& box = boxes.emplace_back(Box{unflatten(index, span_of(counts)), sizes});
    for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
      const std::int64_t within = box.start[dimension] * steps[dimension];
      box.start[dimension] = whole.start[dimension] + within;
      box.sizes[dimension] = std::min(sizes[dimension], whole.sizes[dimension] - within);
    }
  }
}

// Subgroups take their data in turns. Where there are more of them than data, several read the same and one writes it.
std::vector<Box> subgroup_share(const Thread& thread, std::string_view layout, const Integers& shape, bool writes) {
  const Indices grid = field_of(layout, "sg_layout", shape);
  if (grid.empty()) return {{Indices(shape.size()), indices_of(shape)}};
  Indices data = field_of(layout, "sg_data", shape);
  while (data.size() < shape.size()) data.push_back(ceil_div(shape[data.size()], grid[data.size()]));
  Indices order = integer_parameter(layout, "order");
  while (order.size() < shape.size()) order.push_back(std::ssize(shape) - 1 - std::ssize(order));
  std::vector<Box> boxes;
  for (std::int64_t subgroup = thread.place.warp; subgroup < product(grid);
       subgroup += std::ssize(thread.kernel.warps)) {
    Box rest{Indices(shape.size()), indices_of(shape)};
    Indices steps = data;
    bool repeats = false;
    std::int64_t number = subgroup;
    for (const std::int64_t dimension : order) {
      const std::int64_t start = number % grid[dimension] * data[dimension];
      number /= grid[dimension];
      repeats = repeats || start >= shape[dimension];
      rest.start[dimension] = start % shape[dimension];
      rest.sizes[dimension] -= rest.start[dimension];
      steps[dimension] *= grid[dimension];
    }
    if (!repeats || !writes) add_grid(rest, data, steps, boxes);
  }
  return boxes;
}

xe::CacheHint hint_of(const Op& op, std::string_view level, xe::Transfer transfer) {
  const xe::CacheHint hint = parse_name<xe::CacheHint>(enumerator(op, level)).value_or(xe::CacheHint::kDefault);
  return transfer == xe::Transfer::kStore && hint == xe::CacheHint::kCached ? xe::CacheHint::kWriteBack : hint;
}

}  // namespace

std::string_view layout_of(const Op& op) {
  if (op.has("layout")) return op.attribute("layout").text;
  const Type* descriptor = descriptor_of(op);
  return descriptor != nullptr ? descriptor->text : std::string_view{};
}

// A slice of a layout is that layout on a tile with the sliced dimensions put back, one element long.
std::vector<Box> share_of(const Thread& thread, const Op& op, const Integers& shape, bool writes) {
  const std::string_view layout = layout_of(op);
  if (layout.find("#xegpu.layout") == std::string_view::npos) return {{Indices(shape.size()), indices_of(shape)}};
  Indices sliced = integer_parameter(layout, "dims");
  std::ranges::sort(sliced);
  Integers whole = shape;
  for (const std::int64_t dimension : sliced)
    whole.insert(whole.begin() + std::clamp<std::int64_t>(dimension, 0, std::ssize(whole)), 1);
  const Indices instruction = field_of(layout, "inst_data", whole);
  std::vector<Box> boxes;
  for (const Box& box : subgroup_share(thread, layout, whole, writes)) {
    const Indices& sizes = instruction.empty() ? box.sizes : instruction;
    add_grid(box, sizes, sizes, boxes);
  }
  std::ranges::reverse(sliced);
  for (Box& box : boxes) {
    for (const std::int64_t dimension : sliced) {
      const auto at = std::clamp<std::int64_t>(dimension, 0, std::ssize(box.start) - 1);
      box.start.erase(box.start.begin() + at);
      box.sizes.erase(box.sizes.begin() + at);
    }
  }
  return boxes;
}

bool is_lane_level(const Op& op) {
  if (op.name != "xegpu.load_nd" && op.name != "xegpu.store_nd") return false;
  const Type& vector = op.results.empty() ? *op.operands.front().type : op.result_type();
  const Type& descriptor = *descriptor_of(op);
  return vector.shape.size() == 1 &&
         vector.elements < descriptor.elements * integer_parameter(descriptor.text, "array_length", 1);
}

xe::Message message_of(const Op& op, xe::Transfer transfer) {
  return {transfer, {hint_of(op, "l1_hint", transfer), hint_of(op, "l3_hint", transfer)}};
}

View source_of(const Lane& lane, ValueRef source, Bytes element_bytes) {
  if (source.type->kind != Type::Kind::kScalar) return lane.view(source);
  // A pointer of 32 bits can only be to shared local memory.
  return {source.type->element.bits == 32 ? Space::kShared : Space::kGlobal, lane.integer(source), 0, element_bytes};
}

}  // namespace tmasim::mlir
