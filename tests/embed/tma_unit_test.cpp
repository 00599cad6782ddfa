#include "models/embed/tma_unit.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/explain/map_text.h"
#include "sim/simulation_context.h"
#include "tests/support/run.h"

namespace tmasim::embed {
namespace {

using namespace sc_core;
using testing::HasSubstr;

constexpr Bytes kGlobalBytes = 256 * kKiB;
constexpr Bytes kSharedBytes = 32 * kKiB;
constexpr double kLatency = 500;
const std::string kBuffers =
    fmt::format("global G size={} fill=random(1)\nshared S size={} fill=random(2)\n", kGlobalBytes, kSharedBytes);

struct Memory : sc_module {
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::string bytes;
  bool waits = true;
  double latency = 0;
  int in_progress = 0;
  int most_in_progress = 0;

  Memory(const sc_module_name& name, std::string contents) : sc_module(name), bytes(std::move(contents)) {
    socket.register_b_transport(this, &Memory::access);
  }

  void access(tlm::tlm_generic_payload& payload, sc_time& delay) {
    if (payload.get_address() + payload.get_data_length() > bytes.size())
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    most_in_progress = std::max(most_in_progress, ++in_progress);
    delay += sc_time(latency, SC_NS);
    if (waits) wait(std::exchange(delay, SC_ZERO_TIME));
    --in_progress;
    for (unsigned at = 0; at < payload.get_data_length(); ++at) {
      const unsigned char* enables = payload.get_byte_enable_ptr();
      if (enables != nullptr && enables[at % payload.get_byte_enable_length()] == 0) continue;
      char& byte = bytes[payload.get_address() + at];
      payload.is_read() ? payload.get_data_ptr()[at] = byte : byte = static_cast<char>(payload.get_data_ptr()[at]);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

struct Platform {
  SimulationContext context;
  TmaUnit tma;
  Memory global{"global", test::final_bytes(kBuffers, "G")};
  Memory shared{"shared", test::final_bytes(kBuffers, "S")};

  explicit Platform(const Settings& settings = {})
      : tma("tma", dynamic_cast<const nvidia::Gpu&>(*load_config({"b200", settings}).chip), sc_time(1, SC_NS)) {
    tma.global.bind(global.socket);
    tma.shared.bind(shared.socket);
    global.latency = kLatency;
  }

  // Returns the message of the fault that `body` throws, if it throws one.
  static std::string run(const std::function<void()>& body) {
    std::string outcome = "it never returned";
    sc_spawn([&] {
      try {
        body();
        outcome.clear();
      } catch (const Fault& fault) {
        outcome = fault.what();
      }
    });
    sc_start();
    return outcome;
  }
};

op::TensorCopy tensor_copy(Direction direction, const std::vector<std::int64_t>& coordinates,
                           std::optional<ReduceOp> reduce = {}) {
  op::TensorCopy copy;
  copy.direction = direction;
  copy.reduce = reduce;
  copy.shared.offset = 1024;
  copy.coordinate_count = static_cast<int>(coordinates.size());
  std::ranges::copy(coordinates, copy.coordinates.begin());
  return copy;
}

op::BulkCopy bulk_copy(Direction direction, Bytes size, GlobalAddress global = 0) {
  op::BulkCopy copy;
  copy.direction = direction;
  copy.size = size;
  copy.global = global;
  return copy;
}

std::string as_trace(const TensorMap& map, const op::TensorCopy& copy) {
  std::string coordinates;
  for (int dim = 0; dim < map.rank; ++dim)
    coordinates += fmt::format("{}{}", dim > 0 ? ", " : "", copy.coordinates[dim]);
  const std::string body =
      copy.direction == Direction::kLoad
          ? "mbarrier.arrive b expect_tx=bytes(m)\ntma.load m coords=[{}] dst=S + 1024 mbar=b\nmbarrier.wait b parity=0"
          : (copy.reduce ? "tma.reduce m op=add" : "tma.store m") +
                std::string(" coords=[{}] src=S + 1024\nbulk.commit\nbulk.wait pending=0");
  return fmt::format("{}tensormap m base=G {}\nmbarrier b count=1\nwarp w {{\n{}\n}}\n", kBuffers,
                     explain::map_operands(map), fmt::format(fmt::runtime(body), coordinates));
}

TEST(TmaUnit, ItMovesTheBytesThatTheSimulatorMoves) {
  using enum ElementType;
  using enum Direction;
  const TensorMap ragged{.type = kF16,
                         .rank = 2,
                         .dims = {75, 40},
                         .strides = {176},
                         .box = {32, 24},
                         .swizzle = Swizzle::k128B,
                         .oob_fill = OobFill::kNan};
  const TensorMap cube{.type = kTf32,
                       .rank = 3,
                       .dims = {90, 9, 9},
                       .strides = {400, 4000},
                       .box = {72, 5, 4},
                       .element_strides = {1, 2, 1}};
  const TensorMap padded{
      .type = kB6x16P32, .rank = 2, .dims = {256, 9}, .strides = {224}, .box = {128, 8}, .swizzle = Swizzle::k128B};
  const TensorMap image{.mode = MapMode::kIm2col,
                        .type = kU8,
                        .rank = 4,
                        .dims = {48, 7, 7, 3},
                        .strides = {48, 336, 2352},
                        .swizzle = Swizzle::k64B,
                        .lower = {-1, -1},
                        .upper = {-1, -1},
                        .channels = 64,
                        .pixels = 80};
  const std::vector<std::pair<TensorMap, op::TensorCopy>> cases{{ragged, tensor_copy(kLoad, {56, 30})},
                                                                {ragged, tensor_copy(kLoad, {-8, -3})},
                                                                {ragged, tensor_copy(kLoad, {800, 0})},
                                                                {ragged, tensor_copy(kStore, {56, 30})},
                                                                {ragged, tensor_copy(kStore, {8, 1}, ReduceOp::kAdd)},
                                                                {cube, tensor_copy(kLoad, {28, 6, 7})},
                                                                {cube, tensor_copy(kStore, {4, 1, 2})},
                                                                {padded, tensor_copy(kLoad, {128, 3})},
                                                                {padded, tensor_copy(kStore, {128, 3})},
                                                                {image, tensor_copy(kLoad, {0, 2, -1, 1})}};
  for (const auto& entry : cases) {
    const std::string trace = as_trace(entry.first, entry.second);
    for (const bool waits : {false, true}) {
      Platform platform;
      platform.global.waits = platform.shared.waits = waits;
      EXPECT_EQ(platform.run([&] { platform.tma.issue(entry.first, entry.second)->wait(); }), "");
      EXPECT_TRUE(platform.global.bytes == test::final_bytes(trace, "G", "b200")) << trace;
      EXPECT_TRUE(platform.shared.bytes == test::final_bytes(trace, "S", "b200")) << trace;
    }
  }
}

TEST(TmaUnit, RequestsOverlapUpToTheLimitWhetherOrNotTheTargetWaits) {
  for (const bool waits : {false, true}) {
    for (const int limit : {8, 32, 256}) {
      Platform platform(Settings{{"tma.requests_in_flight", std::to_string(limit)}});
      platform.global.waits = waits;
      EXPECT_EQ(platform.run([&] { platform.tma.issue(bulk_copy(Direction::kLoad, 256 * kLineBytes))->wait(); }), "");
      const double rounds = sc_time_stamp() / sc_time(kLatency, SC_NS);
      EXPECT_GE(rounds, 256 / limit);
      EXPECT_LT(rounds, 256 / limit + 1);
      EXPECT_EQ(platform.global.most_in_progress, waits ? limit : 1);
    }
  }
}

TEST(TmaUnit, OverlappingReductionsLoseNothingAndAFullQueueHoldsTheIssuer) {
  Platform platform(Settings{{"tma.queue_depth", "2"}});
  platform.global.bytes.assign(256, 0);
  platform.shared.bytes.assign(256, 1);
  op::BulkCopy add = bulk_copy(Direction::kStore, 256);
  add.reduce = ReduceOp::kAdd;
  platform.shared.waits = false;
  EXPECT_EQ(platform.run([&] {
    for (int round = 0; round < 9; ++round) platform.tma.issue(add);
    EXPECT_GT(sc_time_stamp(), SC_ZERO_TIME);
  }),
            "");
  EXPECT_EQ(platform.global.bytes, std::string(256, 9));
}

TEST(TmaUnit, AByteMaskBecomesByteEnables) {
  Platform platform;
  platform.global.bytes.assign(32, '.');
  platform.shared.bytes.assign(32, 'x');
  op::BulkCopy store = bulk_copy(Direction::kStore, 32);
  store.byte_mask = 0x8003;
  EXPECT_EQ(platform.run([&] { platform.tma.issue(store)->wait(); }), "");
  EXPECT_EQ(platform.global.bytes, "xx.............xxx.............x");
}

TEST(TmaUnit, WhatCannotBeDoneIsAFaultWithItsCause) {
  const auto fault_of = [](const auto&... operands) {
    Platform platform;
    return Platform::run([&] { platform.tma.issue(operands...)->wait(); });
  };
  EXPECT_THAT(fault_of(TensorMap{.box = {300}}, tensor_copy(Direction::kLoad, {0})), HasSubstr("box[0] is 300"));
  EXPECT_THAT(fault_of(TensorMap{.box = {16}}, tensor_copy(Direction::kLoad, {3})), HasSubstr("coords[0] is 3"));
  EXPECT_THAT(fault_of(bulk_copy(Direction::kPrefetch, 16)), HasSubstr("cannot prefetch"));
  EXPECT_THAT(fault_of(bulk_copy(Direction::kLoad, kMiB)), HasSubstr("does not fit"));
  EXPECT_THAT(fault_of(bulk_copy(Direction::kLoad, 256, kGlobalBytes - 128)),
              HasSubstr("TLM_ADDRESS_ERROR_RESPONSE to a read of 128 bytes at 0x40000"));
  EXPECT_EQ(fault_of(bulk_copy(Direction::kLoad, 0)), "");
}

}  // namespace
}  // namespace tmasim::embed
