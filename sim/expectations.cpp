#include "sim/expectations.h"

#include <boost/crc.hpp>
#include <fmt/core.h>

namespace tmasim {

void check_expectations(const Program& program, const FinalBuffers& buffers, Observer& findings) {
  for (const Expectation& expectation : program.expectations) {
    const Buffer& buffer = program.kernel->buffers[expectation.buffer];
    boost::crc_32_type sum;
    buffers.read(buffer, [&](std::string_view piece) { sum.process_bytes(piece.data(), piece.size()); });
    const std::uint32_t crc = sum.checksum();
    if (crc == expectation.crc32) continue;
    findings.found({&rules::kExpectFailed,
                    fmt::format("the CRC-32 of '{}' is {} ({:#010x}), but {} was expected", buffer.name, crc, crc,
                                expectation.crc32),
                    fmt::format("look at the bytes with --dump {0}={0}.npy", buffer.name),
                    {{{.site = expectation.site}}}});
  }
}

}  // namespace tmasim
