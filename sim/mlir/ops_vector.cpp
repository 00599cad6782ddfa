// The vector dialect's ops on values. Those that touch memory are in ops_memory.cpp.
#include <cmath>

#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

const Type& type_of(const Lane& lane, std::size_t operand) { return *lane.op.operands[operand].type; }

Element element_of(const Lane& lane, std::size_t operand, std::int64_t index) {
  return get_element(lane[operand], type_of(lane, operand).element, index);
}

// The result whose element at `indices` is the first operand's at source_of(indices).
template <class SourceOf>
Value rearrange(const Lane& lane, SourceOf&& source_of) {
  return build_value(lane.type(), [&](std::int64_t index) {
    return element_of(lane, 0, flatten(source_of(unflatten(index, lane.type().shape)), type_of(lane, 0).shape));
  });
}

Value broadcast(const Lane& lane) {
  const Integers& from = type_of(lane, 0).shape;
  return rearrange(lane, [&](Indices indices) {
    indices.erase(indices.begin(), indices.end() - std::ssize(from));
    for (std::size_t dimension = 0; dimension < from.size(); ++dimension) indices[dimension] %= from[dimension];
    return indices;
  });
}

Value transpose(const Lane& lane) {
  const Integers& permutation = lane.op.attribute("permutation").integers;
  return rearrange(lane, [&](const Indices& indices) {
    Indices source(indices.size());
    for (std::size_t dimension = 0; dimension < indices.size(); ++dimension)
      source[permutation[dimension]] = indices[dimension];
    return source;
  });
}

Value extract_slice(const Lane& lane) {
  const Integers& offsets = lane.op.attribute("offsets").integers;
  return rearrange(lane, [&](Indices indices) {
    for (std::size_t dimension = 0; dimension < offsets.size(); ++dimension) indices[dimension] += offsets[dimension];
    return indices;
  });
}

Value insert_slice(const Lane& lane) {
  const Type& part = type_of(lane, 0);
  ByteBlock block = *lane[1].elements;
  for (std::int64_t index = 0; index < part.elements; ++index) {
    Indices place = indices_of(lane.op.attribute("offsets").integers);
    const Indices within = unflatten(index, part.shape);
    std::transform(within.rbegin(), within.rend(), place.rbegin(), place.rbegin(), std::plus());
    set_element(block, part.element, flatten(place, lane.type().shape), element_of(lane, 0, index));
  }
  return value_of(std::move(block));
}

// The first element of the part that an extract or an insert names; nothing, for poison, if that is outside.
std::optional<std::int64_t> part_start(const Lane& lane, std::size_t whole) {
  const Indices position = lane.mixed("static_position", lane.op.operands_from(whole + 1));
  const Integers& shape = type_of(lane, whole).shape;
  for (std::size_t dimension = 0; dimension < position.size(); ++dimension) {
    if (position[dimension] < 0 || position[dimension] >= shape[dimension]) return std::nullopt;
  }
  return flatten(position, shape);
}

Value extract(const Lane& lane) {
  const auto start = part_start(lane, 0);
  return build_value(lane.type(),
                     [&](std::int64_t index) { return start ? element_of(lane, 0, *start + index) : std::nullopt; });
}

Value insert(const Lane& lane) {
  const auto start = part_start(lane, 1);
  if (!start) return unknown_value(lane.type());
  ByteBlock block = *lane[1].elements;
  for (std::int64_t index = 0; index < type_of(lane, 0).elements; ++index) {
    set_element(block, lane.type().element, *start + index, element_of(lane, 0, index));
  }
  return value_of(std::move(block));
}

Value shuffle(const Lane& lane) {
  const Integers& mask = lane.op.attribute("mask").integers;
  const std::int64_t run = lane.type().elements / std::ssize(mask);
  const std::int64_t first_elements = type_of(lane, 0).elements;
  return build_value(lane.type(), [&](std::int64_t index) -> Element {
    if (mask[index / run] < 0) return std::nullopt;
    const std::int64_t source = mask[index / run] * run + index % run;
    return source < first_elements ? element_of(lane, 0, source) : element_of(lane, 1, source - first_elements);
  });
}

Value bitcast(const Lane& lane) {
  if (lane.type().element.bits % 8 != 0 || type_of(lane, 0).element.bits % 8 != 0) {
    not_modelled("vector.bitcast is modelled only between elements of whole bytes");
  }
  return lane[0];
}

Value mask_up_to(const Type& type, const Indices& bounds) {
  return build_value(type, [&](std::int64_t index) -> Element {
    if (type.shape.empty()) return bounds.front() > 0;
    return std::ranges::equal(unflatten(index, type.shape), bounds, std::less());
  });
}

// Elements are combined in order, after the accumulator.
Value reduce(const Lane& lane) {
  const Type& source = type_of(lane, 0);
  const Integers all{0};
  const Integers& reduced = lane.op.has("reduction_dims") ? lane.op.attribute("reduction_dims").integers : all;
  const bool accumulates = lane.op.operands.size() > 1;
  std::vector<Element> sums(lane.type().elements);
  for (std::int64_t index = 0; index < lane.type().elements; ++index)
    sums[index] = element_of(lane, accumulates ? 1 : 0, index);
  for (std::int64_t index = accumulates ? 0 : 1; index < source.elements; ++index) {
    const Indices indices = unflatten(index, source.shape);
    std::int64_t sum = 0;
    for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
      if (std::ranges::count(reduced, dimension) == 0) sum = sum * source.shape[dimension] + indices[dimension];
    }
    sums[sum] = combine(enumerator(lane.op, "kind"), source.element, sums[sum], element_of(lane, 0, index));
  }
  return build_value(lane.type(), [&](std::int64_t index) { return sums[index]; });
}

// With each dimension in two of the three operands, the product of their sizes is the square of the multiplies.
Task contract(Thread& thread, const Op& op) {
  double square = static_cast<double>(op.result_type().elements);
  for (std::size_t factor = 0; factor < 2; ++factor) square *= static_cast<double>(op.operands[factor].type->elements);
  op::Compute compute;
  compute.instructions =
      static_cast<float>(std::ceil(std::sqrt(square) / static_cast<double>(thread.kernel.vector_width)));
  compute.by_pipe[static_cast<std::size_t>(Pipe::kFloat)] = compute.instructions;
  co_await thread.issue(op, compute);
  thread.define(op.results.front(), unknown_value(op.result_type()));
}

}  // namespace

void add_vector_ops(OpTable& table) {
  table.free({"vector.shape_cast"}, forward);
  table.free({"vector.bitcast"}, bitcast);
  table.free({"vector.broadcast"}, broadcast);
  table.compute({"vector.transpose"}, transpose);
  table.free({"vector.extract_strided_slice"}, extract_slice);
  table.free({"vector.insert_strided_slice"}, insert_slice);
  table.free({"vector.extract"}, extract);
  table.free({"vector.insert"}, insert);
  table.compute({"vector.shuffle"}, shuffle);
  table.compute({"vector.interleave"}, [](const Lane& lane) {
    return build_value(lane.type(), [&](std::int64_t index) { return element_of(lane, index % 2, index / 2); });
  });
  table.compute({"vector.deinterleave"}, [](const Lane& lane) {
    return build_value(lane.type(), [&](std::int64_t index) {
      return element_of(lane, 0, 2 * index + static_cast<std::int64_t>(lane.result));
    });
  });
  table.free({"vector.from_elements"}, [](const Lane& lane) {
    return build_value(lane.type(), [&](std::int64_t index) { return lane[index].scalar; });
  });
  table.free({"vector.to_elements"},
             [](const Lane& lane) { return Value{element_of(lane, 0, static_cast<std::int64_t>(lane.result))}; });
  table.free({"vector.step"}, [](const Lane& lane) {
    return build_value(lane.type(), [](std::int64_t index) { return Element(index); });
  });
  table.free({"vector.constant_mask"}, [](const Lane& lane) {
    return mask_up_to(lane.type(), indices_of(lane.op.attribute("mask_dim_sizes").integers));
  });
  table.compute({"vector.create_mask"},
                [](const Lane& lane) { return mask_up_to(lane.type(), lane.integers(lane.op.operands)); });
  table.compute({"vector.reduction", "vector.multi_reduction"}, reduce);
  table.task({"vector.contract"}, contract);
  table.inert({"vector.print"});
}

}  // namespace tmasim::mlir
