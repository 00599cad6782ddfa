#pragma once

namespace tmasim::cli {

// Asks for the start of this process's heap to be on huge pages. A run visits the small, scattered state of every SM in
// turn, and would otherwise lose about a tenth of its time to the host's TLB.
void prefer_huge_pages();

}  // namespace tmasim::cli
