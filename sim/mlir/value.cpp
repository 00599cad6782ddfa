#include "sim/mlir/value.h"

#include <unordered_map>

#include "models/core/small_float.h"

namespace tmasim::mlir {

std::int64_t View::address_of(const Indices& indices) const {
  std::int64_t linear = offset;
  for (std::size_t dimension = 0; dimension < indices.size(); ++dimension)
    linear = advance(linear, indices[dimension], strides[dimension]);
  return advance(base, linear, element_bytes);
}

bool View::contains(const Indices& indices) const {
  return std::ranges::equal(indices, sizes,
                            [](std::int64_t index, std::int64_t size) { return index >= 0 && index < size; });
}

bool has_shape(const Indices& sizes, const Integers& shape) {
  return std::ranges::equal(
      sizes, shape, [](std::int64_t size, std::int64_t stated) { return stated == kDynamic || stated == size; });
}

Indices dense_strides(const Indices& sizes) {
  Indices strides(sizes.size(), 1);
  for (std::size_t outer = sizes.size(); outer > 1; --outer)
    strides[outer - 2] = advance(0, strides[outer - 1], sizes[outer - 1]);
  return strides;
}

Element get_element(const ByteBlock& block, Scalar scalar, std::int64_t index) {
  const Bytes size = scalar.bytes();
  if (!block.known(index * size, size)) return std::nullopt;
  std::uint64_t bits = 0;
  std::memcpy(&bits, block.data() + index * size, size);
  return sign_extend(bits, scalar.bits);
}

void set_element(ByteBlock& block, Scalar scalar, std::int64_t index, Element element) {
  const Bytes size = scalar.bytes();
  const std::uint64_t bits = zero_extend(element.value_or(0), scalar.bits);
  std::memcpy(block.data() + index * size, &bits, size);
  block.set_known(index * size, size, element.has_value());
}

ByteBlock unknown_block(Bytes size) {
  ByteBlock block(size);
  if (size > 0) block.set_known(0, size, false);
  return block;
}

// Most loaded values are unknown, so those of one size share their bytes.
Value unknown_value(const Type& type, Cycles ready) {
  constexpr Bytes kLargestShared = 256 * kKiB;
  thread_local std::unordered_map<Bytes, std::shared_ptr<const ByteBlock>> by_size;
  if (type.kind != Type::Kind::kVector) return {std::nullopt, ready};
  if (bytes_of(type) > kLargestShared) return value_of(unknown_block(bytes_of(type)), ready);
  auto& shared = by_size[bytes_of(type)];
  if (!shared) shared = std::make_shared<const ByteBlock>(unknown_block(bytes_of(type)));
  return {.ready = ready, .elements = shared};
}

ByteBlock block_of(const Value& value, const Type& type) {
  if (value.elements) return *value.elements;
  ByteBlock block(type.element.bytes());
  set_element(block, type.element, 0, value.scalar);
  return block;
}

Value value_of(ByteBlock block, const Type& type, Cycles ready) {
  if (type.kind == Type::Kind::kScalar) return {get_element(block, type.element, 0), ready};
  return value_of(std::move(block), ready);
}

std::optional<double> to_real(Scalar scalar, std::int64_t bits) {
  switch (scalar.kind) {
    case Scalar::Kind::kF16: return kHalf.decode(static_cast<std::uint16_t>(bits));
    case Scalar::Kind::kBf16: return kBfloat16.decode(static_cast<std::uint16_t>(bits));
    case Scalar::Kind::kF32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Scalar::Kind::kF64: return std::bit_cast<double>(bits);
    default: return std::nullopt;
  }
}

Element from_real(Scalar scalar, double value) {
  switch (scalar.kind) {
    case Scalar::Kind::kF16: return kHalf.encode(value);
    case Scalar::Kind::kBf16: return kBfloat16.encode(value);
    case Scalar::Kind::kF32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Scalar::Kind::kF64: return std::bit_cast<std::int64_t>(value);
    default: return value == 0 && !std::signbit(value) ? Element(0) : std::nullopt;
  }
}

Indices unflatten(std::int64_t index, std::span<const std::int64_t> shape) {
  Indices indices(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 0;) {
    indices[dimension] = index % shape[dimension];
    index /= shape[dimension];
  }
  return indices;
}

std::int64_t flatten(const Indices& indices, std::span<const std::int64_t> shape) {
  std::int64_t index = 0;
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    index = index * shape[dimension] + (dimension < indices.size() ? indices[dimension] : 0);
  }
  return index;
}

ElementType element_type_of(Scalar scalar, bool is_signed) {
  switch (scalar.kind) {
    case Scalar::Kind::kF16: return ElementType::kF16;
    case Scalar::Kind::kBf16: return ElementType::kBf16;
    case Scalar::Kind::kF32: return ElementType::kF32;
    case Scalar::Kind::kF64: return ElementType::kF64;
    default: break;
  }
  switch (scalar.kind == Scalar::Kind::kOpaque ? 0 : scalar.bits) {
    case 1:
    case 8: return ElementType::kU8;
    case 16: return ElementType::kU16;
    case 32: return is_signed ? ElementType::kS32 : ElementType::kU32;
    case 64: return is_signed ? ElementType::kS64 : ElementType::kU64;
    default: throw Fault(rules::kNotModelled, "memory is modelled only for scalars of 1, 8, 16, 32 or 64 bits");
  }
}

}  // namespace tmasim::mlir
