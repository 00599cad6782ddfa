#include "sim/explain/tile_picture.h"

#include <fmt/core.h>
#include <utility>

#include "models/memory/request_batch.h"

namespace tmasim::explain {
namespace {

constexpr Bytes kBankBytes = 4;

Bytes choose_cell(const TensorMap& map, const Question& question) {
  const Bytes most = map.swizzle == Swizzle::k128BAtom32BFlip8B ? 8 : SharedTile::kChunkBytes;
  const Bytes least = is_padded(map.type) ? most : std::max(bytes_of(map.type), 1);
  const Bytes cell = question.cell_bytes.value_or(most);
  if (cell < least || cell > most || !std::has_single_bit(static_cast<std::uint64_t>(cell)))
    throw InputError(fmt::format("--cell is {}, but must be a power of two from {} to {}", cell, least, most));
  return cell;
}

std::string range_text(std::int64_t first, std::int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

class TilePainter {
 public:
  TilePainter(const TensorMap& map, const nvidia::CopyLayout& layout, const std::set<std::int64_t>& marked, Bytes cell)
      : map_(map), layout_(layout), tile_(layout.tile), marked_(marked), cell_(cell) {}

  [[nodiscard]] Picture paint(std::int64_t lines) const {
    Picture picture{
        fmt::format("Shared memory after the load ({}, swizzle {})", name_of(map_.type), name_of(map_.swizzle)),
        "bank"};
    for (Bytes at = 0; at < kLineBytes; at += cell_)
      picture.columns.push_back(range_text(at / kBankBytes, (at + cell_ - 1) / kBankBytes));
    add_rows(picture, lines);
    add_legend(picture);
    return picture;
  }

 private:
  [[nodiscard]] Cell cell_at(std::int64_t address) const {
    if (!tile_.contains(address)) return {};
    const Bytes within = swizzled(tile_.swizzle, address) - tile_.offset;
    const std::int64_t row = within / tile_.pitch;
    const Bytes shared_column = within % tile_.pitch;
    const auto in_global = [&](Bytes shared) { return shared * layout_.row_bytes / tile_.row_bytes; };
    const Bytes begin = in_global(shared_column);
    const Bytes end = in_global(shared_column + cell_);
    const nvidia::RowRun& run = *std::prev(std::ranges::upper_bound(layout_.runs, row, {}, &nvidia::RowRun::first_row));
    const Bytes inside = std::min(end, run.lead + run.inside) - std::max(begin, run.lead);
    const std::string elements = range_text(begin * 8 / bits_of(map_.type), end * 8 / bits_of(map_.type) - 1);
    const auto next_mark = marked_.lower_bound(address);
    Cell cell{Cell::Kind::kFill, std::string(name_of(map_.oob_fill)), shared_column / SharedTile::kChunkBytes,
              next_mark != marked_.end() && *next_mark < address + cell_,
              fmt::format("row {}, elements {}: ", row, elements)};
    if (inside <= 0) {
      cell.detail += "outside the tensor";
      return cell;
    }
    cell.kind = inside == end - begin ? Cell::Kind::kData : Cell::Kind::kPartFill;
    cell.text = fmt::format("{}:{}", row, elements);
    cell.detail += fmt::format("{} bytes from base + {}", inside,
                               run.address - map_.base + (row - run.first_row) * run.stride + begin - run.lead);
    return cell;
  }

  // After the first lines, only those are drawn where fill begins or ends, or that are marked.
  void add_rows(Picture& picture, std::int64_t lines) const {
    std::int64_t spare = lines;
    std::int64_t left_out = 0;
    const auto close_gap = [&] {
      if (left_out > 0) picture.rows.push_back({fmt::format("{} more", std::exchange(left_out, 0))});
    };
    std::multiset<Cell::Kind> above;
    for (std::int64_t line = tile_.lower_bound(); line < tile_.upper_bound(); line += kLineBytes) {
      PictureRow row{fmt::format("+{}", line - tile_.offset)};
      std::multiset<Cell::Kind> kinds;
      for (Bytes at = 0; at < kLineBytes; at += cell_) kinds.insert(row.cells.emplace_back(cell_at(line + at)).kind);
      const bool notable = kinds != above || std::ranges::any_of(row.cells, &Cell::marked);
      above = std::move(kinds);
      if (line - tile_.lower_bound() < lines * kLineBytes || (notable && spare-- > 0)) {
        close_gap();
        picture.rows.push_back(std::move(row));
      } else {
        ++left_out;
      }
    }
    close_gap();
  }

  void add_legend(Picture& picture) const {
    std::set<Cell::Kind> kinds;
    for (const PictureRow& row : picture.rows) {
      for (const Cell& cell : row.cells) kinds.insert(cell.kind);
    }
    const auto add = [&](bool needed, std::string text) {
      if (needed) picture.legend.push_back(std::move(text));
    };
    add(true, fmt::format("A cell is {} bytes, labelled {}:elements of the box.", cell_,
                          map_.mode == MapMode::kTiled ? "row" : "pixel"));
    add(kinds.contains(Cell::Kind::kFill), fmt::format("{} is the fill outside the tensor.", name_of(map_.oob_fill)));
    add(kinds.contains(Cell::Kind::kPartFill), "~ marks a cell in which the tensor ends and fill begins.");
    add(kinds.contains(Cell::Kind::kUnused), ". is left as it was.");
    add(!marked_.empty(), "The framed cells are those that the first access touches.");
  }

  const TensorMap& map_;
  const nvidia::CopyLayout& layout_;
  const SharedTile& tile_;
  const std::set<std::int64_t>& marked_;
  Bytes cell_;
};

}  // namespace

Picture draw_tile(const TensorMap& map, const nvidia::CopyLayout& layout, const std::set<std::int64_t>& marked,
                  const Question& question) {
  return TilePainter(map, layout, marked, choose_cell(map, question)).paint(question.lines);
}

}  // namespace tmasim::explain
