#include "sim/config/builtin_machines.h"

#include "sim/config/config.h"

namespace tmasim {
namespace {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;

  [[nodiscard]] std::string machine() const { return std::string(name.substr(0, name.rfind('.'))); }
};
constexpr auto kFiles = std::to_array<EmbeddedFile>({
#include "generated/configs.inc"
});

}  // namespace

std::vector<std::string> builtin_machines() {
  std::vector<std::string> names(kFiles.size());
  std::ranges::transform(kFiles, names.begin(), &EmbeddedFile::machine);
  return names;
}

const YamlNode* find_builtin_machine(std::string_view name) {
  // Parsing one takes longer than many a run, and a sweep asks for it at every point.
  thread_local std::array<std::optional<YamlNode>, kFiles.size()> parsed;
  const auto* file = std::ranges::find_if(kFiles, [&](const EmbeddedFile& each) { return each.machine() == name; });
  if (file == kFiles.end()) return nullptr;
  std::optional<YamlNode>& root = parsed[file - kFiles.begin()];
  if (!root) root = YamlNode::parse(std::string(file->text), "built-in " + file->machine());
  return &*root;
}

}  // namespace tmasim
