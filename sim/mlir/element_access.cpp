#include "sim/mlir/element_access.h"

#include "sim/mlir/kernel.h"

namespace tmasim::mlir {
namespace {

bool moves_in_runs(const ElementList& list, Bytes element_bytes, std::int64_t run) {
  const auto& addresses = list.addresses;
  if (std::ssize(addresses) % run != 0) return false;
  for (std::int64_t index = 0; index < std::ssize(addresses); ++index) {
    const std::int64_t first = addresses[index - index % run];
    const std::int64_t wanted = first == ElementList::kSkipped ? first : advance(first, index % run, element_bytes);
    if (addresses[index] != wanted || first % (run * element_bytes) != 0) return false;
  }
  return true;
}

std::int64_t longest_run(const ElementAccess& access) {
  if (access.kind == AccessKind::kReduce) return 1;
  std::int64_t run = LaneData::kMostBytes / access.element_bytes;
  const auto fits = [&](const ElementList& list) { return moves_in_runs(list, access.element_bytes, run); };
  while (run > 1 && !std::ranges::all_of(access.lists, fits)) run /= 2;
  return run;
}

// One instruction of an access: for each machine lane, a run of a list.
struct Round {
  LaneIntegers addresses{};
  LaneData data;
  std::array<std::pair<ElementList*, Bytes>, kLanes> homes{};
  LaneMask mask = 0;

  void add(int lane, ElementList& list, std::int64_t element, Bytes element_bytes) {
    if (element >= std::ssize(list.addresses) || list.addresses[element] == ElementList::kSkipped) return;
    addresses[lane] = list.addresses[element];
    homes[lane] = {&list, element * element_bytes};
    mask |= LaneMask{1} << lane;
  }
};

}  // namespace

op::LaneAccess instruction_of(const ElementAccess& access, Bytes lane_bytes, LaneIntegers& addresses, LaneData& data) {
  return {.space = access.space,
          .kind = access.kind,
          .bytes = lane_bytes,
          .mask = access.lanes,
          .addresses = &addresses,
          .data = &data,
          .reduction = access.reduction,
          .ordering = access.kind == AccessKind::kReduce ? op::Ordering::kAcquireRelease : op::Ordering::kPlain};
}

Task access_elements(Thread& thread, const Op& op, ElementAccess& access) {
  const std::int64_t run = longest_run(access);
  const Bytes size = run * access.element_bytes;
  const auto lanes = lanes_in(access.lanes);
  // On a SIMD machine, one lane's vector is spread over the hardware's lanes.
  const int spread = lanes.size() == 1 && (thread.kernel.vector_width > 1 || thread.host != nullptr) ? kLanes : 1;
  Round round;
  op::LaneAccess action = instruction_of(access, size, round.addresses, round.data);
  for (std::int64_t first = 0; first < std::ssize(access.lists.front().addresses); first += run * spread) {
    round.mask = 0;
    for (std::size_t list = 0; list < lanes.size(); ++list) {
      for (int part = 0; part < spread; ++part) {
        round.add(spread > 1 ? part : lanes[list], access.lists[list], first + part * run, access.element_bytes);
      }
    }
    if (round.mask == 0) continue;
    for_each_bit(access.kind == AccessKind::kRead ? 0 : round.mask, [&](int lane) {
      round.data.unknown[lane] =
          round.homes[lane].first->bytes.read_lane(round.homes[lane].second, size, round.data.bytes[lane].data());
    });
    action.mask = round.mask;
    co_await thread.issue(op, action);
    access.ready = std::max(access.ready, thread.result().ready);
    for_each_bit(access.kind == AccessKind::kWrite ? 0 : round.mask, [&](int lane) {
      round.homes[lane].first->bytes.write_lane(round.homes[lane].second, size, round.data.bytes[lane].data(),
                                                round.data.unknown[lane]);
    });
  }
}

void define_result(Thread& thread, const Op& op, ElementAccess& access) {
  auto list = access.lists.begin();
  thread.define(op.results.front(), access.lanes,
                [&](int) { return value_of(std::move(list++->bytes), op.result_type(), access.ready); });
}

}  // namespace tmasim::mlir
