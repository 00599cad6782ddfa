// What tmasim's speed is measured against: the least that a conventional SystemC memory model does. Each of 132 engines
// sends one request an event to a tag array with busy-until slices and channels. It prints requests per CPU second.
#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <deque>
#include <iostream>
#include <systemc>
#include <vector>

namespace {

using Ticks = std::uint64_t;
constexpr std::uint32_t kEngines = 132;
constexpr std::uint32_t kRequestsEach = 1 << 15;

class Cache {
 public:
  Ticks read(std::uint32_t line, Ticks now) {
    const std::uint32_t mixed = line * 0x9E3779B1U;
    const auto index = static_cast<std::size_t>(std::uint64_t{mixed} * sets_.size() >> 32);
    Slice& slice = slices_[index % slices_.size()];
    auto& ways = sets_[index];
    const auto way = std::find(ways.begin(), ways.end() - 1, line);
    Ticks ready = slice.port_free = std::max(slice.port_free, now) + 2;
    if (*way != line) ready = (slice.channel_free = std::max(slice.channel_free, ready) + 6) + 300;
    std::shift_right(ways.begin(), way + 1, 1);
    ways.front() = line;
    return ready + 250;
  }

 private:
  struct Slice {
    Ticks port_free = 0;
    Ticks channel_free = 0;
  };
  std::array<Slice, 80> slices_{};
  std::vector<std::array<std::uint32_t, 16>> sets_{25600};  // 50 MiB of 128-byte lines
};

class Engine : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Engine);
  Engine(const sc_core::sc_module_name& name, Cache& cache, std::uint32_t first_line)
      : sc_module(name), cache_(cache), first_line_(first_line) {
    SC_METHOD(send);
  }

 private:
  void send() {
    const Ticks now = sc_core::sc_time_stamp().value();
    answers_[sent_ % answers_.size()] = cache_.read(first_line_ + sent_, now);
    if (++sent_ < kRequestsEach)
      next_trigger(sc_core::sc_time::from_value(std::max(answers_[sent_ % answers_.size()], now + 1) - now));
  }

  Cache& cache_;
  std::uint32_t first_line_;
  std::uint32_t sent_ = 0;
  std::array<Ticks, 256> answers_{};
};

}  // namespace

int sc_main(int /*argc*/, char* /*argv*/[]) {
  Cache cache;
  std::deque<Engine> engines;
  for (std::uint32_t engine = 1; engine <= kEngines; ++engine)
    engines.emplace_back(sc_core::sc_gen_unique_name("engine"), cache, engine * kRequestsEach);
  const std::clock_t start = std::clock();
  sc_core::sc_start();
  std::cout << std::uint64_t{kEngines} * kRequestsEach * CLOCKS_PER_SEC / (std::clock() - start) << '\n';
  return 0;
}
