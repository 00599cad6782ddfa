#include "sim/check/run_store.h"

#include "models/memory/address_hash.h"

namespace tmasim::check {
namespace {

constexpr int kRecentModelBits = 12;

auto executor_of(const Run& run) {
  const Access& access = run.access;
  return std::tuple(access.origin.site, access.origin.warp, access.stamp.slot, access.echo, access.barrier, access.mode,
                    run.unchanged);
}

std::size_t hash_of(const Run& run) {
  const Access& access = run.access;
  const Rect& bounds = run.lattice.bounds();
  std::uint64_t hash = 0;
  for (const std::int64_t part :
       {std::int64_t{access.origin.site}, std::int64_t{access.origin.warp}, std::int64_t{access.stamp.slot},
        std::int64_t{access.echo}, bounds.bottom - bounds.top, bounds.right - bounds.left})
    hash = hash * 0x10001F + part;
  return scatter(hash) >> (64 - kRecentModelBits);
}

}  // namespace

const Run& RunStore::model_of(const Run& run) {
  if (recent_models_.empty()) recent_models_.resize(1 << kRecentModelBits);
  const Run*& recent = recent_models_[hash_of(run)];
  if (recent != nullptr && executor_of(*recent) == executor_of(run) && recent->remote == run.remote &&
      recent->lattice.has_shape_of(run.lattice))
    return *recent;
  Run& model = models_.emplace_back(run);
  model.lattice.move_to_origin();
  footprint_ += static_cast<Bytes>(sizeof model);
  return *(recent = &model);
}

const ClosedRun& RunStore::add(std::int32_t cluster, const Run& run) {
  footprint_ += static_cast<Bytes>(sizeof(ClosedRun));
  return runs_.emplace_back(&model_of(run), run.lattice.first(), run.access.origin.cta, cluster, run.began, run.ended);
}

}  // namespace tmasim::check
