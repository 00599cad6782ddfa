// Answers questions about one descriptor or message, without a program around it.
#pragma once

#include "sim/config/config.h"
#include "sim/explain/picture.h"

namespace tmasim::explain {

struct Question {
  // A statement in the trace language, whose first word names the subject and may be left out for a tensor map; or the
  // dump that CUTLASS prints.
  std::string text;
  std::string name = "<arguments>";     // of the text, for errors
  ConfigSource config{""};              // without a name, the subject's usual machine
  std::vector<std::string> accesses{};  // such as "ldmatrix count=4 row=lane%16 col=lane/16*8"
  std::int64_t lines = 16;              // how many rows a picture starts with
  std::optional<Bytes> cell_bytes{};
};

struct Section {
  std::string title;
  std::vector<std::pair<std::string, std::string>> facts{};
  std::string text{};  // follows the facts
};

struct Explanation {
  bool legal = true;
  std::string verdict;
  std::vector<Section> sections{};
  std::vector<Picture> pictures{};
};

// Throws InputError.
Explanation explain(const Question& question);

std::string render_text(const Explanation& explanation, bool colour);

}  // namespace tmasim::explain
