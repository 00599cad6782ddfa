#include "sim/mlir/buffers.h"

#include <fmt/core.h>

#include "sim/mlir/printed_text.h"

namespace tmasim::mlir {
namespace {

constexpr Bytes kLargestInitialValue = kGiB;
constexpr std::size_t kMostBuffers = 4096;

// `swizzle_128b` is 128B, and `none` is none.
template <class Enum>
Enum choice(const Type& descriptor, std::string_view key) {
  const std::string_view word = parameter(descriptor.text, key);
  return parse_name<Enum>(word.substr(word.find('_') + 1)).value();
}

}  // namespace

Buffer& add_buffer(MlirKernel& kernel, Buffer buffer) {
  if (kernel.buffers.size() == kMostBuffers)
    not_modelled(fmt::format("the program makes more than {} buffers", kMostBuffers));
  if (std::ranges::count(kernel.buffers, buffer.name, &Buffer::name) > 0)
    buffer.name += fmt::format(".{}", kernel.buffers.size());
  buffer.size = std::clamp<Bytes>(buffer.size, 1, kMostGlobalBytes + 1);
  buffer.tracking = kernel.tracks_bytes ? Tracking::kEverything : Tracking::kNothing;
  Buffer& added = kernel.buffers[kernel.add_buffer(std::move(buffer))];
  if (added.size > kMostGlobalBytes || added.end() > kGlobalAddressLimit)
    not_modelled(fmt::format("the buffers come to more than {} GiB", kMostGlobalBytes / kGiB));
  return added;
}

View add_memref(MlirKernel& kernel, const Type& type, const Indices& sizes, Buffer buffer) {
  if (type.kind == Type::Kind::kMemRef && !type.strided)
    not_modelled(type.text + " has no strides, and is not modelled");
  View view{type.workgroup ? Space::kShared : Space::kGlobal, 0,     type.offset == kDynamic ? 0 : type.offset,
            bytes_of(element_type_of(type.element)),          sizes, indices_of(type.strides)};
  view.strides.resize(sizes.size(), kDynamic);
  // In doubles, so that a huge shape is refused and does not wrap.
  auto lowest = static_cast<double>(view.offset);
  double highest = lowest;
  for (std::size_t dimension = sizes.size(); dimension-- > 0;) {
    if (sizes[dimension] < 0)
      throw Fault(rules::kIllegalOperand, fmt::format("a memref cannot have {} elements", sizes[dimension]));
    std::int64_t& stride = view.strides[dimension];
    if (stride == kDynamic)
      stride = dimension + 1 == sizes.size() ? 1 : advance(0, view.strides[dimension + 1], sizes[dimension + 1]);
    (stride < 0 ? lowest : highest) +=
        static_cast<double>(stride) * static_cast<double>(std::max<std::int64_t>(sizes[dimension] - 1, 0));
  }
  const auto bytes = [&](double elements) {
    return static_cast<Bytes>(std::min<double>(elements, kMostGlobalBytes + 1)) * view.element_bytes;
  };
  const Bytes before = bytes(std::max(-lowest, 0.0));
  buffer.space = view.space;
  buffer.size = before + bytes(std::max(highest + 1, 0.0));
  view.base = add_buffer(kernel, std::move(buffer)).address + before;
  return view;
}

View add_global(MlirKernel& kernel, const Op& global) {
  const Type& type = *global.attribute("type").type;
  View view = add_memref(kernel, type, indices_of(type.shape), {.name = symbol_name(global), .site = global.site});
  const Attribute& initial = global.attribute("initial_value");
  if (initial.text.starts_with("dense_resource")) not_modelled("a dense_resource is not modelled");
  if (initial.elements.empty()) return view;
  Buffer& buffer = kernel.buffers.back();
  buffer.fill.stated = true;
  if (initial.elements.find_first_not_of('\0') == std::string::npos) return view;
  if (buffer.size > kLargestInitialValue)
    not_modelled(fmt::format("the initial value has more than {} bytes", kLargestInitialValue));
  auto data = std::make_shared<std::string>();
  while (std::ssize(*data) + std::ssize(initial.elements) <= buffer.size) *data += initial.elements;
  buffer.fill = {Fill::Pattern::kData, 0, std::move(data), true};
  return view;
}

View add_barriers(MlirKernel& kernel, const Type& group, const std::string& name, std::optional<std::int64_t> count,
                  SiteId site) {
  const std::int64_t length = integer_parameter(group.text, "num_barriers", 1);
  const Buffer& buffer =
      add_buffer(kernel, {.name = name, .space = Space::kShared, .size = length * kBarrierBytes, .site = site});
  kernel.barriers.push_back({buffer.name, buffer.address, length, length > 1, count, site});
  return {Space::kShared, buffer.address, 0, kBarrierBytes, {length}, {1}};
}

GlobalAddress add_tensor_map(MlirKernel& kernel, const Type& descriptor, const View& tensor, Scalar scalar,
                             const Indices& box, SiteId site) {
  const std::size_t rank = box.size();
  if (tensor.sizes.size() != rank || rank < 1 || rank > kMaxRank) {
    not_modelled(fmt::format("the tensor has {} dimensions and the box has {}; both need the same, of 1 to {}",
                             tensor.sizes.size(), rank, kMaxRank));
  }
  if (tensor.strides.back() != 1) not_modelled("a tensor map needs a memref whose innermost stride is 1");
  TensorMap map{.type = element_type_of(scalar), .rank = static_cast<int>(rank), .base = tensor.address()};
  for (std::size_t inner = 0; inner < rank; ++inner) {
    map.dims[inner] = tensor.sizes[rank - 1 - inner];
    map.box[inner] = box[rank - 1 - inner];
    if (inner > 0) map.strides[inner - 1] = advance(0, tensor.strides[rank - 1 - inner], tensor.element_bytes);
  }
  map.swizzle = choice<Swizzle>(descriptor, "swizzle");
  map.interleave = choice<Interleave>(descriptor, "interleave");
  map.l2_promotion = choice<L2Promotion>(descriptor, "l2promo");
  map.oob_fill = choice<OobFill>(descriptor, "oob");
  Buffer& image = add_buffer(kernel, {.name = "tensormap", .size = kTensorMapBytes, .read_only = true, .site = site});
  kernel.maps.push_back({image.address, map, site});
  return image.address;
}

}  // namespace tmasim::mlir
