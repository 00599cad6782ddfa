#include <random>

#include "tests/fuzz/fuzzing.h"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

// Changing bytes seldom turns a number into one at an edge, which is where overflows are.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  constexpr const char* kDigits = "0123456789";
  std::mt19937 random(seed);
  std::string text(data, size);
  const std::size_t digit = text.find_first_of(kDigits, random() % (size + 1));
  if (digit == std::string::npos || random() % 3 != 0) return LLVMFuzzerMutate(data, size, most);
  const std::size_t begin = text.find_last_not_of(kDigits, digit) + 1;
  const std::uint64_t power = std::uint64_t{1}
                              << std::min<unsigned>(random() % 2 == 0 ? random() % 72 : random() % 12, 63);
  const std::array edges{power, power - 1, power - 16, 0 - power};
  const auto edge = static_cast<std::int64_t>(edges[random() % edges.size()]);
  return text.replace(begin, text.find_first_not_of(kDigits, digit) - begin, std::to_string(edge)).copy(data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  // Whatever path the input names, it reads only the files that the fuzzer has put here.
  tmasim::FileSnapshot::Files files;
  const tmasim::FileSnapshot only_these(files, tmasim::FileSnapshot::kReplay);
  try {
    fuzz({data, size}, files);
  } catch (const tmasim::InputError&) {
    return 0;
  }
  return 0;
}
