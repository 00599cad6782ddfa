#include "sim/input_source.h"

#include "sim/files.h"

namespace tmasim {

const SourceFile& add_input_source(const Input& input, Program& program) {
  auto& files = program.sources->files;
  const std::string name = input.path == "-" ? "<stdin>" : input.path;
  if (input.text) return files.emplace_back(name, *input.text);
  program.files_read.push_back(input.path);
  return files.emplace_back(name, read_file(input.path));
}

}  // namespace tmasim
