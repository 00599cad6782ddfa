#include "tests/ptx/small_kernel.h"

#include <cstring>
#include <fmt/core.h>

namespace tmasim::test {

RunRequest SmallKernel::request(const ScratchFolder& folder) const {
  folder.write("k.ptx", ".version 8.7 .target sm_90a .address_size 64 " + functions +
                            " .entry k(.param .u64 out, .param .u64 in) { .shared .align 1024 .b8 tile[4096];"
                            ".reg .b32 %t, %lane, %smem, %r<10>; .reg .b64 %out, %in, %d<10>; .reg .pred %p<10>;"
                            "mov.u32 %t, %tid.x; mov.u32 %lane, %laneid; mov.u32 %smem, tile;"
                            "ld.param.u64 %out, [out]; ld.param.u64 %in, [in]; " +
                            body + "\nmad.wide.u32 %d9, %t, 4, %out; st.global.u32 [%d9], %r0; }");
  return {{folder.path("k.yaml"), fmt::format("ptx: k.ptx\nblock: {}\n{}\nargs: [out, in]\n"
                                              "buffers: {{out: {{size: {}}}, in: {{size: 1 MiB, fill: iota}}}}",
                                              threads, launch, 4 * threads)}};
}

Report SmallKernel::run() const { return tmasim::run(request(ScratchFolder())).report; }
std::vector<std::uint32_t> SmallKernel::results() const {
  return words_of(final_bytes(request(ScratchFolder()), "out"));
}
std::string SmallKernel::error() const { return input_error(request(ScratchFolder())); }

std::vector<std::uint32_t> words_of(const std::string& bytes) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

std::string replaced(std::string text, std::string_view old_text, std::string_view new_text) {
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

}  // namespace tmasim::test
