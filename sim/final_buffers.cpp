#include "sim/final_buffers.h"

#include <fmt/core.h>

#include "sim/files.h"
#include "sim/npy.h"

namespace tmasim {
namespace {

std::string_view text_of(const ByteBlock& block, Bytes size) {
  return {reinterpret_cast<const char*>(block.data()), static_cast<std::size_t>(size)};
}

}  // namespace

const Buffer& FinalBuffers::find(std::string_view name) const {
  const auto buffer = std::ranges::find(kernel_.buffers, name, &Buffer::name);
  if (buffer != kernel_.buffers.end()) return *buffer;
  std::vector<std::string_view> known;
  known.reserve(kernel_.buffers.size());
  for (const Buffer& other : kernel_.buffers) known.push_back(other.name);
  throw InputError(fmt::format("there is no buffer '{}'; {}", name, suggest_name(known, name)));
}

std::optional<Bytes> FinalBuffers::first_unknown(const Buffer& buffer) const {
  if (buffer.space == Space::kGlobal) return global.first_unknown(buffer);
  const auto block = local.find(buffer.name);
  return block == local.end() ? 0 : block->second.first_unknown();
}

void FinalBuffers::read(const Buffer& buffer, const std::function<void(std::string_view)>& consume) const {
  if (buffer.space != Space::kGlobal) return consume(text_of(local.at(buffer.name), buffer.size));
  ByteBlock piece(std::min(buffer.size, 256 * kKiB));
  for (Bytes done = 0; done < buffer.size; done += piece.size()) {
    const Bytes size = std::min(piece.size(), buffer.size - done);
    global.read(buffer, buffer.address + done, size, piece, 0);
    consume(text_of(piece, size));
  }
}

ElementType FinalBuffers::element_type(const Buffer& buffer) const {
  for (const DeclaredMap& declared : kernel_.maps) {
    if (kernel_.find_buffer(Space::kGlobal, declared.map.base) == &buffer) return declared.map.type;
  }
  return ElementType::kU8;
}

void FinalBuffers::dump(const Buffer& buffer, const std::string& path) const {
  OutputFile file(path);
  if (is_npy(path)) file.write(npy_header(element_type(buffer), buffer.size));
  read(buffer, [&](std::string_view piece) { file.write(piece); });
  file.commit();
}

}  // namespace tmasim
