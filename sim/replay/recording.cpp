#include "sim/replay/recording.h"

#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/files.h"

namespace tmasim::replay {
namespace {

using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr int kSchema = 1;

std::int64_t whole_number(const Json& object, const char* key, std::int64_t most, const Place& place) {
  const Json& value = object.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > static_cast<std::uint64_t>(most))
    throw InputError(place,
                     fmt::format("'{}' is {}, but must be a whole number from 0 to {}", key, value.dump(), most));
  return value.get<std::int64_t>();
}

Recording read_one(const Json& json, const Place& place) {
  if (json.at("schema") != kSchema) throw InputError(place, fmt::format("the recording's schema must be {}", kSchema));
  Recording recording{place.file, json.at("name"), json.at("device"), json.at("trace"), {}, {}, {}, {}};
  const auto members = [&](const char* key) { return json.value(key, Json::object_t{}); };
  for (const auto& [name, value] : members("params"))
    recording.params.emplace_back(name, value.is_number() ? value.dump() : value.get<std::string>());
  if (json.contains("cycles")) recording.cycles = whole_number(json, "cycles", INT64_MAX, place);
  for (const auto& [name, region] : members("regions"))
    recording.regions[name] = whole_number(region, "cycles", INT64_MAX, place);
  for (const auto& [name, buffer] : members("buffers"))
    recording.checksums[name] = static_cast<std::uint32_t>(whole_number(buffer, "crc32", UINT32_MAX, place));
  return recording;
}

void read_all(const std::string& path, std::vector<Recording>& into) {
  const SourceFile file(path, read_file(path));
  std::istringstream text(file.text());
  while (!(text >> std::ws).eof()) {
    const Place place = file.place_of(text.tellg());
    try {
      Json json;
      text >> json;
      for (const Json& each : json.is_array() ? json : Json::array({json})) into.push_back(read_one(each, place));
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      throw InputError(
          place, fmt::format("this is not a recording from `tmasim export cuda`: {}", what.substr(what.find(' ') + 1)));
    }
  }
}

}  // namespace

RunRequest Recording::request() const {
  RunRequest request{
      {.path = resolve_path(fs::path(name).stem().string() + ".trace", path), .text = trace, .params = params}};
  for (const auto& [buffer, checksum] : checksums) request.observed.insert(buffer);
  return request;
}

std::string start_recording(const std::string& name, const std::string& trace, const Settings& params) {
  Json json{
      {"schema", kSchema}, {"name", fs::path(name).stem().string()}, {"trace", trace}, {"params", Json::object()}};
  for (const auto& [key, value] : params) json["params"][key] = value;
  std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.pop_back();
  return text;
}

std::vector<Recording> read_recordings(const std::string& path) {
  std::set<std::string> files{path};
  if (fs::is_directory(path)) {
    files.clear();
    for (const fs::path& file : fs::directory_iterator(path)) {
      if (file.extension() == ".json" || file.extension() == ".jsonl") files.insert(file.string());
    }
  }
  std::vector<Recording> recordings;
  for (const std::string& file : files) read_all(file, recordings);
  if (recordings.empty()) throw InputError({path}, "there is no recording here");
  return recordings;
}

}  // namespace tmasim::replay
