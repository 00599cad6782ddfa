#include "sim/config/config.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace tmasim::test {
namespace {

using testing::HasSubstr;

std::string value_of(const Config& config, std::string_view key) {
  return format_value(*std::ranges::find(config.parameters, key, &Parameter::key));
}

std::string error_of(const ConfigSource& source) {
  try {
    load_config(source);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Config, EveryBuiltInMachinePrintsAFileThatReadsBackTheSame) {
  const ScratchFolder folder;
  for (const std::string& machine : builtin_machines()) {
    const std::string text = format_config(load_config({machine}));
    EXPECT_EQ(format_config(load_config({folder.write("copy.yaml", text)})), text);
  }
}

TEST(Config, AFileChangesOnlyItsKeysAndAnOverrideWins) {
  const ScratchFolder folder;
  folder.write("base.yaml", "extends: h100\nl2: {size: 4 MiB, slices: 16}");
  const Config config = load_config({folder.write("mine.yaml",
                                                  "\xEF\xBB\xBF"
                                                  "extends: base.yaml\r\ndram.channels: 8\r\n"),
                                     {{"l2.slices", "32"}}});
  EXPECT_EQ(value_of(config, "name"), "mine");
  EXPECT_EQ(value_of(config, "l2.size"), "4194304");
  EXPECT_EQ(value_of(config, "l2.slices"), "32");
  EXPECT_EQ(value_of(config, "dram.channels"), "8");
  EXPECT_EQ(value_of(config, "clock_mhz"), "1980");
  EXPECT_EQ(config.files_read.size(), 2U);
}

TEST(Config, AFileAsPeopleSaveItReadsLikeACleanOne) {
  const ScratchFolder folder;
  const auto printed = [&](std::string_view text) {
    return format_config(load_config({folder.write("größe 1.yaml", text)}));
  };
  const std::string clean = printed("extends: h100\nl2:\n  size: 4194304\nclock_mhz: 1500.5\n");
  for (const char* saved : {"# 主\rextends: h100\rl2:\r  size: 4 mib\rclock_mhz: 1500.5\r",
                            "extends: h100\r\nl2:\r\n\tsize: 4 MiB\r\nclock_mhz: 1500.5",
                            "---\nextends:\tH100\t# größe\nl2: { size: '0x400000', }\nclock_mhz: +1500.5\n---\n",
                            "{\n\t\"extends\": \"h100\",\n\t\"l2.size\": 4194304,\n\t\"clock_mhz\": 1.5005e3\n}",
                            "extends: h100\n<<: [{clock_mhz: 1500.5}, {clock_mhz: 1, l2: 2}]\nl2: {size: 4MiB}"}) {
    EXPECT_EQ(printed(saved), clean) << saved;
  }
}

TEST(Config, AnOverrideDoesNotLastIntoTheNextLoad) {
  const std::string before = format_config(load_config({"h200"}));
  EXPECT_EQ(value_of(load_config({"h200", {{"clock_mhz", "1000"}}}), "clock_mhz"), "1000");
  EXPECT_EQ(format_config(load_config({"h200"})), before);
}

TEST(Config, EachErrorHasItsPlaceAndCause) {
  const ScratchFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"extends: h100\nl2:\n  sise: 4MiB", ":3:3: unknown key 'l2.sise'; did you mean 'l2.size'?"},
      {"extends: h100\nl2:\n  size: 4MiB\n  size: 8MiB", ":4:3: duplicate key 'size'; it is already set on line 3"},
      {"extends: h100\nl2:\n  size: 4MiB\nl2.size: 8MiB", ":4:1: duplicate key 'l2.size'"},
      {"extends: h100\nl2:\n  slices: many", ":3:11: expected a whole number"},
      {"extends: h100\nl2:\n  slices: 0", ":3:11: l2.slices is 0, but must be from 1 to 4096"},
      {"extends: h100\nl2:\n  slices: 81", ":3:11: 81 slices cannot be split evenly over 2 partitions"},
      {"extends: h100\nl2: 4", ":2:5: 'l2' is a section of keys"},
      {"extends: h100\nfeatures: [wgma]", ":2:11: unknown feature 'wgma'; did you mean 'wgmma'?"},
      {"extends: h10", ":1:10: unknown machine 'h10'; did you mean 'h100'?"},
      {"extends: absent.yaml", ":1:10: cannot read"},
      {"extends: bad.yaml", ":1:10: 'bad.yaml' extends itself"},
      {"l2: {size: 4MiB}", ":1:1: the config names no chip to start from"},
      {"family: nvidia", ":1:1: the key 'clock_mhz'"},
      {"extends: [h100", "not valid YAML"},
      {"extends: h100\na: &a [*a]", ":2:8: this alias lies inside the value that it names"},
      {"extends: h100\n---\n---\nname: x", ":4:1: a second YAML document starts here"},
      {"extends: h100\nl2: {size: 4MiB,, slices: 16}", "look for a stray comma"},
      {"extends: h100\nl2:\n\tslices: many", ":3:10: expected a whole number"},
      {"extends: h100\nl2:\n  size: 4MiB\n\tslices: 16", "this line is indented with a tab, and others with spaces"},
      {"extends: h100\nl2.size:\u00A04MiB\nclock_mhz: 1", "no-break space"},
      {"extends: h100\nl2.size: 4MB", "sizes may use KiB, MiB or GiB"},
      {"", ":1:1: the config names no chip to start from"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(error_of({folder.write("bad.yaml", text)}), HasSubstr(error));
  EXPECT_EQ(error_of({"h100", {{"tma.bach", "1"}}}),
            "--set tma.bach: unknown key 'tma.bach'; did you mean 'tma.batch'?");
}

}  // namespace
}  // namespace tmasim::test
