#include "models/xe/message_rules.h"

#include <fmt/core.h>

#include "models/intel/rules.h"

namespace tmasim::xe {
namespace {

constexpr Bytes kWidestRow = 64;
constexpr std::int64_t kLargestExtent = std::int64_t{1} << 24;
constexpr std::array<std::int64_t, 8> kVectorLengths{1, 2, 3, 4, 8, 16, 32, 64};

bool is_power_of_two(std::int64_t value) { return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value)); }

std::string_view kind_of(Transfer transfer, BlockMode mode) {
  if (transfer == Transfer::kStore) return "a 2D store";
  if (transfer == Transfer::kPrefetch) return "a 2D prefetch";
  if (mode == BlockMode::kPlain) return "a 2D load";
  return mode == BlockMode::kVnni ? "a VNNI load" : "a transposed load";
}

[[noreturn]] void illegal(std::string message, std::string help) {
  throw Fault(rules::kIllegalMessage, std::move(message), std::move(help));
}

void require_range(std::string_view field, std::int64_t value, std::string_view unit) {
  if (value >= 1 && value <= kLargestExtent) return;
  throw Fault(rules::kIllegalSurface,
              fmt::format("the surface's {} is {} {}; it must be 1 to {}", field, value, unit, kLargestExtent),
              value < 1 ? "" : "describe the tensor in parts");
}

void require_multiple(std::string_view field, Bytes value, Bytes step) {
  if (value % step == 0) return;
  throw Fault(rules::kIllegalSurface,
              fmt::format("the surface's {} is {} bytes, which is not a multiple of {}", field, value, step),
              fmt::format("pad the rows to {} bytes", round_up(value, step)));
}

void check_vector_length(std::int64_t length) {
  if (std::ranges::find(kVectorLengths, length) != kVectorLengths.end()) return;
  illegal(fmt::format("a message cannot move {} elements from one address", length), "use 1, 2, 3, 4, 8, 16, 32 or 64");
}

void check_atomic(const LaneMessage& message) {
  if (message.vector != 1 || bytes_of(message.type) < 2) {
    illegal(fmt::format("an atomic cannot act on {} elements of {} a lane", message.vector, name_of(message.type)),
            "use one element of 2, 4 or 8 bytes");
  }
  const AtomicOp op = message.op;
  const bool integers_only =
      op == AtomicOp::kInc || op == AtomicOp::kDec || (op >= AtomicOp::kAnd && op <= AtomicOp::kXor);
  if (integers_only && is_float(message.type)) {
    illegal(fmt::format("there is no atomic {} of {}", name_of(op), name_of(message.type)), "use an integer type");
  }
}

}  // namespace

void BlockRules::declare(const ParameterSection& section) {
  section.add("widest_vnni", &widest_vnni, "elements", "the widest block that a VNNI load moves, within 64 bytes",
              {4, 64});
  section.add("zeroes_short_blocks", &zeroes_short_blocks, "0 or 1",
              "whether a block of under 64 bytes zeroes the rest of its register", {0, 1});
}

ShapeLimits limits_of(Transfer transfer, const BlockShape& shape, const BlockRules& rules) {
  const Bytes element = shape.element_bytes;
  if (!is_power_of_two(element) || element > 8) {
    illegal(fmt::format("a 2D message cannot move elements of {} bytes", element), "use a type of 1, 2, 4 or 8 bytes");
  }
  if (transfer != Transfer::kLoad && shape.mode != BlockMode::kPlain) {
    illegal(fmt::format("{} has no {} mode", kind_of(transfer, shape.mode), name_of(shape.mode)),
            "only loads have one");
  }
  ShapeLimits limits{ceil_div(kWordBytes, element), kWidestRow / element, 1, 32,
                     std::min<std::int64_t>(4, 8 / element)};
  if (transfer == Transfer::kStore) {
    limits.most_height = 8;
    limits.most_count = 1;
  } else if (shape.mode == BlockMode::kVnni) {
    if (element > 2) {
      illegal(fmt::format("a VNNI load packs elements of 1 or 2 bytes, not {}", element), "load them in plain mode");
    }
    limits.most_width = std::min(limits.most_width, rules.widest_vnni);
    limits.least_height = kWordBytes / element;
  } else if (shape.mode == BlockMode::kTranspose) {
    if (element < 4) {
      illegal(fmt::format("a transposed load moves elements of 4 or 8 bytes, not {}", element),
              "transpose them as 4-byte words, which leaves them VNNI-packed");
    }
    limits = element == 4 ? ShapeLimits{1, 8, 1, 32, 1} : ShapeLimits{1, 4, 8, 8, 1};
  }
  return limits;
}

std::optional<std::string> shape_problem(Transfer transfer, const BlockShape& shape, const BlockRules& rules) {
  const ShapeLimits limits = limits_of(transfer, shape, rules);
  const auto problem = [&](const std::string& has, const std::string& allowed) {
    return fmt::format("{}; {} of {}-byte elements takes {}", has, kind_of(transfer, shape.mode), shape.element_bytes,
                       allowed);
  };
  const auto range = [](std::int64_t least, std::int64_t most) {
    return least == most ? fmt::format("only {}", least) : fmt::format("{} to {}", least, most);
  };
  const auto width = [&] { return fmt::format("the block is {} elements wide", shape.width); };
  if (shape.width < limits.least_width || shape.width > limits.most_width) {
    return problem(width(), range(limits.least_width, limits.most_width) +
                                fmt::format(" ({} bytes)", limits.most_width * shape.element_bytes));
  }
  if (shape.width % limits.least_width != 0) {
    return problem(width() + fmt::format(", or {} bytes", shape.width * shape.element_bytes), "a multiple of 4 bytes");
  }
  if (shape.mode == BlockMode::kTranspose && shape.element_bytes == 8 && shape.width == 3)
    return problem(width(), "1, 2 or 4");
  if (shape.height < limits.least_height || shape.height > limits.most_height) {
    return problem(fmt::format("the block is {} rows high", shape.height),
                   range(limits.least_height, limits.most_height));
  }
  if (!is_power_of_two(shape.count) || shape.count > limits.most_count) {
    return problem(fmt::format("there are {} blocks", shape.count),
                   limits.most_count == 4 ? "1, 2 or 4" : range(1, limits.most_count));
  }
  if (const Bytes row = shape.element_bytes * shape.width * shape.count; row > kWidestRow) {
    return problem(fmt::format("the {} blocks span {} bytes a row", shape.count, row),
                   fmt::format("at most {}", kWidestRow));
  }
  return std::nullopt;
}

void check_shape(Transfer transfer, const BlockShape& shape, const BlockRules& rules) {
  if (auto problem = shape_problem(transfer, shape, rules)) {
    illegal(std::move(*problem), "change the block; xe.load and xe.store split a larger tile into legal messages");
  }
}

void check_surface(const Kernel& kernel, const Surface& surface, Bytes element_bytes, Bytes base_alignment) {
  if (const Bytes past = surface.base & (base_alignment - 1); past != 0) {
    throw Fault(rules::kIllegalSurface,
                fmt::format("the surface's base, {}, is {} bytes past a multiple of {}",
                            kernel.describe_address(Space::kGlobal, surface.base), past, base_alignment),
                fmt::format("move the base back by {} bytes, and add them to the width and to x", past));
  }
  require_range("width", surface.width, "bytes");
  require_multiple("width", surface.width, std::max(kWordBytes, element_bytes));
  require_range("height", surface.height, "rows");
  if (surface.pitch < surface.width) {
    throw Fault(rules::kIllegalSurface,
                fmt::format("the surface's width of {} bytes exceeds its pitch of {}", surface.width, surface.pitch),
                fmt::format("both count bytes: make the pitch at least {}", round_up(surface.width, 16)));
  }
  require_range("pitch", surface.pitch, "bytes");
  require_multiple("pitch", surface.pitch, 16);
}

Finding narrow_surface(Bytes width) {
  return {&rules::kIllegalSurface,
          fmt::format("the surface's width is {} bytes; it must be at least {}", width, kNarrowestSurface),
          "pad the tensor's rows, or move it with gathers and scatters"};
}

void check_position(std::int64_t x, std::int64_t y, Bytes element_bytes) {
  for (const std::int64_t coordinate : {x, y}) {
    if (coordinate != static_cast<std::int32_t>(coordinate)) {
      throw Fault(rules::kIllegalOperand, fmt::format("coordinate {} does not fit 32 bits", coordinate));
    }
  }
  if (x * element_bytes % kWordBytes == 0) return;
  const std::int64_t step = kWordBytes / element_bytes;
  throw Fault(rules::kUnalignedBlock,
              fmt::format("x = {} starts the block at byte {} of its rows, which is not a multiple of {}", x,
                          x * element_bytes, kWordBytes),
              fmt::format("make x a multiple of {}, such as {}", step, x & -step));
}

void check_message(const LinearMessage& message) {
  if (message.element_bytes != 4 && message.element_bytes != 8) {
    illegal(fmt::format("a 1D block moves elements of 4 or 8 bytes, not {}", message.element_bytes),
            "move narrower elements as 4-byte words");
  }
  check_vector_length(message.elements);
}

void check_message(const LaneMessage& message) {
  if (!is_power_of_two(message.lanes) || message.lanes > kLanes) {
    illegal(fmt::format("a message cannot have {} lanes", message.lanes), "use 1, 2, 4, 8, 16 or 32");
  }
  if (is_packed(message.type)) illegal(fmt::format("a lane cannot move {}", name_of(message.type)), "use whole bytes");
  if (message.transfer == Transfer::kAtomic) check_atomic(message);
  check_vector_length(message.vector);
  if (message.vector > 1 && bytes_of(message.type) < kWordBytes) {
    illegal(fmt::format("a lane cannot move a vector of {}-byte elements", bytes_of(message.type)),
            "move them as 4-byte words");
  }
}

std::optional<CacheHints> resolve_hints(Transfer transfer, CacheHints hints) {
  using enum CacheHint;
  const bool writes = transfer == Transfer::kStore || transfer == Transfer::kAtomic;
  if (hints.l1 == kDefault) hints.l1 = writes ? kUncached : kCached;
  if (hints.l3 == kDefault) hints.l3 = writes ? kWriteBack : kCached;
  const CacheHint keeps = writes ? kWriteBack : kCached;
  const bool any_l3 = hints.l1 == kUncached || hints.l1 == kStreaming || hints.l1 == (writes ? kWriteThrough : kCached);
  const bool needs_l3 = hints.l1 == (writes ? kWriteBack : kReadInvalidate);
  const bool exists = hints.l3 == keeps ? any_l3 || needs_l3 : hints.l3 == kUncached && any_l3;
  return exists ? std::optional(hints) : std::nullopt;
}

Clip clip(const BlockMessage& message) {
  const BlockShape& shape = message.shape;
  const Surface& surface = message.surface;
  const std::int64_t left = std::max<std::int64_t>(message.x, 0);
  const std::int64_t right = std::min(message.x + shape.width * shape.count, surface.width / shape.element_bytes);
  const std::int64_t top = std::max<std::int64_t>(message.y, 0);
  const std::int64_t bottom = std::min(message.y + shape.height, surface.height);
  if (left >= right || top >= bottom) return {};
  return {left - message.x,
          right - left,
          top - message.y,
          {surface.base + top * surface.pitch + left * shape.element_bytes, (right - left) * shape.element_bytes,
           bottom - top, surface.pitch}};
}

BankCost count_passes(const op::LaneAccess& access, std::int64_t banks) {
  std::array<std::uint64_t, kLanes * LaneData::kMostBytes / kWordBytes> words{};
  auto* end = words.data();
  for_each_bit(access.mask, [&](int lane) {
    const auto first = static_cast<std::uint64_t>((*access.addresses)[lane]) / kWordBytes;
    for (Bytes word = 0; word < ceil_div(std::min<Bytes>(access.bytes, LaneData::kMostBytes), kWordBytes); ++word)
      *end++ = first + word;
  });
  // Lanes share a word, unless each must see the result of the one before.
  if (access.kind != AccessKind::kReduce) {
    std::sort(words.data(), end);
    end = std::unique(words.data(), end);
  }
  std::array<int, kMostBanks> load{};
  for (const auto* word = words.data(); word != end; ++word) ++load[*word % banks];
  const int passes = std::ranges::max(load);
  return {passes, passes - static_cast<int>(ceil_div(end - words.data(), banks))};
}

}  // namespace tmasim::xe
