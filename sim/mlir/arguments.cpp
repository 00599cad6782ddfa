#include "sim/mlir/arguments.h"

#include <fmt/format.h>

#include "models/amx/instruction.h"
#include "models/memory/fill.h"
#include "models/xe/message_rules.h"
#include "sim/fill_text.h"
#include "sim/mlir/buffers.h"
#include "sim/mlir/grid.h"
#include "sim/mlir/printed_text.h"
#include "sim/npy.h"
#include "sim/number_text.h"

namespace tmasim::mlir {
namespace {

// Splits at a separator outside brackets, and trims the parts.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
    if (letter == separator && depth == 0) {
      parts.emplace_back();
    } else if (letter != ' ' || !parts.back().empty()) {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) part.erase(part.find_last_not_of(' ') + 1);
  std::erase(parts, "");
  return parts;
}

std::optional<Indices> parse_sizes(std::string_view text, char separator) {
  Indices sizes;
  for (const std::string& part : split(text, separator)) {
    const auto size = parse_integer(part);
    if (!size) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

// Python and YAML write a list in brackets.
std::string_view without_brackets(std::string_view text) {
  return text.starts_with('[') && text.ends_with(']') ? text.substr(1, text.size() - 2) : text;
}

// A memref of any shape.
Type dense_type(Scalar element, bool workgroup) {
  Type type;
  type.element = element;
  type.workgroup = workgroup;
  return type;
}

class Binder {
 public:
  Binder(std::size_t index, const Type& type, const std::string* text, SiteId site, MlirKernel& kernel,
         Program& program)
      : index_(index),
        type_(type),
        text_(text),
        site_(site),
        kernel_(kernel),
        program_(program),
        fill_{Fill::Pattern::kRandom, static_cast<std::uint32_t>(index + 1), nullptr, true} {}

  Value bind(bool used) {
    if (type_.kind == Type::Kind::kMemRef) return value_of(tensor(type_, type_.shape, true));
    if (text_ == nullptr && !used) return unknown_value(type_);
    if (type_.kind == Type::Kind::kUnrankedMemRef) return value_of(tensor(type_, {kDynamic}, false));
    if (type_.kind == Type::Kind::kScalar || type_.kind == Type::Kind::kVector) return numbers();
    if (type_.is("!nvgpu.tensormap.descriptor")) return tensor_map();
    if (type_.is("!nvgpu.mbarrier.group")) {
      return value_of(
          add_barriers(kernel_, type_, name(), text_ == nullptr ? 1 : number(*text_, {Scalar::Kind::kIndex}), site_));
    }
    if (type_.is("!xegpu.tensor_desc") || type_.is("!xegpu.mem_desc")) return xe_descriptor();
    if (type_.is("!amx.tile")) return filled(amx::kTileBytes);
    if (type_.is("!nvgpu.warpgroup.descriptor")) return value_of(tensor(*type_.inner, type_.inner->shape, true));
    if (type_.is("!nvgpu.warpgroup.accumulator")) return unknown_value(type_);
    if (type_.is("!nvgpu.mbarrier.token") || type_.is("!nvgpu.device.async.token") || type_.is("!gpu.async.token"))
      return {};
    fail("an argument of this type is not modelled");
  }

 private:
  [[nodiscard]] std::string name() const { return fmt::format("arg{}", index_); }
  [[noreturn]] void fail(const std::string& cause) const {
    not_modelled(fmt::format("argument {} is {}: {}", index_, type_.text, cause));
  }

  [[nodiscard]] std::int64_t number(const std::string& word, Scalar scalar) const {
    if (scalar.is_float()) {
      const auto real = parse_number(word);
      const Element bits = real ? from_real(scalar, *real) : std::nullopt;
      if (!bits) fail(fmt::format("'{}' is not a number of that type", word));
      return *bits;
    }
    const auto integer = word == "true" ? 1 : word == "false" ? 0 : parse_integer(word);
    const bool fits = integer && (sign_extend(*integer, scalar.bits) == *integer ||
                                  static_cast<std::int64_t>(zero_extend(*integer, scalar.bits)) == *integer);
    if (!fits) fail(fmt::format("'{}' is not an integer of {} bits", word, scalar.bits));
    return *integer;
  }

  [[nodiscard]] Value filled(Bytes size) const {
    ByteBlock block(size);
    generate_fill(fill_, 0, size, block.data());
    return value_of(std::move(block), type_, 0);
  }

  // Data have a default; what could steer the program has none.
  Value numbers() {
    const Scalar scalar = type_.element;
    const bool steers = !scalar.is_float() &&
                        (type_.kind == Type::Kind::kScalar || scalar.kind == Scalar::Kind::kIndex || scalar.bits == 1);
    if (bytes_of(type_) > 32 * kMiB || type_.elements > kGiB) fail("it is too large");
    if (text_ == nullptr) {
      if (steers) fail(fmt::format("give it a value, as in --arg {}={}", index_, scalar.bits == 1 ? 1 : 16));
      return filled(bytes_of(type_));
    }
    if (constexpr std::string_view kPointer = "buffer(";
        text_->starts_with(kPointer) && text_->ends_with(')') && type_.kind == Type::Kind::kScalar) {
      const Bytes size =
          number(text_->substr(kPointer.size(), text_->size() - kPointer.size() - 1), {Scalar::Kind::kIndex});
      const Space space = scalar.bits < 64 ? Space::kShared : Space::kGlobal;
      return {
          add_buffer(kernel_, {.name = name(), .space = space, .size = size, .fill = fill_, .site = site_}).address};
    }
    const std::vector<std::string> words = split(without_brackets(*text_), ',');
    if (words.size() != 1 && std::ssize(words) != type_.elements)
      fail(fmt::format("it takes 1 or {} values, not {}", type_.elements, words.size()));
    return build_value(type_, [&](std::int64_t index) { return Element(number(words[index % words.size()], scalar)); });
  }

  struct TensorText {
    std::optional<Indices> sizes;
    std::string contents;
  };

  // The text may give a shape and the contents, with a comma between.
  [[nodiscard]] TensorText read_tensor_text() const {
    TensorText given;
    for (const std::string& part : split(text_ == nullptr ? "" : *text_, ',')) {
      auto sizes = parse_sizes(without_brackets(part), part.starts_with('[') ? ',' : 'x');
      if (sizes ? given.sizes.has_value() : !given.contents.empty()) {
        fail(fmt::format("'{}' gives more than one shape or contents; write a shape as 128x64, and then one fill",
                         *text_));
      }
      if (sizes) {
        given.sizes = std::move(sizes);
      } else {
        given.contents = part;
      }
    }
    return given;
  }

  // A flat array may be any bytes. One with the memref's rank is meant as its elements, and zeros must not stand in
  // for those that it lacks.
  void check_array(const Indices& array, const View& view, const Buffer& buffer, bool gave_shape) const {
    if (array.size() != view.sizes.size() || (array.size() == 1 && !gave_shape)) return;
    if (view.offset != 0 || view.strides != dense_strides(view.sizes)) return;
    if (array != view.sizes) {
      fail(fmt::format("the array's shape is {}, not {}", fmt::join(array, "x"), fmt::join(view.sizes, "x")));
    }
    if (!buffer.fill.data->empty() && std::ssize(*buffer.fill.data) != buffer.size)
      fail(fmt::format("the array's elements are narrower than {} bytes", view.element_bytes));
  }

  // With `fixed`, the text can only fill in the dynamic sizes of `shape`; otherwise `shape` is a default.
  View tensor(const Type& type, const Integers& shape, bool fixed) {
    auto [sizes, contents] = read_tensor_text();
    const bool dynamic = std::ranges::count(shape, kDynamic) > 0;
    const std::optional<Indices> array =
        is_npy(contents) ? std::optional(indices_of(read_npy(contents, {}).shape)) : std::nullopt;
    const bool array_gives_shape = !sizes && (dynamic || !fixed);
    if (array_gives_shape) sizes = array;
    if (!sizes && dynamic) {
      std::string example;
      for (const std::int64_t size : shape)
        example += fmt::format("{}{}", example.empty() ? "" : "x", size == kDynamic ? 64 : size);
      fail(fmt::format("give it a shape, as in --arg {}={}, or a .npy file", index_, example));
    }
    if (sizes && fixed && !has_shape(*sizes, shape)) fail(fmt::format("'{}' does not have its shape", *text_));
    View view =
        add_memref(kernel_, type, sizes.value_or(indices_of(shape)), {.name = name(), .fill = fill_, .site = site_});
    Buffer& buffer = kernel_.buffers.back();
    if (contents.empty()) return view;
    buffer.fill =
        (array ? fill_from_file(contents, buffer.size, {}, program_) : parse_fill(contents, buffer.size, {}, program_));
    if (array) check_array(*array, view, buffer, array_gives_shape);
    return view;
  }

  Value tensor_map() {
    const Type& box = *type_.inner;
    if (std::ranges::count(box.shape, kDynamic) > 0) fail("its box is not static");
    const View view = tensor(dense_type(box.element, false), box.shape, false);
    return {add_tensor_map(kernel_, type_, view, box.element, indices_of(box.shape), site_)};
  }

  // By default a descriptor covers its tile, with rows padded to the narrowest surface.
  Value xe_descriptor() {
    const bool matrix = type_.is("!xegpu.mem_desc");
    const bool scattered = type_.text.find("scatter_tdesc_attr") != std::string::npos;
    if (scattered && type_.elements > kMostElements) fail("it is too large");
    Integers shape = scattered ? Integers{type_.elements} : type_.shape;
    if (!matrix && shape.size() > 1) {
      shape.back() = round_up(advance(0, shape.back(), integer_parameter(type_.text, "array_length", 1)),
                              xe::kNarrowestSurface / type_.element.bytes());
    }
    View view =
        tensor(dense_type(type_.element, matrix || parameter(type_.text, "memory_space") == "slm"), shape, matrix);
    view.position = Indices(scattered ? type_.shape.front() : view.sizes.size());
    for (std::size_t lane = 0; scattered && lane < view.position.size(); ++lane) {
      view.position[lane] = static_cast<std::int64_t>(lane) * (type_.elements / type_.shape.front());
    }
    return value_of(std::move(view));
  }

  std::size_t index_;
  const Type& type_;
  const std::string* text_;
  SiteId site_;
  MlirKernel& kernel_;
  Program& program_;
  Fill fill_;
};

}  // namespace

Frame bind_arguments(const Op& entry, const Settings& given, MlirKernel& kernel, Program& program) {
  const std::vector<ValueRef>& arguments = entry.regions.front().arguments;
  std::vector<const std::string*> texts(arguments.size());
  for (const auto& [key, text] : given) {
    const auto index = parse_integer(std::string_view(key).substr(key.starts_with("arg") ? 3 : 0));
    if (!index || *index < 0 || *index >= std::ssize(arguments)) {
      throw InputError(program.sources->place_of(entry.site),
                       fmt::format("--arg {}: @{} has {} arguments, which are numbered from 0", key, symbol_name(entry),
                                   arguments.size()));
    }
    texts[*index] = &text;
  }
  std::vector<bool> used(entry.slots);
  walk(entry, [&](const Op& op) {
    for (const ValueRef operand : op.operands) used[operand.slot] = true;
  });
  Frame frame(entry.slots);
  at_site(*program.sources, entry.site, [&] {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const ValueRef argument = arguments[index];
      frame[argument.slot] = {
          Binder(index, *argument.type, texts[index], entry.site, kernel, program).bind(used[argument.slot])};
    }
  });
  return frame;
}

}  // namespace tmasim::mlir
