// The memref ops that allocate memory or make views of it.
#include "sim/mlir/host.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

Value set_aside(const Lane& lane) {
  const MlirKernel& kernel = lane.thread.kernel;
  const MlirKernel::Allocation& allocation =
      kernel.allocations.at(lane.op.symbol != nullptr ? lane.op.symbol : &lane.op);
  if (allocation.thread_stride == 0) return allocation.value;
  const WarpPlace& place = lane.thread.place;
  View view = *allocation.value.view;
  view.base += (place.cta * volume(kernel.threads) + std::int64_t{place.warp} * kernel.lanes + lane.lane) *
               allocation.thread_stride;
  return value_of(std::move(view));
}

// The sizes of the result's type, with the operands in its dynamic places.
Indices sizes_from(const Lane& lane, ValueRefs dynamic) {
  Indices sizes = indices_of(lane.type().shape);
  auto next = dynamic.begin();
  for (std::int64_t& size : sizes) size = size == kDynamic ? lane.integer(*next++) : size;
  return sizes;
}

Value allocate(const Lane& lane) {
  if (lane.result > 0) return {};  // gpu.alloc's token
  if (lane.thread.host == nullptr) return set_aside(lane);
  return lane.thread.host->allocate(lane.op, lane.type(),
                                    sizes_from(lane, lane.op.segment(lane.op.name == "gpu.alloc" ? 1 : 0)));
}

// A subview may drop dimensions of size 1. Where the result's strides are static, they say which.
void drop_unit_dimensions(View& view, const Type& type) {
  for (std::size_t dimension = 0; view.sizes.size() > type.shape.size();) {
    const bool kept = dimension < type.shape.size() &&
                      (view.sizes[dimension] != 1 ||
                       ((type.shape[dimension] == 1 || type.shape[dimension] == kDynamic) &&
                        (type.strides[dimension] == kDynamic || type.strides[dimension] == view.strides[dimension])));
    if (kept) {
      ++dimension;
    } else {
      view.sizes.erase(view.sizes.begin() + static_cast<std::ptrdiff_t>(dimension));
      view.strides.erase(view.strides.begin() + static_cast<std::ptrdiff_t>(dimension));
    }
  }
}

Value subview(const Lane& lane) {
  View view = lane.view(0);
  const Indices offsets = lane.mixed("static_offsets", lane.op.segment(1));
  const Indices steps = lane.mixed("static_strides", lane.op.segment(3));
  view.sizes = lane.mixed("static_sizes", lane.op.segment(2));
  for (std::size_t dimension = 0; dimension < offsets.size(); ++dimension) {
    view.offset = advance(view.offset, offsets[dimension], view.strides[dimension]);
    view.strides[dimension] = advance(0, view.strides[dimension], steps[dimension]);
  }
  drop_unit_dimensions(view, lane.type());
  return value_of(std::move(view));
}

Value reinterpret(const Lane& lane) {
  View view = lane.view(0);
  view.offset = lane.mixed("static_offsets", lane.op.segment(1)).front();
  view.sizes = lane.mixed("static_sizes", lane.op.segment(2));
  view.strides = lane.mixed("static_strides", lane.op.segment(3));
  return value_of(std::move(view));
}

Value view_bytes(const Lane& lane) {
  const View& bytes = lane.view(0);
  const Indices sizes = sizes_from(lane, lane.op.operands_from(2));
  return value_of(View{bytes.space, advance(bytes.address(), lane.integer(1), 1), 0, lane.type().element.bytes(), sizes,
                       dense_strides(sizes)});
}

Value collapse(const Lane& lane) {
  const View& source = lane.view(0);
  View view{source.space, source.base, source.offset, source.element_bytes};
  std::size_t next = 0;
  for (const std::int64_t group : lane.op.attribute("reassociation").group_sizes) {
    view.sizes.push_back(1);
    view.strides.push_back(source.strides[next + group - 1]);
    for (const std::size_t end = next + group; next < end; ++next) {
      view.sizes.back() = advance(0, view.sizes.back(), source.sizes[next]);
      if (source.sizes[next] != 1) view.strides.back() = source.strides[next];
    }
  }
  return value_of(std::move(view));
}

Value expand(const Lane& lane) {
  View view = lane.view(0);
  const Indices outer = std::exchange(view.strides, {});
  view.sizes = lane.mixed("static_output_shape", lane.op.operands_from(1));
  const Integers& groups = lane.op.attribute("reassociation").group_sizes;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const auto first = view.sizes.begin() + std::ssize(view.strides);
    for (const std::int64_t stride : dense_strides(Indices(first, first + groups[group])))
      view.strides.push_back(advance(0, stride, outer[group]));
  }
  view.strides.resize(view.sizes.size(), 1);
  return value_of(std::move(view));
}

Value transpose(const Lane& lane) {
  const View& source = lane.view(0);
  View view = source;
  const auto& permutation = lane.op.attribute("permutation").affine;
  for (std::size_t dimension = 0; dimension < permutation.size(); ++dimension) {
    view.sizes[dimension] = source.sizes[permutation[dimension].front().value];
    view.strides[dimension] = source.strides[permutation[dimension].front().value];
  }
  return value_of(std::move(view));
}

Value cast(const Lane& lane) {
  const Type& type = lane.type();
  if (type.kind == Type::Kind::kMemRef && !has_shape(lane.view(0).sizes, type.shape)) {
    throw Fault(rules::kIllegalOperand, "the memref's sizes are not those of " + type.text);
  }
  return lane[0];
}

Value dimension(const Lane& lane) {
  const Indices& sizes = lane.view(0).sizes;
  const std::int64_t index = lane.integer(1);
  if (index < 0 || index >= std::ssize(sizes))
    throw Fault(rules::kIllegalOperand, "the memref has no dimension " + std::to_string(index));
  return {sizes[index]};
}

// The allocation, the offset, the sizes and the strides.
Value metadata(const Lane& lane) {
  const View& view = lane.view(0);
  if (lane.result == 0) return value_of(View{view.space, view.base, 0, view.element_bytes});
  if (lane.result == 1) return {view.offset};
  const std::size_t index = lane.result - 2;
  return {index < view.sizes.size() ? view.sizes[index] : view.strides[index - view.sizes.size()]};
}

}  // namespace

void add_view_ops(OpTable& table) {
  table.add({"memref.alloc", "memref.alloca", "gpu.alloc"},
            {.evaluate = allocate, .cost = Semantics::Cost::kFree, .by_lane = true});
  table.free({"memref.get_global"}, set_aside);
  table.add({"gpu.dynamic_shared_memory", "nvgpu.mbarrier.create"},
            {.evaluate = set_aside, .cost = Semantics::Cost::kFree, .on_device = true});
  table.inert({"memref.dealloc", "gpu.dealloc"});
  table.free({"memref.cast"}, cast);
  table.free({"memref.assume_alignment", "memref.memory_space_cast"}, forward);
  table.compute({"memref.subview"}, subview);
  table.free({"memref.reinterpret_cast"}, reinterpret);
  table.compute({"memref.view"}, view_bytes);
  table.free({"memref.collapse_shape"}, collapse);
  table.free({"memref.expand_shape"}, expand);
  table.free({"memref.transpose"}, transpose);
  table.free({"memref.dim"}, dimension);
  table.free({"memref.rank"}, [](const Lane& lane) { return Value{std::ssize(lane.view(0).sizes)}; });
  table.free({"memref.extract_strided_metadata"}, metadata);
  table.free({"memref.extract_aligned_pointer_as_index"}, [](const Lane& lane) { return Value{lane.view(0).base}; });
}

}  // namespace tmasim::mlir
