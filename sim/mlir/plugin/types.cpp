#include "sim/mlir/plugin/types.h"

#include <cstring>
#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

namespace tmasim::mlir {
namespace {

Scalar scalar_of(MlirType type) {
  using enum Scalar::Kind;
  if (mlirTypeIsAIndex(type)) return {kIndex, 64};
  if (mlirTypeIsAInteger(type)) {
    const auto bits = static_cast<int>(mlirIntegerTypeGetWidth(type));
    return bits >= 1 && bits <= 64 ? Scalar{kInteger, bits} : Scalar{};
  }
  if (mlirTypeIsAF16(type)) return {kF16, 16};
  if (mlirTypeIsABF16(type)) return {kBf16, 16};
  if (mlirTypeIsAF32(type)) return {kF32, 32};
  if (mlirTypeIsAF64(type)) return {kF64, 64};
  if (mlirTypeIsATF32(type)) return {kOtherFloat, 32};
  if (mlirTypeIsAFloat(type) && mlirFloatTypeGetWidth(type) <= 8)
    return {kOtherFloat, static_cast<int>(mlirFloatTypeGetWidth(type))};
  return {};
}

bool is_workgroup(MlirAttribute space) {
  constexpr std::int64_t kWorkgroupSpace = 3;
  if (mlirAttributeIsNull(space)) return false;
  if (mlirAttributeIsAInteger(space)) return mlirIntegerAttrGetValueInt(space) == kWorkgroupSpace;
  const std::string text = printed(mlirAttributePrint, space);
  return text.ends_with("<workgroup>") || text.ends_with("slm>") || text.ends_with("<shared>");
}

void add_shape(MlirType type, Type& result) {
  result.element = scalar_of(mlirShapedTypeGetElementType(type));
  if (!mlirShapedTypeHasRank(type)) return;
  for (std::int64_t dimension = 0; dimension < mlirShapedTypeGetRank(type); ++dimension) {
    const std::int64_t size = result.shape.emplace_back(mlirShapedTypeGetDimSize(type, dimension));
    if (size != kDynamic && __builtin_mul_overflow(result.elements, size, &result.elements))
      result.elements = INT64_MAX;
  }
}

void add_terms(MlirAffineExpr expression, std::int64_t dimensions, std::vector<AffineTerm>& terms) {
  using enum AffineTerm::Kind;
  if (mlirAffineExprIsAConstant(expression)) {
    terms.push_back({kConstant, mlirAffineConstantExprGetValue(expression)});
  } else if (mlirAffineExprIsADim(expression)) {
    terms.push_back({kOperand, mlirAffineDimExprGetPosition(expression)});
  } else if (mlirAffineExprIsASymbol(expression)) {
    terms.push_back({kOperand, dimensions + mlirAffineSymbolExprGetPosition(expression)});
  } else {
    add_terms(mlirAffineBinaryOpExprGetLHS(expression), dimensions, terms);
    add_terms(mlirAffineBinaryOpExprGetRHS(expression), dimensions, terms);
    terms.push_back({mlirAffineExprIsAAdd(expression)        ? kAdd
                     : mlirAffineExprIsAMul(expression)      ? kMultiply
                     : mlirAffineExprIsAMod(expression)      ? kModulo
                     : mlirAffineExprIsAFloorDiv(expression) ? kFloorDivide
                                                             : kCeilDivide});
  }
}

std::int64_t integer_of(MlirAttribute attribute) {
  const MlirType type = mlirAttributeGetType(attribute);
  if (scalar_of(type).kind == Scalar::Kind::kOpaque) return 0;
  if (mlirTypeIsAIndex(type) || mlirIntegerTypeIsSignless(type)) return mlirIntegerAttrGetValueInt(attribute);
  if (mlirIntegerTypeIsSigned(type)) return mlirIntegerAttrGetValueSInt(attribute);
  return static_cast<std::int64_t>(mlirIntegerAttrGetValueUInt(attribute));
}

std::string elements_of(MlirAttribute attribute) {
  const MlirType element = mlirShapedTypeGetElementType(mlirAttributeGetType(attribute));
  const Scalar scalar = scalar_of(element);
  if (scalar.kind == Scalar::Kind::kOpaque) return {};
  const std::int64_t count = mlirDenseElementsAttrIsSplat(attribute) ? 1 : mlirElementsAttrGetNumElements(attribute);
  std::string bytes;
  if (scalar.bits == 1) {  // MLIR packs these
    for (std::int64_t index = 0; index < count; ++index)
      bytes += mlirDenseElementsAttrGetBoolValue(attribute, index) ? '\1' : '\0';
  } else if (mlirTypeIsATF32(element)) {  // ... and keeps 19 bits of these
    for (std::int64_t index = 0; index < count; ++index) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, static_cast<const char*>(mlirDenseElementsAttrGetRawData(attribute)) + 3 * index, 3);
      bits <<= 13;
      bytes.append(reinterpret_cast<const char*>(&bits), sizeof bits);
    }
  } else {
    bytes.assign(static_cast<const char*>(mlirDenseElementsAttrGetRawData(attribute)), count * scalar.bytes());
  }
  return bytes;
}

void add_array(MlirAttribute attribute, Attribute& result) {
  if (mlirAttributeIsADenseI64Array(attribute) || mlirAttributeIsADenseI32Array(attribute)) {
    const bool wide = mlirAttributeIsADenseI64Array(attribute);
    for (std::intptr_t index = 0; index < mlirDenseArrayGetNumElements(attribute); ++index) {
      result.integers.push_back(wide ? mlirDenseI64ArrayGetElement(attribute, index)
                                     : mlirDenseI32ArrayGetElement(attribute, index));
    }
  } else if (mlirAttributeIsAArray(attribute)) {
    for (std::intptr_t index = 0; index < mlirArrayAttrGetNumElements(attribute); ++index) {
      const MlirAttribute item = mlirArrayAttrGetElement(attribute, index);
      if (mlirAttributeIsAInteger(item)) result.integers.push_back(integer_of(item));
      if (mlirAttributeIsAArray(item)) result.group_sizes.push_back(mlirArrayAttrGetNumElements(item));
    }
  }
}

}  // namespace

// The C interface has no accessors for these parameters, so their text is parsed again.
const Type* TypeTable::inner_type(MlirType type, const std::string& text) {
  const std::size_t equals = text.find("= ");
  if (!text.starts_with("!nvgpu.") || equals == std::string::npos) return nullptr;
  const std::size_t swizzle = text.find(", swizzle = ");
  const std::string inner =
      text.substr(equals + 2, (swizzle == std::string::npos ? text.size() - 1 : swizzle) - equals - 2);
  if (!inner.starts_with("memref<") && !inner.starts_with("vector<")) return nullptr;
  return convert(mlirTypeParseGet(mlirTypeGetContext(type), mlirStringRefCreateFromCString(inner.c_str())));
}

const Type* TypeTable::convert(MlirType type) {
  if (const auto known = converted_.find(type.ptr); known != converted_.end()) return known->second;
  Type& result = types_.emplace_back();
  result.text = printed(mlirTypePrint, type);
  result.element = scalar_of(type);
  if (result.element.kind != Scalar::Kind::kOpaque) result.kind = Type::Kind::kScalar;
  if (mlirTypeIsAShaped(type)) add_shape(type, result);
  if (mlirTypeIsAVector(type) && !mlirVectorTypeIsScalable(type)) result.kind = Type::Kind::kVector;
  if (mlirTypeIsAUnrankedMemRef(type)) {
    result.kind = Type::Kind::kUnrankedMemRef;
    result.workgroup = is_workgroup(mlirUnrankedMemrefGetMemorySpace(type));
  }
  if (mlirTypeIsAMemRef(type)) {
    result.kind = Type::Kind::kMemRef;
    result.workgroup = is_workgroup(mlirMemRefTypeGetMemorySpace(type));
    result.strides.resize(result.shape.size());
    result.strided =
        mlirLogicalResultIsSuccess(mlirMemRefTypeGetStridesAndOffset(type, result.strides.data(), &result.offset));
  }
  result.inner = inner_type(type, result.text);
  return converted_[type.ptr] = &result;
}

Attribute TypeTable::convert(MlirAttribute attribute) {
  Attribute result;
  if (mlirAttributeIsAInteger(attribute)) {
    result.integers = {integer_of(attribute)};
  } else if (mlirAttributeIsAFloat(attribute)) {
    result.real = mlirFloatAttrGetValueDouble(attribute);
  } else if (mlirAttributeIsAString(attribute)) {
    result.text = to_string(mlirStringAttrGetValue(attribute));
  } else if (mlirAttributeIsASymbolRef(attribute)) {
    result.text = to_string(mlirSymbolRefAttrGetRootReference(attribute));
    if (mlirSymbolRefAttrGetNumNestedReferences(attribute) > 0) {
      result.text += "::" + to_string(mlirSymbolRefAttrGetLeafReference(attribute));
    }
  } else if (mlirAttributeIsADenseElements(attribute)) {
    result.elements = elements_of(attribute);
  } else if (mlirAttributeIsAType(attribute)) {
    result.type = convert(mlirTypeAttrGetValue(attribute));
  } else if (mlirAttributeIsAAffineMap(attribute)) {
    const MlirAffineMap map = mlirAffineMapAttrGetValue(attribute);
    for (std::intptr_t index = 0; index < mlirAffineMapGetNumResults(map); ++index) {
      add_terms(mlirAffineMapGetResult(map, index), mlirAffineMapGetNumDims(map), result.affine.emplace_back());
    }
  } else {
    add_array(attribute, result);
    result.text = printed(mlirAttributePrint, attribute);
  }
  return result;
}

}  // namespace tmasim::mlir
