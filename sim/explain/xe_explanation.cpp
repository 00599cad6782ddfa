// A 2D block message: whether it is legal, its register image, and what each lane sees.
#include <fmt/core.h>

#include "models/xe/gpu.h"
#include "models/xe/tile_lowering.h"
#include "sim/explain/intel_subjects.h"

namespace tmasim::explain {
namespace {

constexpr std::string_view kForm =
    "dtype= block= [count=] [mode=] [coords=] [base=] [width=] [height=] [pitch=] [src=] [dst=] [l1=] [l3=]";
constexpr std::int64_t kColumns = 16;
constexpr std::int64_t kLargest = std::int64_t{1} << 40;

std::vector<std::int64_t> pair_of(trace::Operands& operands, std::string_view key) {
  if (operands.find(key) == nullptr && key == "coords") return {0, 0};
  auto values = operands.scope.constants(operands.at(key));
  if (values.size() != 2) operands.fail(fmt::format("{} takes 2 values, not {}", key, values.size()));
  return values;
}

// Unless the user says otherwise, the surface is large enough to hold the blocks.
xe::BlockMessage read_message(LoneStatement& asked) {
  constexpr Bytes kRoomy = kMiB;
  asked.drop_buffer_name("base");
  trace::Operands operands(asked.statement, kForm, asked.scope);
  const auto number = [&](std::string_view key, std::int64_t otherwise) {
    return operands.constant(key, -kLargest, kLargest, otherwise);
  };
  const auto size = pair_of(operands, "block");
  const auto at = pair_of(operands, "coords");
  const Bytes width = number("width", number("pitch", kRoomy));
  return {{asked.statement.head == "xe.store2d" ? xe::Transfer::kStore : xe::Transfer::kLoad},
          {number("base", 0), width, number("height", kRoomy), number("pitch", round_up(width, 16))},
          {bytes_of(operands.choice<ElementType>("dtype")), size[0], size[1], number("count", 1),
           operands.choice<xe::BlockMode>("mode", xe::BlockMode::kPlain)},
          at[0],
          at[1]};
}

Picture empty_picture(std::string title, std::string corner, std::int64_t step) {
  Picture picture{std::move(title), std::move(corner)};
  for (std::int64_t column = 0; column < kColumns; ++column) picture.columns.push_back(std::to_string(column * step));
  return picture;
}

Cell& cell_at(Picture& picture, std::int64_t row, std::int64_t column) {
  while (std::ssize(picture.rows) <= row)
    picture.rows.push_back({std::to_string(picture.rows.size()), std::vector<Cell>(picture.columns.size())});
  return picture.rows[row].cells[column];
}

std::vector<Picture> draw(const xe::BlockMessage& message, std::int64_t lines) {
  const xe::BlockShape& shape = message.shape;
  const Bytes element = shape.element_bytes;
  const xe::RegisterImage image(shape);
  const xe::Clip part = xe::clip(message);
  Picture registers = empty_picture("Register image", "byte", element);
  registers.columns.resize(std::min(kColumns, xe::kRegisterBytes / element));
  const auto columns = std::ssize(registers.columns);
  Picture lanes = empty_picture("Lane view: each lane's items", "lane", 1);
  cell_at(registers, image.bytes() / element / columns - 1, 0);
  for (std::int64_t y = 0; y < shape.height; ++y) {
    for (std::int64_t x = 0; x < shape.width * shape.count; ++x) {
      const xe::BlockElement place{x / shape.width, y, x % shape.width};
      const Bytes offset = image.offset_of(place);
      const xe::LanePlace lane = image.lane_of(place);
      const bool inside = x >= part.first_column && x < part.first_column + part.columns && y >= part.first_row &&
                          y < part.first_row + part.box.rows;
      const Cell cell{inside ? Cell::Kind::kData : Cell::Kind::kFill, inside ? fmt::format("{},{}", y, x) : "0", y,
                      false,
                      fmt::format("row {}, column {}: byte {}, lane {}, item {}", y, x, offset, lane.lane, lane.item)};
      cell_at(registers, offset / element / columns, offset / element % columns) = cell;
      if (lane.byte == 0) cell_at(lanes, lane.item, lane.lane) = cell;
    }
  }
  for (std::int64_t row = 0; row < std::ssize(registers.rows); ++row) {
    const Bytes start = row * columns * element;
    registers.rows[row].label = fmt::format("r{}", start / xe::kRegisterBytes) +
                                (start % xe::kRegisterBytes == 0 ? "" : fmt::format("+{}", start % xe::kRegisterBytes));
  }
  registers.legend = {
      "y,x: the element in that row and column of the blocks; 0: outside the surface; an unused cell is padding"};
  if (xe::packed_rows(shape) > 1)
    lanes.legend = {fmt::format("an item is a word that packs {} rows, from the one shown", xe::packed_rows(shape))};
  shorten(registers, lines);
  shorten(lanes, lines);
  return {registers, lanes};
}

}  // namespace

Explanation explain_xe_block(LoneStatement& asked, const Chip& chip, const Question& question) {
  const xe::BlockRules& rules = chip_as<xe::Gpu>(chip, asked, "pvc").core.blocks;
  const xe::BlockMessage message = read_message(asked);
  const xe::BlockShape& shape = message.shape;
  try {
    xe::check_shape(message.transfer, shape, rules);
    xe::check_surface(LoneStatement::kernel(), message.surface, shape.element_bytes);
    if (message.surface.width < xe::kNarrowestSurface) throw Fault(xe::narrow_surface(message.surface.width));
    xe::check_position(message.x, message.y, shape.element_bytes);
  } catch (const Fault& fault) {
    return refusal(fault);
  }
  const xe::RegisterImage image(shape);
  const xe::Clip part = xe::clip(message);
  const Section facts{
      "The message",
      {{"moves",
        fmt::format("{} bytes, {} of them on the surface", xe::slice_bytes(shape), part.box.rows * part.box.row_bytes)},
       {"registers", fmt::format("{} of {} bytes", image.bytes() / xe::kRegisterBytes, xe::kRegisterBytes)},
       {"padding", fmt::format("{} bytes", image.bytes() - xe::slice_bytes(shape))}}};
  return {true, fmt::format("Legal on {}.", chip.name), {facts}, draw(message, question.lines)};
}

}  // namespace tmasim::explain
