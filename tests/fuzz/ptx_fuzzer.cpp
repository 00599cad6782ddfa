// The input is a launch file followed by its PTX, which starts at `.version`. Without that word, it is the body of a
// small kernel: short inputs run faster, and more of their changes reach the decoder.
#include "sim/ptx/launch.h"
#include "tests/fuzz/fuzzing.h"

using namespace tmasim;

namespace {

constexpr const char* kLaunch = R"(
{ptx: k.ptx, grid: 2, cluster: 2, block: 40, buffers: {out: {size: 4 KiB, fill: iota}},
 args: [out, {base: out, dtype: u32, dims: [32, 32], strides: [128], box: [8, 8]}]})";

// It has the names that tests/ptx/data/instructions.txt uses, and stores their values so that they are computed.
constexpr const char* kPrologue = R"(.version 8.7
.entry k(.param .u64 out, .param .align 64 .b8 map[128]) {
.shared .align 1024 .b8 tile[4096];
.reg .b16 %a16, %b16, %c16, %r16; .reg .b32 %a32, %b32, %c32, %r32, %s, %t; .reg .b64 %a64, %b64, %c64, %r64, %out;
.reg .pred %p, %q, %x, %y;
ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mul.lo.u32 %s, %t, 4; setp.eq.u32 %p, %t, 0;
shl.b64 %a64, -1, %s; mul.lo.u32 %a32, %t, 0x7FC0C001; mov.b32 {%b16, %a16}, %a32; not.b32 %b32, %t;
)";
constexpr const char* kEpilogue = R"(
@%x st.global.b64 [%out], %r64; @%y st.global.b32 [%out], %r32; @%p st.global.b16 [%out], %r16; })";

}  // namespace

void fuzz(const std::string& text, FileSnapshot::Files& files) {
  const std::size_t ptx = text.find(".version");
  const bool whole = ptx != std::string::npos;
  files["k.ptx"] = whole ? text.substr(ptx) : kPrologue + text + kEpilogue;
  // A launch of nothing asks for `tmasim init`.
  if (ptx == 0) {
    launch_template("k.ptx", "", "k.ptx");
    return;
  }
  test::load_and_run({{"k.yaml", whole ? text.substr(0, ptx) : kLaunch}});
}
