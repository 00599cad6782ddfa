#include "sim/explain/explain.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <random>

#include "models/nvidia/map_rules.h"
#include "sim/explain/map_text.h"
#include "sim/explain/nearest_map.h"
#include "tests/support/run.h"

namespace tmasim::explain {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string answer(const Question& question) { return render_text(explain(question), false); }

std::string refusal(const Question& question) {
  try {
    explain(question);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

std::string fact(const Question& question, std::string_view name) {
  for (const Section& section : explain(question).sections) {
    for (const auto& [key, value] : section.facts) {
      if (key == name) return value;
    }
  }
  return {};
}

constexpr std::string_view kDump =
    "some format of a log\r\nmore\r\n[rank0]: TMA Desc Addr:   0x7ffd7d2800c0\r\n[rank0]: format         9\r\n"
    "[rank0]: dim            3\r\n[rank0]: gmem_address   0x7f0000000000\r\n[rank0]: globalDim      "
    "(1000,512,4,1,1)\r\n"
    "[rank0]: globalStrides  (2,2008,1048576,0,0)\r\n[rank0]: boxDim         (64,128,1,1,1)\r\n"
    "[rank0]: elementStrides (1,1,1,1,1)\r\n[rank0]: interleave     0\r\n[rank0]: swizzle        3\r\n"
    "[rank0]: l2Promotion    2\r\n[rank0]: oobFill        0\r\nError: Failed to initialize the TMA descriptor 1";

std::string edited_dump(std::string_view from, std::string_view to) {
  return std::string(kDump).replace(kDump.find(from), from.size(), to);
}

TEST(Explain, TheBytesAndRequestsAreThoseOfARun) {
  const std::string map = "dtype=f32 dims=[70, 90] strides=[304] box=[24, 40] element_strides=[1, 3] swizzle=128B";
  const Question question{map + " coords=[56, 60]"};
  const Report report = test::run_trace(fmt::format(
      "global A size=1MiB\ntensormap m base=A {}\nshared s size=8KiB\nmbarrier b count=1\nwarp w {{\n"
      "mbarrier.arrive b expect_tx=bytes(m)\ntma.load m coords=[56, 60] dst=s mbar=b\nmbarrier.wait b parity=0\n}}\n",
      map));
  ASSERT_TRUE(report.completed);
  EXPECT_EQ(std::stoll(fact(question, "expect_tx")), report.tma_bytes);
  EXPECT_EQ(std::stoll(fact(question, "requests")), report.tma_requests);
  EXPECT_THAT(fact(question, "shared memory"), HasSubstr("1,792 bytes, because the swizzle puts the rows 128"));
  EXPECT_THAT(fact(question, "alignment"), HasSubstr("1024 bytes"));
}

TEST(Explain, EachCellNamesTheElementThatALoadPutsThere) {
  for (const std::string swizzle : {"none", "32B", "64B", "128B"}) {
    const std::string map = "dtype=u32 dims=[6, 10] strides=[64] box=[8, 12] swizzle=" + swizzle;
    const std::string bytes = test::final_bytes(
        fmt::format("global A size=1KiB fill=iota\ntensormap m base=A {}\nshared s size=4KiB fill=random(1)\n"
                    "mbarrier b count=1\nwarp w {{\nmbarrier.arrive b expect_tx=bytes(m)\n"
                    "tma.load m coords=[0, 0] dst=s + 128 mbar=b\nmbarrier.wait b parity=0\n}}\n",
                    map),
        "s");
    const Picture picture = explain({.text = map + " dst=128", .cell_bytes = 4}).pictures.at(0);
    std::map<Cell::Kind, int> counts;
    for (std::size_t at = 128; const PictureRow& row : picture.rows) {
      for (const Cell& cell : row.cells) {
        std::uint32_t word = 0;
        std::memcpy(&word, &bytes[std::exchange(at, at + 4)], 4);
        ++counts[cell.kind];
        if (cell.kind == Cell::Kind::kUnused) continue;
        EXPECT_EQ(cell.text,
                  word == 0 && cell.kind == Cell::Kind::kFill ? "zero" : fmt::format("{}:{}", word / 16, word % 16));
      }
    }
    EXPECT_EQ(counts[Cell::Kind::kData], 60) << swizzle;
    EXPECT_EQ(counts[Cell::Kind::kFill], 36) << swizzle;
  }
}

TEST(Explain, ATallPictureStillShowsWhereFillBegins) {
  const std::string text = answer({.text = "dtype=u8 dims=[120, 100] strides=[128] box=[128, 128]", .lines = 2});
  EXPECT_THAT(text, ContainsRegex("1:112-127~\n *98 more\n *\\+12800 +zero"));
}

TEST(Explain, ARowWiderThanItsSwizzleGetsBothRepairs) {
  const Question question{"dtype=f16 box=[64, 8] swizzle=32B"};
  EXPECT_FALSE(explain(question).legal);
  EXPECT_EQ(fact(question, "change"), "box=[16, 8]");
  EXPECT_EQ(fact(question, "or else change"), "swizzle=128B");
}

TEST(Explain, ARepairChangesOnlyWhatIsWrong) {
  EXPECT_EQ(fact({"dtype=f16 dims=[1001, 9] box=[8, 8]"}, "change"), "strides=[2016]");
  EXPECT_EQ(fact({"dtype=u8 dims=[512, 512] box=[20, 300]"}, "change"), "box=[32, 256]");
  EXPECT_EQ(fact({"dtype=f32 box=[256, 256]"}, "change"), "box=[256, 228]");
  EXPECT_EQ(fact({"dtype=u8 box=[16] base=0x108 oob_fill=nan"}, "change"), "base=0x100 oob_fill=zero");
  EXPECT_EQ(fact({"dtype=u8 dims=[16, 4, 2] lower=[6] upper=[9] channels=16 pixels=2000"}, "change"), "pixels=1024");
  EXPECT_THAT(answer({"dtype=u8 box=[16, 1, 1, 1, 1, 1]"}), Not(HasSubstr("nearest legal map")));
}

TEST(Explain, TheNearestMapIsAlwaysLegalAndALegalMapIsItsOwnNearest) {
  const nvidia::Features features(load_config({"b200"}).chip->features);
  std::mt19937 random(1);
  constexpr auto kValues = std::to_array<std::int64_t>({0, -3, 7, 100, 257, 4096, INT64_MAX, INT64_MIN});
  const auto value = [&](std::int64_t usual) { return random() % 8 == 0 ? kValues[random() % kValues.size()] : usual; };
  int legal = 0;
  for (int trial = 0; trial < 300; ++trial) {
    TensorMap map{.mode = static_cast<MapMode>(random() % 2 * (random() % 4)),
                  .type = static_cast<ElementType>(random() % kElementTypeNames.size()),
                  .rank = 3,
                  .base = value(1024),
                  .dims = {value(256), value(9), value(2), 1, 1},
                  .strides = {value(2048), value(65536)},
                  .swizzle = static_cast<Swizzle>(random() % kSwizzleNames.size())};
    if (map.mode == MapMode::kTiled) {
      map.box = {value(16), value(8), value(1), 1, 1};
    } else {
      std::tie(map.lower[0], map.channels, map.pixels) = std::tuple(value(-1), value(16), value(64));
    }
    const auto nearest = nearest_legal_maps(map, features);
    ASSERT_FALSE(nearest.empty()) << map_operands(map);
    for (const TensorMap& each : nearest) EXPECT_TRUE(nvidia::check_map(each, features).empty()) << map_operands(map);
    if (!nvidia::check_map(map, features).empty()) continue;
    ++legal;
    EXPECT_EQ(map_operands(nearest.front()), map_operands(map));
  }
  EXPECT_GT(legal, 30);
}

TEST(Explain, ALoadThatWouldFaultIsNotDrawn) {
  for (const char* text : {"dtype=f16 box=[8, 8] coords=[3, 0]", "dtype=f16 box=[8, 8] dst=64",
                           "dtype=u8 box=[256, 256, 256, 256, 1] element_strides=[1, 1, 1, 1, 2]"}) {
    const Explanation explanation = explain({text});
    EXPECT_THAT(explanation.verdict, HasSubstr("this load through it faults")) << text;
    EXPECT_FALSE(explanation.legal);
    EXPECT_TRUE(explanation.pictures.empty());
  }
}

TEST(Explain, TheEncodeCallUsesTheDriversNames) {
  EXPECT_THAT(
      answer({"tensormap m base=A dtype=bf16 dims=[128, 8] box=[64, 4] swizzle=128B l2_promotion=256B"}),
      HasSubstr("  const cuuint64_t strides[] = {256};\n  const cuuint32_t box[] = {64, 4};\n"
                "  const cuuint32_t element_strides[] = {1, 1};\n  CUresult result = cuTensorMapEncodeTiled(\n"
                "      &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, tensor, dims, strides, box, element_strides,\n"
                "      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,\n"
                "      CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);\n"));
}

TEST(Explain, ACutlassDumpIsReadFromTheMiddleOfALog) {
  EXPECT_EQ(fact({std::string(kDump)}, "to get"),
            "base=0x7f0000000000 dtype=bf16 dims=[1000, 512, 4] strides=[2016, 1048576] box=[64, 128, 1] swizzle=128B "
            "l2_promotion=128B");
  EXPECT_THAT(answer({std::string(kDump)}), Not(HasSubstr("The dump")));
  EXPECT_THAT(fact({edited_dump("descriptor 1", "descriptor 700")}, "error 700"), HasSubstr("earlier kernel"));
  EXPECT_THAT(fact({edited_dump("2800c0", "2800c8")}, "TMA Desc Addr"), HasSubstr("8 bytes past"));
  EXPECT_THAT(answer({edited_dump("2008", "18446744073709551600")}), HasSubstr("strides[0] is -16"));
}

TEST(Explain, ABrokenDumpIsRefusedAtItsPlace) {
  EXPECT_THAT(refusal({edited_dump("(64,128,1,1,1)", "(64)"), "log"}), HasSubstr("log:9:28: expected 3 numbers"));
  EXPECT_THAT(refusal({edited_dump("boxDim", "x")}), HasSubstr("the dump has no 'boxDim'"));
  EXPECT_THAT(refusal({edited_dump("         9", " 99")}), HasSubstr("format is 99"));
}

TEST(Explain, TheSwizzlesAreRankedByTheirWavefronts) {
  const std::string text =
      answer({.text = "dtype=f32 box=[32, 32]",
              .accesses = {"ld.shared bytes=16 row=lane col=0", "st.shared bytes=4 row=0 col=lane"}});
  EXPECT_THAT(text, ContainsRegex("requests\n +128B +5 +0 +4096 +32 +1 +32\n +none, padded +5 +0 +4608 +36 +1 "));
  EXPECT_THAT(text, ContainsRegex("none +33 +28 +4096 +32 +1 +32  <- this map\n\n"));
  EXPECT_THAT(text, HasSubstr("[31:0-3  ]"));
}

TEST(Explain, ASwizzleThatCannotLoadIsNotRanked) {
  const std::string text = answer(
      {.text = "dtype=b6x16_p32 box=[128, 8]", .config = {"b200"}, .accesses = {"ldmatrix count=1 row=lane col=0"}});
  EXPECT_THAT(text, HasSubstr("128B_atom_32B"));
  EXPECT_THAT(text, Not(HasSubstr("128B_atom_64B")));
}

TEST(Explain, AFileAsPeopleSaveItReadsLikeACleanOne) {
  EXPECT_EQ(answer({"\xEF\xBB\xBF# mine\r\n\r\n\tdtype=BF16 box=[64, 8] swizzle=128b\r\n"}),
            answer({"dtype=bf16 box=[64, 8] swizzle=128B"}));
}

TEST(Explain, MistakesAreRefusedWithTheirPlaceAndCause) {
  const auto with_access = [](std::string access) {
    return refusal({.text = "dtype=f32 box=[32, 8]", .accesses = {std::move(access)}});
  };
  EXPECT_EQ(refusal({"dtype=f32 boxx=3"}), "<arguments>:1:11: tensormap has no key 'boxx'; did you mean 'box'?");
  EXPECT_THAT(refusal({"tensormapp dtype=u8"}), HasSubstr("did you mean 'tensormap'?"));
  EXPECT_THAT(refusal({" \n"}), HasSubstr("nothing to explain"));
  EXPECT_THAT(refusal({.text = "dtype=u8 box=16", .config = {"pvc"}}), HasSubstr("pvc has no tensor maps"));
  EXPECT_THAT(refusal({.text = "dtype=f32 box=4", .cell_bytes = 2}), HasSubstr("from 4 to 16"));
  EXPECT_THAT(with_access("ld.shared bytes=4 row=lane col=0"), HasSubstr("lane 8 is at row 8"));
  EXPECT_THAT(with_access("ld.shared bytes=8 row=0 col=lane"), HasSubstr("lane 1 is at col 1"));
  EXPECT_THAT(with_access("ld.shared bytes=4 row=1/lane col=0"), HasSubstr("by zero"));
  EXPECT_EQ(with_access("ld.shared bytes=4 row=lane col=0 if=lane<8"), "");
}

TEST(Picture, TextStaysTextInSvgAndColourIsOptional) {
  const Picture picture{"a<b", "", {"0"}, {{"r", {{Cell::Kind::kData, "&", 1, true, "</svg>"}}}}};
  const std::string svg = render_svg({&picture, 1});
  EXPECT_THAT(svg, HasSubstr(">a&#60;b<"));
  EXPECT_THAT(svg, HasSubstr("<title>&#60;/svg&#62;</title>"));
  EXPECT_EQ(render_terminal(picture, false), "a<b\n     0\n  r [&]\n");
  EXPECT_THAT(render_terminal(picture, true), HasSubstr("m[&]\033[0m"));
}

}  // namespace
}  // namespace tmasim::explain
