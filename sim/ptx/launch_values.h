// The values that a launch file gives: numbers, addresses and tensor maps, alone or as the fields of a struct.
#pragma once

#include <map>

#include "sim/program.h"
#include "sim/ptx/syntax.h"
#include "sim/yaml_reader.h"

namespace tmasim::ptx {

// A launch file is the program's first source.
SiteId add_site(SourceMap& sources, const YamlNode& node);

bool is_tensor_map(const YamlNode& node);

// Writes values into the initial bytes of global buffers, all of which must exist already. Throws InputError.
class ValueWriter {
 public:
  explicit ValueWriter(Program& program);

  void write_argument(const YamlNode& node, const Variable& parameter, GlobalAddress address);
  // Each field is {offset: N, value: V}.
  void write_fields(const YamlNode& fields, GlobalAddress address, Bytes size);
  void write_bytes(GlobalAddress address, std::string_view bytes);
  void write_word(GlobalAddress address, Word word, Bytes size);

 private:
  void write_value(const YamlNode& node, GlobalAddress address, Bytes room);
  void write_struct(const YamlNode& node, const Variable& parameter, GlobalAddress address);
  [[nodiscard]] GlobalAddress read_address(const YamlNode& node) const;
  [[nodiscard]] TensorMap read_map(const YamlNode& node) const;

  Program& program_;
  Kernel& kernel_;
  std::map<const Buffer*, std::shared_ptr<std::string>> images_;
  Bytes image_bytes_ = 0;
};

}  // namespace tmasim::ptx
