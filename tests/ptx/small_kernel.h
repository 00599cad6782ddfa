// Kernels of a few lines, with a launch file made for them.
#pragma once

#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {

// The body starts on line 1 of the file. It finds %t (the thread), %lane, %out (the buffer `out`), %in (a buffer of
// ascending words), %smem (4 KiB) and the registers %r0-9, %d0-9 and %p0-9. At its end each thread stores %r0.
struct SmallKernel {
  std::string body;
  int threads = 32;
  std::string launch = "grid: 1";  // further keys
  std::string functions{};         // declared before the kernel, on the same line

  [[nodiscard]] RunRequest request(const ScratchFolder& folder) const;
  [[nodiscard]] Report run() const;
  [[nodiscard]] std::vector<std::uint32_t> results() const;
  [[nodiscard]] std::string error() const;
};

std::vector<std::uint32_t> words_of(const std::string& bytes);
std::string replaced(std::string text, std::string_view old_text, std::string_view new_text);

}  // namespace tmasim::test
