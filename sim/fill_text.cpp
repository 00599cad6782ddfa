#include "sim/fill_text.h"

#include <fmt/core.h>

#include "sim/files.h"
#include "sim/npy.h"
#include "sim/number_text.h"

namespace tmasim {
namespace {

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace

Fill fill_from_file(const std::string& path, Bytes size, const Place& place, Program& program) {
  const std::string& resolved = program.files_read.emplace_back(resolve_path(path, place.file));
  auto data = std::make_shared<const std::string>(read_data_file(resolved, place));
  if (std::ssize(*data) > size) {
    throw InputError(place, fmt::format("'{}' holds {} bytes, but the buffer has only {}", path, data->size(), size));
  }
  return {Fill::Pattern::kData, 0, std::move(data), true};
}

Fill parse_fill(std::string_view text, Bytes size, const Place& place, Program& program) {
  static constexpr auto kPatterns = std::to_array<std::string_view>({"zero", "iota", "random", "file"});
  const auto open = text.find('(');
  const auto name = trimmed(text.substr(0, open), " \t");
  const auto index = find_name(kPatterns, name);
  if (!index) throw InputError(place, fmt::format("unknown fill '{}'; {}", name, suggest_name(kPatterns, name)));
  const auto pattern = static_cast<Fill::Pattern>(*index);
  if (pattern < Fill::Pattern::kRandom && open == std::string_view::npos) return {pattern, 0, nullptr, true};
  if (open != std::string_view::npos && text.ends_with(')')) {
    const auto argument = trimmed(text.substr(open + 1, text.size() - open - 2), " \t\"'");
    if (pattern == Fill::Pattern::kData) return fill_from_file(std::string(argument), size, place, program);
    if (const auto seed = parse_integer(argument); seed && pattern == Fill::Pattern::kRandom) {
      return {pattern, static_cast<std::uint32_t>(*seed), nullptr, true};
    }
  }
  throw InputError(place, fmt::format("'{}' is not a fill; write zero, iota, random(SEED) or file(\"PATH\")", text));
}

void require_addressable(const Buffer& buffer, const SourceMap& sources) {
  if (buffer.space != Space::kGlobal || buffer.end() <= kGlobalAddressLimit) return;
  throw InputError(sources.place_of(buffer.site),
                   fmt::format("the global buffers add up to more than {} GiB", kMostGlobalBytes / kGiB));
}

}  // namespace tmasim
