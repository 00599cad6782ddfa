// A tensor map as a trace declares it, with more defaults, and with the operands of one load beside it.
#include "sim/explain/map_explanation.h"
#include "sim/explain/subject.h"
#include "sim/trace/map_declaration.h"

namespace tmasim::explain {
namespace {

using trace::Expression;

const std::string kForm =
    std::string(trace::kMapForm.substr(trace::kMapForm.find(' ') + 1)) + " [coords=] [offsets=] [dst=]";

// Unless the user says otherwise, the tensor is as large as the box, and dense.
void supply_defaults(LoneStatement& asked, trace::Operands& operands) {
  asked.supply("base", asked.number(0));
  if (const Expression* box = operands.find("box")) asked.supply("dims", *box);
  const auto dims = asked.scope.constants(operands.at("dims"));
  if (dims.size() < 2) return;
  constexpr __int128 kTooLarge = __int128{1} << 60;
  __int128 bits = bits_of(operands.choice<ElementType>("dtype"));
  Expression strides{.kind = Expression::Kind::kList, .text = asked.statement.text};
  for (const std::int64_t dim : std::span(dims).first(dims.size() - 1)) {
    bits = std::clamp<__int128>(bits * dim, 0, kTooLarge);
    strides.parts.push_back(asked.number(static_cast<std::int64_t>(bits / 8)));
  }
  asked.supply("strides", std::move(strides));
}

int read_numbers(trace::Operands& operands, std::string_view key, std::span<std::int64_t> into) {
  if (operands.list(key, into.size()).empty()) return 0;
  const auto values = operands.scope.constants(operands.at(key));
  std::ranges::copy(values, into.begin());
  return static_cast<int>(values.size());
}

Explanation tensor_map(LoneStatement& asked, const Chip& chip, const Question& question) {
  asked.statement.argument.reset();  // a line from a trace names the map
  asked.drop_buffer_name("base");
  trace::Operands operands(asked.statement, kForm, asked.scope);
  supply_defaults(asked, operands);
  const TensorMap map = trace::read_tensor_map(operands);
  op::TensorCopy copy;
  copy.coordinate_count = read_numbers(operands, "coords", copy.coordinates);
  copy.offset_count = read_numbers(operands, "offsets", copy.offsets);
  copy.four_rows = map.rank == 2 && copy.coordinate_count == kMaxRank;
  copy.shared.offset = operands.constant("dst", 0, INT32_MAX, 0);
  return explain_map(map, copy, chip, question);
}

constexpr std::array kSubjects{Subject{"tensormap", "h100", tensor_map}};

}  // namespace

std::span<const Subject> nvidia_subjects() { return kSubjects; }

}  // namespace tmasim::explain
