// The values that an MLIR program computes with.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "models/core/byte_block.h"
#include "models/core/operation.h"
#include "sim/mlir/ir.h"

namespace tmasim::mlir {

using Indices = boost::container::small_vector<std::int64_t, kMaxRank>;

constexpr std::int64_t kMostElements = 1 << 22;  // of a vector

// An integer, sign-extended, or the bits of a float; nothing if it is unknown.
using Element = std::optional<std::int64_t>;

// Addresses wrap, as on the hardware; the machine then finds them outside every buffer.
constexpr std::int64_t advance(std::int64_t base, std::int64_t count, std::int64_t step) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) +
                                   static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(step));
}

constexpr std::int64_t sign_extend(std::uint64_t value, int bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}
constexpr std::uint64_t zero_extend(std::int64_t value, int bits) {
  return static_cast<std::uint64_t>(value) << (64 - bits) >> (64 - bits);
}

// A memref, or what an xegpu descriptor describes. Sizes and strides count elements, outermost first.
struct View {
  Space space = Space::kGlobal;
  std::int64_t base = 0;  // the allocation
  std::int64_t offset = 0;
  Bytes element_bytes = 1;
  Indices sizes{};
  Indices strides{};
  Indices position{};  // of an nd descriptor's tile; of a scattered one, each lane's offset

  [[nodiscard]] std::int64_t address() const { return advance(base, offset, element_bytes); }
  [[nodiscard]] std::int64_t address_of(const Indices& indices) const;
  [[nodiscard]] bool contains(const Indices& indices) const;
};

// A dynamic size in `shape` stands for any.
bool has_shape(const Indices& sizes, const Integers& shape);
Indices dense_strides(const Indices& sizes);
inline Indices indices_of(const Integers& values) { return {values.begin(), values.end()}; }

struct Value {
  Element scalar = 0;
  Cycles ready = 0;                             // when the loads that it comes from are complete
  std::shared_ptr<const ByteBlock> elements{};  // of a vector, row-major; of an AMX tile, its rows
  std::shared_ptr<const View> view{};

  bool operator==(const Value&) const = default;
};

inline Value value_of(View view) { return {.view = std::make_shared<const View>(std::move(view))}; }
inline Value value_of(ByteBlock elements, Cycles ready = 0) {
  return {.ready = ready, .elements = std::make_shared<const ByteBlock>(std::move(elements))};
}

Element get_element(const ByteBlock& block, Scalar scalar, std::int64_t index);
void set_element(ByteBlock& block, Scalar scalar, std::int64_t index, Element element);
// A scalar is every element of itself.
inline Element get_element(const Value& value, Scalar scalar, std::int64_t index) {
  return value.elements ? get_element(*value.elements, scalar, index) : value.scalar;
}

inline Bytes bytes_of(const Type& type) { return type.elements * type.element.bytes(); }
ByteBlock unknown_block(Bytes size);
Value unknown_value(const Type& type, Cycles ready = 0);
// Of a scalar or a vector.
ByteBlock block_of(const Value& value, const Type& type);
Value value_of(ByteBlock block, const Type& type, Cycles ready);

// A scalar or a vector whose element `index` is element_at(index).
template <class ElementAt>
Value build_value(const Type& type, ElementAt&& element_at) {
  if (type.kind != Type::Kind::kVector) {
    const Element element = element_at(0);
    return {element ? Element(sign_extend(*element, type.element.bits)) : std::nullopt};
  }
  ByteBlock block(bytes_of(type));
  for (std::int64_t index = 0; index < type.elements; ++index)
    set_element(block, type.element, index, element_at(index));
  return value_of(std::move(block));
}

// Nothing for the formats whose arithmetic is not modelled.
std::optional<double> to_real(Scalar scalar, std::int64_t bits);
Element from_real(Scalar scalar, double value);

// Row-major.
Indices unflatten(std::int64_t index, std::span<const std::int64_t> shape);
// Moves on to the next element, and after the last to the first.
inline void next_index(Indices& indices, std::span<const std::int64_t> shape) {
  for (std::size_t dimension = indices.size(); dimension-- > 0;) {
    if (++indices[dimension] < shape[dimension]) return;
    indices[dimension] = 0;
  }
}
std::int64_t flatten(const Indices& indices, std::span<const std::int64_t> shape);
inline std::span<const std::int64_t> span_of(const Indices& indices) { return {indices.data(), indices.size()}; }

// The type that a tensor map or an atomic has for this scalar. Throws Fault for one that has no whole bytes.
ElementType element_type_of(Scalar scalar, bool is_signed = true);

}  // namespace tmasim::mlir
