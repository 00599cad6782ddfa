#include "models/nvidia/resident.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"

namespace tmasim::nvidia {

ResidentCta& ResidentCluster::cta_at(std::int64_t rank, ResidentCta& from) {
  if (rank == SharedAddress::kOwnCta) return from;
  if (rank < 0 || rank >= std::ssize(ctas)) {
    throw Fault(rules::kOutsideCluster, fmt::format("there is no CTA of rank {} in a cluster of {}", rank, ctas.size()),
                fmt::format("use ranks from 0 to {}, or launch larger clusters", ctas.size() - 1));
  }
  return ctas[rank];
}

}  // namespace tmasim::nvidia
