// Runs traces given as text.
#pragma once

#include "sim/run.h"

namespace tmasim::test {

// `settings` are as --set takes them.
RunRequest trace_request(std::string text, std::string config = "h100", const Settings& settings = {});
Report run_trace(std::string text, std::string config = "h100", const Settings& settings = {});

// A buffer's final bytes. Throws if the run reports an error.
std::string final_bytes(RunRequest request, const std::string& buffer);
std::string final_bytes(std::string trace, const std::string& buffer, std::string config = "h100");

// The rules of the report's findings of that severity, in order.
std::vector<std::string> rules_of(const Report& report, Severity severity = Severity::kError);
// The message of the InputError that the run throws; empty if it throws none.
std::string input_error(const RunRequest& request);

}  // namespace tmasim::test
