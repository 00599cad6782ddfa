// A platform with its own memories, clock and sc_main, in which tmasim's TMA copies a matrix tile by tile.
#include <cstring>
#include <iostream>

#include "models/embed/tma_unit.h"
#include "sim/config/config.h"

using namespace sc_core;

namespace {

// An ordinary target that knows nothing of tmasim.
struct Memory : sc_module {
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::vector<unsigned char> bytes;
  sc_time latency;

  Memory(const sc_module_name& name, std::size_t size, const sc_time& access_time)
      : sc_module(name), bytes(size), latency(access_time) {
    socket.register_b_transport(this, &Memory::access);
  }

  void access(tlm::tlm_generic_payload& payload, sc_time& delay) {
    if (payload.get_address() > bytes.size() || payload.get_data_length() > bytes.size() - payload.get_address())
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.get_byte_enable_ptr() != nullptr)
      return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    wait(delay + latency);
    delay = SC_ZERO_TIME;
    unsigned char* place = &bytes[payload.get_address()];
    std::memcpy(payload.is_read() ? payload.get_data_ptr() : place, payload.is_read() ? place : payload.get_data_ptr(),
                payload.get_data_length());
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

constexpr int kSide = 256;
constexpr int kTile = 64;
constexpr int kRowBytes = kSide * 2;
constexpr int kMatrixBytes = kSide * kRowBytes;

tmasim::TensorMap matrix_at(tmasim::GlobalAddress base) {
  return {.type = tmasim::ElementType::kBf16,
          .rank = 2,
          .base = base,
          .dims = {kSide, kSide},
          .strides = {kRowBytes},
          .box = {kTile, kTile},
          .swizzle = tmasim::Swizzle::k128B};
}

// One of four threads, each of which moves a column of tiles through its own part of the scratchpad.
void copy_column(tmasim::embed::TmaUnit& tma, int column) {
  for (int row = 0; row < kSide; row += kTile) {
    tmasim::op::TensorCopy copy;
    copy.shared.offset = column * kTile * kTile * 2;
    copy.coordinate_count = 2;
    copy.coordinates = {column * kTile, row};
    tma.issue(matrix_at(0), copy)->wait();
    copy.direction = tmasim::Direction::kStore;
    tma.issue(matrix_at(kMatrixBytes), copy)->wait();
  }
}

}  // namespace

int sc_main(int /*argc*/, char* /*argv*/[]) {
  const tmasim::Config h100 = tmasim::load_config({"h100", {{"tma.requests_in_flight", "128"}}});
  tmasim::embed::TmaUnit tma("tma", dynamic_cast<const tmasim::nvidia::Gpu&>(*h100.chip), sc_time(1, SC_NS));
  Memory dram("dram", 2 * kMatrixBytes, sc_time(300, SC_NS));
  Memory scratchpad("scratchpad", 32 * tmasim::kKiB, sc_time(2, SC_NS));
  tma.global.bind(dram.socket);
  tma.shared.bind(scratchpad.socket);

  for (int at = 0; at < kMatrixBytes; ++at) dram.bytes[at] = static_cast<unsigned char>(at % 251);
  for (int column = 0; column < kSide / kTile; ++column) sc_spawn([&tma, column] { copy_column(tma, column); });
  sc_start();

  const bool same = std::memcmp(dram.bytes.data(), &dram.bytes[kMatrixBytes], kMatrixBytes) == 0;
  std::cout << "copied " << kMatrixBytes << " bytes " << (same ? "correctly" : "wrongly") << " in " << sc_time_stamp()
            << '\n';
  return same ? 0 : 1;
}
