#include "sim/ptx/float_formats.h"
#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

std::vector<Value> read_sources(Line& line, std::size_t count, Type type) {
  std::vector<Value> sources(count);
  for (Value& source : sources) source = line.value(type);
  return sources;
}

void plain(Line& line, const Arithmetic& arithmetic, Type source_type) {
  const RegisterId result = line.result();
  line.assign(result, arithmetic, read_sources(line, arithmetic.inputs, source_type));
}

Type element_of(Line& line, const Operand& vector, Type whole) {
  const std::size_t count = vector.items.size();
  if ((count != 2 && count != 4) || whole.bits < 8 * count)
    line.fail(vector, "this vector must have two or four elements of whole bytes");
  return {Format::kBits, static_cast<std::uint8_t>(whole.bits / count)};
}

void unpack(Line& line, Type type) {
  const Type element = element_of(line, line.peek(), type);
  const std::vector<RegisterId> results = line.results();
  const Value whole = line.value(type);
  for (std::size_t index = 0; index < results.size(); ++index) {
    line.assign(results[index], step::shift_right(), {whole, constant(index * element.bits)});
  }
}

Word cycles_to_nanoseconds(const Variant&, Word cycles, Word kilohertz) { return cycles * 1'000'000 / kilohertz; }

bool read_clock(Line& line, RegisterId result) {
  const std::string_view name = line.peek().name;
  const bool timer = name == "%globaltimer" || name == "%globaltimer_lo" || name == "%globaltimer_hi";
  if (!timer && name != "%clock" && name != "%clock64" && name != "%clock_hi") return false;
  line.next();
  Value time{line.temporary()};
  line.emit(Opcode::kClock, {}, {time.reg});
  const auto kilohertz = static_cast<Word>(std::max(line.unit.clock_mhz * 1000, 1.0));
  if (timer) time = line.compute(arithmetic<cycles_to_nanoseconds>({}, kFree), {time, constant(kilohertz)});
  line.assign(result, step::shift_right(), {time, constant(name.ends_with("_hi") ? 32 : 0)});
  return true;
}

void move(Line& line) {
  const Type type = line.modifiers.require_type();
  if (line.peek().kind == Operand::Kind::kVector) return unpack(line, type);
  const RegisterId result = line.result();
  if (line.peek().kind == Operand::Kind::kVector) {
    const Type element = element_of(line, line.peek(), type);
    line.assign(result, step::pack(element), line.values(element));
  } else if (!read_clock(line, result)) {
    line.assign(result, step::move(), {line.value(type)});
  }
}

// The outcome for each of `count` results: the test and its opposite, or the tests of a pair's two elements.
std::vector<Value> test(Line& line, Type type, std::size_t count) {
  const Value outcome = line.compute(comparison(line.modifiers, type), read_sources(line, 2, type));
  std::vector<Value> outcomes{outcome};
  if (count == 2) {
    outcomes.push_back(
        line.compute(type.count == 2 ? step::shift_right() : step::logic(step::Logic::kXor), {outcome, constant(1)}));
  }
  if (const auto logic = line.modifiers.take_one_of({"and", "or", "xor"})) {
    const Value other = line.value();
    for (Value& each : outcomes) each = line.compute(step::logic(static_cast<step::Logic>(*logic)), {each, other});
  }
  return outcomes;
}

void set_predicates(Line& line) {
  const Type type = line.modifiers.require_type();
  const std::vector<RegisterId> results = line.result_pair();
  const std::vector<Value> outcomes = test(line, type, results[1] == kNoRegister ? 1 : 2);
  for (std::size_t index = 0; index < outcomes.size(); ++index)
    line.assign(results[index], step::move(), {outcomes[index]});
}

void set_value(Line& line) {
  Type element = line.modifiers.require_type();
  const Type type = line.modifiers.require_type();
  if (type.count == 2) element.bits = 16;
  const Value truth = constant(element.is_float() ? encode({element}, 1) : ~Word{0});
  const RegisterId result = line.result();
  std::vector<Value> outcomes = test(line, type, type.count);
  for (Value& outcome : outcomes) outcome = line.compute(step::select(), {truth, constant(0), outcome});
  line.assign(result, step::pack(element), outcomes);
}

Word not_negative(const Variant& v, Word a) {
  return (v.type.is_float() ? decode(v.type, a, v.flush) >= 0 : v.type.extend(a) >> 63 == 0) ? 1 : 0;
}

void select_by_sign(Line& line) {
  const Type type = line.modifiers.require_type();
  const Variant sign = take_float_modifiers(line.modifiers, line.modifiers.require_type());
  const RegisterId result = line.result();
  std::vector<Value> sources = read_sources(line, 2, type);
  sources.push_back(line.compute(arithmetic<not_negative>(sign, kSimple), {line.value(sign.type)}));
  line.assign(result, step::select(), sources);
}

// add.cc, addc, sub.cc, subc, mad.cc and madc.
void with_carry(Line& line) {
  const std::string_view name = line.modifiers.name();
  const Type type = line.modifiers.require_type();
  const RegisterId result = line.result();
  std::vector<Value> sources = read_sources(line, 2, type);
  if (name.starts_with("mad")) {
    const bool high = line.modifiers.require_one_of({"lo", "hi"}) == 1;
    sources = {line.compute(step::product(type, high), sources), line.value(type)};
  }
  sources.push_back(name.ends_with('c') ? Value{line.carry_flag()} : constant(0));
  const bool subtracts = name.starts_with("sub");
  const Value total = line.compute(step::sum_with_carry(subtracts), sources);
  if (line.modifiers.take("cc")) {
    line.assign(line.carry_flag(), subtracts ? step::borrow_of_difference(type) : step::carry_of_sum(type), sources);
  }
  line.assign(result, step::move(), {total});
}

bool single_step(Line& line) {
  auto arithmetic = bit_instruction(line.modifiers);
  if (!arithmetic)
    arithmetic =
        line.modifiers.has_float_type() ? float_instruction(line.modifiers) : integer_instruction(line.modifiers);
  if (arithmetic) plain(line, *arithmetic, arithmetic->variant.type);
  return arithmetic.has_value();
}

}  // namespace

bool decode_arithmetic(Line& line) {
  const std::string_view name = line.modifiers.name();
  if (name == "mov") {
    move(line);
  } else if (name == "cvt") {
    const Arithmetic convert = conversion(line.modifiers);
    plain(line, convert, convert.variant.from);
  } else if (name == "setp") {
    set_predicates(line);
  } else if (name == "set") {
    set_value(line);
  } else if (name == "slct") {
    select_by_sign(line);
  } else if (name == "addc" || name == "subc" || name == "madc" ||
             (line.modifiers.has("cc") && (name == "add" || name == "sub" || name == "mad"))) {
    with_carry(line);
  } else {
    return single_step(line);
  }
  return true;
}

}  // namespace tmasim::ptx
