#include "sim/ptx/address_spaces.h"

#include "models/memory/fill.h"

namespace tmasim::ptx {

std::optional<Word> ConstantMemory::read(Word address, Bytes size) const {
  const auto begin = static_cast<GlobalAddress>(address);
  const Buffer* buffer = may_hold(address) ? kernel_.find_buffer(Space::kGlobal, begin) : nullptr;
  if (buffer == nullptr || begin + size > buffer->end()) return std::nullopt;
  for (const DeclaredMap& map : kernel_.maps) {
    if (begin < map.address + kTensorMapBytes && map.address < begin + size) return std::nullopt;
  }
  Word word = 0;
  generate_fill(buffer->fill, begin - buffer->address, size, reinterpret_cast<std::byte*>(&word));
  return word;
}

}  // namespace tmasim::ptx
