#include "models/nvidia/tma_engine.h"

namespace tmasim::nvidia {

TmaEngine::TmaEngine(const sc_core::sc_module_name& name, const TmaConfig& config, double peer_bytes_per_cycle)
    : sc_module(name),
      config_(config),
      peer_bytes_per_cycle_(peer_bytes_per_cycle),
      queue_(config.queue_depth),
      in_flight_(4) {}

void TmaEngine::submit(TmaJob& job) {
  queue_.push_back(&job);
  if (queue_.size() == 1) begin(job);
}

void TmaEngine::begin(TmaJob& job) {
  next_step_ = job.started = job.finished = std::max(free_at_, job.ready);
  job.requests = 0;
  job.breakdown = {};
  stream_.start(job.layout, job.direction == Direction::kLoad);
}

TmaJob* TmaEngine::step() {
  TmaJob& job = *queue_.front();
  const Cycles now = next_step_;
  switch (job.direction) {
    case Direction::kPeer: next_step_ = send_to_peer(job, now); break;
    case Direction::kStore: next_step_ = write_batch(job, now); break;
    default: next_step_ = read_batch(job, now);
  }
  if (job.direction != Direction::kPeer && !stream_.done()) return nullptr;
  job.finished += job.latency;
  free_at_ = next_step_;
  next_step_ = kNever;
  queue_.pop_front();
  if (!queue_.empty()) begin(*queue_.front());
  return &job;
}

void TmaEngine::send(TmaJob& job, RequestBatch& batch, Cycles now) {
  batch.finished = batch.more_at = now;
  if (batch.count == 0) return;
  job.requests += batch.count;
  batch.returns_data = job.direction == Direction::kLoad;
  batch.targets = job.targets;
  batch.interval = config_.request_cycles;
  batch.promotion = job.promotion;
  batch.eviction = job.eviction;
  batch.sent = static_cast<double>(job.requests);
  port.send(batch, now);
  if (batch.finished > job.finished) {
    job.finished = batch.finished;
    job.breakdown[LatencyPart::kLinks] = batch.link_wait;
    job.breakdown[LatencyPart::kL2] = batch.cache_time;
    job.breakdown[LatencyPart::kDram] = batch.dram_time;
  }
}

// Each of these returns when the engine can take its next step.
Cycles TmaEngine::read_batch(TmaJob& job, Cycles now) {
  const auto most = static_cast<int>(std::min(config_.batch, config_.requests_in_flight));
  RequestBatch batch;
  const auto [pieces, sectors] = stream_.take(batch, most);
  const int count = batch.count;
  send(job, batch, now);
  const Cycles generated = exit_.book(now, pieces * config_.request_cycles);
  if (overtaken_ != nullptr) overtaken_->exit_.book(now, count * config_.overtake_cycles);
  if (job.direction == Direction::kLoad) {
    const Cycles filled = std::max(fill_.book(now, sectors * config_.fill_sector_cycles), generated);
    job.finished = std::max(job.finished, filled + config_.outside_latency);
  }

  Cycles next = std::max(generated, batch.more_at);
  if (job.direction == Direction::kPrefetch || count == 0) return next;
  if (in_flight_.full()) in_flight_.set_capacity(2 * in_flight_.size());
  in_flight_.push_back({batch.finished, count});
  requests_in_flight_ += count;
  while (!in_flight_.empty() &&
         (in_flight_.front().returns <= next || requests_in_flight_ + most > config_.requests_in_flight)) {
    next = std::max(next, in_flight_.front().returns);
    requests_in_flight_ -= in_flight_.front().requests;
    in_flight_.pop_front();
  }
  return next;
}

Cycles TmaEngine::write_batch(TmaJob& job, Cycles now) {
  RequestBatch batch;
  batch.kind = job.reduces ? AccessKind::kReduce : AccessKind::kWrite;
  stream_.take(batch, static_cast<int>(config_.batch));
  batch.count_flits();
  send(job, batch, now);
  const Cycles sent = std::max(exit_.book(now, batch.flits * config_.store_sector_cycles), batch.more_at);
  job.finished = sent + config_.store_latency;
  return sent;
}

Cycles TmaEngine::send_to_peer(TmaJob& job, Cycles now) {
  const Cycles sent = exit_.book(now, static_cast<double>(job.layout.bytes()) / peer_bytes_per_cycle_);
  job.requests = ceil_div(job.layout.bytes(), kLineBytes);
  job.finished = sent + config_.store_latency;
  return sent;
}

}  // namespace tmasim::nvidia
