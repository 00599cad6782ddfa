#include "sim/ptx/launch.h"

#include <gmock/gmock.h>
#include <random>

#include "sim/files.h"
#include "sim/yaml_reader.h"
#include "tests/ptx/small_kernel.h"

namespace tmasim::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

std::string example_path(const std::string& name) { return source_path("traces/kernels/" + name); }
Report run_example(const std::string& name) { return run({{example_path(name + ".yaml")}}).report; }

std::vector<std::string> user_sources(const ReportedFinding& finding) {
  std::vector<std::string> sources;
  sources.reserve(finding.labels.size());
  for (const ReportedLabel& label : finding.labels) sources.push_back(label.user_source);
  return sources;
}

TEST(Examples, TheCopyAddsOneToEveryElement) {
  const auto words = words_of(final_bytes(RunRequest{{example_path("copy.yaml")}}, "output"));
  ASSERT_EQ(words.size(), 1024 * 1024);
  for (std::uint32_t index = 0; index < words.size(); ++index) ASSERT_EQ(words[index], index + 1);
}

TEST(Examples, TheProductIsCleanAndMulticastsA) {
  const Report report = run_example("gemm");
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.tma_bytes, 128 * 16 * 2 * 8192);
}

TEST(Examples, EachMistakeIsBlamedOnTheUsersOwnLines) {
  const auto first_finding = [](const std::string& name) { return run_example(name).findings.at(0); };
  EXPECT_THAT(first_finding("copy_hangs").message, AllOf(HasSubstr("8192"), HasSubstr("4096")));
  EXPECT_THAT(user_sources(first_finding("copy_hangs")), Contains(HasSubstr("loaded.wait")));
  EXPECT_THAT(first_finding("copy_races").message, HasSubstr("fence.proxy.async"));
  EXPECT_THAT(user_sources(first_finding("copy_races")), Contains(HasSubstr("tile[index] += 1")));
  EXPECT_EQ(first_finding("gemm_hangs").rule, "deadlock");
  EXPECT_EQ(first_finding("gemm_races").kind, FindingKind::kRace);
  EXPECT_THAT(user_sources(first_finding("gemm_races")), Contains(HasSubstr("cp_async_bulk_tensor")));
}

TEST(Hardware, TritonKernelsMatchAnH100) {
  const std::string table = source_path("tests/ptx/data/measured.yaml");
  const YamlNode cases = YamlNode::parse(read_file(table), table);
  double total_error = 0;
  for (const YamlNode& measured : cases.entries()) {
    const Report report = run({{source_path("tests/ptx/data/" + measured.key + ".yaml")}}).report;
    EXPECT_THAT(rules_of(report), IsEmpty()) << measured.key;
    if (const YamlNode* wavefronts = measured.find("wavefronts")) {
      EXPECT_NEAR(report.wavefronts, wavefronts->number(), 0.05 * wavefronts->number()) << measured.key;
    }
    const double error = std::abs(static_cast<double>(report.cycles) / measured.at("cycles").number() - 1);
    EXPECT_LT(error, 0.25) << measured.key;
    total_error += error;
  }
  EXPECT_LT(total_error / static_cast<double>(cases.entries().size()), 0.12);
}

class Arguments : public testing::Test {
 protected:
  RunRequest request(const std::string& parameters, const std::string& body, const std::string& launch,
                     const std::string& variables = "") {
    folder_.write("k.ptx", ".version 8.7\n" + variables + ".entry k(.param .u64 out, " + parameters +
                               ") { .reg .b32 %r; .reg .b64 %d;" + body +
                               "ld.param.u64 %d, [out]; st.global.u32 [%d], %r; }");
    return {{folder_.path("k.yaml"),
             "ptx: k.ptx\ngrid: 1\nblock: 1\nbuffers:\n  out: {size: 4}\n  A: {size: 1 KiB, fill: iota}\n" + launch}};
  }
  std::uint32_t result(const RunRequest& made) { return words_of(final_bytes(made, "out"))[0]; }
  std::uint32_t scalar(const std::string& type, const std::string& value) {
    return result(request(".param ." + type + " x", "ld.param." + type + " %r, [x];", "args: [out, " + value + "]"));
  }

  ScratchFolder folder_;
};

TEST_F(Arguments, ANumberTakesItsParametersTypeUnlessItHasOne) {
  EXPECT_EQ(scalar("u32", "-2"), 0xFFFFFFFE);
  EXPECT_EQ(scalar("f32", "1.5"), 0x3FC00000);
  EXPECT_EQ(scalar("b32", "{f32: 1}"), 0x3F800000);
  EXPECT_EQ(scalar("b16", "{bf16: -2}"), 0xC000);
  EXPECT_EQ(scalar("u8", "true"), 1);
  EXPECT_EQ(scalar("u8", "True"), 1);
  EXPECT_EQ(scalar("b16", "{BF16: -2}"), 0xC000);
}

TEST_F(Arguments, AStructHoldsItsFilesBytesAndItsFields) {
  folder_.write("s.bin", std::string("\x07\0\0\0", 4));
  const std::string launch = "args: [out, {struct: {bytes: s.bin, fields: [{offset: 8, value: A + 40}]}}]";
  EXPECT_EQ(result(request(".param .align 8 .b8 s[16]", "ld.param.u32 %r, [s];", launch)), 7);
  EXPECT_EQ(
      result(request(".param .align 8 .b8 s[16]", "cvta.param.u64 %d, s; ld.u64 %d, [%d+8]; ld.u32 %r, [%d];", launch)),
      10);
}

TEST_F(Arguments, ABufferCanHoldPointersOrStandForAVariable) {
  EXPECT_EQ(result(request(".param .u64 p", "ld.param.u64 %d, [p]; ld.u64 %d, [%d]; ld.u32 %r, [%d];",
                           "  table: {size: 8, fields: [{offset: 0, value: A + 12}]}\nargs: [out, table]")),
            3);
  const std::string variable = ".const .u32 c[4] = {5, 6, 7, 8};";
  EXPECT_EQ(result(request(".param .u32 x", "ld.const.u32 %r, [c+8];", "args: [out, 0]", variable)), 7);
  EXPECT_EQ(result(request(".param .u32 x", "ld.const.u32 %r, [c+8];", "  c: {fill: iota}\nargs: [out, 0]", variable)),
            2);
}

TEST_F(Arguments, DynamicSharedMemoryFollowsTheStaticVariablesInUse) {
  const std::string variables = ".shared .b8 fixed[20]; .extern .shared .align 128 .b8 dynamic[];";
  const std::string launch = "shared_bytes: 64\nargs: [out, 0]";
  EXPECT_EQ(result(request(".param .u32 x", "mov.u32 %r, dynamic;", launch, variables)), 1024);
  EXPECT_EQ(result(request(".param .u32 x", "mov.u32 %r, fixed; mov.u32 %r, dynamic;", launch, variables)), 1152);
}

TEST(LaunchErrors, NameTheirPlaceAndCause) {
  const std::string good = read_file(example_path("gemm.yaml"));
  for (const auto& [old_text, new_text, expected] : std::vector<std::array<const char*, 3>>{
           {"kernel: gemm", "kernel: gemn", ":3:9: "},
           {"kernel: gemm", "kernel: gemn", "did you mean 'gemm'"},
           {"kernel: gemm", "", "name one of these kernels"},
           {"gemm.ptx", "absent.ptx", "absent.ptx"},
           {"grid:", "gird:", "did you mean 'grid'"},
           {"[16, 8]", "[15, 8]", "not a whole number of clusters [2, 1, 1]"},
           {"[16, 8]", "[65536, 65536, 65536]", "at most"},
           {"block: 288", "block: 320", ".maxntid"},
           {"block: 288", "block: 288\ncluster: 4", ".reqnctapercluster"},
           {"  - 1024", "", "has 4 parameters, but 'args' has 3"},
           {"  - 1024", "  - 5000000000", "5000000000"},
           {"  - 1024", "  - {f64: 1}", "takes 8 bytes"},
           {"  - C", "  - D", "'D' is not a whole number or a buffer"},
           {"  - C", "  - C +", "expected 'C + BYTES'"},
           {"dtype: bf16", "dtype: bf16, mode: tiled, pixels: 8", "a tiled map has no"},
           {"  - C", "  - C + 5 MiB", "0 to 4194304 bytes"},
           {"strides: [2048]", "strides: [2, 2048]", "'strides' needs 1"},
           {"dtype: bf16", "dtype: bf61", "did you mean"}}) {
    EXPECT_THAT(input_error({{example_path("gemm.yaml"), replaced(good, old_text, new_text)}}), HasSubstr(expected));
  }
}

TEST(PtxErrors, NameTheirLineAndCause) {
  for (const auto& [statement, expected] : std::vector<std::pair<std::string, std::string>>{
           {"tcgen05.commit.cta_group::1 [%r1];", "unsupported instruction 'tcgen05.commit.cta_group::1'"},
           {"ldd.u32 %r0, [%in];", "did you mean 'ld'"},
           {"add.odd.u32 %r0, %r1, %r2;", "'.odd' is not modelled"},
           {"add.u32 %r0, %r1;", "needs more operands"},
           {"add.u32 %r0, %r1, %r2, %r3;", "takes 3 operands here, not 4"},
           {"add.u32 %r0, %r1, %r10;", "'%r10' is not a declared register"},
           {"bra NOWHERE;", "'NOWHERE' is not a declared label"},
           {"ld.global.u32 %r0, %in;", "must be an address"},
           {"mov.u32 %r0, 99999999999999999999;", "not a 64-bit number"},
           {"call malloc, ();", "'malloc' is not a function defined in this file"},
           {".reg .b128 %wide;", "a variable with '.b128' is not supported"},
           {"cvt.pack.sat.u64.s32 %r0, %r1, %r2;", "at most 16 bits"},
           {"setmaxnreg.inc.sync.aligned.u32 100;", "multiple of 8"},
           {std::string(100'000, '{'), "nest more than"}}) {
    EXPECT_THAT(SmallKernel{"\n" + statement}.error(), AllOf(HasSubstr("k.ptx:2:"), HasSubstr(expected)));
  }
  EXPECT_THAT((SmallKernel{.body = "call f;", .functions = ".func f() { call f; }"}.error()), HasSubstr("recursion"));
}

TEST(PtxErrors, WhatOnlyAnotherKernelUsesDoesNoHarm) {
  const SmallKernel kernel{"ld.global.u32 %r0, [managed];", 1, "grid: 1\nkernel: k",
                           ".global .attribute(.managed) .u32 managed = 3; .global .texref texture;"
                           ".entry other() { .reg .b128 %wide; .reg .v4 .f32 %four; }"};
  EXPECT_THAT(kernel.results(), testing::ElementsAre(3));
}

class DamagedPtx : public testing::Test {
 protected:
  std::string error_with(const std::string& text) {
    folder_.write("copy.ptx", text);
    RunRequest request{{folder_.path("k.yaml"), replaced(read_file(example_path("copy.yaml")), "[32, 32]", "1")}};
    request.limits.max_steps = 200'000;
    return input_error(request);
  }

  ScratchFolder folder_;
  const std::string whole_ = read_file(example_path("copy.ptx"));
  const std::size_t end_of_kernel_ = whole_.find("\n}");
  std::mt19937 random_{1};
};

TEST_F(DamagedPtx, AnEmptyRandomOrCutOffFileIsRefused) {
  EXPECT_THAT(error_with(""), HasSubstr("holds no PTX"));
  EXPECT_THAT(error_with("\177ELF"), HasSubstr("nvcc -ptx"));
  for (std::size_t length = 1; length < end_of_kernel_; length += 37) {
    EXPECT_THAT(error_with(whole_.substr(0, length)), HasSubstr("copy.ptx:")) << length;
    std::string noise(length, '\0');
    std::ranges::generate(noise, std::ref(random_));
    EXPECT_THAT(error_with(".version 8.0 " + noise), HasSubstr("copy.ptx:")) << length;
  }
}

TEST_F(DamagedPtx, AChangedByteGivesAnErrorOrARun) {
  constexpr std::string_view kLetters = "0123456789 ,;{}[]_!%.r";
  int refused = 0;
  constexpr int kTries = 1000;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::string text = whole_.substr(0, end_of_kernel_ + 2);
    text[random_() % text.size()] = kLetters[random_() % kLetters.size()];
    refused += error_with(text).empty() ? 0 : 1;
  }
  EXPECT_THAT(refused, AllOf(testing::Gt(0), testing::Lt(kTries)));
}

TEST_F(DamagedPtx, WindowsLineEndingsAndAByteOrderMarkDoNoHarm) {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : whole_) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(error_with(text), "");
}

TEST(Init, WritesALaunchFileThatRunsOnceFilledIn) {
  std::string text = launch_template(example_path("gemm.ptx"), "gemm", "gemm.ptx");
  EXPECT_THAT(text, AllOf(HasSubstr("block: [288, 1, 1]"), HasSubstr("cluster: [2, 1, 1]"), HasSubstr("- arg2 ")));
  EXPECT_THAT(input_error({{example_path("new.yaml"), text}}), HasSubstr("FILL_IN"));
  for (const char* value : {"value", "2", "97 KiB", "1 MiB", "1 MiB", "1 MiB", "bf16", "64, 128", "128", "64, 64",
                            "bf16", "64, 128", "128", "64, 64", "64"}) {
    text = replaced(text, "FILL_IN", value);
  }
  const Report report = run({{example_path("new.yaml"), text}}).report;
  EXPECT_THAT(rules_of(report), IsEmpty());
  EXPECT_EQ(report.tma_copies, 4);
}

TEST(Init, FindsAKernelByPartOfItsCppName) {
  const ScratchFolder folder;
  const std::string path = folder.write("k.ptx", ".version 8.0 .entry _Z4fillIfEvv() {} .entry _Z4fillIiEvv() {}");
  EXPECT_THAT(launch_template(path, "fill<float>", "a \"b\".ptx"),
              AllOf(HasSubstr("_Z4fillIfEvv"), HasSubstr(R"("a \x22b\x22.ptx")")));
  EXPECT_THROW(launch_template(path, "fill", "k.ptx"), InputError);
}

}  // namespace
}  // namespace tmasim::test
