#include "sim/views/json_text.h"

#include <nlohmann/json.hpp>

namespace tmasim::views {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

const std::string& BarrierNames::json_name(std::int32_t address) {
  std::string& name = names_[address];
  if (name.empty()) name = json_string(kernel_.describe_address(Space::kShared, address));
  return name;
}

}  // namespace tmasim::views
