#include "sim/ptx/types.h"

#include <map>

namespace tmasim::ptx {
namespace {

template <class T>
std::optional<T> look_up(const std::map<std::string_view, T>& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  using enum Format;
  static const std::map<std::string_view, Type> kTypes{
      {"pred", {kPredicate, 1}}, {"b8", {kBits, 8}},          {"b16", {kBits, 16}},
      {"b32", {kBits, 32}},      {"b64", {kBits, 64}},        {"u8", {kUnsigned, 8}},
      {"u16", {kUnsigned, 16}},  {"u32", {kUnsigned, 32}},    {"u64", {kUnsigned, 64}},
      {"s8", {kSigned, 8}},      {"s16", {kSigned, 16}},      {"s32", {kSigned, 32}},
      {"s64", {kSigned, 64}},    {"s16x2", {kSigned, 16, 2}}, {"u16x2", {kUnsigned, 16, 2}},
      {"f16", {kIeee, 16}},      {"f16x2", {kIeee, 16, 2}},   {"f32", {kIeee, 32}},
      {"f64", {kIeee, 64}},      {"bf16", {kBfloat, 16}},     {"bf16x2", {kBfloat, 16, 2}},
      {"tf32", {kTf32, 32}},     {"e4m3", {kE4m3, 8}},        {"e4m3x2", {kE4m3, 8, 2}},
      {"e5m2", {kE5m2, 8}},      {"e5m2x2", {kE5m2, 8, 2}}};
  return look_up(kTypes, name);
}

std::optional<StateSpace> parse_state_space(std::string_view name) {
  using enum StateSpace;
  static const std::map<std::string_view, StateSpace> kSpaces{
      {"reg", kRegister},           {"global", kGlobal},        {"shared", kShared},  {"shared::cta", kShared},
      {"shared::cluster", kShared}, {"local", kLocal},          {"const", kConstant}, {"param", kParameter},
      {"param::entry", kParameter}, {"param::func", kParameter}};
  return look_up(kSpaces, name);
}

}  // namespace tmasim::ptx
