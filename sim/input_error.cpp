#include "sim/input_error.h"

namespace tmasim {

std::string to_string(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) text += ':' + std::to_string(place.line);
  if (place.line > 0 && place.column > 0) text += ':' + std::to_string(place.column);
  return text;
}

InputError::InputError(Place where, const std::string& why)
    : std::runtime_error(where.file.empty() ? why : to_string(where) + ": " + why),
      place(std::move(where)),
      cause(why) {}

}  // namespace tmasim
