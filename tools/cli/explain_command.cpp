#include "sim/explain/explain.h"
#include "sim/files.h"
#include "tools/cli/command.h"
#include "tools/cli/outputs.h"
#include "tools/cli/terminal.h"

namespace tmasim::cli {
namespace {

// Some shells take brackets for patterns, so box=64,8 is a list too.
std::string with_brackets(std::string word) {
  const auto equals = word.find('=');
  const bool bare_list = equals != std::string::npos && word.find(',', equals) != std::string::npos &&
                         word.find_first_of("[( ") == std::string::npos && !word.ends_with(',');
  return bare_list ? word.insert(equals + 1, "[") + ']' : word;
}

class ExplainCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"what", &words_, "KEY=VALUE...|FILE|-",
             "a tensor map as a trace declares it, with coords=, offsets= and dst= of a load; a file, or - for "
             "standard input, that holds one or CUTLASS's dump; or an xe or amx statement",
             true},
            {"--access", &question_.accesses, "STATEMENT",
             "rank the swizzles for a warp's access to the box: ld.shared or st.shared bytes= row= col= [if=], or "
             "ldmatrix or stmatrix count= row= col="},
            {"--svg", &svg_, "FILE|-", "write the picture as SVG"},
            {"--lines", &question_.lines, "COUNT", "draw this many rows (default 16), then only those that differ"},
            {"--cell", &cell_, "BYTES", "the bytes that one cell of the picture stands for (default 16)"},
            {"--config", &question_.config.name, "NAME|FILE", "a built-in machine or a YAML file"},
            {"--set", &question_.config.overrides, "KEY=VALUE", "override a config value"}};
  }

  int run() override {
    std::vector<std::string> inputs;
    if (!question_.config.name.empty()) inputs = load_config(question_.config).files_read;
    read_words(inputs);
    if (!svg_.empty()) check_outputs({svg_}, inputs);
    if (cell_ != kUnset) question_.cell_bytes = cell_;
    const explain::Explanation explanation = explain::explain(question_);
    if (svg_ != "-") write_file("-", render_text(explanation, wants_colour()));
    if (!svg_.empty() && explanation.pictures.empty()) {
      std::fputs("tmasim: no SVG was written, because there is nothing to draw\n", stderr);
    } else if (!svg_.empty()) {
      write_file(svg_, render_svg(explanation.pictures));
    }
    return explanation.legal ? kClean : kProgramError;
  }

 private:
  static constexpr std::int64_t kUnset = INT64_MIN;

  void read_words(std::vector<std::string>& files_read) {
    const std::string& first = words_.front();
    if (words_.size() > 1 || first.find_first_of("=\n") != std::string::npos) {
      for (const std::string& word : words_) question_.text += with_brackets(word) + ' ';
      return;
    }
    files_read.push_back(first);
    question_.name = first == "-" ? "<stdin>" : first;
    question_.text = read_file(first);
  }

  std::vector<std::string> words_;
  explain::Question question_;
  std::string svg_;
  std::int64_t cell_ = kUnset;
};

const Registration<ExplainCommand> kRegistration{
    "explain", "Check a tensor map, draw where its elements land, and rank swizzles",
    "  tmasim explain dtype=bf16 dims=1024,2048 box=64,128 swizzle=128B --svg tile.svg\n"
    "  tmasim explain dtype=f32 box=32,32 --access 'ld.shared bytes=16 row=lane col=0'\n"
    "  ./my_cutlass_program 2>&1 | tmasim explain -"};

}  // namespace
}  // namespace tmasim::cli
