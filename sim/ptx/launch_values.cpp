#include "sim/ptx/launch_values.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "models/memory/fill.h"
#include "sim/fill_text.h"
#include "sim/number_text.h"
#include "sim/ptx/float_formats.h"

namespace tmasim::ptx {
namespace {

constexpr Bytes kPointerBytes = 8;
constexpr Bytes kMostImageBytes = kGiB;

Word read_number(const YamlNode& node, Type type) {
  if (type.is_float()) return encode({type}, node.number());
  static constexpr auto kTruths = std::to_array<std::string_view>({"false", "true"});
  if (const auto truth = find_name(kTruths, node.text())) return *truth;
  if (type.bits == 64) return node.integer();
  // PTX declares a signed parameter as unsigned too.
  return node.integer(-(std::int64_t{1} << (type.bits - 1)), static_cast<std::int64_t>(low_bits(type.bits)));
}

// {f32: 1.0}
std::optional<Type> stated_type(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::kMap || node.entries().size() != 1) return std::nullopt;
  const auto type = parse_type(boost::to_lower_copy(node.entries()[0].key));
  return type && type->count == 1 && type->bytes() > 0 ? type : std::nullopt;
}

Bytes size_of(const YamlNode& value) {
  if (const auto type = stated_type(value)) return type->bytes();
  return is_tensor_map(value) ? kTensorMapBytes : kPointerBytes;
}

template <std::size_t kSize>
void read_list(const YamlNode& node, std::int64_t count, std::array<std::int64_t, kSize>& into) {
  if (std::ssize(node.items()) != count) {
    node.fail(fmt::format("'{}' needs {} numbers to match 'dims', not {}", node.key, count, node.items().size()));
  }
  for (std::int64_t index = 0; index < count; ++index) into[index] = node.items()[index].integer();
}

template <class Enum>
void read_choice(const YamlNode& node, std::string_view key, Enum& into) {
  if (const YamlNode* choice = node.find(key)) into = choice->choice<Enum>();
}

void read_window(const YamlNode& node, TensorMap& map) {
  if (node.find("box") != nullptr) node.at("box").fail("an im2col map has no 'box'");
  if (map.rank < 3) node.at("dims").fail("an im2col map has 3 to 5 dimensions");
  read_list(node.at("lower"), map.corner_count(), map.lower);
  read_list(node.at("upper"), map.corner_count(), map.upper);
  map.channels = node.at("channels").integer();
  if (map.mode != MapMode::kIm2colW128 || node.find("pixels") != nullptr) map.pixels = node.at("pixels").integer();
}

}  // namespace

SiteId add_site(SourceMap& sources, const YamlNode& node) {
  return sources.add({0, node.place.line, std::max(node.place.column, 1)});
}

bool is_tensor_map(const YamlNode& node) {
  return node.kind == YamlNode::Kind::kMap && !stated_type(node) && node.find("struct") == nullptr;
}

ValueWriter::ValueWriter(Program& program) : program_(program), kernel_(*program.kernel) {}

void ValueWriter::write_bytes(GlobalAddress address, std::string_view bytes) {
  if (bytes.empty()) return;
  Buffer& buffer = kernel_.buffers[kernel_.find_buffer(Space::kGlobal, address) - kernel_.buffers.data()];
  auto& image = images_[&buffer];
  if (!image) {
    image_bytes_ += buffer.size;
    if (image_bytes_ > kMostImageBytes) {
      throw InputError(
          program_.sources->place_of(buffer.site),
          fmt::format("buffers with fields or initial values may add up to {} GiB", kMostImageBytes / kGiB));
    }
    image = std::make_shared<std::string>(buffer.size, '\0');
    generate_fill(buffer.fill, 0, buffer.size, reinterpret_cast<std::byte*>(image->data()));
    buffer.fill = {.pattern = Fill::Pattern::kData, .data = image, .stated = true};
  }
  image->replace(address - buffer.address, bytes.size(), bytes);
}

void ValueWriter::write_word(GlobalAddress address, Word word, Bytes size) {
  write_bytes(address, {reinterpret_cast<const char*>(&word), static_cast<std::size_t>(size)});
}

// NAME, NAME + BYTES or a number.
GlobalAddress ValueWriter::read_address(const YamlNode& node) const {
  if (const auto number = parse_integer(node.text())) return *number;
  const std::string& text = node.text();
  const std::size_t plus = text.find('+');
  const std::string name = boost::trim_copy(text.substr(0, plus));
  const auto offset = plus == std::string::npos ? 0 : parse_integer(boost::trim_copy(text.substr(plus + 1)));
  std::vector<std::string_view> known;
  for (const Buffer& buffer : kernel_.buffers) {
    if (buffer.space != Space::kGlobal || kernel_.buffers[0].address == buffer.address) continue;
    known.push_back(buffer.name);
    if (buffer.name != name) continue;
    if (!offset || *offset < 0 || *offset > buffer.size) {
      node.fail(fmt::format("expected '{} + BYTES', with 0 to {} bytes", name, buffer.size));
    }
    return buffer.address + *offset;
  }
  node.fail(fmt::format("'{}' is not a whole number or a buffer; {}", text, suggest_name(known, name)));
}

TensorMap ValueWriter::read_map(const YamlNode& node) const {
  node.allow_only({"base", "dtype", "dims", "strides", "box", "element_strides", "swizzle", "interleave",
                   "l2_promotion", "oob_fill", "mode", "lower", "upper", "channels", "pixels", "struct"});
  TensorMap map{.type = node.at("dtype").choice<ElementType>(), .base = read_address(node.at("base"))};
  const YamlNode& dims = node.at("dims");
  if (dims.items().empty() || dims.items().size() > kMaxRank)
    dims.fail(fmt::format("a tensor has 1 to 5 dimensions, not {}", dims.items().size()));
  map.rank = static_cast<int>(dims.items().size());
  read_list(dims, map.rank, map.dims);
  if (map.rank > 1 || node.find("strides") != nullptr) read_list(node.at("strides"), map.rank - 1, map.strides);
  if (const YamlNode* steps = node.find("element_strides")) read_list(*steps, map.rank, map.element_strides);
  const bool windowed = std::ranges::any_of(std::array{"lower", "upper", "channels", "pixels"},
                                            [&](const char* key) { return node.find(key) != nullptr; });
  if (windowed) map.mode = MapMode::kIm2col;
  read_choice(node, "mode", map.mode);
  if (windowed && map.mode == MapMode::kTiled) node.fail("a tiled map has no 'lower', 'upper', 'channels' or 'pixels'");
  read_choice(node, "swizzle", map.swizzle);
  read_choice(node, "interleave", map.interleave);
  read_choice(node, "l2_promotion", map.l2_promotion);
  read_choice(node, "oob_fill", map.oob_fill);
  map.mode == MapMode::kTiled ? read_list(node.at("box"), map.rank, map.box) : read_window(node, map);
  return map;
}

void ValueWriter::write_value(const YamlNode& node, GlobalAddress address, Bytes room) {
  const auto type = stated_type(node);
  const Bytes size = size_of(node);
  if (size > room) node.fail(fmt::format("this value takes {} bytes, but only {} are left for it", size, room));
  if (is_tensor_map(node)) {
    kernel_.maps.push_back({address, read_map(node), add_site(*program_.sources, node)});
  } else {
    write_word(address, type ? read_number(node.entries()[0], *type) : read_address(node), size);
  }
}

void ValueWriter::write_fields(const YamlNode& fields, GlobalAddress address, Bytes size) {
  for (const YamlNode& field : fields.items()) {
    field.allow_only({"offset", "value"});
    const Bytes offset = field.at("offset").integer(0, size - 1);
    write_value(field.at("value"), address + offset, size - offset);
  }
}

void ValueWriter::write_struct(const YamlNode& node, const Variable& parameter, GlobalAddress address) {
  node.allow_only({"bytes", "fields"});
  if (const YamlNode* file = node.find("bytes")) {
    write_bytes(address, *fill_from_file(file->text(), parameter.size, file->place, program_).data);
  }
  if (const YamlNode* fields = node.find("fields")) write_fields(*fields, address, parameter.size);
}

void ValueWriter::write_argument(const YamlNode& node, const Variable& parameter, GlobalAddress address) {
  const bool is_map = node.kind == YamlNode::Kind::kMap;
  if (is_map && node.find("struct") != nullptr) {
    node.allow_only({"struct"});
    return write_struct(node.at("struct"), parameter, address);
  }
  const bool number =
      !is_map && (parameter.type.is_float() || parameter.size != kPointerBytes) && parameter.size <= kPointerBytes;
  if (number) {
    const Type type =
        parameter.array ? Type{Format::kBits, static_cast<std::uint8_t>(8 * parameter.size)} : parameter.type;
    return write_word(address, read_number(node, type), parameter.size);
  }
  const Bytes size = size_of(node);
  if (size != parameter.size) {
    if (is_tensor_map(node)) static_cast<void>(read_map(node));  // a misspelt key is the likelier mistake
    node.fail(
        fmt::format("this value takes {} bytes, but parameter '{}' has {}", size, parameter.name, parameter.size));
  }
  write_value(node, address, size);
}

}  // namespace tmasim::ptx
