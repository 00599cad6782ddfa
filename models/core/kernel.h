// A program as a machine sees it: buffers, a grid, and warps that yield operations one at a time.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/core/operation.h"

namespace tmasim {

// A buffer's bytes before anything writes them.
struct Fill {
  enum class Pattern : std::uint8_t { kZero, kIota, kRandom, kData };
  Pattern pattern = Pattern::kZero;
  std::uint32_t seed = 0;
  std::shared_ptr<const std::string> data{};  // zeros follow it
  bool stated = false;                        // the user chose it, so reading it is no mistake
};

// Which writes to a buffer are carried out. The others leave its bytes unknown, and cost no host time or memory.
enum class Tracking : std::uint8_t { kNothing, kLaneStores, kEverything };

struct Buffer {
  std::string name;
  Space space = Space::kGlobal;
  std::int64_t address = 0;
  Bytes size = 0;
  Fill fill{};
  bool warm = false;       // in the cache, as if the program had just run
  bool read_only = false;  // the front end has proved that nothing writes it
  Tracking tracking = Tracking::kNothing;
  SiteId site = 0;

  [[nodiscard]] std::int64_t end() const { return address + size; }
};

// A descriptor that the host encodes into a global buffer before the launch.
struct DeclaredMap {
  GlobalAddress address = 0;
  TensorMap map;
  SiteId site = 0;
};

// mbarriers in shared memory. With a count, they are initialised before any warp starts.
struct DeclaredBarriers {
  std::string name;
  std::int64_t offset = 0;
  std::int64_t length = 1;
  bool indexed = false;
  std::optional<std::int64_t> count{};
  SiteId site = 0;
};

struct WarpRole {
  std::string name;
  int warpgroup = 0;  // the four warps with one number issue a wgmma together
  int quarter = 0;    // its place among them
};

// Thrown when a value that steers the run came from bytes that were not moved. The run starts again.
struct SkippedBytesNeeded : std::runtime_error {
  SkippedBytesNeeded() : std::runtime_error("the program depends on bytes that were not moved") {}
};

class Warp {
 public:
  virtual ~Warp() = default;
  // The reference stays valid until the next call. May throw Fault, which is labelled with current().site.
  virtual Operation& next(Cycles now) = 0;
  [[nodiscard]] virtual const Operation& current() const = 0;
};

struct WarpPlace {
  std::int32_t cta = 0;
  std::int32_t warp = 0;
  std::int32_t sm = 0;
};

constexpr std::int64_t kMostCtas = 1 << 24;
constexpr GlobalAddress kGlobalBase = GlobalAddress{1} << 36;
constexpr Bytes kMostGlobalBytes = 256 * kGiB;
constexpr GlobalAddress kGlobalAddressLimit = kGlobalBase + kMostGlobalBytes;
constexpr Bytes kBarrierBytes = 8;
// Shared addresses start here, after the bytes that the hardware reserves in each CTA.
constexpr std::int64_t kSharedBase = 1024;

struct Kernel {
  virtual ~Kernel() = default;
  [[nodiscard]] virtual std::unique_ptr<Warp> start_warp(const WarpPlace& place) const = 0;

  // Gives the buffer the next free address of its space, and returns its index.
  std::size_t add_buffer(Buffer buffer);
  // The buffer of that space that holds `address`, or null.
  [[nodiscard]] const Buffer* find_buffer(Space space, std::int64_t address) const;
  // The buffer that holds `anchor`. Throws Fault unless there is one and it holds all of [begin, end).
  const Buffer& require_inside(Space space, std::int64_t anchor, std::int64_t begin, std::int64_t end) const;
  // The declared mbarriers that hold that shared address, or null.
  [[nodiscard]] const DeclaredBarriers* find_barriers(std::int64_t offset) const;
  // Such as "full[2]" or "tile + 4096".
  [[nodiscard]] std::string describe_address(Space space, std::int64_t address) const;

  std::int64_t ctas = 1;
  std::int64_t cluster_size = 1;
  std::vector<WarpRole> warps;  // of one CTA
  Bytes shared_bytes = 0;       // of one CTA, from kSharedBase on
  std::int64_t registers_per_thread = 0;
  bool compiled = false;  // its arithmetic comes as op::Compute, not as ScalarWork
  SiteId launch_site = 0;

  std::vector<Buffer> buffers;
  std::vector<DeclaredMap> maps;
  std::vector<DeclaredBarriers> barriers;

 private:
  std::array<std::vector<std::size_t>, 3> by_address_;  // for each space, indices into `buffers`
};

}  // namespace tmasim
