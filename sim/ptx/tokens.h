// Splits PTX into tokens, one ahead of the parser.
#pragma once

#include <string>

#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kWord, kDirective, kNumber, kString, kPunctuation };
  Kind kind = Kind::kEnd;
  std::string_view text{};
  std::size_t at = 0;
};

// Every method may throw InputError.
class Tokens {
 public:
  explicit Tokens(const SourceFile& source) : source_(source) { take(); }

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool next_is(Token::Kind kind) const { return next_.kind == kind; }
  Token take();
  bool accept(std::string_view text);
  Token expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);

  // An integer or floating-point literal.
  Operand literal();
  std::int64_t count(std::string_view what, std::int64_t most);

  [[noreturn]] void fail(std::size_t at, const std::string& cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  const SourceFile& source_;
  Token next_;
};

}  // namespace tmasim::ptx
