#include "tests/support/run.h"

namespace tmasim::test {

RunRequest trace_request(std::string text, std::string config, const Settings& settings) {
  RunRequest request{{"test.trace", std::move(text)}, {std::move(config)}};
  for (const auto& [key, value] : settings) request.set(key, value);
  return request;
}

Report run_trace(std::string text, std::string config, const Settings& settings) {
  return run(trace_request(std::move(text), std::move(config), settings)).report;
}

std::string final_bytes(RunRequest request, const std::string& buffer) {
  request.observed.insert(buffer);
  const RunResult result = run(request);
  if (result.report.has(Severity::kError)) throw std::runtime_error(result.report.findings.front().message);
  std::string bytes;
  result.buffers->read(result.buffers->find(buffer), [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

std::string final_bytes(std::string trace, const std::string& buffer, std::string config) {
  return final_bytes(trace_request(std::move(trace), std::move(config)), buffer);
}

std::vector<std::string> rules_of(const Report& report, Severity severity) {
  std::vector<std::string> rules;
  for (const ReportedFinding& finding : report.findings) {
    if (finding.severity == severity) rules.push_back(finding.rule);
  }
  return rules;
}

std::string input_error(const RunRequest& request) {
  try {
    run(request);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace tmasim::test
