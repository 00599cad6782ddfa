// A grid of labelled cells, which is drawn in the terminal or as SVG. It knows nothing of what the cells stand for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tmasim::explain {

struct Cell {
  enum class Kind : std::uint8_t { kUnused, kData, kFill, kPartFill };
  Kind kind = Kind::kUnused;
  std::string text{};      // a few ASCII characters
  std::int64_t group = 0;  // data of one group shares a colour; there are eight
  bool marked = false;
  std::string detail{};  // the SVG's tooltip
};

struct PictureRow {
  std::string label;
  std::vector<Cell> cells{};  // none, where rows are left out
};

struct Picture {
  std::string title;
  std::string corner{};  // what the column labels count
  std::vector<std::string> columns{};
  std::vector<PictureRow> rows{};
  std::vector<std::string> legend{};
};

// `colour` adds ANSI escapes. Without them, the text alone says everything but the group.
std::string render_terminal(const Picture& picture, bool colour);
// One document, with the pictures one below another.
std::string render_svg(std::span<const Picture> pictures);

}  // namespace tmasim::explain
