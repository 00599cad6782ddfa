#include "sim/explain/cutlass_dump.h"

#include <charconv>
#include <fmt/core.h>

#include "sim/number_text.h"

namespace tmasim::explain {
namespace {

constexpr std::string_view kAnchor = "gmem_address";
constexpr Bytes kDescriptorAlignment = 64;

class DumpReader {
 public:
  // A log has words such as "format" of its own, so the search starts just above the anchor.
  explicit DumpReader(const SourceFile& file) : file_(file), text_(file.text()) {
    constexpr int kLinesAbove = 3;
    start_ = text_.find(kAnchor);
    for (int line = 0; line <= kLinesAbove && start_ > 0; ++line) {
      const std::size_t previous = text_.rfind('\n', start_ - 1);
      start_ = previous == std::string_view::npos ? 0 : previous;
    }
  }

  [[nodiscard]] CutlassDump read() const {
    TensorMap map{.type = choice<ElementType>("format"),
                  .rank = static_cast<int>(std::clamp<std::int64_t>(numbers("dim", 1)[0], 0, INT32_MAX)),
                  .base = numbers(kAnchor, 1)[0],
                  .interleave = choice<Interleave>("interleave"),
                  .swizzle = choice<Swizzle>("swizzle"),
                  .l2_promotion = choice<L2Promotion>("l2Promotion"),
                  .oob_fill = choice<OobFill>("oobFill")};
    const int rank = std::clamp(map.rank, 1, kMaxRank);
    std::ranges::copy(numbers("globalDim", rank), map.dims.begin());
    std::ranges::copy(numbers("boxDim", rank), map.box.begin());
    std::ranges::copy(numbers("elementStrides", rank), map.element_strides.begin());
    // The list starts with dimension 0's stride, which the driver is not given.
    const auto strides = numbers("globalStrides", rank);
    std::copy(strides.begin() + 1, strides.end(), map.strides.begin());
    return {map, notes(map)};
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find(std::string_view key) const {
    for (std::size_t at = text_.find(key, start_); at != std::string_view::npos; at = text_.find(key, at + 1)) {
      const std::size_t end = at + key.size();
      const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(text_[at - 1])) == 0;
      if (starts_word && text_.find_first_of(" \t:", end) == end) return end;
    }
    return std::nullopt;
  }

  // Nothing if the word there is no number. Moves `at` past it.
  std::optional<std::int64_t> next_number(std::size_t& at) const {
    at = std::min(text_.find_first_not_of(" \t:,([_", at), text_.size());
    if (text_.substr(at).starts_with("nil")) return 0;
    const std::size_t end = std::min(text_.find_first_of(" \t\r\n,)]", at), text_.size());
    const std::string_view word = text_.substr(at, end - at);
    auto value = parse_integer(word);
    // A negative stride is printed as the unsigned number that it wrapped to.
    if (std::uint64_t wrapped = 0;
        !value && !word.empty() && std::from_chars(word.begin(), word.end(), wrapped).ptr == word.end() && wrapped > 0)
      value = static_cast<std::int64_t>(wrapped);
    if (value) at = end;
    return value;
  }

  [[nodiscard]] std::vector<std::int64_t> numbers(std::string_view key, int count) const {
    auto at = find(key);
    if (!at) {
      throw InputError(file_.place_of(text_.find(kAnchor)),
                       fmt::format("the dump has no '{}'; paste all of it, from 'format' to 'oobFill'", key));
    }
    std::vector<std::int64_t> values;
    while (std::ssize(values) < count) {
      const auto value = next_number(*at);
      if (!value) {
        throw InputError(file_.place_of(*at),
                         fmt::format("expected {} number{} after '{}'; if several processes printed at once, take a "
                                     "dump from one of them",
                                     count, count == 1 ? "" : "s", key));
      }
      values.push_back(*value);
    }
    return values;
  }

  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key) const {
    const std::int64_t value = numbers(key, 1)[0];
    if (const auto count = std::ssize(names(Enum{})); value < 0 || value >= count) {
      throw InputError(file_.place_of(*find(key)),
                       fmt::format("{} is {}, but the driver's values are 0 to {}", key, value, count - 1));
    }
    return static_cast<Enum>(value);
  }

  [[nodiscard]] std::optional<std::int64_t> optional_number(std::string_view key) const {
    auto at = find(key);
    return at ? next_number(*at) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::pair<std::string, std::string>> notes(const TensorMap& map) const {
    std::vector<std::pair<std::string, std::string>> all;
    if (const auto code = optional_number("initialize the TMA descriptor"); code && *code != 1) {
      all.emplace_back(fmt::format("error {}", *code),
                       "does not judge the map, which gets 1 if it is illegal; look for an earlier kernel that "
                       "faulted, a thread with no context, or an old driver");
    }
    if (const auto home = optional_number("TMA Desc Addr"); home && *home % kDescriptorAlignment != 0) {
      all.emplace_back("TMA Desc Addr", fmt::format("is {} bytes past a multiple of {}, as a CUtensorMap must not be",
                                                    *home % kDescriptorAlignment, kDescriptorAlignment));
    }
    if (map.base == 0) all.emplace_back(kAnchor, "is null: the tensor was not allocated, or is empty");
    if (text_.find(kAnchor) != text_.rfind(kAnchor)) all.emplace_back("more dumps", "follow; this is the first");
    return all;
  }

  const SourceFile& file_;
  std::string_view text_;
  std::size_t start_ = 0;
};

}  // namespace

bool is_cutlass_dump(std::string_view text) { return text.find(kAnchor) != std::string_view::npos; }

CutlassDump read_cutlass_dump(const SourceFile& file) { return DumpReader(file).read(); }

}  // namespace tmasim::explain
