#include "models/nvidia/gpu_config.h"

#include <fmt/core.h>

#include "models/memory/request_batch.h"

namespace tmasim::nvidia {
namespace {

void declare_grid(const ParameterSection& keys, GridConfig& grid) {
  keys.add("gpcs", &grid.gpcs, "SMs", "the size of each GPC; a cluster lies within one", {1, 256});
  keys.add("max_cluster", &grid.max_cluster, "CTAs", "the largest cluster", {1, 16});
  keys.add("spare_sms", &grid.spare_sms, "SMs",
           "SMs of the first GPC that are filled first, and hold no cluster larger than a TPC", {0, 256});
  keys.add("first_gpc", &grid.first_gpc, "index", "without clusters, the GPC that gets the next CTAs after those",
           {0, 63});
  keys.cycles("peer_latency", &grid.peer_latency, "what reaching another SM of the cluster adds");
  keys.add("peer_bytes_per_cycle", &grid.peer_bytes_per_cycle, "bytes/cycle", "the rate of a copy between two SMs",
           {0.01, 1e6});
}

void declare_sm(const ParameterSection& keys, SmConfig& sm) {
  keys.add("max_threads", &sm.max_threads, "threads", "resident at once", {32, 65536});
  keys.add("max_ctas", &sm.max_ctas, "CTAs", "resident at once", {1, 256});
  keys.add("max_cta_threads", &sm.max_cta_threads, "threads", "in one CTA", {32, 2048});
  keys.add("registers", &sm.registers, "registers", "32-bit registers", {1024, 1e7});
  keys.add("shared_bytes", &sm.shared_bytes, "bytes", "shared memory, of which each CTA reserves 1 KiB",
           {2048, 8.0 * kMiB});
  keys.cycles("shared_latency", &sm.shared_latency, "from a shared load's last wavefront to its result");
  keys.add("shared_accesses_in_flight", &sm.shared_accesses_in_flight, "count",
           "a warp's unfinished shared loads and stores", {1, 256});
  keys.add("global_accesses_in_flight", &sm.global_accesses_in_flight, "count",
           "a warp's unfinished global loads and stores", {1, 256});
  keys.cycles("global_latency", &sm.global_latency, "what the load-store unit adds to a global load");
  keys.cycles("load_sector_cycles", &sm.load_sector_cycles,
              "the load-store unit's time for each sector of a global load");
}

void declare_tma(const ParameterSection& keys, TmaConfig& tma) {
  keys.add("queue_depth", &tma.queue_depth, "copies",
           "in an engine, the one in progress included, beyond which the issuing warp stalls", {1, 65536});
  keys.add("batch", &tma.batch, "requests", "simulated in one event: 1 is the finest, more is faster",
           {1, RequestBatch::kCapacity});
  keys.add("requests_in_flight", &tma.requests_in_flight, "requests",
           "unanswered reads, beyond which the engine stalls", {1, 65536});
  keys.add("descriptor_cache", &tma.descriptor_cache, "maps", "tensor maps that an SM keeps", {1, 4096});
  keys.cycles("descriptor_miss", &tma.descriptor_miss, "what fetching a tensor map adds to a copy");
  keys.cycles("credit_latency", &tma.credit_latency, "from a copy's last byte until its barrier is credited");
  keys.cycles("tensor_latency", &tma.tensor_latency, "what address generation adds to a tensor load, over a bulk one");
  keys.cycles("request_cycles", &tma.request_cycles, "the engine's time for one read request");
  keys.cycles("fill_sector_cycles", &tma.fill_sector_cycles, "the time to write one 32-byte sector into shared memory");
  keys.cycles("outside_latency", &tma.outside_latency, "until a row outside the tensor is filled");
  keys.cycles("multicast_latency", &tma.multicast_latency,
              "from L2 until a multicast starts to fill another SM's shared memory");
  keys.cycles("store_sector_cycles", &tma.store_sector_cycles, "the time to send one 32-byte flit out of the SM");
  keys.cycles("overtake_cycles", &tma.overtake_cycles, "what each read request holds the SM's stores up by");
  keys.cycles("store_bank_cycles", &tma.store_bank_cycles,
              "the shared-memory banks' time for each sector that a store reads");
  keys.cycles("store_latency", &tma.store_latency, "from a store's last request until its group is complete");
}

void declare_issue(const ParameterSection& keys, IssueCosts& costs) {
  keys.cycles("cta_start", &costs.cta_start, "from a free place on an SM to a CTA's first instruction");
  keys.cycles("cta_interval", &costs.cta_interval, "between the starts of two CTAs, anywhere on the GPU");
  keys.cycles("tensor_copy", &costs.tensor_copy, "a tensor copy or prefetch");
  keys.cycles("bulk_copy", &costs.bulk_copy, "a plain bulk copy or prefetch");
  keys.cycles("commit", &costs.commit, "committing a group");
  keys.cycles("group_wait", &costs.group_wait, "waiting for groups that are already complete");
  keys.cycles("arrive", &costs.arrive, "an arrival on the CTA's own mbarrier, or its initialisation");
  keys.cycles("expect", &costs.expect, "the same with expect_tx");
  keys.cycles("remote_arrive", &costs.remote_arrive, "an arrival by cluster address");
  keys.cycles("wait", &costs.wait, "waiting for a phase that is long complete");
  keys.cycles("wake", &costs.wake, "from the end of an mbarrier's phase until a waiting warp goes on");
  keys.cycles("cta_barrier", &costs.cta_barrier, "a CTA or named barrier, after its last arrival");
  keys.cycles("barrier_warp", &costs.barrier_warp, "what each warp that takes part adds to it");
  keys.cycles("cluster_barrier", &costs.cluster_barrier, "a cluster barrier, after its last arrival");
  keys.cycles("proxy_fence", &costs.proxy_fence, "fence.proxy.async for shared memory only");
  keys.cycles("global_proxy_fence", &costs.global_proxy_fence,
              "the same when it covers global memory, as the plain form does");
  keys.cycles("memory_fence", &costs.memory_fence, "a memory fence");
  keys.cycles("map_edit", &costs.map_edit, "tensormap.replace, or a tensor-map prefetch");
  keys.cycles("map_fence", &costs.map_fence, "a tensor-map release");
  keys.cycles("map_acquire", &costs.map_acquire, "a tensor-map acquire");
  keys.cycles("map_refetch", &costs.map_refetch, "what an acquired map adds to its next fetch");
  keys.cycles("shared_access", &costs.shared_access, "a shared load or store, matrix ones included");
  keys.cycles("global_access", &costs.global_access, "a global load or store, or a cp.async");
  keys.cycles("matrix", &costs.matrix, "a wgmma");
}

void declare_scalar(const ParameterSection& keys, ScalarCosts& costs) {
  keys.cycles("operation", &costs.operation, "an operator whose value changes within its loop");
  keys.cycles("division", &costs.division, "what dividing by other than a constant power of two adds");
  keys.cycles("branch", &costs.branch, "an `if`");
  keys.cycles("loop_turn", &costs.loop_turn, "going round a `for` again");
  keys.cycles("region", &costs.region, "reading the clock around a `region`");
  keys.cycles("delay", &costs.delay, "what a `delay`'s spin loop overshoots by");
}

}  // namespace

void GpuConfig::declare(const ParameterSection& root) {
  declare_grid(root.section("grid"), grid);
  declare_sm(root.section("sm"), sm);
  declare_tma(root.section("tma"), tma);
  memory.declare(root);
  matrix.declare(root.section("tensor_cores"));
  declare_issue(root.section("trace").section("issue"), trace_issue);
  declare_scalar(root.section("trace").section("scalar"), scalar);
  declare_issue(root.section("compiled").section("issue"), compiled_issue);
  schedulers.declare(root.section("compiled").section("schedulers"));
}

void GpuConfig::validate() const {
  constexpr std::size_t kMostGpcs = 64;
  memory.validate();
  if (grid.gpcs.empty() || grid.gpcs.size() > kMostGpcs) {
    throw ImpossibleConfig({"grid.gpcs"},
                           fmt::format("there are {} GPCs, but there must be 1 to {}", grid.gpcs.size(), kMostGpcs));
  }
  if (grid.spare_sms >= grid.gpcs.front()) {
    throw ImpossibleConfig(
        {"grid.spare_sms", "grid.gpcs"},
        fmt::format("the first GPC has {} SMs, so {} of them cannot be spare", grid.gpcs.front(), grid.spare_sms));
  }
  if (sm.max_cta_threads > sm.max_threads) {
    throw ImpossibleConfig(
        {"sm.max_cta_threads", "sm.max_threads"},
        fmt::format("a CTA of {} threads would not fit an SM of {}", sm.max_cta_threads, sm.max_threads));
  }
}

}  // namespace tmasim::nvidia
