#include "sim/report/finding_text.h"

#include <fmt/core.h>

namespace tmasim {
namespace {

constexpr std::size_t kLongestSourceLine = 200;
constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kCyan = "1;36";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// A user's text must not steer the terminal. One byte stays one byte, so that columns hold.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return result;
}

std::size_t width_of(std::string_view text) { return text.size() - std::ranges::count_if(text, continues_character); }

// The part of a long line that starts at `from`, cut between characters.
std::string excerpt(std::string_view line, std::size_t from) {
  std::size_t end = std::min(line.size(), from + kLongestSourceLine);
  while (end < line.size() && continues_character(line[end])) ++end;
  return printable(line.substr(from, end - from)) + (end < line.size() ? " ..." : "");
}

// Such as "CTA 3, warp producer, k = 2".
std::string execution_of(const ReportedLabel& label) {
  if (label.cta == Origin::kNoCta) return {};
  std::string text = fmt::format("CTA {}", label.cta);
  if (!label.warp.empty()) text += (label.warp.starts_with("warp") ? ", " : ", warp ") + label.warp;
  for (const auto& [name, value] : label.loops) text += fmt::format(", {} = {}", name, value);
  return text;
}

class FindingWriter {
 public:
  explicit FindingWriter(bool colour) : colour_(colour) {}

  void write(const ReportedFinding& finding) {
    const std::string_view style = finding.severity == Severity::kError ? kRed : kYellow;
    if (!finding.labels.empty()) text += styled(kBold, to_string(finding.labels[0].place) + ':') + ' ';
    text += fmt::format("{} {} [{}]\n", styled(style, fmt::format("{}:", name_of(finding.severity))),
                        styled(kBold, finding.message), finding.rule);
    for (const ReportedLabel& label : finding.labels) write(label, &label == finding.labels.data() ? style : kCyan);
    if (!finding.help.empty()) remark("help", finding.help);
    const std::string repeats = finding.count > 1 ? fmt::format("seen {} times; ", finding.count) : "";
    remark("note", fmt::format("{}basis: {}", repeats, name_of(finding.basis)));
    text += '\n';
  }

  std::string text;

 private:
  [[nodiscard]] std::string styled(std::string_view style, std::string_view words) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, printable(words)) : printable(words);
  }

  void remark(std::string_view kind, std::string_view words) {
    text += fmt::format("      = {}: {}\n", styled(kBold, kind), printable(words));
  }

  void write(const ReportedLabel& label, std::string_view style) {
    if (label.place.line == 0) return;
    const std::string_view line = label.source;
    const std::size_t column = std::min<std::size_t>(std::max(label.place.column, 1) - 1, line.size());
    const std::size_t from = column > kLongestSourceLine / 2 ? column : 0;
    const std::size_t length = std::min<std::size_t>(label.length, kLongestSourceLine - (column - from));
    std::string pointer(width_of(line.substr(from, column - from)), ' ');
    pointer += '^' + std::string(std::max<std::size_t>(width_of(line.substr(column, length)), 1) - 1, '~');
    text += fmt::format("{:5} | {}\n      | {}\n", label.place.line, excerpt(line, from), styled(style, pointer));

    const std::string execution = execution_of(label);
    const std::string role = label.text.empty() || execution.empty() ? label.text + execution
                                                                     : fmt::format("{} ({})", label.text, execution);
    if (!role.empty()) text += fmt::format("      | {}{}\n", pointer.substr(0, pointer.find('^')), styled(style, role));
    if (label.user_place.line > 0) {
      const std::string_view user = label.user_source;
      const std::string shown = excerpt(user, std::min(user.find_first_not_of(" \t"), user.size()));
      remark("from", to_string(label.user_place) + (shown.empty() ? "" : ": " + shown));
    }
  }

  bool colour_;
};

}  // namespace

std::string render_findings(std::span<const ReportedFinding> findings, bool colour) {
  FindingWriter writer(colour);
  for (const ReportedFinding& finding : findings) writer.write(finding);
  return std::move(writer.text);
}

}  // namespace tmasim
