// Builds the tree from yaml-cpp's events. Its own loader keeps duplicate keys, and never returns from a stray comma.
#include <fmt/core.h>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "sim/source_map.h"
#include "sim/yaml_reader.h"

namespace tmasim {
namespace {

using Kind = YamlNode::Kind;

// Aliases can make a short file describe an enormous tree.
constexpr std::size_t kDeepestNesting = 64;
constexpr int kMostNodes = 1'000'000;
constexpr Bytes kMostText = 8 * kLargestYaml;
constexpr std::string_view kMergeKey = "<<";

// YAML forbids indenting with tabs, but a file that indents with nothing else can mean only one thing.
bool indents_only_with_tabs(const SourceFile& file) {
  return file.text().find("\n\t") != std::string::npos && file.text().find("\n ") == std::string::npos;
}

int leading_tabs(std::string_view line) {
  return static_cast<int>(std::min(line.find_first_not_of('\t'), line.size()));
}

// Two spaces, so that one tab also gets past a list's "- ".
std::string with_tabs_expanded(const SourceFile& file) {
  std::string text;
  for (int number = 1; number <= file.line_count(); ++number) {
    const std::string_view line = file.line(number);
    text.append(2 * leading_tabs(line), ' ').append(line.substr(leading_tabs(line))) += '\n';
  }
  return text;
}

// yaml-cpp's own messages do not mention the characters that cannot be seen.
std::string explain(const YAML::Exception& error, const SourceFile& file, bool tabs_expanded) {
  const std::string_view line = file.line(error.mark.line + 1);
  if (!tabs_expanded && line.find('\t') < line.find_first_not_of(" \t"))
    return "this line is indented with a tab, and others with spaces; use spaces throughout";
  std::string cause = "not valid YAML: " + error.msg;
  const std::size_t odd_space = file.text().find("\u00A0");
  if (odd_space == std::string::npos) return cause;
  return fmt::format("{}; line {} has a no-break space, which YAML takes for a letter", cause,
                     file.place_of(odd_space).line);
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const SourceFile& file, bool tabs_expanded) : file_(file), tabs_expanded_(tabs_expanded) {}

  YamlNode root;

  [[nodiscard]] Place place_of(const YAML::Mark& mark) const {
    const int added = tabs_expanded_ ? leading_tabs(file_.line(mark.line + 1).substr(0, kDeepestNesting)) : 0;
    return {file_.name(), mark.line + 1, mark.column + 1 - added};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (documents_++ > 0 && mark.pos == document_start_)
      throw InputError(place_of(mark), "not valid YAML: nothing can start with this character");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Kind::kNull, mark), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add(make(Kind::kScalar, mark, text), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto named = anchors_.find(anchor);
    if (named == anchors_.end()) throw InputError(place_of(mark), "this alias lies inside the value that it names");
    count(named->second, open_.size());
    add(named->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::kList, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::kMap, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key{};  // that awaits its value
    std::unordered_map<std::string, int> key_lines{};
    std::vector<YamlNode> merged{};  // the maps under `<<`
  };

  void count(const YamlNode& node, std::size_t depth) {
    if (depth > kDeepestNesting) node.fail(fmt::format("values are nested more than {} deep", kDeepestNesting));
    if (++nodes_ > kMostNodes) node.fail(fmt::format("the file holds more than {} values", kMostNodes));
    text_ += std::ssize(node.key) + std::ssize(node.scalar);
    if (text_ > kMostText) node.fail(fmt::format("the file's aliases stand for more than {} MiB", kMostText / kMiB));
    for (const YamlNode& child : node.children) count(child, depth + 1);
  }

  YamlNode make(Kind kind, const YAML::Mark& mark, std::string text = {}) {
    YamlNode node{.kind = kind, .place = place_of(mark), .scalar = std::move(text)};
    if (documents_ > 1 && kind != Kind::kNull) node.fail("a second YAML document starts here; only one is read");
    count(node, open_.size());
    return node;
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    for (const YamlNode& map : closed.merged) {
      for (const YamlNode& entry : map.entries()) {
        if (closed.key_lines.try_emplace(entry.key).second) closed.node.children.push_back(entry);
      }
    }
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count(node, open_.size());
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (documents_ == 1) root = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.kind == Kind::kList) {
      parent.node.children.push_back(std::move(node));
    } else {
      parent.key ? add_value(parent, std::move(node)) : add_key(parent, std::move(node));
    }
  }

  static void add_key(Open& map, YamlNode key) {
    if (key.kind != Kind::kScalar) key.fail("expected a key; look for a stray comma or bracket");
    if (const auto [first, fresh] = map.key_lines.try_emplace(key.scalar, key.place.line); !fresh)
      key.fail(fmt::format("duplicate key '{}'; it is already set on line {}", key.scalar, first->second));
    map.key = std::move(key);
  }

  static void add_value(Open& map, YamlNode value) {
    value.key = std::move(map.key->scalar);
    value.key_place = std::move(map.key->place);
    map.key.reset();
    if (value.kind == Kind::kNull) value.place = value.key_place;
    if (value.key != kMergeKey) {
      map.node.children.push_back(std::move(value));
    } else if (value.kind == Kind::kList) {
      map.merged = std::move(value.children);
    } else {
      map.merged.push_back(std::move(value));
    }
  }

  const SourceFile& file_;
  bool tabs_expanded_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, YamlNode> anchors_;
  int documents_ = 0;
  int document_start_ = 0;
  int nodes_ = 0;
  Bytes text_ = 0;
};

}  // namespace

YamlNode YamlNode::parse(const std::string& text, const std::string& file_name) {
  if (std::ssize(text) > kLargestYaml)
    throw InputError({file_name}, fmt::format("a YAML file may have at most {} MiB", kLargestYaml / kMiB));
  const SourceFile file(file_name, text);
  const bool expands_tabs = indents_only_with_tabs(file);
  TreeBuilder builder(file, expands_tabs);
  builder.root.place = {file_name};
  try {
    std::istringstream stream(expands_tabs ? with_tabs_expanded(file) : file.text());
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(builder.place_of(error.mark), explain(error, file, expands_tabs));
  }
  return std::move(builder.root);
}

}  // namespace tmasim
