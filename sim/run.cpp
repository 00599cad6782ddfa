#include "sim/run.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <fmt/format.h>

#include "sim/check/checker.h"
#include "sim/expectations.h"
#include "sim/mlir/mlir_front_end.h"
#include "sim/ptx/launch.h"
#include "sim/report/profile.h"
#include "sim/simulation_context.h"
#include "sim/trace/compiler.h"

namespace tmasim {
namespace {

// A program that may well be right cannot be judged, so the run is refused.
void refuse_unmodelled(const std::vector<ReportedFinding>& findings) {
  const auto finding = std::ranges::find(findings, rules::kNotModelled.name, &ReportedFinding::rule);
  if (finding == findings.end()) return;
  throw InputError(finding->labels.empty() ? Place{} : finding->labels.front().place,
                   finding->message + (finding->help.empty() ? "" : "; " + finding->help));
}

void add_help(ReportedFinding& finding, const Program& program) {
  const auto append = [&](std::string_view text) {
    finding.help += fmt::format("{}{}", finding.help.empty() ? "" : "; ", text);
  };
  if (!finding.missing_feature.empty()) {
    std::vector<std::string> machines = builtin_machines();
    std::erase_if(machines, [&](const std::string& name) {
      return std::ranges::count(load_config({name}).chip->features, finding.missing_feature) == 0;
    });
    append(fmt::format("these chips have it: {} (choose one with --config)", fmt::join(machines, ", ")));
  }
  if (const auto note = program.rule_notes.find(finding.rule); note != program.rule_notes.end()) append(note->second);
}

void load(const RunRequest& request, bool track_everything, RunResult& result) {
  result.config = load_config(request.config);
  result.program = load_program(
      {request.input, *result.config.chip, request.observed, track_everything, &request.contents, &request.limits});
  if (const Settings& stated = result.program.config_overrides; !stated.empty()) {
    ConfigSource source = request.config;
    source.overrides.insert(source.overrides.begin(), stated.begin(), stated.end());
    // The front end may hold on to the first chip, so the new values go into that one.
    const Config changed = load_config(source);
    for (std::size_t index = 0; index < changed.parameters.size(); ++index) {
      std::visit([&]<class Field>(Field* field) { *field = *std::get<Field*>(changed.parameters[index].field); },
                 result.config.parameters[index].field);
    }
  }
  Kernel& kernel = *result.program.kernel;
  result.buffers = std::make_unique<FinalBuffers>(kernel);
  for (const auto& [name, data] : request.contents) {
    Buffer& buffer = kernel.buffers[&result.buffers->find(name) - kernel.buffers.data()];
    if (std::ssize(*data) > buffer.size)
      throw InputError(
          fmt::format("the data for '{}' has {} bytes, but the buffer has only {}", name, data->size(), buffer.size));
    if (!result.program.contents_applied) buffer.fill = {Fill::Pattern::kData, 0, data, true};
  }
}

void require_known(const std::vector<const Buffer*>& wanted, const RunResult& result, bool track_everything) {
  for (const Buffer* buffer : wanted) {
    const auto unknown = result.buffers->first_unknown(*buffer);
    if (!unknown) continue;
    if (!track_everything) throw SkippedBytesNeeded();
    throw InputError(result.program.sources->place_of(buffer->site),
                     fmt::format("the bytes of '{}' cannot be given: byte {} depends on a value that is not computed, "
                                 "such as a matrix product",
                                 buffer->name, *unknown));
  }
}

void describe_run(const Outcome& outcome, RunResult& result) {
  Report& report = result.report;
  const Chip& chip = *result.config.chip;
  report.input = result.program.sources->files.front().name();
  report.machine = chip.name;
  report.caveat = chip.caveat;
  report.clock_mhz = chip.clock_mhz;
  report.ctas = result.program.kernel->ctas;
  report.shared_bytes = result.program.kernel->shared_bytes;
  report.completed = outcome.completed;
  report.cycles = std::llround(outcome.cycles);
  report.memory = outcome.memory;
  report.resources = outcome.resources;
  std::ranges::stable_sort(report.resources, std::greater{}, &ResourceUse::utilisation);
}

RunResult attempt(const RunRequest& request, bool track_everything) {
  RunResult result;
  load(request, track_everything, result);
  const Program& program = result.program;
  std::vector<const Buffer*> wanted;
  wanted.reserve(request.observed.size() + program.expectations.size());
  for (const std::string& name : request.observed) wanted.push_back(&result.buffers->find(name));
  for (const Expectation& expectation : program.expectations)
    wanted.push_back(&program.kernel->buffers[expectation.buffer]);

  FindingLog log(program);
  Profile profile(program);
  std::optional<Checker> checker;
  Observers observers;
  observers.add(log);
  observers.add(profile);
  if (request.check) observers.add(checker.emplace(program, *result.config.chip, log));
  if (request.prepare) request.prepare(program, result.config, observers);

  Outcome outcome = [&] {
    const SimulationContext context;
    return result.config.chip->run({*program.kernel, result.buffers->global, observers, request.limits});
  }();
  result.buffers->local = std::move(outcome.local_buffers);
  if (checker) checker->finish(outcome);
  if (outcome.completed) {
    if (program.after_run) program.after_run(result.buffers->global);
    require_known(wanted, result, track_everything);
    check_expectations(program, *result.buffers, log);
  }
  describe_run(outcome, result);
  std::move(profile).add_to(result.report);
  result.report.findings = log.finish();
  refuse_unmodelled(result.report.findings);
  for (ReportedFinding& finding : result.report.findings) add_help(finding, program);
  return result;
}

}  // namespace

void RunRequest::set(std::string key, std::string value) {
  const bool of_config = key.find('.') != std::string::npos || key == "clock_mhz";
  (of_config ? config.overrides : input.params).emplace_back(std::move(key), std::move(value));
}

Program load_program(const LoadRequest& request) {
  const Input& input = request.input;
  const auto is = [&](std::string_view extension) { return boost::iends_with(input.path, extension); };
  const bool launch = is(".yaml") || is(".yml");
  const bool mlir = is(".mlir");
  if (is(".ptx")) throw InputError({input.path}, "PTX needs a launch file; `tmasim init` writes one to fill in");
  if ((launch || mlir) && !input.params.empty()) {
    throw InputError({input.path}, fmt::format("cannot set '{}': only a trace has params, and a config key has a dot",
                                               input.params.front().first));
  }
  if (!mlir && (!input.entry.empty() || !input.arguments.empty()))
    throw InputError({input.path}, "only an MLIR file takes --entry or --arg");
  if (mlir) return load_mlir(request);
  return launch ? load_launch(request) : load_trace(request);
}

RunResult run(const RunRequest& request) {
  try {
    return attempt(request, false);
  } catch (const SkippedBytesNeeded&) {
    try {
      return attempt(request, true);
    } catch (const SkippedBytesNeeded&) {
      throw InputError({request.input.path},
                       "a tensor map or a flag depends on a value that is not computed, such as a matrix product");
    }
  }
}

}  // namespace tmasim
