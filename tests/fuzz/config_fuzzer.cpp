// The input is a config. One that loads must print as a file that reads back the same, and must run a copy.
#include <map>

#include "tests/fuzz/fuzzing.h"

using namespace tmasim;

namespace {

const std::map<std::string, std::string> kCopyByFamily{{"nvidia", R"(shared S size=2KiB
mbarrier b count=1
warp w {
  mbarrier.arrive b expect_tx=2KiB
  bulk.load src=G dst=S size=2KiB mbar=b
  mbarrier.wait b parity=0
  ld.shared addr=S + lane*8 bytes=4
  bulk.store src=S dst=G size=2KiB
  bulk.commit
  bulk.wait pending=0
})"},
                                                       {"xe", R"(registers R size=512
warp w {
  xe.load2d base=G dtype=u16 width=64 height=8 pitch=64 coords=[0, 0] block=[32, 8] dst=R
  xe.store2d base=G dtype=u16 width=64 height=8 pitch=64 coords=[0, 0] block=[32, 8] src=R
})"},
                                                       {"amx", R"(warp w {
  amx.config rows=[16] bytes=[64]
  amx.load tile=0 src=G stride=256
  amx.store tile=0 dst=G stride=256
})"}};

std::string read_back(const std::string& printed, FileSnapshot::Files& files) {
  files["printed.yaml"] = printed;
  try {
    return format_config(load_config({"printed.yaml"}));
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace

void fuzz(const std::string& text, FileSnapshot::Files& files) {
  files["fuzzed.yaml"] = text;
  const Config config = load_config({"fuzzed.yaml"});
  // Printing mends bytes that are not UTF-8, so only the second printing must equal the third.
  const std::string printed = read_back(format_config(config), files);
  if (read_back(printed, files) != printed) throw std::logic_error("the printed config reads back differently");
  for (const auto& [family, copy] : kCopyByFamily) {
    if (family == config.chip->family)
      test::load_and_run({{"copy.trace", "global G size=4KiB\n" + copy}, {"fuzzed.yaml"}});
  }
}
