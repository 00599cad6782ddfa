// MessageUnit's 2D block messages, and the tiles that are lowered to them.
#include <fmt/core.h>

#include "models/intel/rules.h"
#include "models/xe/message_unit.h"

namespace tmasim::xe {
namespace {

constexpr Bytes kLargestImage = 2 * kKiB;

void zero(ByteBlock& block, Bytes offset, Bytes size) {
  std::fill_n(block.data() + offset, size, std::byte{0});
  block.set_known(offset, size, true);
}

// Calls visit(column, image offset, bytes) for the runs of row `y` that are contiguous in the image too.
template <class Visit>
void for_each_run(const BlockShape& shape, const RegisterImage& image, std::int64_t y, std::int64_t first,
                  std::int64_t columns, Visit&& visit) {
  for (std::int64_t column = first; column < first + columns;) {
    const std::int64_t x = column % shape.width;
    const std::int64_t run = shape.mode == BlockMode::kPlain ? std::min(shape.width - x, first + columns - column) : 1;
    visit(column, image.offset_of({column / shape.width, y, x}), run * shape.element_bytes);
    column += run;
  }
}

Direction direction_of(Transfer transfer) {
  if (transfer == Transfer::kLoad) return Direction::kLoad;
  return transfer == Transfer::kStore ? Direction::kStore : Direction::kPrefetch;
}

}  // namespace

void MessageUnit::load_block(const BlockMessage& message, const Clip& part, const Buffer* buffer, ByteBlock& image,
                             Bytes offset) {
  const BlockShape& shape = message.shape;
  const RegisterImage layout(shape);
  const bool leaves_rest = layout.block_bytes() < kRegisterBytes && config_.blocks.zeroes_short_blocks == 0;
  for (std::int64_t block = 0; block < shape.count; ++block) {
    zero(image, offset + block * layout.block_stride(), leaves_rest ? layout.block_bytes() : layout.block_stride());
  }
  for (std::int64_t row = 0; row < part.box.rows; ++row) {
    context_.read(*buffer, part.box.address + row * part.box.stride, part.box.row_bytes, context_.run.row, 0);
    for_each_run(shape, layout, part.first_row + row, part.first_column, part.columns,
                 [&](std::int64_t column, Bytes at, Bytes size) {
                   image.copy_from(offset + at, context_.run.row, (column - part.first_column) * shape.element_bytes,
                                   size);
                 });
  }
}

// `image` is null if no bytes move.
MessageTime MessageUnit::send_block(const BlockMessage& message, CacheHints hints, ByteBlock* image, Bytes offset) {
  const Clip part = clip(message);
  const GlobalBox& box = part.box;
  const Buffer* buffer = nullptr;
  if (!part.empty()) {
    buffer = &context_.kernel().require_inside(Space::kGlobal, message.surface.base, box.address, box.end());
    if (message.transfer != Transfer::kPrefetch) {
      context_.announce(*buffer, box, message.transfer == Transfer::kStore ? AccessKind::kWrite : AccessKind::kRead);
    }
  }
  if (message.transfer == Transfer::kLoad && context_.run.moves_bytes)
    load_block(message, part, buffer, *image, offset);
  const RegisterImage layout(message.shape);
  for (std::int64_t row = 0; row < box.rows; ++row) {
    const GlobalAddress address = box.address + row * box.stride;
    if (message.transfer == Transfer::kStore) {
      context_.write(*buffer, address, box.row_bytes, *image,
                     offset + layout.offset_of({0, part.first_row + row, part.first_column}));
    }
    for (LineNumber line = line_of(address); line <= line_of(address + box.row_bytes - 1); ++line)
      context_.run.lines.push_back(line);
  }
  const auto requests = std::ssize(context_.run.lines);
  const MessageTime time = send(Space::kGlobal, message.transfer, hints);
  context_.announce_copy(direction_of(message.transfer), slice_bytes(message.shape), requests,
                         step_.end - config_.message_issue, time.ready, time.latency);
  return time;
}

void MessageUnit::check_width(Bytes width) {
  if (width < kNarrowestSurface) context_.warn(rules::kIllegalSurface, [&] { return narrow_surface(width); });
}

void MessageUnit::forget_skipped(const Message& message, Bytes size) const {
  const bool skipped = message.transfer == Transfer::kLoad && !context_.run.moves_bytes;
  if (skipped && message.registers.held == nullptr) registers_.bytes->set_known(registers_.offset, size, false);
}

void MessageUnit::prepare(const BlockMessage& message) {
  check_surface(context_.kernel(), message.surface, message.shape.element_bytes);
  check_shape(message.transfer, message.shape, config_.blocks);
  check_position(message.x, message.y, message.shape.element_bytes);
  registers_ = registers_of(message, RegisterImage(message.shape).bytes());
}

void MessageUnit::run(const BlockMessage& message) {
  check_width(message.surface.width);
  forget_skipped(message, RegisterImage(message.shape).bytes());
  release(registers_, message.transfer,
          send_block(message, hints_for(message, Space::kGlobal), registers_.bytes, registers_.offset));
}

MessageTime MessageUnit::send_piece(const TileCopy& tile, BlockMessage message, const TilePiece& piece,
                                    CacheHints hints, const RegisterSpan& slice) {
  message.shape = piece.shape;
  message.x += piece.x;
  message.y += piece.y;
  const RegisterImage layout(piece.shape);
  ByteBlock& image = context_.run.image;
  const auto for_each_dense_run = [&](auto&& copy) {
    if (!context_.run.moves_bytes) return;
    for (std::int64_t y = 0; y < piece.shape.height; ++y) {
      for_each_run(piece.shape, layout, y, 0, piece.shape.width * piece.shape.count,
                   [&](std::int64_t column, Bytes at, Bytes size) {
                     copy(slice.offset + dense_offset(tile.slice, piece.y + y, piece.x + column), at, size);
                   });
    }
  };
  if (tile.transfer == Transfer::kStore) {
    for_each_dense_run([&](Bytes dense, Bytes at, Bytes size) { image.copy_from(at, *slice.bytes, dense, size); });
  }
  const MessageTime time = send_block(message, hints, &image, 0);
  if (tile.transfer == Transfer::kLoad) {
    for_each_dense_run([&](Bytes dense, Bytes at, Bytes size) { slice.bytes->copy_from(dense, image, at, size); });
  }
  return time;
}

void MessageUnit::advise(const TileCopy& tile, const TilePieces& pieces) {
  if (pieces.size() == 1) return;
  context_.warn(rules::kSplitTile, [&] {
    const std::string each = slice_count(tile) > 1 ? fmt::format(" for each of its {} slices", slice_count(tile)) : "";
    return Finding{
        .message = fmt::format("the tile is split into {} messages{}: {} (width x height)", pieces.size(), each,
                               describe_split(pieces)),
        .help = "one message cannot move it: " + shape_problem(tile.transfer, tile.slice, config_.blocks).value()};
  });
}

void MessageUnit::prepare(const TileCopy& tile) {
  check_tile(context_.kernel(), tile, config_.blocks);
  registers_ = registers_of(tile, slice_bytes(tile.slice) * slice_count(tile));
}

void MessageUnit::run(const TileCopy& tile) {
  const Bytes size = slice_bytes(tile.slice);
  check_width(tile.dims[0] * tile.slice.element_bytes);
  const TilePieces pieces = split_slice(tile.transfer, tile.slice, config_.blocks);
  advise(tile, pieces);
  const CacheHints hints = hints_for(tile, Space::kGlobal);
  forget_skipped(tile, size * slice_count(tile));
  if (context_.run.image.size() == 0) context_.run.image = ByteBlock(kLargestImage);
  MessageTime last{step_.end, step_.end};
  for (std::int64_t index = 0; index < slice_count(tile); ++index) {
    const RegisterSpan slice{registers_.bytes, registers_.offset + index * size};
    const std::optional<BlockMessage> message = slice_message(tile, index);
    if (!message) {
      if (tile.transfer == Transfer::kLoad && context_.run.moves_bytes) zero(*slice.bytes, slice.offset, size);
      continue;
    }
    if (const std::int64_t shift = message->x - tile.coordinates[0]; shift > 0 && tile.coordinates[0] < 0) {
      context_.warn(rules::kUnguardedLeftEdge, [&] {
        return Finding{
            .message = fmt::format("the base is moved back by {} bytes to align it, so that many bytes left of "
                                   "column 0 count as inside the tensor",
                                   shift * tile.slice.element_bytes),
            .help = "make the base and the outer strides multiples of 64 bytes, or keep x from going negative"};
      });
    }
    for (const TilePiece& piece : pieces) {
      const MessageTime time = send_piece(tile, *message, piece, hints, slice);
      last = {time.sent, std::max(last.ready, time.ready)};
    }
  }
  release(registers_, tile.transfer, last);
}

}  // namespace tmasim::xe
