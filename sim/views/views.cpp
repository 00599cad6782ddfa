#include "sim/views/views.h"

#include <fmt/core.h>

namespace tmasim::views {

const View& find_view(std::string_view name) {
  std::vector<std::string_view> known;
  for (const View& view : kViews) {
    if (view.name == name) return view;
    known.push_back(view.name);
  }
  throw InputError(fmt::format("there is no view '{}'; {}", name, suggest_name(known, name)));
}

}  // namespace tmasim::views
