// Expected bytes are worked out here from the PTX manual's rules, with none of the model's code.
#include <cstring>
#include <gmock/gmock.h>
#include <numeric>

#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using std::string;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A has the words 0, 1, 2, ...; the other buffers have random bytes.
const string kBuffers = R"(
global A size=64KiB fill=iota
global R size=64KiB fill=random(1)
shared tile size=32KiB fill=random(2)
mbarrier full count=1
)";

string before(const string& buffer) { return final_bytes(kBuffers + "warp main {\n}", buffer, "b200"); }

// The barrier must get exactly `bytes`, or the run has an error.
string load(const string& map, const string& copy, int bytes) {
  return kBuffers + "tensormap m " + map + "\nwarp main {\nmbarrier.arrive full expect_tx=" + std::to_string(bytes) +
         "\n" + copy + " mbar=full\nmbarrier.wait full parity=0\n}";
}

string store(const string& map, const string& copy) {
  return kBuffers + "tensormap m " + map + "\nwarp main {\n" + copy + "\nbulk.commit\nbulk.wait pending=0\n}";
}

string after(const string& trace, const string& buffer = "tile") { return final_bytes(trace, buffer, "b200"); }

std::uint32_t word_at(const string& bytes, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

std::vector<string> assumptions(const string& trace) {
  std::vector<string> all;
  for (const Assumption& assumption : run_trace(trace, "b200").assumptions) all.push_back(assumption.behaviour);
  return all;
}

string error_of(const string& trace, const string& config = "b200") {
  for (const ReportedFinding& finding : run_trace(trace, config).findings) {
    if (finding.severity == Severity::kError) return finding.message + "; " + finding.help;
  }
  return "no error";
}

const string kRows = "base=R dtype=u16 dims=[80, 50] strides=[256] box=[64, 1]";

TEST(Gather4, FourRowsInAnyOrderBecomeOneSwizzledTileAndThoseOutsideAreFilled) {
  const string source = before("R");
  string expected = before("tile");
  const std::array rows{49, -1, 7, 50};
  for (int slot = 0; slot < 4; ++slot) {
    for (int byte = 0; byte < 128; ++byte) {
      const bool inside = rows[slot] >= 0 && rows[slot] < 50 && 48 + byte < 160;
      const int line = 3 + slot;
      expected[line * 128 + (byte ^ line << 4)] = inside ? source[rows[slot] * 256 + 48 + byte] : '\0';
    }
  }
  const string trace = load(kRows + " swizzle=128B", "tma.gather4 m coords=[24, 49, -1, 7, 50] dst=tile + 384", 512);
  EXPECT_EQ(after(trace), expected);
  EXPECT_THAT(assumptions(trace), IsEmpty());
}

TEST(Gather4, APrefetchedRowIsThenFoundInL2) {
  const string gather = "delay cycles=3000\ntma.gather4 m coords=[0, 9, 3, 40, 20] dst=tile";
  EXPECT_EQ(run_trace(load(kRows, gather, 512), "b200").l2_hit_rate(), 0);
  EXPECT_GT(
      run_trace(load(kRows, "tma.prefetch.gather4 m coords=[0, 9, 3, 40, 20]\n" + gather, 512), "b200").l2_hit_rate(),
      0);
}

TEST(Gather4, TheMapMustHaveRankTwoAndABoxOneRowTall) {
  const string gather = "tma.gather4 m coords=[0, 1, 2, 3, 4] dst=tile";
  EXPECT_THAT(error_of(load("base=R dtype=u16 dims=[80, 50] strides=[256] box=[64, 2]", gather, 512)),
              HasSubstr("box[1] is 1"));
  EXPECT_THAT(error_of(load("base=R dtype=u16 dims=[80] box=[64]", gather, 512)), HasSubstr("rank 2"));
  EXPECT_THAT(error_of(load(kRows, "tma.gather4 m coords=[0, 1] dst=tile", 512)), HasSubstr("needs 5"));
  EXPECT_THAT(error_of(load(kRows, "tma.gather4 m coords=[4, 1, 2, 3, 4] dst=tile", 512)), HasSubstr("multiple of 16"));
}

TEST(Scatter4, RowsAndColumnsOutsideTheTensorAreDropped) {
  const string tile = before("tile");
  string expected = before("R");
  expected.replace(30 * 256 + 64, 96, tile, 0, 96);
  expected.replace(2 * 256 + 64, 96, tile, 256, 96);
  expected.replace(49 * 256 + 64, 96, tile, 384, 96);
  const string trace = store(kRows, "tma.scatter4 m coords=[32, 30, 50, 2, 49] src=tile");
  EXPECT_EQ(after(trace, "R"), expected);
  EXPECT_THAT(assumptions(trace), IsEmpty());
}

TEST(Scatter4, ANegativeRowIsAFault) {
  EXPECT_THAT(error_of(store(kRows, "tma.scatter4 m coords=[0, 1, 2, -1, 4] src=tile")), HasSubstr("coords[3] is -1"));
}

TEST(Scatter4, TheLastOfARepeatedRowIsAssumedToWin) {
  const string trace = store(kRows, "tma.scatter4 m coords=[0, 5, 6, 5, 7] src=tile");
  EXPECT_EQ(after(trace, "R").substr(5 * 256, 128), before("tile").substr(256, 128));
  EXPECT_THAT(assumptions(trace), ElementsAre(HasSubstr("scatter4")));
}

// Pixels are 128 bytes of A. This gives the index of the pixel in each row of the tile, or -1 for a filled row.
std::vector<int> pixels_of(const string& trace, int rows) {
  const string tile = after(trace);
  std::vector<int> pixels;
  for (int row = 0; row < rows; ++row) {
    const std::uint32_t second_word = word_at(tile, row * 128 + (row % 8 << 4) + 4);
    pixels.push_back(second_word == 0 ? -1 : static_cast<int>(second_word / 32));
  }
  EXPECT_EQ(tile.substr(rows * 128), before("tile").substr(rows * 128));
  return pixels;
}

// W = 10, H = 2 and N = 3, so pixel (n, h, w) is number 20n + 10h + w.
const string kImages =
    "base=A dtype=u32 dims=[32, 10, 2, 3] strides=[128, 1280, 2560] channels=32 swizzle=128B mode=im2col_w ";

TEST(Im2colW, TheWalkStaysInOneRowOfEachImage) {
  const string trace =
      load(kImages + "lower=[-1] upper=[-1] pixels=14", "tma.load m coords=[0, 6, 1, 0] dst=tile", 14 * 128);
  EXPECT_THAT(pixels_of(trace, 14), ElementsAre(16, 17, 18, -1, 30, 31, 32, 33, 34, 35, 36, 37, 38, -1));
  EXPECT_THAT(assumptions(trace), IsEmpty());
}

TEST(Im2colW, TheOffsetMovesTheStartAndBothCorners) {
  // The window is 1 to 10, and the walk starts at 6.
  const string trace = load(kImages + "lower=[-1] upper=[-1] pixels=8 element_strides=[1, 2, 1, 1]",
                            "tma.load m coords=[0, 4, 0, 1] offsets=[0, 2] dst=tile", 8 * 128);
  EXPECT_THAT(pixels_of(trace, 8), ElementsAre(26, 28, -1, 41, 43, 45, 47, 49));
}

TEST(Im2colW, TheStartMayLieLeftOfTheWindowButNotRightOfIt) {
  const string map = kImages + "lower=[2] upper=[-6] pixels=7";
  EXPECT_THAT(pixels_of(load(map, "tma.load m coords=[0, -1, 1, 0] dst=tile", 7 * 128), 7),
              ElementsAre(-1, 10, 11, 12, 13, 32, 33));
  EXPECT_THAT(error_of(load(map, "tma.load m coords=[0, 4, 1, 0] dst=tile", 7 * 128)), HasSubstr("coords[1] is 4"));
}

TEST(Im2colW, TheHaloFollowsTheMainPixelsAndIsCounted) {
  const string trace =
      load(kImages + "lower=[0] upper=[0] pixels=4", "tma.load m coords=[0, 1, 0, 2] offsets=[3, 0] dst=tile", 7 * 128);
  EXPECT_THAT(pixels_of(trace, 7), ElementsAre(41, 42, 43, 44, 45, 46, 47));
  EXPECT_THAT(assumptions(trace), IsEmpty());
}

TEST(Im2colW, AHaloThatPassesTheWindowIsAssumedToWrap) {
  const string trace =
      load(kImages + "lower=[0] upper=[0] pixels=4", "tma.load m coords=[0, 5, 0, 0] offsets=[3, 0] dst=tile", 7 * 128);
  EXPECT_THAT(pixels_of(trace, 7), ElementsAre(5, 6, 7, 8, 9, 20, 21));
  EXPECT_THAT(assumptions(trace), ElementsAre(HasSubstr("halo")));
}

TEST(Im2colW, ItsLimitsAreChecked) {
  const string map = kImages + "lower=[0] upper=[0] pixels=4";
  EXPECT_THAT(error_of(load(map, "tma.load m coords=[0, 0, 0, 0] offsets=[512, 0] dst=tile", 0)),
              HasSubstr("0 to 511"));
  EXPECT_THAT(error_of(load(map, "tma.load m coords=[0, 0, 0, 0] offsets=[0, 32] dst=tile", 0)), HasSubstr("0 to 31"));
  EXPECT_THAT(error_of(store(map, "tma.store m coords=[0, 0, 0, 0] src=tile")), HasSubstr("can only load"));
  EXPECT_THAT(
      error_of(store(
          "base=A dtype=u32 dims=[8, 10, 2] strides=[128, 1280] channels=8 pixels=4 lower=[0] upper=[0] mode=im2col_w",
          "")),
      HasSubstr("cannot have swizzle none"));
}

const string kLongRows =
    "base=A dtype=u32 dims=[32, 200, 2] strides=[128, 25600] channels=32 swizzle=128B mode=im2col_w128 lower=[0] "
    "upper=[0]";

TEST(Im2colW128, ItLoads128PixelsWhateverTheMapSays) {
  const string trace = load(kLongRows + " pixels=5", "tma.load m coords=[0, 150, 0] dst=tile", 128 * 128);
  std::vector<int> expected(128);
  std::iota(expected.begin(), expected.end(), 150);
  EXPECT_EQ(pixels_of(trace, 128), expected);
  EXPECT_THAT(assumptions(trace), IsEmpty());
}

TEST(Im2colW128, EachGroupOf32HasAHaloWhosePlaceIsAssumed) {
  const string trace = load(kLongRows, "tma.load m coords=[0, 10, 0] offsets=[2, 0] dst=tile", (128 + 4 * 2) * 128);
  std::vector<int> expected(136);
  for (int row = 0; row < 136; ++row) expected[row] = 10 + row / 34 * 32 + row % 34;
  EXPECT_EQ(pixels_of(trace, 136), expected);
  EXPECT_THAT(assumptions(trace), ElementsAre(HasSubstr("group of 32")));
  EXPECT_THAT(error_of(load(kLongRows, "tma.load m coords=[0, 0, 0] offsets=[32, 0] dst=tile", 0)),
              HasSubstr("0 to 31"));
}

// One CTA issues the load. Every CTA waits for the bytes that `credits` gives it, then stores its tile.
string paired_load(const string& operands, const string& credits) {
  return kBuffers + "grid ctas=4 cluster=4\nglobal all size=4*128\ntensormap m " + kRows +
         "\nlet credits = " + credits + R"(
warp main {
  mbarrier.arrive full expect_tx=128*credits[cta]
  if cta == 1 {
    tma.load m coords=[0, 3] dst=tile mbar=full )" +
         operands + R"(
  }
  mbarrier.wait full parity=0
  sync.cluster
  bulk.store src=tile dst=all + cta*128 size=128
  bulk.commit
  bulk.wait pending=0
})";
}

TEST(CtaGroup, ThePeersBarrierCanBeSignalledWhileTheBytesStay) {
  const string row = before("R").substr(3 * 256, 128);
  const string old = before("tile").substr(0, 128);
  EXPECT_EQ(after(paired_load("cta_group=2 mbar_cta=0", "[1, 0, 0, 0]"), "all"), old + row + old + old);
  EXPECT_THAT(error_of(paired_load("cta_group=2 mbar_cta=2", "[0, 0, 1, 0]")), HasSubstr("the barrier is in rank 2"));
  EXPECT_THAT(error_of(paired_load("mbar_cta=0", "[1, 0, 0, 0]")), HasSubstr("cta_group=2"));
}

TEST(CtaGroup, AMulticastSignalsTheHalfOfEachPairThatHoldsTheBarrier) {
  const string row = before("R").substr(3 * 256, 128);
  const string tiles = row + row + before("tile").substr(0, 128) + row;
  EXPECT_EQ(after(paired_load("multicast=0xB cta_group=2 mbar_cta=0", "[2, 0, 1, 0]"), "all"), tiles);
  EXPECT_EQ(after(paired_load("multicast=0xB cta_group=2", "[0, 2, 0, 1]"), "all"), tiles);
  EXPECT_EQ(after(paired_load("multicast=0xB", "[1, 1, 0, 1]"), "all"), tiles);
  EXPECT_NE(error_of(paired_load("multicast=0xB cta_group=2", "[1, 1, 0, 1]")), "no error");
}

struct Atom {
  string name;
  int (*moved)(int);
  int example;  // where byte 0x2A8 goes
};
const std::array kAtoms{
    Atom{"128B", [](int a) { return a ^ (a >> 7 & 7) << 4; }, 0x2F8},
    Atom{"128B_atom_32B", [](int a) { return a ^ (a >> 7 & 3) << 5; }, 0x288},
    Atom{"128B_atom_32B_flip_8B", [](int a) { return a ^ (a >> 7 & 3) << 5 ^ (a >> 7 & 1) << 3; }, 0x280},
    Atom{"128B_atom_64B", [](int a) { return a ^ (a >> 7 & 1) << 6; }, 0x2E8}};
const string kSquare = "dtype=u8 dims=[128, 64] strides=[128] box=[128, 16] swizzle=";

TEST(SwizzleAtoms, ALoadPermutesEachLineByItsAddress) {
  const string source = before("A");
  for (const Atom& atom : kAtoms) {
    SCOPED_TRACE(atom.name);
    const string trace = load("base=A " + kSquare + atom.name, "tma.load m coords=[0, 0] dst=tile + 128", 2048);
    string expected = before("tile");
    for (int byte = 0; byte < 2048; ++byte) expected[atom.moved(128 + byte)] = source[byte];
    const string tile = after(trace);
    EXPECT_EQ(tile, expected);
    EXPECT_EQ(word_at(tile, atom.example), (0x2A8 - 128) / 4);
    EXPECT_EQ(assumptions(trace).size(), atom.name.ends_with("flip_8B") ? 1 : 0);
  }
}

TEST(SwizzleAtoms, AStoreUndoesThePermutationButCannotFlip) {
  const string tile = before("tile");
  for (const Atom& atom : kAtoms) {
    SCOPED_TRACE(atom.name);
    const string trace = store("base=R " + kSquare + atom.name, "tma.store m coords=[0, 0] src=tile");
    if (atom.name.ends_with("flip_8B")) {
      EXPECT_THAT(error_of(trace), HasSubstr("can only load"));
      continue;
    }
    string expected = before("R");
    for (int byte = 0; byte < 2048; ++byte) expected[byte] = tile[atom.moved(byte)];
    EXPECT_EQ(after(trace, "R"), expected);
  }
}

const string kEditAtom =
    "tensormap.replace m field=swizzle_atom value=3\ntensormap.release\ntensormap.acquire m\ntma.load m coords=[0, 0] "
    "dst=tile";

TEST(SwizzleAtoms, TheAtomCanBeEditedOnTheDevice) {
  EXPECT_EQ(word_at(after(load("base=A " + kSquare + "128B", kEditAtom, 2048)), 0x2E8), 0x2A8 / 4);
}

TEST(PackedTypes, DenseFourBitValuesAreCountedInValuesAndMovedAsTheyAre) {
  const string map = "base=R dtype=b4x16 dims=[106, 9] strides=[64] box=[64, 2]";
  const string source = before("R");
  string expected = before("tile");
  // Values 64 to 105 are 21 bytes.
  expected.replace(0, 64,
                   source.substr(64 + 32, 21) + string(11, '\0') + source.substr(128 + 32, 21) + string(11, '\0'));
  const string trace = load(map, "tma.load m coords=[64, 1] dst=tile", 64);
  EXPECT_EQ(after(trace), expected);
  EXPECT_THAT(assumptions(trace), IsEmpty());

  expected = source;
  expected.replace(16, 32, before("tile"), 0, 32).replace(80, 32, before("tile"), 32, 32);
  EXPECT_EQ(after(store(map, "tma.store m coords=[32, 0] src=tile"), "R"), expected);
}

TEST(PackedTypes, APaddedLoadPuts16ValuesIn16BytesAndDoesNotCountTheGaps) {
  const string source = before("R");
  for (const auto& [type, group, credited] : {std::tuple{"b4x16_p64", 8, 8192}, {"b6x16_p32", 12, 12288}}) {
    const string trace = load(string("base=R dims=[256, 130] strides=[224] box=[128, 128] swizzle=128B dtype=") + type,
                              "tma.load m coords=[128, 3] dst=tile", credited);
    string expected = before("tile");
    for (int row = 0; row < 128; ++row) {
      for (int chunk = 0; chunk < 8; ++chunk) {
        const string values =
            row + 3 < 130 ? source.substr((row + 3) * 224 + (8 + chunk) * group, group) : string(group, '\0');
        expected.replace(row * 128 + (chunk ^ row % 8) * 16, group, values);
      }
    }
    EXPECT_EQ(after(trace), expected) << type;
    EXPECT_THAT(assumptions(trace), ElementsAre(HasSubstr("gaps")));
  }
}

TEST(PackedTypes, ASixBitStorePacksTheLowBitsOfEachByte) {
  const string trace =
      store("base=R dtype=b6x16_p32 dims=[256, 4] strides=[192] box=[128, 2]", "tma.store m coords=[128, 1] src=tile");
  const string tile = before("tile");
  string expected = before("R");
  for (int row = 0; row < 2; ++row) {
    string packed(96, '\0');
    for (int bit = 0; bit < 128 * 6; ++bit)
      packed[bit / 8] = static_cast<char>(packed[bit / 8] | (tile[row * 128 + bit / 6] >> bit % 6 & 1) << bit % 8);
    expected.replace((1 + row) * 192 + 96, 96, packed);
  }
  EXPECT_EQ(after(trace, "R"), expected);
  EXPECT_THAT(assumptions(trace), ElementsAre(HasSubstr("low bit")));
}

TEST(PackedTypes, TheirRestrictionsAreChecked) {
  const auto map_error = [](const string& fields) { return error_of(store("base=R " + fields, "")); };
  EXPECT_THAT(map_error("dtype=b4x16 dims=[33] box=[32]"), HasSubstr("multiple of 2"));
  EXPECT_THAT(map_error("dtype=b4x16 dims=[64] box=[16]"), HasSubstr("multiple of 16"));
  EXPECT_THAT(map_error("dtype=b4x16 dims=[64] box=[32] oob_fill=nan"), HasSubstr("NaN"));
  EXPECT_THAT(map_error("dtype=b4x16_p64 dims=[256] box=[64]"), HasSubstr("box[0] is 64"));
  EXPECT_THAT(map_error("dtype=b4x16_p64 dims=[192] box=[128]"), HasSubstr("multiple of 128"));
  EXPECT_THAT(map_error("dtype=b6x16_p32 dims=[128, 2] strides=[112] box=[128, 1]"), HasSubstr("multiple of 32"));
  EXPECT_THAT(map_error("dtype=b4x16_p64 dims=[128] box=[128] swizzle=64B"), HasSubstr("cannot have swizzle 64B"));
  const string padded = "base=R dtype=b4x16_p64 dims=[256] box=[128]";
  EXPECT_THAT(error_of(store(padded, "tma.store m coords=[0] src=tile")), HasSubstr("only be loaded"));
  EXPECT_THAT(error_of(load(padded, "tma.load m coords=[32] dst=tile", 64)), HasSubstr("0 and 128"));
  EXPECT_THAT(error_of(store("base=R dtype=b4x16 dims=[64] box=[32]", "tma.reduce m op=add coords=[0] src=tile")),
              HasSubstr("cannot reduce"));
}

const string kMaskedStore = "bulk.store src=tile + 16 dst=R + 48 size=64 cp_mask=0x80F1";

TEST(CpMask, OnlyTheChosenBytesOfEverySixteenAreWritten) {
  const string tile = before("tile");
  string expected = before("R");
  for (int chunk = 0; chunk < 64; chunk += 16) {
    for (const int byte : {0, 4, 5, 6, 7, 15}) expected[48 + chunk + byte] = tile[16 + chunk + byte];
  }
  EXPECT_EQ(after(store(kRows, kMaskedStore), "R"), expected);
  EXPECT_THAT(error_of(store(kRows, kMaskedStore + "0")), HasSubstr("16 bits"));
}

TEST(Hopper, EachBlackwellModeIsAnErrorThatNamesTheFeatureAndTheChipsThatHaveIt) {
  const std::vector<std::pair<string, string>> uses{
      {"gather4", load(kRows, "tma.gather4 m coords=[0, 1, 2, 3, 4] dst=tile", 512)},
      {"gather4", store(kRows, "tma.scatter4 m coords=[0, 1, 2, 3, 4] src=tile")},
      {"im2col_w", store(kImages + "lower=[0] upper=[0] pixels=4", "")},
      {"im2col_w", store(kLongRows, "")},
      {"cta_group", paired_load("cta_group=2 mbar_cta=0", "[1, 0, 0, 0]")},
      {"swizzle_atoms", store("base=A " + kSquare + "128B_atom_32B", "")},
      {"swizzle_atoms", load("base=A " + kSquare + "128B", kEditAtom, 2048)},
      {"packed_types", store("base=R dtype=b4x16 dims=[64] box=[32]", "")},
      {"cp_mask", store(kRows, kMaskedStore)}};
  for (const auto& [feature, trace] : uses) {
    EXPECT_EQ(error_of(trace), "no error") << feature;
    for (const char* config : {"h100", "h200"})
      EXPECT_THAT(error_of(trace, config), AllOf(HasSubstr("'" + feature + "'"), HasSubstr("b200")));
  }
}

}  // namespace
}  // namespace tmasim::test
