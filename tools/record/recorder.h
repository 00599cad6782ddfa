// Writes a program's kernel launches as launch files. A failure is printed, and never disturbs the program.
#pragma once

#include "models/core/tensor_map.h"
#include "tools/record/driver.h"

namespace tmasim::record {

// The driver's images are opaque, so each is remembered with what it was made from, and recognised by its bytes.
void remember_map(const void* image, const TensorMap& map);
void remember_moved_map(const std::string& old_image, const void* image, GlobalAddress base);

// Call it before the launch, while the buffers hold its inputs.
void record_launch(void* function, const LaunchConfig& config, void** parameters, void** extra);

}  // namespace tmasim::record
