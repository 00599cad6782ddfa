#include "models/xe/register_file.h"

#include <fmt/core.h>

#include "models/memory/fill.h"

namespace tmasim::xe {

RegisterFile::Contents& RegisterFile::contents_of(const Buffer& buffer) {
  const auto [entry, fresh] = buffers_.try_emplace(&buffer);
  Contents& contents = entry->second;
  if (fresh) {
    contents.bytes = ByteBlock(buffer.size);
    generate_fill(buffer.fill, 0, buffer.size, contents.bytes.data());
    contents.busy_until.resize(ceil_div(buffer.size, kRegisterBytes));
  }
  return contents;
}

RegisterSpan RegisterFile::find(const Registers& operand, Bytes size) {
  if (operand.held != nullptr) return {operand.held, operand.address};
  const std::int64_t address = operand.address;
  const Buffer& buffer =
      kernel_.require_inside(Space::kRegisters, address, address, std::min(address, INT64_MAX - size) + size);
  const Bytes offset = address - buffer.address;
  if (offset % kRegisterBytes != 0) {
    throw Fault(rules::kMisaligned,
                fmt::format("a message's registers start at {}, which is not a multiple of {}",
                            kernel_.describe_address(Space::kRegisters, address), kRegisterBytes),
                "a message names whole registers");
  }
  Contents& contents = contents_of(buffer);
  return {&contents.bytes, offset,
          std::span(contents.busy_until).subspan(offset / kRegisterBytes, ceil_div(size, kRegisterBytes))};
}

void RegisterFile::snapshot(std::map<std::string, ByteBlock>& buffers) {
  for (const Buffer& buffer : kernel_.buffers) {
    if (buffer.space == Space::kRegisters && buffer.tracking == Tracking::kEverything) {
      buffers[buffer.name] = contents_of(buffer).bytes;
    }
  }
}

}  // namespace tmasim::xe
