// What a warp asks of the machine. Front ends produce these; machines give them effect and time.
// Operands are unchecked 64-bit values: judging them is the machine's job.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <variant>

#include "models/core/finding.h"
#include "models/core/footprint.h"
#include "models/core/intel_operations.h"
#include "models/core/tensor_map.h"

namespace tmasim {

enum class Space : std::uint8_t { kGlobal, kShared, kRegisters };
enum class AccessKind : std::uint8_t { kRead, kWrite, kReduce };

enum class EvictionHint : std::uint8_t { kNormal, kFirst, kLast };
inline constexpr auto kEvictionHintNames = std::to_array<std::string_view>({"normal", "first", "last"});
constexpr Names names(EvictionHint) { return kEvictionHintNames; }

enum class Direction : std::uint8_t {
  kLoad,      // global to shared
  kStore,     // shared to global
  kPrefetch,  // global to L2
  kPeer,      // shared to another CTA's shared
};

// The asynchronous work that a warp commits in groups and waits for.
enum class GroupKind : std::uint8_t { kBulk, kLaneCopy, kMatrix };
constexpr std::size_t kGroupKinds = 3;

// What per-lane operations read or write: 16 bytes a lane, of which a bit of `unknown` marks each unknown one.
struct LaneData {
  static constexpr int kMostBytes = 16;
  std::array<std::array<std::byte, kMostBytes>, kLanes> bytes{};
  std::array<std::uint16_t, kLanes> unknown{};
};

// The execution units beside a warp scheduler.
enum class Pipe : std::uint8_t { kInteger, kFloat, kDouble, kSpecial, kConvert, kShuffle, kTensor };
constexpr std::size_t kPipes = 7;

namespace op {

struct Exit {};
struct Delay {
  std::int64_t cycles = 0;
};
struct Region {
  std::uint32_t id = 0;
  bool begins = true;
};

// A run of compiled arithmetic, which shares its scheduler and pipes with other warps.
struct Compute {
  float instructions = 0;
  std::array<float, kPipes> by_pipe{};  // instructions; for the tensor cores, cycles
  float chain = 0;                      // the longest path of instructions that each need the one before
};

// What tensor and plain bulk copies share.
struct CopyOperands {
  Direction direction = Direction::kLoad;
  SharedAddress shared{};   // the destination of a load or peer copy; the source of a store
  SharedAddress barrier{};  // what a load or peer copy credits
  std::optional<std::int64_t> multicast{};
  std::optional<ReduceOp> reduce{};
  EvictionHint eviction = EvictionHint::kNormal;
};

struct TensorCopy : CopyOperands {
  GlobalAddress map = 0;
  std::optional<MapMode> mode{};  // compiled instructions name a mode, which must be the map's
  bool four_rows = false;         // gather4 or scatter4: the coordinates are a column and four rows
  int coordinate_count = 0;
  std::array<std::int64_t, kMaxRank> coordinates{};
  int offset_count = 0;
  std::array<std::int64_t, kMaxSpatialRank> offsets{};  // for the wide modes: the halo, then the offset
  std::int64_t cta_group = 1;
};

struct BulkCopy : CopyOperands {
  GlobalAddress global = 0;
  std::int64_t peer_source = 0;
  Bytes size = 0;
  ElementType type = ElementType::kU32;     // of a reduction
  std::optional<std::int64_t> byte_mask{};  // cp_mask
};

struct Commit {
  GroupKind kind = GroupKind::kBulk;
};
struct GroupWait {
  GroupKind kind = GroupKind::kBulk;
  std::int64_t pending = 0;
  bool sources_only = false;  // .read
};

struct MapPrefetch {
  GlobalAddress map = 0;
};
struct MapReplace {
  Space space = Space::kGlobal;
  std::int64_t address = 0;
  MapField field = MapField::kBase;
  std::int64_t ordinal = 0;
  std::int64_t value = 0;  // a rank as such; an enumeration in the driver's numbering
};
// tensormap.cp_fenceproxy: copies an image from shared to global memory, and releases it.
struct MapPublish {
  std::int64_t shared = 0;
  GlobalAddress global = 0;
};
struct MapRelease {};
struct MapAcquire {
  GlobalAddress map = 0;
};

struct BarrierInit {
  SharedAddress barrier{};
  std::int64_t count = 1;
};
struct BarrierInvalidate {
  SharedAddress barrier{};
};
// Any mix of expect_tx, complete_tx and arrivals, applied in that order.
struct BarrierUpdate {
  SharedAddress barrier{};
  std::optional<Bytes> expect_bytes{};
  std::optional<Bytes> complete_bytes{};
  std::optional<std::int64_t> arrivals{};
  bool drop = false;               // later phases expect that many fewer arrivals
  bool after_lane_copies = false;  // cp.async.mbarrier.arrive: arrives once the warp's cp.async copies have landed
  bool adds_pending = false;       // ... and first raises the pending count, so that it only holds the phase open
};
struct BarrierWait {
  SharedAddress barrier{};
  std::int64_t parity = 0;
  bool blocking = true;  // otherwise a test, whose answer is the result's value
};

// bar.sync and bar.arrive. Without a count, every warp of the CTA that has not ended takes part.
struct CtaBarrier {
  std::int64_t id = 0;
  std::optional<std::int64_t> warps{};
  bool waits = true;
  std::int64_t votes = 0;  // summed over the warps into the result's value
};
struct ClusterBarrier {
  bool arrives = true;
  bool waits = true;
};

struct ProxyFence {
  bool shared = true;
  bool global = true;
};
// Makes the warp's relaxed atomics and flag accesses order what surrounds them.
struct MemoryFence {};

enum class Ordering : std::uint8_t { kPlain, kRelaxed, kAcquire, kRelease, kAcquireRelease };

struct LaneAccess {
  Space space = Space::kShared;
  AccessKind kind = AccessKind::kRead;
  std::int64_t bytes = 4;
  bool matrix = false;  // ldmatrix or stmatrix: each active lane names a 16-byte row
  LaneMask mask = kAllLanes;
  const LaneIntegers* addresses = nullptr;
  std::int64_t rank = SharedAddress::kOwnCta;
  // Null for a read whose values nothing needs, or a write of unknown values. An atomic leaves the old values here;
  // compare-and-swap takes the new value from byte 8 on.
  LaneData* data = nullptr;
  Reduction reduction{};
  Ordering ordering = Ordering::kPlain;
};

// Non-bulk cp.async. A lane reads `source_bytes` and fills the rest of `bytes` with zeros.
struct LaneCopy {
  std::int64_t bytes = 16;
  LaneMask mask = kAllLanes;
  const LaneIntegers* global = nullptr;
  const LaneIntegers* shared = nullptr;
  const LaneIntegers* source_bytes = nullptr;  // null: all of them
};

// Spins with acquire loads until a 32-bit word of global memory is at least `value`.
struct FlagWait {
  GlobalAddress address = 0;
  std::int64_t value = 0;
};

// One warp's quarter of a wgmma.
struct MatrixMultiply {
  std::int64_t m = 64;
  std::int64_t n = 8;
  Bytes k_bytes = 32;
  bool a_in_shared = false;
  std::span<const SharedTile> operands{};  // all of B, and this warp's rows of A
};

}  // namespace op

using Action = std::variant<op::Exit, op::Delay, op::Region, op::Compute, op::TensorCopy, op::BulkCopy, op::Commit,
                            op::GroupWait, op::MapPrefetch, op::MapReplace, op::MapPublish, op::MapRelease,
                            op::MapAcquire, op::BarrierInit, op::BarrierInvalidate, op::BarrierUpdate, op::BarrierWait,
                            op::CtaBarrier, op::ClusterBarrier, op::ProxyFence, op::MemoryFence, op::LaneAccess,
                            op::LaneCopy, op::FlagWait, op::MatrixMultiply, op::Intel>;

// The scalar code that a compiler would put before an operation, for front ends that have no compiled code.
struct ScalarWork {
  std::uint32_t operators = 0;
  std::uint32_t divisions = 0;  // by anything but a constant power of two
  std::uint32_t branches = 0;
  std::uint32_t loop_turns = 0;

  ScalarWork& operator+=(const ScalarWork& more) {
    operators += more.operators;
    divisions += more.divisions;
    branches += more.branches;
    loop_turns += more.loop_turns;
    return *this;
  }
};

struct Operation {
  Action action;
  SiteId site = 0;
  LoopValues loops{};
  ScalarWork work;
  std::int64_t steps = 1;  // statements or instructions run since the last operation, for the step budget
  Cycles not_before = 0;   // when the results that it depends on are ready

  // The machine writes these before it asks for the next operation.
  struct Result {
    Cycles ready = 0;        // when a load's values arrive
    std::int64_t value = 0;  // a test's answer, the phase that an arrival joined, or a sum of votes
  } result;
};

}  // namespace tmasim
