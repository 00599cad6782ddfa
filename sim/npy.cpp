#include "sim/npy.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fmt/core.h>
#include <sstream>

#include "sim/files.h"

namespace tmasim {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLengthOffset = 8;

// What follows `key` in the header's Python dictionary.
std::string_view field(std::string_view header, std::string_view key) {
  const auto at = header.find(key);
  if (at == std::string_view::npos) return {};
  header.remove_prefix(at + key.size());
  return header.substr(std::min(header.find_first_not_of("\"': "), header.size()));
}

std::optional<std::vector<std::int64_t>> shape_in(std::string_view header) {
  const std::string_view tuple = field(header, "shape");
  if (!tuple.starts_with('(')) return std::nullopt;
  std::istringstream sizes(std::string(tuple.substr(1, tuple.find(')') - 1)));
  std::vector<std::int64_t> shape;
  for (std::int64_t size = 0; sizes >> size; sizes.ignore(std::numeric_limits<std::streamsize>::max(), ','))
    shape.push_back(size);
  return shape;
}

}  // namespace

NpyArray read_npy(const std::string& path, const Place& named_at) {
  std::string bytes = read_file(path, kLargestDataInput, named_at);
  const auto refuse = [&](std::string_view why) {
    return InputError(named_at, fmt::format("cannot use '{}': {}", path, why));
  };
  if (!bytes.starts_with(kMagic) || bytes.size() < kLengthOffset + 4) throw refuse("it is not a NumPy file");
  const std::size_t length_bytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &bytes[kLengthOffset], length_bytes);
  const std::string header = bytes.substr(kLengthOffset + length_bytes, length);
  bytes.erase(0, kLengthOffset + length_bytes + length);

  const std::string type(field(header, "descr").substr(0, 8));
  auto shape = shape_in(header);
  if (type.size() < 3 || type.find_first_of("biufcV") != 1 || !shape)
    throw refuse("its elements are not plain numbers");
  if (type.starts_with('>')) throw refuse("it is big-endian; save it with a little-endian dtype");
  if (field(header, "fortran_order").starts_with("True"))
    throw refuse("it is in Fortran order; save np.ascontiguousarray(x)");
  double promised = std::strtod(&type[2], nullptr);
  for (const std::int64_t size : *shape) promised *= static_cast<double>(size);
  if (promised != static_cast<double>(bytes.size()))
    throw refuse(fmt::format("its header promises {:.0f} bytes, but it has {}", promised, bytes.size()));
  return {std::move(*shape), std::move(bytes)};
}

std::string read_data_file(const std::string& path, const Place& named_at) {
  return is_npy(path) ? read_npy(path, named_at).bytes : read_file(path, kLargestDataInput, named_at);
}

bool is_npy(std::string_view path) { return boost::iends_with(path, ".npy"); }

std::string npy_header(ElementType type, Bytes size) {
  constexpr Bytes kAlignment = 64;
  if (is_packed(type) || size % bytes_of(type) != 0) type = ElementType::kU8;
  char letter = is_float(type) && type != ElementType::kBf16 ? 'f' : 'u';
  if (type == ElementType::kS32 || type == ElementType::kS64) letter = 'i';
  std::string text = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}", letter,
                                 bytes_of(type), size / bytes_of(type));
  const Bytes before = kLengthOffset + 2;
  text.resize(round_up(before + std::ssize(text) + 1, kAlignment) - before - 1, ' ');
  text += '\n';
  return std::string(kMagic) + std::string{1, 0, static_cast<char>(text.size()), 0} + text;
}

}  // namespace tmasim
