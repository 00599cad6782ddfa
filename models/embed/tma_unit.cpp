#include "models/embed/tma_unit.h"

#include <fmt/core.h>

#include "models/memory/reduce.h"
#include "models/nvidia/copy_rules.h"
#include "models/nvidia/map_rules.h"

namespace tmasim::embed {
namespace {

nvidia::TmaJob new_job(const op::CopyOperands& copy) {
  const bool loads_or_stores = copy.direction == Direction::kLoad || copy.direction == Direction::kStore;
  if (!loads_or_stores || copy.multicast || copy.shared.rank != SharedAddress::kOwnCta) {
    throw Fault(rules::kNotModelled,
                "an embedded TMA has no cache and no cluster, so it cannot prefetch, multicast or reach another CTA");
  }
  if (copy.reduce && copy.direction == Direction::kLoad) throw Fault(rules::kIllegalOperand, "only a store can reduce");
  nvidia::TmaJob job;
  job.direction = copy.direction;
  job.reduces = copy.reduce.has_value();
  return job;
}

void aim(tlm::tlm_generic_payload& payload, tlm::tlm_command command, std::byte* data) {
  payload.set_command(command);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(data));
}

}  // namespace

TmaUnit::TmaUnit(const sc_core::sc_module_name& name, const nvidia::Gpu& gpu, const sc_core::sc_time& clock_period)
    : sc_module(name),
      config_(gpu.config.tma),
      features_(gpu.features),
      shared_bytes_(gpu.config.sm.shared_bytes),
      clock_(clock_period),
      channels_{Channel("loads", config_), Channel("stores", config_)},
      couriers_(config_.requests_in_flight, [this](const Request& request) { deliver(request); }),
      finishers_(INT64_MAX, [this](const std::shared_ptr<Transfer>& transfer) { conclude(*transfer); }) {
  if (clock_period == sc_core::SC_ZERO_TIME) throw std::invalid_argument("a TMA's clock period must not be zero");
  for (int index = 0; Channel & channel : channels_) {
    channel.engine.port.socket.bind(channel.from_engine);
    channel.from_engine.register_b_transport(this, &TmaUnit::take_batch, index++);
    sc_core::sc_spawn([this, &channel] { run_engine(channel); });
  }
}

void TmaUnit::require_tile_fits(const SharedTile& tile) const {
  if (tile.offset >= 0 && tile.offset <= shared_bytes_ && tile.upper_bound() <= shared_bytes_) return;
  throw Fault(rules::kOutOfBounds, fmt::format("a tile of {} bytes at {} does not fit the {} bytes of shared memory",
                                               tile.rows * tile.pitch, tile.offset, shared_bytes_));
}

std::shared_ptr<Transfer> TmaUnit::issue(const TensorMap& map, const op::TensorCopy& copy) {
  if (const auto findings = nvidia::check_map(map, features_); !findings.empty())
    throw Fault(nvidia::merge_findings(findings));
  nvidia::TmaJob job = new_job(copy);
  nvidia::check_tensor_copy(map, copy, features_);
  nvidia::shape_copy(map, copy, job.layout);
  require_tile_fits(job.layout.tile);
  nvidia::walk_box(map, copy, job.layout);
  if (copy.direction == Direction::kLoad) job.latency = config_.tensor_latency;
  return enqueue(std::make_shared<Transfer>(std::move(job), nvidia::CopyFormat{map.type, map.oob_fill, copy.reduce}));
}

std::shared_ptr<Transfer> TmaUnit::issue(const op::BulkCopy& copy) {
  nvidia::TmaJob job = new_job(copy);
  nvidia::check_bulk_copy(copy, features_);
  nvidia::walk_bulk(copy, job.layout);
  require_tile_fits(job.layout.tile);
  const nvidia::CopyFormat format{copy.reduce ? copy.type : ElementType::kU8, OobFill::kZero, copy.reduce,
                                  static_cast<std::uint16_t>(copy.byte_mask.value_or(UINT16_MAX))};
  return enqueue(std::make_shared<Transfer>(std::move(job), format));
}

std::shared_ptr<Transfer> TmaUnit::enqueue(std::shared_ptr<Transfer> transfer) {
  if (transfer->job_.direction == Direction::kStore && transfer->bytes() > 0) {
    ByteBlock tile(transfer->job_.layout.tile.upper_bound());
    access_tile(*transfer, tlm::TLM_READ_COMMAND, tile);
    transfer->tile_to_rows(tile);
  }
  Channel& channel = channels_[transfer->job_.direction == Direction::kLoad ? 0 : 1];
  while (channel.engine.full()) wait(channel.queue_changed);
  transfer->job_.ready = clock_.now();
  channel.queued.push_back(transfer);
  channel.engine.submit(transfer->job_);
  channel.queue_changed.notify();
  return transfer;
}

void TmaUnit::wait_until(Cycles time) {
  if (time > clock_.now()) wait(clock_.until(time));
}

void TmaUnit::run_engine(Channel& channel) {
  while (true) {
    while (channel.queued.empty()) wait(channel.queue_changed);
    wait_until(channel.engine.next_step());
    if (channel.engine.step() == nullptr) continue;
    finishers_.add(channel.queued.front());
    channel.queued.pop_front();
    channel.queue_changed.notify();
  }
}

// The engine wants an answer at once, but a target that calls wait() cannot give one. So couriers carry the requests,
// and the engine is held back only while none of them is free.
void TmaUnit::take_batch(int channel, tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  const auto& sent = *payload.get_extension<BatchExtension>();
  RequestBatch& batch = *sent.batch;
  Transfer& transfer = *channels_[channel].queued.front();
  for (int index = 0; index < batch.count; ++index) {
    ++transfer.unanswered_;
    couriers_.add({&transfer, transfer.next_piece(batch.requests[index]), sent.start + index * batch.interval});
  }
  couriers_.wait_until_all_have_begun();
  batch.more_at = clock_.now();
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void TmaUnit::deliver(const Request& request) {
  wait_until(request.departs);
  carry(request);
  if (--request.transfer->unanswered_ == 0) request.transfer->answered_.notify();
}

void TmaUnit::carry(const Request& request) {
  Transfer& transfer = *request.transfer;
  const auto [address, size, offset] = request.piece;
  const nvidia::CopyFormat& format = transfer.format_;
  tlm::tlm_generic_payload payload;
  std::array<unsigned char, SharedTile::kChunkBytes> enables{};
  const auto send = [&](tlm::tlm_command command, std::byte* data) {
    aim(payload, command, data);
    transfer.transport(global, payload, request.piece.address, request.piece.size);
  };
  if (format.byte_mask != UINT16_MAX) {
    for_each_bit(format.byte_mask, [&](int byte) { enables[byte] = TLM_BYTE_ENABLED; });
    payload.set_byte_enable_ptr(enables.data());
    payload.set_byte_enable_length(enables.size());
  }
  const bool loads = transfer.job_.direction == Direction::kLoad;
  if (!format.reduce)
    return send(loads ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND, transfer.rows_.data() + offset);

  // The base protocol has no atomic operation, so this unit's reductions take turns on a line.
  while (!lines_being_reduced_.insert(address >> kLineShift).second) wait(line_released_);
  ByteBlock stored(size);
  send(tlm::TLM_READ_COMMAND, stored.data());
  reduce_bytes({*format.reduce, format.type}, stored, 0, transfer.rows_, offset, size);
  send(tlm::TLM_WRITE_COMMAND, stored.data());
  lines_being_reduced_.erase(address >> kLineShift);
  line_released_.notify();
}

void TmaUnit::conclude(Transfer& transfer) {
  const nvidia::TmaJob& job = transfer.job_;
  while (transfer.unanswered_ > 0) wait(transfer.answered_);
  wait_until(job.finished);
  if (job.direction == Direction::kLoad && transfer.bytes() > 0) {
    ByteBlock tile(job.layout.tile.upper_bound());
    // The gaps between padded values keep their bytes.
    if (is_padded(transfer.format_.type)) access_tile(transfer, tlm::TLM_READ_COMMAND, tile);
    transfer.rows_to_tile(tile);
    access_tile(transfer, tlm::TLM_WRITE_COMMAND, tile);
  }
  transfer.done_ = true;
  transfer.done_event_.notify();
}

void TmaUnit::access_tile(Transfer& transfer, tlm::tlm_command command, ByteBlock& bytes) {
  tlm::tlm_generic_payload payload;
  transfer.job_.layout.tile.any_range([&](std::int64_t begin, std::int64_t end) {
    aim(payload, command, bytes.data() + begin);
    transfer.transport(shared, payload, begin, end - begin);
    return false;
  });
}

}  // namespace tmasim::embed
