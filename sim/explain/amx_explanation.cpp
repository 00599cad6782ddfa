// A tile move: whether it is legal, which bytes each row takes, and what its stride costs.
#include <fmt/core.h>

#include "models/amx/cpu.h"
#include "sim/explain/intel_subjects.h"

namespace tmasim::explain {
namespace {

constexpr std::string_view kForm = "stride= [rows=] [bytes=] [start_row=] [src=] [dst=] [hint=] [tile=]";
constexpr Bytes kCellBytes = 4;
constexpr std::int64_t kLargest = std::int64_t{1} << 40;
constexpr GlobalAddress kBuffer = kLargest << 5;  // far enough up for any negative stride

// The interval at which the same move repeats, once the caches have settled.
Cycles repeat_interval(const amx::Cpu& cpu, const Kernel& kernel, const amx::Move& move, const amx::Rows& rows,
                       std::int64_t& lines_in_a_set) {
  constexpr int kRepeats = 64;
  intel::LastLevel last_level(cpu.last_level, cpu.clock_mhz, kernel);
  amx::CoreTiming core(cpu.core, last_level, kernel);
  lines_in_a_set = core.most_lines_in_a_set(rows);
  const auto repeat = [&](Cycles now) {
    Cycles done = now;
    for (int turn = 0; turn < kRepeats; ++turn)
      done = move.stores ? core.store(rows, {now}) : core.load(rows, move.streaming, {now});
    return done;
  };
  const Cycles warm = repeat(0) + cpu.last_level.dram_nanoseconds * cpu.clock_mhz;
  const Cycles first = repeat(warm);
  return (repeat(warm) - first) / kRepeats;
}

Picture draw(const amx::Rows& rows) {
  Picture picture{"Tile: the buffer offset of each word", "byte"};
  for (Bytes column = 0; column < amx::kRowBytes; column += kCellBytes)
    picture.columns.push_back(std::to_string(column));
  for (std::int64_t row = 0; row < amx::kMostRows; ++row) {
    auto& cells =
        picture.rows.emplace_back(PictureRow{fmt::format("row {}", row), std::vector<Cell>(picture.columns.size())})
            .cells;
    if (row < rows.first || row >= rows.first + rows.count) continue;
    const GlobalAddress start = rows.address_of(row - rows.first);
    for (Bytes column = 0; column < rows.bytes; column += kCellBytes) {
      const LineNumber line = line_of(start + column + kCellBytes - 1);
      cells[column / kCellBytes] = {Cell::Kind::kData, std::to_string(start + column - kBuffer), line,
                                    line != line_of(start), fmt::format("cache line {}", line - line_of(kBuffer))};
    }
  }
  picture.legend = {
      "a colour is a cache line; a marked word reaches into its row's second line; an unused cell does not move"};
  return picture;
}

}  // namespace

Explanation explain_amx_move(LoneStatement& asked, const Chip& chip, const Question& question) {
  static constexpr auto kHints = std::to_array<std::string_view>({"none", "t1"});
  const auto& cpu = chip_as<amx::Cpu>(chip, asked, "sapphire-rapids");
  const bool stores = asked.statement.head == "amx.store";
  asked.drop_buffer_name(stores ? "dst" : "src");
  trace::Operands operands(asked.statement, kForm, asked.scope);
  const auto number = [&](std::string_view key, std::optional<std::int64_t> otherwise) {
    return operands.constant(key, -kLargest, kLargest, otherwise);
  };
  const amx::Move move{
      stores, 0, kBuffer + number(stores ? "dst" : "src", 0), number("stride", {}),
      operands.find("hint") != nullptr && operands.scope.choose(operands.at("hint"), kHints, "hint") == 1};
  amx::TileConfig config{1, number("start_row", 0)};
  config.shapes[0] = {number("rows", amx::kMostRows), number("bytes", amx::kRowBytes)};
  amx::Rows rows;
  try {
    rows = amx::rows_of(move, amx::valid_tile(amx::checked_config(config), 0), config.start_row);
  } catch (const Fault& fault) {
    return refusal(fault);
  }
  std::int64_t lines_in_a_set = 0;
  const Cycles interval = repeat_interval(cpu, LoneStatement::kernel(), move, rows, lines_in_a_set);
  const Section facts{
      "The move",
      {{"moves", fmt::format("{} rows of {} bytes{}", rows.count, rows.bytes, rows.overlap() ? ", which overlap" : "")},
       {"split rows", fmt::format("{} straddle a cache line", amx::count_split_rows(rows))},
       {"L1 sets", fmt::format("up to {} rows in a set of {} ways", lines_in_a_set, cpu.core.l1.ways)},
       {"repeated", fmt::format("{:.1f} cycles each", interval)}}};
  Picture picture = draw(rows);
  shorten(picture, question.lines);
  return {true, fmt::format("Legal on {}.", chip.name), {facts}, {picture}};
}

}  // namespace tmasim::explain
