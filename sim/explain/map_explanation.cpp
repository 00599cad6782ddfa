#include "sim/explain/map_explanation.h"

#include <fmt/core.h>
#include <utility>

#include "models/nvidia/copy_rules.h"
#include "models/nvidia/gpu.h"
#include "models/nvidia/map_rules.h"
#include "sim/explain/bank_ranking.h"
#include "sim/explain/copy_cost.h"
#include "sim/explain/map_text.h"
#include "sim/explain/nearest_map.h"
#include "sim/explain/tile_picture.h"
#include "sim/report/report_text.h"

namespace tmasim::explain {
namespace {

op::TensorCopy with_coordinates(op::TensorCopy copy, const TensorMap& map) {
  if (copy.coordinate_count > 0) return copy;
  copy.coordinate_count = map.rank;
  if (map.mode != MapMode::kTiled) std::copy_n(map.lower.begin(), map.corner_count(), copy.coordinates.begin() + 1);
  return copy;
}

std::string changes(const TensorMap& from, const TensorMap& to) {
  const auto before = map_fields(from);
  std::string text;
  for (const auto& field : map_fields(to)) {
    if (std::ranges::count(before, field) == 0)
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.first, field.second);
  }
  return text;
}

class MapExplainer {
 public:
  MapExplainer(const TensorMap& map, const nvidia::Gpu& gpu, const Question& question)
      : map_(map), gpu_(gpu), features_(gpu.features), question_(question) {}

  Explanation run(const op::TensorCopy& asked) && {
    result_.verdict = fmt::format("The tensor map is legal on {}.", gpu_.name);
    if (!judge_map()) return std::move(result_);
    copy_ = with_coordinates(asked, map_);
    if (judge_copy()) {
      nvidia::walk_box(map_, copy_, layout_);
      add_load();
      add_banks();
    }
    result_.sections.push_back({.title = "To encode it", .text = encode_call(map_)});
    return std::move(result_);
  }

 private:
  void reject(std::string_view what, std::span<const Finding> findings) {
    if (std::exchange(result_.legal, false)) result_.verdict = fmt::format("{} on {}.", what, gpu_.name);
    Section& section = result_.sections.emplace_back(Section{"What is wrong"});
    for (const Finding& finding : findings) {
      section.text += fmt::format("- {}\n", finding.message);
      if (!finding.help.empty()) section.text += fmt::format("  help: {}\n", finding.help);
    }
  }

  // Returns whether there is a legal map to go on with.
  bool judge_map() {
    const auto findings = nvidia::check_map(map_, features_);
    if (findings.empty()) {
      result_.sections.push_back({.title = "The map", .text = map_operands(map_)});
      return true;
    }
    reject("The tensor map is illegal", findings);
    const auto nearest = nearest_legal_maps(map_, features_);
    if (nearest.empty()) return false;
    Section section{"The nearest legal map, which the rest describes"};
    section.facts = {{"change", changes(map_, nearest[0])}, {"to get", map_operands(nearest[0])}};
    if (nearest.size() > 1) section.facts.emplace_back("or else change", changes(map_, nearest[1]));
    result_.sections.push_back(std::move(section));
    map_ = nearest[0];
    return true;
  }

  bool judge_copy() {
    try {
      nvidia::check_tensor_copy(map_, copy_, features_);
      nvidia::shape_copy(map_, copy_, layout_);
      if (const Bytes room = gpu_.config.sm.shared_bytes - kSharedBase; layout_.tile.upper_bound() > room) {
        throw Fault(rules::kOutOfBounds,
                    fmt::format("the tile ends {} bytes into shared memory, but a CTA has at most {}",
                                layout_.tile.upper_bound(), room),
                    "use a smaller box");
      }
      return true;
    } catch (const Fault& fault) {
      if (fault.finding().rule == &rules::kNotModelled) throw InputError(fault.what());
      reject("The tensor map is legal, but this load through it faults", {&fault.finding(), 1});
      return false;
    }
  }

  [[nodiscard]] std::string describe_shared() const {
    const SharedTile& tile = layout_.tile;
    std::string text = format_count(span_of(tile)) + " bytes";
    if (tile.pitch > tile.row_bytes && tile.rows > 1)
      text += fmt::format(", because the swizzle puts the rows {} bytes apart", tile.pitch);
    return text;
  }

  [[nodiscard]] std::string describe_alignment() const {
    const Bytes period = swizzle_period(map_.swizzle);
    std::string text = fmt::format("{} bytes in shared memory", period);
    if (map_.swizzle != Swizzle::kNone) text += " (128 is legal, but shifts the swizzle's pattern)";
    if (const Bytes past = layout_.tile.offset % period; past != 0) text += fmt::format("; dst is {} past it", past);
    return text;
  }

  // The rules know it: the base may move by this much and no less.
  [[nodiscard]] Bytes base_alignment() const {
    TensorMap moved = map_;
    for (moved.base = 1; !nvidia::check_map(moved, features_).empty();) moved.base *= 2;
    return moved.base;
  }

  void add_load() {
    const CopyCost cost(layout_);
    const Bytes fill = layout_.bytes() - cost.fetched;
    Section section{"One load"};
    section.facts = {{"expect_tx", fmt::format("{} bytes: {} row{} of {}{}", layout_.bytes(), layout_.tile.rows,
                                               layout_.tile.rows == 1 ? "" : "s", layout_.row_bytes,
                                               fill > 0 ? fmt::format(", including {} bytes of fill", fill) : "")},
                     {"shared memory", describe_shared()},
                     {"alignment", describe_alignment()},
                     {"", fmt::format("{} bytes for the tensor's base and strides", base_alignment())},
                     {"requests", fmt::format("{}, for {} sectors of 32 bytes", format_count(cost.requests),
                                              format_count(cost.sectors))}};
    if (cost.requests > 0) {
      section.facts.back().second +=
          fmt::format("; {} bytes a request, of {} at best", cost.fetched / cost.requests, kLineBytes);
    }
    if (const auto assumption = nvidia::assumption_behind(map_, copy_); !assumption.empty())
      section.facts.emplace_back("assumed", assumption);
    result_.sections.push_back(std::move(section));
  }

  void add_banks() {
    std::vector<BoxAccess> accesses;
    accesses.reserve(question_.accesses.size());
    for (const std::string& text : question_.accesses) accesses.push_back(read_access(text, map_, layout_.tile));
    const auto marked = accesses.empty() ? std::set<std::int64_t>{} : addresses_of(accesses[0], layout_.tile);
    result_.pictures.push_back(draw_tile(map_, layout_, marked, question_));
    if (accesses.empty()) return;
    static constexpr std::string_view kRow = "{:22} {:>10} {:>9} {:>7} {:>9} {:>6} {:>8}{}\n";
    Section section{"Layouts for these accesses, the best first"};
    section.text = fmt::format(kRow, "swizzle", "wavefronts", "conflicts", "shared",
                               map_.mode == MapMode::kTiled ? "box[0]" : "channels", "copies", "requests", "");
    for (const LayoutChoice& choice : rank_layouts(map_, copy_, accesses, features_)) {
      const bool padded = choice.map.inner_elements() > map_.inner_elements();
      section.text += fmt::format(kRow, padded ? "none, padded" : name_of(choice.map.swizzle), choice.wavefronts,
                                  choice.conflicts, choice.shared_bytes, choice.map.inner_elements(), choice.copies,
                                  choice.requests, choice.map == map_ ? "  <- this map" : "");
    }
    result_.sections.push_back(std::move(section));
  }

  TensorMap map_;
  const nvidia::Gpu& gpu_;
  nvidia::Features features_;
  const Question& question_;
  op::TensorCopy copy_;
  nvidia::CopyLayout layout_;
  Explanation result_;
};

}  // namespace

Explanation explain_map(const TensorMap& map, const op::TensorCopy& copy, const Chip& chip, const Question& question) {
  const auto* gpu = dynamic_cast<const nvidia::Gpu*>(&chip);
  if (gpu == nullptr) throw InputError(fmt::format("{} has no tensor maps; choose a GPU such as h100", chip.name));
  return MapExplainer(map, *gpu, question).run(copy);
}

}  // namespace tmasim::explain
