#include "sim/ptx/tokens.h"

#include <charconv>
#include <fmt/core.h>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

namespace tmasim::ptx {
namespace {

namespace grammar {
using namespace tao::pegtl;

struct LineComment : seq<two<'/'>, until<eolf>> {};
struct BlockComment : seq<string<'/', '*'>, until<string<'*', '/'>>> {};
struct Blank : star<sor<space, LineComment, BlockComment>> {};
struct NamePart : sor<identifier_other, one<'$'>> {};
struct Word : seq<sor<identifier_first, one<'$', '%'>>, star<sor<NamePart, one<'.'>, two<':'>>>> {};
struct Directive : seq<one<'.'>, plus<NamePart>> {};
struct Decimal : seq<plus<digit>, opt<one<'.'>, star<digit>>, one<'e', 'E'>, one<'+', '-'>, plus<digit>> {};
struct Number : sor<Decimal, seq<digit, star<sor<alnum, one<'.'>>>>> {};
struct String : seq<one<'"'>, until<one<'"'>, sor<seq<one<'\\'>, any>, not_one<'\n'>>>> {};
struct Punctuation : one<',', ';', ':', '{', '}', '[', ']', '(', ')', '<', '>', '@', '!', '|', '+', '-', '*', '='> {};
}  // namespace grammar

template <class Rule>
std::size_t matched_length(std::string_view text) {
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf_crlf, const char*> input(
      text.data(), text.size(), "");
  return tao::pegtl::parse<Rule>(input) ? input.current() - text.data() : 0;
}

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end();
}

bool read_literal(std::string_view text, Operand& literal) {
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(std::tolower(text[1])) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    literal.kind = prefix == 'f' ? Operand::Kind::kFloat32 : Operand::Kind::kFloat64;
    return text.size() == (prefix == 'f' ? 10 : 18) && read_whole(text.substr(2), literal.value, 16);
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (!read_whole(text, value)) return false;
    literal.kind = Operand::Kind::kFloat64;
    literal.value = std::bit_cast<Word>(value);
    return true;
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b') return read_whole(text.substr(2), literal.value, prefix == 'x' ? 16 : 2);
  return read_whole(text, literal.value, text[0] == '0' ? 8 : 10);
}

}  // namespace

Token Tokens::take() {
  using enum Token::Kind;
  static constexpr std::array<std::pair<Token::Kind, std::size_t (*)(std::string_view)>, 5> kRules{
      {{kWord, matched_length<grammar::Word>},
       {kPunctuation, matched_length<grammar::Punctuation>},
       {kDirective, matched_length<grammar::Directive>},
       {kNumber, matched_length<grammar::Number>},
       {kString, matched_length<grammar::String>}}};
  const std::string_view text = source_.text();
  std::size_t at = next_.at + next_.text.size();
  at += matched_length<grammar::Blank>(text.substr(at));
  if (at == text.size()) return std::exchange(next_, {kEnd, {}, at});
  for (const auto& [kind, match] : kRules) {
    if (const std::size_t length = match(text.substr(at)))
      return std::exchange(next_, {kind, text.substr(at, length), at});
  }
  if (text.substr(at, 2) == "/*") fail(at, "this comment never ends; is the file cut off?");
  if (text[at] == '"') fail(at, "this string never ends; is the file cut off?");
  const auto byte = static_cast<unsigned char>(text[at]);
  fail(at, std::isprint(byte) != 0
               ? fmt::format("'{}' has no meaning in PTX", text[at])
               : fmt::format("byte 0x{:02X} is not PTX, which is text: compile with nvcc -ptx", byte));
}

bool Tokens::accept(std::string_view text) {
  if (next_.text != text) return false;
  take();
  return true;
}

Token Tokens::expect(std::string_view text) {
  if (next_.text != text) fail_expecting(fmt::format("'{}'", text));
  return take();
}

Token Tokens::expect(Token::Kind kind, std::string_view what) {
  if (next_.kind != kind) fail_expecting(what);
  return take();
}

Operand Tokens::literal() {
  const Token token = expect(Token::Kind::kNumber, "an operand");
  Operand literal{Operand::Kind::kInteger, token.at};
  if (!read_literal(token.text, literal)) fail(token.at, fmt::format("'{:.40}' is not a 64-bit number", token.text));
  return literal;
}

std::int64_t Tokens::count(std::string_view what, std::int64_t most) {
  if (!next_is(Token::Kind::kNumber)) fail_expecting(what);
  const Operand number = literal();
  if (number.kind != Operand::Kind::kInteger || number.value > static_cast<Word>(most)) {
    fail(number.at, fmt::format("{} must be a whole number of at most {}", what, most));
  }
  return static_cast<std::int64_t>(number.value);
}

void Tokens::fail(std::size_t at, const std::string& cause) const { throw InputError(source_.place_of(at), cause); }

void Tokens::fail_expecting(std::string_view what) const {
  if (next_is(Token::Kind::kEnd)) fail(next_.at, fmt::format("expected {}, but the file ends; is it cut off?", what));
  fail(next_.at, fmt::format("expected {}, not '{:.40}'", what, next_.text));
}

}  // namespace tmasim::ptx
