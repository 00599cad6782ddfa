#include "sim/explain/explain.h"

#include <fmt/core.h>

#include "sim/explain/cutlass_dump.h"
#include "sim/explain/map_explanation.h"
#include "sim/explain/subject.h"

namespace tmasim::explain {
namespace {

constexpr std::int64_t kMostLines = 4096;
constexpr std::string_view kSpace = " \t\r\n";

// After any byte-order mark, white space and comments.
std::size_t first_word(std::string_view text) {
  std::size_t at = text.find_first_not_of(kSpace, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  while (at < text.size() && text[at] == '#') at = text.find_first_not_of(kSpace, text.find('\n', at));
  return at;
}

bool starts_with_key(std::string_view text) {
  const std::size_t start = first_word(text);
  const std::size_t after_word = text.find_first_not_of(kSpace, text.find_first_of(" \t\r\n=", start));
  return after_word != std::string_view::npos && text[after_word] == '=';
}

const Subject& find_subject(const LoneStatement& asked) {
  std::vector<std::string_view> known;
  for (const auto family : {nvidia_subjects(), intel_subjects()}) {
    for (const Subject& subject : family) {
      if (subject.name == asked.statement.head) return subject;
      known.push_back(subject.name);
    }
  }
  asked.scope.fail(asked.statement.text, fmt::format("'{}' is nothing that can be explained; {}", asked.statement.head,
                                                     suggest_name(known, asked.statement.head)));
}

Config load_machine(const Question& question, std::string_view usual) {
  ConfigSource source = question.config;
  if (source.name.empty()) source.name = usual;
  return load_config(source);
}

Explanation explain_dump(const Question& question) {
  const CutlassDump dump = read_cutlass_dump({question.name, question.text});
  Explanation explanation = explain_map(dump.map, {}, *load_machine(question, ConfigSource{}.name).chip, question);
  if (!dump.notes.empty()) explanation.sections.insert(explanation.sections.begin(), {"The dump", dump.notes});
  return explanation;
}

Explanation explain_statement(const std::string& text, const Question& question) {
  LoneStatement asked(question.name, text);
  const Subject& subject = find_subject(asked);
  return subject.explain(asked, *load_machine(question, subject.machine).chip, question);
}

std::string indented(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter != '\n' && (result.empty() || result.back() == '\n')) result += "  ";
    result += letter;
  }
  return result.empty() || result.back() == '\n' ? result : result + '\n';
}

}  // namespace

LoneStatement::LoneStatement(std::string name, std::string text)
    : file(std::move(name), std::move(text)), scope(file, nodes, kNoKernel) {
  scope.declare_builtin("lane", {.node = nodes.leaf({.op = trace::Operator::kLane, .per_lane = true})});
  trace::parse(file, [&](const trace::Statement& next) {
    if (!statement.text.empty() || next.opens_block) scope.fail(next.text, "expected a single statement");
    statement = next;
  });
  if (statement.text.empty()) throw InputError({file.name()}, "there is nothing to explain");
}

void LoneStatement::supply(std::string_view key, trace::Expression value) {
  if (std::ranges::count(statement.operands, key, &trace::Operand::key) == 0)
    statement.operands.push_back({key, std::move(value)});
}

void LoneStatement::drop_buffer_name(std::string_view key) {
  for (trace::Operand& operand : statement.operands) {
    if (operand.key != key) continue;
    trace::Expression* first = &operand.value;
    while (first->kind == trace::Expression::Kind::kOperator) first = &first->parts.front();
    if (first->kind == trace::Expression::Kind::kName) *first = number(0);
  }
}

trace::Expression LoneStatement::number(std::int64_t value) const { return {.text = statement.text, .number = value}; }

Explanation explain(const Question& question) {
  if (question.lines < 1 || question.lines > kMostLines)
    throw InputError(fmt::format("--lines is {}, but must be from 1 to {}", question.lines, kMostLines));
  if (is_cutlass_dump(question.text)) return explain_dump(question);
  if (!starts_with_key(question.text)) return explain_statement(question.text, question);
  // A tensor map's first word was left out. Errors give columns of the user's own text.
  constexpr std::string_view kHead = "tensormap ";
  try {
    return explain_statement(std::string(question.text).insert(first_word(question.text), kHead), question);
  } catch (const InputError& error) {
    Place place = error.place;
    if (place.file == question.name) place.column = std::max(place.column - static_cast<int>(kHead.size()), 1);
    throw InputError(place, error.cause);
  }
}

std::string render_text(const Explanation& explanation, bool colour) {
  std::string text = colour ? fmt::format("\033[1;{}m{}\033[0m\n", explanation.legal ? 32 : 31, explanation.verdict)
                            : explanation.verdict + '\n';
  for (const Section& section : explanation.sections) {
    text += '\n' + section.title + '\n';
    for (const auto& [name, value] : section.facts) text += fmt::format("  {:15} {}\n", name, value);
    text += indented(section.text);
  }
  for (const Picture& picture : explanation.pictures) text += '\n' + render_terminal(picture, colour);
  return text;
}

}  // namespace tmasim::explain
