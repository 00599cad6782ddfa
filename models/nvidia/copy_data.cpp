#include "models/nvidia/copy_data.h"

#include "models/memory/reduce.h"

namespace tmasim::nvidia {
namespace {

constexpr Bytes kChunk = SharedTile::kChunkBytes;
// Rows lie too far apart for the host to prefetch them by itself.
constexpr std::int64_t kRowsAhead = 8;

void fill_outside(OobFill fill, std::byte* row, Bytes begin, Bytes end) {
  if (fill == OobFill::kZero) {
    std::memset(row + begin, 0, end - begin);
    return;
  }
  // The 16-bit pattern 0x7FF7, whatever the type's width.
  for (Bytes at = begin; at < end; ++at) row[at] = at % 2 == 0 ? std::byte{0xF7} : std::byte{0x7F};
}

void round_to_tf32(std::byte* bytes, Bytes size) {
  constexpr std::uint32_t kDropped = 0x1FFF;
  for (Bytes at = 0; at < size; at += 4) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes + at, sizeof bits);
    const bool nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    bits = (nan ? 0x7FFFFFFF : bits + (kDropped >> 1) + (bits >> 13 & 1)) & ~kDropped;
    std::memcpy(bytes + at, &bits, sizeof bits);
  }
}

// Calls move(shared address, offset in the row) for each 16 bytes of a row that starts at `start` before the swizzle.
template <class Move>
void for_each_chunk(Swizzle swizzle, std::int64_t start, Bytes size, Move&& move) {
  constexpr Bytes kLine = 128;
  for (Bytes at = 0; at < size;) {
    const std::int64_t key = swizzle_key(swizzle, start + at);
    const Bytes line_end = std::min(size, ((start + at) & -kLine) + kLine - start);
#pragma GCC unroll 8
    for (; at < line_end; at += kChunk) move((start + at) ^ key, at);
  }
}

// Puts a row, as global memory has it, into shared memory.
void scatter_row(const CopyLayout& layout, std::int64_t row, const ByteBlock& from, ByteBlock& shared) {
  const SharedTile& tile = layout.tile;
  const std::int64_t start = layout.shared_offset(row, 0);
  const bool dense = layout.row_bytes == tile.row_bytes;
  if (dense && tile.swizzle == Swizzle::kNone) return shared.copy_from(start, from, 0, tile.row_bytes);
  if (dense && tile.swizzle != Swizzle::k128BAtom32BFlip8B && from.known(0, tile.row_bytes)) {
    for_each_chunk(tile.swizzle, start, tile.row_bytes,
                   [to = shared.data(), bytes = from.data()](Bytes chunk, Bytes at) {
                     std::memcpy(to + chunk, bytes + at, kChunk);
                   });
    if (shared.may_have_unknown())
      for_each_chunk(tile.swizzle, start, tile.row_bytes,
                     [&](Bytes chunk, Bytes) { shared.set_known(chunk, kChunk, true); });
    return;
  }
  constexpr Bytes kHalf = kChunk / 2;
  const Bytes chunk_data = kChunk * layout.row_bytes / tile.row_bytes;
  for (Bytes chunk = 0; chunk * kChunk < tile.row_bytes; ++chunk) {
    for (Bytes half = 0; half < chunk_data; half += kHalf) {
      shared.copy_from(swizzled(tile.swizzle, start + chunk * kChunk + half), from, chunk * chunk_data + half,
                       std::min(kHalf, chunk_data - half));
    }
  }
}

// Sixteen bytes that hold a 6-bit value each become 12 bytes.
void pack_six_bit_values(const ByteBlock& shared, std::int64_t chunk, ByteBlock& into, Bytes offset) {
  constexpr int kBits = 6;
  constexpr Bytes kPackedBytes = kChunk * kBits / 8;
  unsigned __int128 packed = 0;
  for (Bytes value = kChunk - 1; value >= 0; --value)
    packed = packed << kBits | (std::to_integer<unsigned>(shared.data()[chunk + value]) & 0x3FU);
  std::memcpy(into.data() + offset, &packed, kPackedBytes);
  into.set_known(offset, kPackedBytes, shared.known(chunk, kChunk));
}

void gather_row(const CopyLayout& layout, std::int64_t row, const ByteBlock& shared, ByteBlock& into) {
  const SharedTile& tile = layout.tile;
  const std::int64_t start = layout.shared_offset(row, 0);
  const bool dense = layout.row_bytes == tile.row_bytes;
  if (dense && tile.swizzle == Swizzle::kNone) return into.copy_from(0, shared, start, tile.row_bytes);
  for_each_chunk(tile.swizzle, start, tile.row_bytes, [&](Bytes chunk, Bytes at) {
    if (dense) {
      into.copy_from(at, shared, chunk, kChunk);
    } else {
      pack_six_bit_values(shared, chunk, into, at * layout.row_bytes / tile.row_bytes);
    }
  });
}

}  // namespace

void CopyMover::reserve(Bytes row_bytes) {
  if (row_.size() >= row_bytes) return;
  row_ = ByteBlock(row_bytes);
  stored_ = ByteBlock(row_bytes);
}

void CopyMover::prefetch(const Buffer& buffer, const RowRun& run, std::int64_t index) {
  if (index >= run.rows) return;
  if (const std::byte* bytes = memory_.in_place(buffer, run.address + index * run.stride, run.inside)) {
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + run.inside - 1);
  }
}

void CopyMover::load(const CopyLayout& layout, const CopyFormat& format, const Buffer* buffer, ByteBlock& shared) {
  reserve(layout.row_bytes);
  const bool rounds = format.type == ElementType::kTf32 || format.type == ElementType::kTf32Ftz;
  const bool direct = layout.tile.swizzle == Swizzle::kNone && layout.row_bytes == layout.tile.row_bytes && !rounds;
  for (const RowRun& run : layout.runs) {
    fill_outside(format.fill, row_.data(), 0, run.lead);
    fill_outside(format.fill, row_.data(), run.lead + run.inside, layout.row_bytes);
    row_.set_known(0, layout.row_bytes, true);
    for (std::int64_t index = 0; index < run.rows; ++index) {
      const GlobalAddress address = run.address + index * run.stride;
      if (run.inside > 0) prefetch(*buffer, run, index + kRowsAhead);
      if (direct && run.inside == layout.row_bytes) {
        memory_.read(*buffer, address, run.inside, shared, layout.shared_offset(run.first_row + index, 0));
        continue;
      }
      if (run.inside > 0) memory_.read(*buffer, address, run.inside, row_, run.lead);
      if (rounds) round_to_tf32(row_.data() + run.lead, run.inside);
      scatter_row(layout, run.first_row + index, row_, shared);
    }
  }
}

void CopyMover::store(const CopyLayout& layout, const CopyFormat& format, const Buffer& buffer,
                      const ByteBlock& shared) {
  reserve(layout.row_bytes);
  const bool merges = format.reduce || format.byte_mask != UINT16_MAX;
  const SharedTile& tile = layout.tile;
  const bool copies_chunks = !merges && layout.row_bytes == tile.row_bytes &&
                             shared.known(tile.offset, std::min(tile.upper_bound(), shared.size()) - tile.offset);
  for (const RowRun& run : layout.runs) {
    for (std::int64_t index = 0; run.inside > 0 && index < run.rows; ++index) {
      const GlobalAddress address = run.address + index * run.stride;
      prefetch(buffer, run, index + kRowsAhead);
      if (std::byte* to = copies_chunks ? memory_.in_place(buffer, address, run.inside) : nullptr) {
        for_each_chunk(
            tile.swizzle, layout.shared_offset(run.first_row + index, 0), run.inside,
            [to, from = shared.data()](Bytes chunk, Bytes at) { std::memcpy(to + at, from + chunk, kChunk); });
        continue;
      }
      gather_row(layout, run.first_row + index, shared, row_);
      if (merges) memory_.read(buffer, address, run.inside, stored_, 0);
      if (format.reduce) {
        reduce_bytes({*format.reduce, format.type}, stored_, 0, row_, 0, run.inside);
      } else if (merges) {
        for (Bytes at = 0; at < run.inside; ++at) {
          if ((format.byte_mask >> at % kChunk & 1) != 0) stored_.copy_from(at, row_, at, 1);
        }
      }
      memory_.write(buffer, address, run.inside, merges ? stored_ : row_, 0);
    }
  }
}

}  // namespace tmasim::nvidia
