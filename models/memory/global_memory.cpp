#include "models/memory/global_memory.h"

#include "models/memory/fill.h"

namespace tmasim {
namespace {

// Calls visit(page, offset in the page, bytes done so far, bytes) for each page that the range touches.
template <Bytes kPage, class Visit>
void for_each_page(Bytes offset, Bytes size, Visit&& visit) {
  for (Bytes done = 0; done < size;) {
    const Bytes within = (offset + done) % kPage;
    const Bytes piece = std::min(size - done, kPage - within);
    visit((offset + done) / kPage, within, done, piece);
    done += piece;
  }
}

}  // namespace

void GlobalMemory::read(const Buffer& buffer, GlobalAddress address, Bytes size, ByteBlock& into,
                        Bytes into_offset) const {
  const Contents& contents = contents_of(buffer);
  if (contents.forgotten) {
    into.set_known(into_offset, size, false);
    return;
  }
  for_each_page<kPageBytes>(
      address - buffer.address, size, [&](std::int64_t page, Bytes within, Bytes done, Bytes piece) {
        if (const auto stored = contents.pages.find(page); stored != contents.pages.end()) {
          into.copy_from(into_offset + done, stored->second, within, piece);
        } else {
          generate_fill(buffer.fill, page * kPageBytes + within, piece, into.data() + into_offset + done);
          into.set_known(into_offset + done, piece, true);
        }
      });
}

std::optional<Bytes> GlobalMemory::first_unknown(const Buffer& buffer) const {
  if (forgotten(buffer)) return 0;
  Bytes first = buffer.size;
  for (const auto& [page, block] : contents_of(buffer).pages) {
    if (const auto within = block.first_unknown()) first = std::min(first, page * kPageBytes + *within);
  }
  return first < buffer.size ? std::optional(first) : std::nullopt;
}

void GlobalMemory::write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from,
                         Bytes from_offset) {
  Contents& contents = contents_of(buffer);
  if (contents.forgotten) return;
  for_each_page<kPageBytes>(
      address - buffer.address, size, [&](std::int64_t page, Bytes within, Bytes done, Bytes piece) {
        const auto [stored, fresh] =
            contents.pages.try_emplace(page, std::min(kPageBytes, buffer.size - page * kPageBytes));
        ByteBlock& block = stored->second;
        if (fresh) generate_fill(buffer.fill, page * kPageBytes, block.size(), block.data());
        block.copy_from(within, from, from_offset + done, piece);
      });
}

}  // namespace tmasim
