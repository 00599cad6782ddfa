#include <gmock/gmock.h>

#include "sim/replay/comparison.h"
#include "sim/replay/cuda_program.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using std::string;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The program, or the message with which it was refused.
string exported(const string& trace, const Settings& settings = {}) {
  const RunRequest request = trace_request(trace, "b200", settings);
  try {
    return replay::write_cuda_program(request.input, load_program({request.input, *load_config({}).chip, {}}));
  } catch (const InputError& error) {
    return error.what();
  }
}

string in_a_warp(const string& body, int warps = 1) {
  return "global A size=1KiB\nshared tile size=1KiB\nmbarrier full count=1\ntensormap m base=A dtype=u8 dims=[64] "
         "box=[64]\n"
         "warp main count=" +
         std::to_string(warps) + " {\n" + body + "\n}\n";
}

TEST(Export, ArithmeticIsAsNarrowAsItsValuesAllow) {
  const string code =
      exported("grid ctas=8\n" + in_a_warp("let a = cta*1000\nlet b = cta - 1\nlet c = cta*1GiB\nvar d = 0"));
  EXPECT_THAT(code,
              AllOf(HasSubstr("const u32 a_0 = (cta * 1000u);"), HasSubstr("const s32 b_1 = (s32(cta) - s32(1u));"),
                    HasSubstr("const s64 c_2 = (s64(cta) * s64(1073741824u));"), HasSubstr("s64 d_3 = 0u;")));
}

TEST(Export, ASetParamShapesTheCodeAndIsRecorded) {
  EXPECT_THAT(exported("param n = 3\n" + in_a_warp("delay cycles=n"), {{"n", "7*11"}}),
              AllOf(HasSubstr("delay(77u);"), HasSubstr(R"(\"params\":{\"n\":\"7*11\"})")));
}

TEST(Export, ATracesCommentsStayInsideAString) {
  EXPECT_THAT(exported("# \"; quit(); \\\nglobal A size=16"), HasSubstr(R"(# \\\"; quit(); \\\\\\nglobal)"));
}

TEST(Export, BlackwellAndIntelFeaturesAreRefusedByNameAtTheirLine) {
  EXPECT_THAT(exported(in_a_warp("tma.scatter4 m coords=[0, 1, 2, 3, 4] src=tile")),
              HasSubstr("test.trace:6:1: tma.scatter4 cannot be exported"));
  EXPECT_THAT(exported(in_a_warp("bulk.store src=tile dst=A size=16 cp_mask=1")),
              HasSubstr("cp_mask= cannot be exported"));
  EXPECT_THAT(exported(in_a_warp("amx.release")), HasSubstr("amx.release cannot be exported"));
  EXPECT_THAT(exported("global A size=1KiB\ntensormap m base=A dtype=b4x16 dims=[64] box=[64]"),
              HasSubstr("test.trace:2:1: b4x16 cannot be exported"));
}

TEST(Export, WhatPtxTakesAsAnImmediateMustBeAConstant) {
  EXPECT_THAT(exported(in_a_warp("for i in 0..2 {\nbulk.wait pending=i\n}")), HasSubstr("pending= must be a constant"));
}

TEST(Export, EveryWarpMustReachEveryBarrierThatCountsThemAll) {
  EXPECT_THAT(exported(in_a_warp("sync.cta", 2)), HasSubstr("bar.sync 0"));
  EXPECT_THAT(exported(in_a_warp("if warp == 0 {\nsync.cta\n}", 2)), HasSubstr("main[1] of CTA 0 ends after 0"));
}

TEST(Export, TheProgramsOwnBarrierAvoidsThoseOfTheTrace) {
  EXPECT_THAT(exported(in_a_warp("bar.sync id=warp/2 warps=2", 4)), HasSubstr("kMeetingBarrier = 2;"));
}

TEST(Export, WarpgroupsComeFirstSoThatTheyAreAligned) {
  const string multiply = "warp math count=4 {\nwgmma shape=[64, 8, 16] dtype=f16 b=tile swizzle=32B\n}";
  EXPECT_THAT(exported(in_a_warp("delay cycles=1") + multiply),
              AllOf(HasSubstr("warp_id >= 0 && warp_id < 4"), HasSubstr("m64n8k16.f32.f16.f16")));
}

string recording(const string& more) {
  return R"({"schema": 1, "name": "t", "device": "GPU", "params": {"n": 9}, "trace": "param n = 1\nglobal A size=n\nwarp w {\nregion r {\ndelay cycles=1000\n}\n}", )" +
         more + "}\n";
}

string compared(const string& json) {
  const ScratchFolder folder;
  try {
    const replay::Recording read = replay::read_recordings(folder.write("r.json", json)).back();
    const replay::Comparison comparison = replay::compare(read, read.request());
    return replay::render_comparison(read, comparison) + (comparison.bytes_match() ? "match" : "mismatch");
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Compare, ChecksumsAreZlibsAndADifferentOneIsAMismatch) {
  // zlib.crc32(bytes(9))
  EXPECT_THAT(compared(recording(R"("buffers": {"A": {"crc32": 3859354798}})")),
              AllOf(HasSubstr("0xe60914ae  same"), Not(HasSubstr("mismatch"))));
  EXPECT_THAT(compared(recording(R"("buffers": {"A": {"crc32": 5}})")),
              AllOf(HasSubstr("DIFFERENT"), HasSubstr("mismatch")));
}

TEST(Compare, CyclesAreShownWithTheSimulationsError) {
  EXPECT_THAT(compared(recording(R"("regions": {"r": {"cycles": 1000000}})")),
              testing::ContainsRegex("region r +1000000 +[0-9]+  -99.9%"));
}

TEST(Compare, AFileThatIsNoRecordingIsRefusedWithTheCause) {
  EXPECT_THAT(compared(""), HasSubstr("no recording"));
  EXPECT_THAT(compared("{\"schema\": 1, \"name\": "), HasSubstr("not a recording"));
  EXPECT_THAT(compared(R"({"schema": 1, "name": "t", "device": "GPU"})"), HasSubstr("'trace' not found"));
  EXPECT_THAT(compared(R"({"schema": 2})"), HasSubstr("schema must be 1"));
  EXPECT_THAT(compared(recording(R"("cycles": -4)")), HasSubstr("'cycles' is -4, but must be a whole number"));
  EXPECT_THAT(compared(recording(R"("buffers": {"B": {"crc32": 5}})")), HasSubstr("no buffer 'B'"));
  EXPECT_THAT(compared(recording(R"("regions": {"q": {"cycles": 5}})")), HasSubstr("no region 'q'"));
}

TEST(Recordings, MayBeAnArrayAndABadOneIsNamedByItsLine) {
  const ScratchFolder folder;
  const std::string good = R"({"schema": 1, "name": "a", "device": "b", "trace": ""})";
  EXPECT_EQ(replay::read_recordings(folder.write("array.json", "[" + good + ",\r\n" + good + "]")).size(), 2);
  const std::string path = folder.write("lines.jsonl", good + "\n\n{\"schema\": 1}\n");
  EXPECT_THAT([&] { replay::read_recordings(path); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("lines.jsonl:3:1")));
}

}  // namespace
}  // namespace tmasim::test
