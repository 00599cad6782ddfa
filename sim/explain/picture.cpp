#include "sim/explain/picture.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace tmasim::explain {
namespace {

struct Colour {
  int terminal;  // of xterm's 256
  std::string_view svg;
};
constexpr auto kGroupColours = std::to_array<Colour>({{217, "#f6b3ae"},
                                                      {223, "#fbd3a2"},
                                                      {229, "#f5efa0"},
                                                      {157, "#b9e6ae"},
                                                      {159, "#a5e3e0"},
                                                      {153, "#aecdf5"},
                                                      {183, "#cdbcf2"},
                                                      {225, "#f3c4e6"}});

Colour colour_of(const Cell& cell) {
  if (cell.kind == Cell::Kind::kUnused) return {255, "#ffffff"};
  if (cell.kind == Cell::Kind::kFill) return {250, "#d5d8dc"};
  return kGroupColours[static_cast<std::size_t>(cell.group) % kGroupColours.size()];
}

std::string label_of(const Cell& cell) {
  if (cell.kind == Cell::Kind::kUnused && cell.text.empty()) return ".";
  return cell.kind == Cell::Kind::kPartFill ? cell.text + '~' : cell.text;
}

// In characters.
struct Widths {
  std::size_t label = 0;
  std::size_t cell = 0;
  std::size_t columns = 0;

  explicit Widths(const Picture& picture) : label(picture.corner.size()), columns(picture.columns.size()) {
    for (const std::string& column : picture.columns) cell = std::max(cell, column.size());
    for (const PictureRow& row : picture.rows) {
      label = std::max(label, row.label.size());
      columns = std::max(columns, row.cells.size());
      for (const Cell& each : row.cells) cell = std::max(cell, label_of(each).size());
    }
  }
};

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool special = letter == '<' || letter == '>' || letter == '&';
    result += special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

class SvgPage {
 public:
  void add(const Picture& picture) {
    const Widths widths(picture);
    const int left = kMargin + pixels(widths.label) + kLetter;
    const int cell_width = pixels(widths.cell) + 2 * kLetter;
    add_line(picture.title, R"( font-weight="bold")");
    add_text(left - kLetter, picture.corner, kLabelStyle);
    for (int column = 0; column < std::ssize(picture.columns); ++column)
      add_text(left + column * cell_width + cell_width / 2, picture.columns[column], R"( fill="#57606a")");
    for (const PictureRow& row : picture.rows) {
      top_ += kRowHeight;
      add_text(left - kLetter, row.label, kLabelStyle);
      for (int column = 0; column < std::ssize(row.cells); ++column)
        add_cell(row.cells[column], left + column * cell_width, cell_width);
    }
    width_ = std::max(width_, left + static_cast<int>(widths.columns) * cell_width);
    top_ += kRowHeight + kLetter;
    for (const std::string& line : picture.legend) add_line(line, R"( fill="#57606a")");
    top_ += kMargin;
  }

  [[nodiscard]] std::string finish() const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" )"
                       R"(text-anchor="middle" fill="#1f2328">)"
                       "\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n{2}</svg>\n",
                       width_ + kMargin, top_, body_);
  }

 private:
  static constexpr int kLetter = 8;
  static constexpr int kRowHeight = 22;
  static constexpr int kMargin = 14;
  static constexpr std::string_view kLabelStyle = R"( text-anchor="end" fill="#57606a")";

  static int pixels(std::size_t letters) { return static_cast<int>(letters) * kLetter; }

  void add_text(int x, std::string_view text, std::string_view style) {
    body_ += fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", x, top_ + 15, style, escaped(text));
  }

  void add_line(std::string_view text, std::string_view style) {
    add_text(kMargin, text, fmt::format(R"( text-anchor="start"{})", style));
    width_ = std::max(width_, kMargin + pixels(text.size()));
    top_ += kRowHeight;
  }

  void add_cell(const Cell& cell, int x, int width) {
    std::string_view outline = cell.kind == Cell::Kind::kUnused ? R"( stroke="#e1e4e8")" : "";
    if (cell.marked) outline = R"( stroke="#1f2328" stroke-width="1.5")";
    body_ += cell.detail.empty() ? "<g>" : fmt::format("<g><title>{}</title>", escaped(cell.detail));
    body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="3" fill="{}"{}/>)", x + 1, top_ + 1,
                         width - 2, kRowHeight - 2, colour_of(cell).svg, outline);
    add_text(x + width / 2, label_of(cell), cell.marked ? R"( font-weight="bold")" : "");
    body_ += "</g>";
  }

  std::string body_;
  int top_ = kMargin;
  int width_ = 0;
};

}  // namespace

std::string render_terminal(const Picture& picture, bool colour) {
  const Widths widths(picture);
  std::string text = picture.title + '\n';
  const auto add_line = [&](std::string_view label, const std::string& rest) {
    const std::string line = fmt::format("  {:>{}} {}", label, widths.label, rest);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  std::string heading;
  for (const std::string& column : picture.columns) heading += fmt::format(" {:{}} ", column, widths.cell);
  add_line(picture.corner, heading);
  for (const PictureRow& row : picture.rows) {
    std::string line;
    for (const Cell& cell : row.cells) {
      const std::string label = cell.marked ? fmt::format("[{:{}}]", label_of(cell), widths.cell)
                                            : fmt::format(" {:{}} ", label_of(cell), widths.cell);
      line += colour && cell.kind != Cell::Kind::kUnused
                  ? fmt::format("\033[38;5;16;48;5;{}m{}\033[0m", colour_of(cell).terminal, label)
                  : label;
    }
    add_line(row.label, line);
  }
  for (const std::string& line : picture.legend) text += "  " + line + '\n';
  return text;
}

std::string render_svg(std::span<const Picture> pictures) {
  SvgPage page;
  for (const Picture& picture : pictures) page.add(picture);
  return page.finish();
}

}  // namespace tmasim::explain
