#include "models/memory/global_memory.h"

#include "models/memory/fill.h"

namespace tmasim {
namespace {

// Calls visit(page, offset in the page, bytes done so far, bytes) for each page that the range touches.
template <class Visit>
void for_each_page(Bytes offset, Bytes size, Visit&& visit) {
  for (Bytes done = 0; done < size;) {
    const Bytes within = (offset + done) % kHostPageBytes;
    const Bytes piece = std::min(size - done, kHostPageBytes - within);
    visit((offset + done) / kHostPageBytes, within, done, piece);
    done += piece;
  }
}

// The asm hides that the size is at most a page, for which GCC would choose `rep movs`, which is slow to start.
void copy_bytes(std::byte* to, const std::byte* from, Bytes size) {
  asm("" : "+r"(size));
  std::memcpy(to, from, size);
}

}  // namespace

void GlobalMemory::read(const Buffer& buffer, GlobalAddress address, Bytes size, ByteBlock& into,
                        Bytes into_offset) const {
  const Contents& contents = contents_of(buffer);
  into.set_known(into_offset, size, !contents.forgotten);
  if (contents.forgotten) return;
  for_each_page(address - buffer.address, size, [&](std::int64_t page, Bytes within, Bytes done, Bytes piece) {
    std::byte* to = into.data() + into_offset + done;
    if (const std::byte* bytes = contents.known.find(page)) return copy_bytes(to, bytes + within, piece);
    if (const auto block = contents.doubtful.find(page); block != contents.doubtful.end())
      return into.copy_from(into_offset + done, block->second, within, piece);
    generate_fill(buffer.fill, page * kHostPageBytes + within, piece, to);
  });
}

std::optional<Bytes> GlobalMemory::first_unknown(const Buffer& buffer) const {
  if (forgotten(buffer)) return 0;
  Bytes first = buffer.size;
  for (const auto& [page, block] : contents_of(buffer).doubtful) {
    if (const auto within = block.first_unknown()) first = std::min(first, page * kHostPageBytes + *within);
  }
  return first < buffer.size ? std::optional(first) : std::nullopt;
}

void GlobalMemory::write_doubtful(const Buffer& buffer, std::int64_t page, Bytes within, Bytes size,
                                  const ByteBlock& from, Bytes from_offset) {
  Contents& contents = contents_of(buffer);
  auto block = contents.doubtful.find(page);
  if (block == contents.doubtful.end()) {
    ByteBlock bytes(kHostPageBytes);
    read(buffer, buffer.address + page * kHostPageBytes, kHostPageBytes, bytes, 0);
    contents.known.set(page, nullptr);
    block = contents.doubtful.emplace(page, std::move(bytes)).first;
  }
  block->second.copy_from(within, from, from_offset, size);
}

void GlobalMemory::write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from,
                         Bytes from_offset) {
  Contents& contents = contents_of(buffer);
  if (contents.forgotten) return;
  for_each_page(address - buffer.address, size, [&](std::int64_t page, Bytes within, Bytes done, Bytes piece) {
    std::byte* bytes = contents.known.find(page);
    if (!from.known(from_offset + done, piece) || (bytes == nullptr && contents.doubtful.contains(page)))
      return write_doubtful(buffer, page, within, piece, from, from_offset + done);
    if (bytes == nullptr) {
      // Stores that nothing is known to need are worth keeping only while they are few. If they are needed after all,
      // the run starts again.
      constexpr Bytes kMostUnneeded = 48 * kMiB;
      if (buffer.tracking == Tracking::kLaneStores) {
        unneeded_bytes_ += kHostPageBytes;
        if (unneeded_bytes_ > kMostUnneeded) return forget(buffer);
      }
      bytes = pool_.allocate();
      contents.known.set(page, bytes);
      if (piece < kHostPageBytes) generate_fill(buffer.fill, page * kHostPageBytes, kHostPageBytes, bytes);
    }
    copy_bytes(bytes + within, from.data() + from_offset + done, piece);
  });
}

}  // namespace tmasim
