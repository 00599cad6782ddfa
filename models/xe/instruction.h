// What a hardware thread asks of an Xe core. Operands are unchecked.
#pragma once

#include <variant>

#include "models/core/byte_block.h"
#include "models/core/operation.h"

namespace tmasim::xe {

constexpr Bytes kRegisterBytes = 64;
constexpr Bytes kWordBytes = 4;
constexpr int kSubgroupLanes = 16;

enum class Transfer : std::uint8_t { kLoad, kStore, kPrefetch, kAtomic };

enum class BlockMode : std::uint8_t { kPlain, kTranspose, kVnni };
inline constexpr auto kBlockModeNames = std::to_array<std::string_view>({"plain", "transpose", "vnni"});
constexpr Names names(BlockMode) { return kBlockModeNames; }

enum class CacheHint : std::uint8_t {
  kDefault,
  kUncached,
  kCached,
  kStreaming,
  kReadInvalidate,
  kWriteThrough,
  kWriteBack
};
inline constexpr auto kCacheHintNames = std::to_array<std::string_view>(
    {"default", "uncached", "cached", "streaming", "read_invalidate", "write_through", "write_back"});
constexpr Names names(CacheHint) { return kCacheHintNames; }

struct CacheHints {
  CacheHint l1 = CacheHint::kDefault;
  CacheHint l3 = CacheHint::kDefault;
  bool operator==(const CacheHints&) const = default;
};

// An address in one of the kernel's register buffers, or bytes that the front end holds and has sized.
struct Registers {
  std::int64_t address = 0;
  ByteBlock* held = nullptr;
};

struct Message {
  Transfer transfer = Transfer::kLoad;
  CacheHints hints{};
  Registers registers{};  // a load's destination, or a store's or an atomic's source
};

struct Surface {
  GlobalAddress base = 0;
  Bytes width = 0;
  std::int64_t height = 0;
  Bytes pitch = 0;
};

// Width and height are as the block lies in memory, in elements.
struct BlockShape {
  Bytes element_bytes = 4;
  std::int64_t width = 1;
  std::int64_t height = 1;
  std::int64_t count = 1;  // of blocks, side by side
  BlockMode mode = BlockMode::kPlain;
  bool operator==(const BlockShape&) const = default;
};

struct BlockMessage : Message {
  Surface surface{};
  BlockShape shape{};
  std::int64_t x = 0;
  std::int64_t y = 0;
};

// A tile of a tensor of any rank, which a compiler lowers to 2D messages. Dimension 0 is the innermost. In registers
// the tile is dense: its 2D slices in order, and in each the blocks in order, with no padding.
struct TileCopy : Message {
  GlobalAddress base = 0;
  int rank = 2;
  std::array<std::int64_t, kMaxRank> dims{1, 1, 1, 1, 1};
  std::array<Bytes, kMaxRank - 1> strides{};  // of dimensions 1 and up
  std::array<std::int64_t, kMaxRank> coordinates{};
  BlockShape slice{};                                     // the tile's two inner dimensions
  std::array<std::int64_t, kMaxRank - 2> outer{1, 1, 1};  // ... and the others
  bool realigns_base = true;                              // as Triton does; MLIR's lowering passes the base as it is
};

// A 1D block: consecutive elements, which fill the registers in order.
struct LinearMessage : Message {
  Space space = Space::kGlobal;
  std::int64_t address = 0;
  Bytes element_bytes = 4;
  std::int64_t elements = 1;
};

enum class AtomicOp : std::uint8_t {
  kInc,
  kDec,
  kLoad,
  kStore,
  kAdd,
  kSub,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kCompareAndSwap
};
inline constexpr auto kAtomicOpNames = std::to_array<std::string_view>(
    {"inc", "dec", "load", "store", "add", "sub", "min", "max", "and", "or", "xor", "cas"});
constexpr Names names(AtomicOp) { return kAtomicOpNames; }

// A gather, scatter or atomic. In registers, each of the vector's components starts a new register and holds a slot
// for each lane; elements narrower than 4 bytes have slots of 4. Compare-and-swap takes its new values as component 1.
struct LaneMessage : Message {
  Space space = Space::kGlobal;
  ElementType type = ElementType::kU32;
  std::int64_t vector = 1;  // consecutive elements at each address
  std::int64_t lanes = kSubgroupLanes;
  LaneMask mask = kAllLanes;
  LaneIntegers addresses{};
  AtomicOp op = AtomicOp::kAdd;
  std::optional<Registers> old_values{};  // of an atomic

  [[nodiscard]] Bytes slot_bytes() const { return std::max(bytes_of(type), 4); }
  [[nodiscard]] Bytes component_bytes() const { return round_up(lanes * slot_bytes(), kRegisterBytes); }
};

enum class FenceScope : std::uint8_t { kGroup, kLocal, kTile, kGpu, kGpus, kSystem, kSystemAcquire };
inline constexpr auto kFenceScopeNames =
    std::to_array<std::string_view>({"group", "local", "tile", "gpu", "gpus", "system", "sysacq"});
constexpr Names names(FenceScope) { return kFenceScopeNames; }

enum class FenceAction : std::uint8_t { kNone, kEvict, kInvalidate, kDiscard, kClean, kFlushL3 };
inline constexpr auto kFenceActionNames =
    std::to_array<std::string_view>({"none", "evict", "invalidate", "discard", "clean", "flush_l3"});
constexpr Names names(FenceAction) { return kFenceActionNames; }

struct Fence {
  Space space = Space::kGlobal;
  FenceScope scope = FenceScope::kGroup;
  FenceAction action = FenceAction::kNone;
};

// DPAS instructions. They take time; their result is unknown.
struct Multiply {
  std::int64_t m = 8;
  std::int64_t n = 16;
  Bytes k_bytes = 32;
};

// Waits for the round of a named barrier that this thread last arrived at.
struct BarrierWait {
  std::int64_t id = 0;
};

struct Instruction : std::variant<BlockMessage, TileCopy, LinearMessage, LaneMessage, Fence, Multiply, BarrierWait> {
  using variant::variant;
};

}  // namespace tmasim::xe
