#include "models/core/parameters.h"

namespace tmasim {

void ParameterSection::add(std::string_view key, Parameter::Field field, std::string_view unit,
                           std::string_view meaning, Range range) const {
  all_.push_back({prefix_ + std::string(key), field, unit, meaning, range});
}

}  // namespace tmasim
