#include "models/amx/tile_unit.h"

#include <fmt/core.h>

#include "models/intel/rules.h"

namespace tmasim::amx {
namespace {

void clear_rows(ByteBlock& tile, std::int64_t first) {
  std::fill(tile.data() + first * kRowBytes, tile.data() + kTileBytes, std::byte{0});
  tile.set_known(first * kRowBytes, kTileBytes - first * kRowBytes, true);
}

}  // namespace

TileUnit::TileUnit(const CoreConfig& config, CoreTiming& timing, intel::ThreadContext& context)
    : config_(config), timing_(timing), context_(context), window_(config.window) {}

// Out of order, an instruction does not wait here for its operands.
intel::Admission TileUnit::admit(const Operation& /*operation*/) {
  return {.room = std::max(window_.room_at(), configured_)};
}

intel::Step TileUnit::complete(Cycles now, Cycles ready) {
  window_.add(ready);
  return {now, ready};
}

intel::Step TileUnit::execute(const op::Intel& instruction, intel::Issue issue) {
  if (instruction.amx == nullptr) refuse_feature("an Xe message", "xe");
  const Cycles ready = std::visit([&](const auto& operands) { return run(operands, issue); },
                                  static_cast<const Instruction::variant&>(*instruction.amx));
  return complete(issue.now, ready);
}

intel::Step TileUnit::execute(const op::LaneAccess& access, intel::Issue issue) {
  if (access.space != Space::kGlobal)
    throw Fault(rules::kMissingFeature, "a CPU has no shared memory", "use a global buffer");
  context_.access_global(access);
  std::vector<LineNumber>& lines = context_.run.lines;
  lines.clear();
  intel::add_lines(access, lines);
  Cycles ready = 0;
  for (const LineNumber line : lines) {
    ready = std::max(ready, timing_.access_line(line, access.kind != AccessKind::kRead, issue));
  }
  return complete(issue.now, ready);
}

Cycles TileUnit::run(const TileConfig& config, intel::Issue issue) {
  state_ = checked_config(config);
  for (Tile& tile : tiles_) clear_rows(tile.bytes, 0);
  return configured_ =
             std::max(issue.now, window_.drained_at()) + (config.palette == 0 ? config_.release : config_.configure);
}

Cycles TileUnit::run(const ConfigMove& move, intel::Issue issue) {
  const GlobalAddress end = std::min(move.address, INT64_MAX - kConfigBytes) + kConfigBytes;
  const Buffer& buffer = context_.kernel().require_inside(Space::kGlobal, move.address, move.address, end);
  context_.announce(buffer, {move.address, kConfigBytes}, move.stores ? AccessKind::kWrite : AccessKind::kRead);
  const Cycles accessed = timing_.access_line(line_of(move.address), move.stores, issue);
  ByteBlock image(kConfigBytes);
  if (move.stores) {
    encode_config(state_, ConfigImage(image.data(), kConfigBytes));
    context_.write(buffer, move.address, kConfigBytes, image, 0);
    return accessed;
  }
  context_.read(buffer, move.address, kConfigBytes, image, 0);
  if (!image.known(0, kConfigBytes)) {
    throw Fault(rules::kNotModelled, "the tile configuration is made of bytes whose values are unknown");
  }
  return run(decode_config(ConfigImage(image.data(), kConfigBytes)), {accessed});
}

Cycles TileUnit::run(const Move& move, intel::Issue issue) {
  if (const auto* held = std::get_if<CompilerTile>(&move.tile)) {
    const TileConfig config = checked_config({1, 0, {held->shape}});
    return move_rows(move, rows_of(move, valid_tile(config, 0), 0), *held->bytes, issue);
  }
  const auto number = std::get<std::int64_t>(move.tile);
  const Rows rows = rows_of(move, valid_tile(state_, number), state_.start_row);
  state_.start_row = 0;
  Tile& tile = tiles_[number];
  if (move.stores) return move_rows(move, rows, tile.bytes, {issue.now, tile.ready});
  return tile.ready_to_accumulate = tile.ready = move_rows(move, rows, tile.bytes, issue);
}

Cycles TileUnit::move_rows(const Move& move, const Rows& rows, ByteBlock& tile, intel::Issue issue) {
  const GlobalBox box = rows.box();
  const Buffer& buffer = context_.kernel().require_inside(Space::kGlobal, rows.address, box.address, box.end());
  advise(move, rows);
  context_.announce(buffer, box, move.stores ? AccessKind::kWrite : AccessKind::kRead);
  if (move.stores) {
    for (std::int64_t row = 0; row < rows.count; ++row) {
      context_.write(buffer, rows.address_of(row), rows.bytes, tile, (rows.first + row) * kRowBytes);
    }
  } else if (context_.run.moves_bytes) {
    clear_rows(tile, rows.first);
    for (std::int64_t row = 0; row < rows.count; ++row) {
      context_.read(buffer, rows.address_of(row), rows.bytes, tile, (rows.first + row) * kRowBytes);
    }
  }
  const Cycles ready = move.stores ? timing_.store(rows, issue) : timing_.load(rows, move.streaming, issue);
  context_.announce_copy(move.stores ? Direction::kStore : Direction::kLoad, rows.count * rows.bytes, rows.count,
                         issue.now, ready, {});
  return ready;
}

void TileUnit::advise(const Move& move, const Rows& rows) {
  if (move.stores && rows.overlap()) {
    context_.warn(rules::kOverlappingRows, [&] {
      return Finding{
          .message = fmt::format("rows of {} bytes are stored {} bytes apart, so later rows overwrite earlier ones",
                                 rows.bytes, std::abs(rows.stride)),
          .help = fmt::format("the stride counts bytes, not elements: make it at least {}", rows.bytes)};
    });
  }
  if (const std::int64_t split = count_split_rows(rows); split > 0) {
    context_.warn(rules::kSplitLines, [&] {
      return Finding{
          .message = fmt::format(
              "{} of the tile's {} rows straddle a {}-byte cache line: they start at {} and lie {} bytes apart", split,
              rows.count, CacheConfig::kLineBytes, context_.kernel().describe_address(Space::kGlobal, rows.address),
              rows.stride),
          .help =
              fmt::format("a split row takes several times as long; make the address and the stride multiples of {}",
                          CacheConfig::kLineBytes)};
    });
  }
  if (const std::int64_t lines = timing_.most_lines_in_a_set(rows); lines > config_.l1.ways) {
    context_.warn(rules::kThrashingStride, [&] {
      return Finding{.message = fmt::format("a stride of {} bytes puts {} rows in one set of L1, which has {} ways",
                                            rows.stride, lines, config_.l1.ways),
                     .help = fmt::format("the tile cannot stay in L1; pad the rows to {} bytes",
                                         std::abs(rows.stride) + CacheConfig::kLineBytes)};
    });
  }
}

Cycles TileUnit::run(const Zero& zero, intel::Issue issue) {
  valid_tile(state_, zero.tile);
  state_.start_row = 0;
  Tile& tile = tiles_[zero.tile];
  clear_rows(tile.bytes, 0);
  return tile.ready_to_accumulate = tile.ready = issue.now;
}

Cycles TileUnit::run(const Multiply& multiply, intel::Issue issue) {
  const Cycles forwarding = config_.multiply_latency - config_.accumulate_latency;
  if (!multiply.tiles)
    return timing_.multiply(std::max({issue.now, issue.operands_ready, multiply.sum_ready - forwarding}));
  check_multiply(state_, *multiply.tiles);
  state_.start_row = 0;
  const auto [sum, left, right] = *multiply.tiles;
  Tile& tile = tiles_[sum];
  tile.bytes.set_known(0, kTileBytes, false);
  tile.ready =
      timing_.multiply(std::max({issue.now, tile.ready_to_accumulate, tiles_[left].ready, tiles_[right].ready}));
  tile.ready_to_accumulate = tile.ready - forwarding;
  return tile.ready;
}

}  // namespace tmasim::amx
