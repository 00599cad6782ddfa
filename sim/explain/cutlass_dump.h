// Reads the fields that CUTLASS prints when cuTensorMapEncodeTiled fails, from the middle of any log.
#pragma once

#include "models/core/tensor_map.h"
#include "sim/source_map.h"

namespace tmasim::explain {

struct CutlassDump {
  TensorMap map;
  std::vector<std::pair<std::string, std::string>> notes;  // other reasons for the failure that the text shows
};

bool is_cutlass_dump(std::string_view text);
// Reads the first dump. Throws InputError.
CutlassDump read_cutlass_dump(const SourceFile& file);

}  // namespace tmasim::explain
