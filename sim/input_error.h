// Input that cannot be used: a trace, kernel, config or option. The command line exits with status 2.
#pragma once

#include <stdexcept>
#include <string>

namespace tmasim {

// Lines and columns count from 1; 0 means that there is none.
struct Place {
  std::string file{};
  int line = 0;
  int column = 0;
};

// "file:line:column", as far as it is known.
std::string to_string(const Place& place);

class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : InputError(Place{}, cause) {}
  // what() is "file:line:column: cause".
  InputError(Place where, const std::string& why);

  Place place;
  std::string cause;
};

}  // namespace tmasim
