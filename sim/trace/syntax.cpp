#include "sim/trace/syntax.h"

#include <fmt/core.h>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include "sim/number_text.h"

namespace tmasim::trace {
namespace {

namespace pegtl = tao::pegtl;

constexpr int kDeepestExpression = 200;

struct BinaryOperator {
  std::string_view symbol;
  Operator op;
  int precedence;
};
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({{"*", Operator::kMultiply, 10},
                                                                 {"/", Operator::kDivide, 10},
                                                                 {"%", Operator::kRemainder, 10},
                                                                 {"+", Operator::kAdd, 9},
                                                                 {"-", Operator::kSubtract, 9},
                                                                 {"<<", Operator::kShiftLeft, 8},
                                                                 {">>", Operator::kShiftRight, 8},
                                                                 {"<", Operator::kLess, 7},
                                                                 {"<=", Operator::kLessEqual, 7},
                                                                 {">", Operator::kGreater, 7},
                                                                 {">=", Operator::kGreaterEqual, 7},
                                                                 {"==", Operator::kEqual, 6},
                                                                 {"!=", Operator::kNotEqual, 6},
                                                                 {"&", Operator::kBitAnd, 5},
                                                                 {"^", Operator::kBitXor, 4},
                                                                 {"|", Operator::kBitOr, 3},
                                                                 {"&&", Operator::kAnd, 2},
                                                                 {"||", Operator::kOr, 1}});

// Assembles a statement from the grammar's actions. The grammar never backtracks over an action.
class Assembler {
 public:
  Assembler(const SourceFile& file, const std::function<void(const Statement&)>& consume)
      : file_(file), consume_(consume) {}

  Statement statement;

  [[noreturn]] void expected(std::string_view what, std::string_view here) const {
    const Place place = file_.place_of(here.data() - file_.text().data());
    std::string_view rest = file_.line(place.line);
    rest.remove_prefix(std::min<std::size_t>(place.column - 1, rest.size()));
    rest = rest.substr(0, std::min<std::size_t>(rest.find_first_of(" \t"), 40));
    const bool printable = std::ranges::all_of(rest, [](char letter) { return letter >= ' ' && letter <= '~'; });
    const std::string found = printable ? fmt::format("'{}'", rest) : "a character that is not ASCII text";
    throw InputError(place,
                     fmt::format("expected {}, but found {}", what, rest.empty() ? "the end of the line" : found));
  }

  void add_leaf(Expression::Kind kind, std::string_view text) { values_.push_back({kind, text}); }

  // A token that starts with a digit and is no number is a name, such as 128B.
  void add_number(std::string_view text) {
    if (const auto number = parse_integer(text)) return values_.push_back({Expression::Kind::kNumber, text, *number});
    if ((text.back() != 'B' && text.back() != 'b') || text.find('.') != std::string_view::npos)
      fail_at(file_, text, fmt::format("'{}' is not a whole number that fits 64 bits", text));
    add_leaf(Expression::Kind::kName, text);
  }

  // Starts a construct whose parts are the values pushed until close().
  void open(std::string_view text) {
    if (marks_.size() > kDeepestExpression) too_deep(text);
    marks_.push_back({text, values_.size(), operators_.size()});
  }
  void close(Expression::Kind kind, Operator op = Operator::kConstant, std::size_t earlier_parts = 0) {
    const Mark mark = marks_.back();
    marks_.pop_back();
    combine(kind, op, values_.size() - mark.values + earlier_parts,
            earlier_parts == 0 ? mark.text : std::string_view{});
  }
  void close_unary() {
    const char symbol = marks_.back().text.front();
    if (symbol == '+') return marks_.pop_back();
    const Operator logical = symbol == '!' ? Operator::kNot : Operator::kComplement;
    close(Expression::Kind::kOperator, symbol == '-' ? Operator::kNegate : logical);
  }

  void add_binary(std::string_view symbol) {
    const BinaryOperator& binary = *std::ranges::find(kBinaryOperators, symbol, &BinaryOperator::symbol);
    reduce(binary.precedence);
    operators_.push_back(&binary);
  }
  void close_chain() {
    reduce(0);
    marks_.pop_back();
  }

  void take_argument() { statement.argument = pop(); }
  void add_key(std::string_view key) { statement.operands.push_back({key, {}}); }
  void take_operand() { statement.operands.back().value = pop(); }

  void finish(std::string_view text) {
    statement.text = text.substr(0, text.find_last_not_of(" \t") + 1);
    consume_(statement);
    statement.head = {};
    statement.argument.reset();
    statement.operands.clear();
    statement.opens_block = false;
  }

 private:
  struct Mark {
    std::string_view text;
    std::size_t values;
    std::size_t operators;
  };

  [[noreturn]] void too_deep(std::string_view at) const {
    fail_at(file_, at,
            fmt::format("the expression is nested more than {} deep; split it with `let`", kDeepestExpression));
  }

  Expression pop() {
    Expression top = std::move(values_.back());
    values_.pop_back();
    return top;
  }

  void combine(Expression::Kind kind, Operator op, std::size_t count, std::string_view text) {
    Expression whole{kind, text, 0, op};
    const auto first = values_.end() - static_cast<std::ptrdiff_t>(count);
    whole.parts.assign(std::move_iterator(first), std::move_iterator(values_.end()));
    values_.erase(first, values_.end());
    if (text.data() == nullptr) whole.text = whole.parts.front().text;
    for (const Expression& part : whole.parts) whole.depth = std::max(whole.depth, part.depth + 1);
    if (whole.depth > kDeepestExpression) too_deep(whole.text);
    values_.push_back(std::move(whole));
  }

  void reduce(int precedence) {
    for (; operators_.size() > marks_.back().operators && operators_.back()->precedence >= precedence;
         operators_.pop_back()) {
      combine(Expression::Kind::kOperator, operators_.back()->op, 2, {});
    }
  }

  const SourceFile& file_;
  const std::function<void(const Statement&)>& consume_;
  std::vector<Expression> values_;
  std::vector<const BinaryOperator*> operators_;
  std::vector<Mark> marks_;
};

// A rule that calls `kAct(assembler, matched text)` when it has matched.
template <auto kAct, class... Rules>
struct On : pegtl::seq<Rules...> {
  static void act(Assembler& assembler, std::string_view text) { kAct(assembler, text); }
};

template <class Rule>
struct Action : pegtl::nothing<Rule> {};
template <class Rule>
requires requires { &Rule::act; }
struct Action<Rule> {
  template <class Input>
  static void apply(const Input& input, Assembler& assembler) {
    Rule::act(assembler, input.string_view());
  }
};

template <std::size_t kSize>
struct Literal {
  constexpr Literal(const char (&letters)[kSize]) { std::copy_n(letters, kSize, text); }
  char text[kSize]{};
};

using Kind = Expression::Kind;
using Text = std::string_view;

template <Literal kWhat>
void expected(Assembler& out, Text text) {
  out.expected(kWhat.text, text);
}
template <Literal kKey>
void fixed_key(Assembler& out, Text /*text*/) {
  out.add_key(kKey.text);
}
template <Kind kKind>
void leaf(Assembler& out, Text text) {
  out.add_leaf(kKind, text);
}
template <Kind kKind, Operator kOp = Operator::kConstant, std::size_t kEarlier = 0>
void close(Assembler& out, Text /*text*/) {
  out.close(kKind, kOp, kEarlier);
}
template <auto kMethod>
void with_text(Assembler& out, Text text) {
  (out.*kMethod)(text);
}
template <auto kMethod>
void call(Assembler& out, Text /*text*/) {
  (out.*kMethod)();
}
void set_head(Assembler& out, Text text) { out.statement.head = text; }
void open_block(Assembler& out, Text /*text*/) { out.statement.opens_block = true; }

namespace grammar {
using namespace pegtl;

struct Space : star<blank> {};
template <char... kLetters>
struct Symbol : seq<string<kLetters...>, Space> {};
template <class Rule, Literal kWhat>
struct Must : sor<Rule, On<expected<kWhat>>> {};
template <class... Rules>
using Open = On<with_text<&Assembler::open>, Rules...>;

struct KeyAhead : at<identifier, Space, one<'='>, not_at<one<'='>>> {};
struct Unit : seq<plus<blank>, not_at<KeyAhead>, one<'K', 'M', 'G', 'k', 'm', 'g'>, istring<'i', 'B'>,
                  not_at<identifier_other>> {};
struct Number : On<with_text<&Assembler::add_number>, digit, star<identifier_other>,
                   opt<one<'.'>, digit, star<identifier_other>>, opt<Unit>> {};
struct String
    : seq<one<'"'>, On<leaf<Kind::kText>, star<not_one<'"', '\r', '\n'>>>, Must<one<'"'>, "a closing quote">> {};

struct Comma : opt<Symbol<','>> {};
struct Value;
struct Needed : Must<Value, "a value"> {};
struct Items : opt<Value, star<Symbol<','>, Value>, Comma> {};
struct List : On<close<Kind::kList>, Open<Symbol<'['>>, Items, Must<one<']'>, "',' or ']'">> {};
struct Call : On<close<Kind::kCall>, at<identifier, Space, one<'('>>, Open<identifier>, Space, Symbol<'('>, Items,
                 Must<one<')'>, "',' or ')'">> {};
struct Group : seq<Symbol<'('>, Needed, Must<one<')'>, "')'">> {};
struct Primary
    : seq<sor<Number, Call, seq<not_at<KeyAhead>, On<leaf<Kind::kName>, identifier>>, List, Group, String>, Space> {};
struct Index : On<close<Kind::kIndex, Operator::kConstant, 1>, Open<Symbol<'['>>, Needed, Must<Symbol<']'>, "']'">> {};
struct Unary : sor<On<call<&Assembler::close_unary>, Open<one<'-', '+', '!', '~'>>, Space, Must<Unary, "a value">>,
                   seq<Primary, star<Index>>> {};
struct Binary : sor<two<'<'>, two<'>'>, two<'&'>, two<'|'>, seq<one<'<', '>', '=', '!'>, one<'='>>,
                    one<'*', '/', '%', '+', '-', '<', '>', '&', '^', '|'>> {};
struct Starts : at<not_at<KeyAhead>, sor<identifier_other, one<'-', '+', '!', '~', '(', '[', '"'>>> {};
struct Chain : On<call<&Assembler::close_chain>, Starts, Open<>, Unary,
                  star<On<with_text<&Assembler::add_binary>, Binary>, Space, Must<Unary, "a value">>> {};
struct Choice : On<close<Kind::kOperator, Operator::kConditional, 1>, Open<Symbol<'?'>>, Needed,
                   Must<Symbol<':'>, "':'">, Needed> {};
struct Value : seq<Chain, opt<Choice>> {};

struct OperandValue : On<call<&Assembler::take_operand>, Needed> {};
struct Pair : seq<KeyAhead, On<with_text<&Assembler::add_key>, identifier>, Space, Symbol<'='>, OperandValue> {};
struct Argument : On<call<&Assembler::take_argument>, Value> {};
template <class... Rules>
struct Head : seq<On<set_head, Rules...>, Space> {};
struct For : seq<Head<keyword<'f', 'o', 'r'>>,
                 On<call<&Assembler::take_argument>, Must<On<leaf<Kind::kName>, identifier>, "the loop's variable">>,
                 Space, Must<keyword<'i', 'n'>, "'in'">, Space, On<fixed_key<"from">>, OperandValue,
                 Must<Symbol<'.', '.'>, "'..'">, On<fixed_key<"to">>, OperandValue,
                 opt<On<fixed_key<"step">, keyword<'s', 't', 'e', 'p'>>, Space, opt<Symbol<'='>>, OperandValue>> {};
struct ElseIf : Head<keyword<'e', 'l', 's', 'e'>, plus<blank>, keyword<'i', 'f'>> {};
struct Plain : seq<sor<ElseIf, Head<identifier, star<one<'.'>, plus<identifier_other>>>>, opt<Argument, Comma>,
                   star<Pair, Comma>> {};
struct Comment : seq<one<'#'>, star<not_one<'\n'>>> {};
struct End : at<sor<one<'\n', '}', '#'>, string<'\r', '\n'>, eof>> {};
struct Ending : sor<On<open_block, one<'{'>>, Must<End, "an operator, `key=value` or the end of the line">> {};
struct Sentence : On<with_text<&Assembler::finish>, sor<On<set_head, one<'}'>>, seq<sor<Pair, For, Plain>, Ending>>> {};
struct File : seq<star<sor<plus<one<' ', '\t', '\r', '\n'>>, Comment, Sentence>>, Must<eof, "a statement">> {};

}  // namespace grammar
}  // namespace

void fail_at(const SourceFile& file, std::string_view token, const std::string& cause) {
  throw InputError(file.place_of(token.data() - file.text().data()), cause);
}

void parse(const SourceFile& file, const std::function<void(const Statement&)>& consume) {
  pegtl::memory_input<pegtl::tracking_mode::lazy> input(file.text(), file.name());
  Assembler assembler(file, consume);
  pegtl::parse<grammar::File, Action>(input, assembler);
}

}  // namespace tmasim::trace
