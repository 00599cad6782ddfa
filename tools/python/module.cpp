// tmasim._core: the library, in plain Python types. tmasim/_core.pyi describes it, and the package gives it a face.
#include <chrono>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "sim/explain/subject.h"
#include "sim/files.h"
#include "sim/npy.h"
#include "sim/report/report_json.h"
#include "sim/report/report_text.h"
#include "sim/views/views.h"
#include "sim/yaml_reader.h"

namespace tmasim {
namespace {

namespace py = pybind11;
using namespace std::chrono_literals;

// Source lines are the user's bytes, which need not be UTF-8.
py::object text_of(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

RunRequest read_request(const py::handle& job) {
  RunRequest request{.input = {.path = job.attr("path").cast<std::string>(),
                               .text = job.attr("text").cast<std::optional<std::string>>(),
                               .entry = job.attr("entry").cast<std::string>(),
                               .arguments = job.attr("arguments").cast<Settings>()},
                     .config = {job.attr("config").cast<std::string>()},
                     .check = job.attr("check").cast<bool>()};
  for (const auto& [key, value] : job.attr("settings").cast<Settings>()) request.set(key, value);
  if (!job.attr("max_steps").is_none()) request.limits.max_steps = job.attr("max_steps").cast<std::int64_t>();
  return request;
}

// Other threads run meanwhile, and Ctrl-C raises KeyboardInterrupt.
RunResult run_interruptibly(RunRequest& request) {
  request.limits.on_progress = [next = std::chrono::steady_clock::now()](const Progress& /*progress*/) mutable {
    if (std::chrono::steady_clock::now() < next) return;
    next = std::chrono::steady_clock::now() + 50ms;
    const py::gil_scoped_acquire python;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  const py::gil_scoped_release others;
  return run(request);
}

py::dict read_outputs(const RunRequest& request, const RunResult& result) {
  py::dict outputs;
  if (!result.report.completed) return outputs;
  for (const std::string& name : request.observed) {
    const Buffer& buffer = result.buffers->find(name);
    const std::string header = npy_header(result.buffers->element_type(buffer), buffer.size);
    const auto npy =
        py::reinterpret_steal<py::object>(PyByteArray_FromStringAndSize(nullptr, std::ssize(header) + buffer.size));
    if (!npy) throw py::error_already_set();
    char* next = std::ranges::copy(header, PyByteArray_AsString(npy.ptr())).out;
    result.buffers->read(buffer, [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
    outputs[py::str(name)] = npy;
  }
  return outputs;
}

py::tuple simulate(const py::object& job, const py::dict& inputs, const std::set<std::string>& outputs,
                   const std::vector<std::string>& view_names) {
  RunRequest request = read_request(job);
  request.observed = outputs;
  for (const auto& [name, bytes] : inputs) {
    const py::buffer_info view = bytes.cast<py::buffer>().request();
    request.contents[name.cast<std::string>()] =
        std::make_shared<const std::string>(static_cast<const char*>(view.ptr), view.size);
  }
  for (const std::string& name : view_names) views::find_view(name);
  views::Recording recording;
  if (!view_names.empty()) recording.attach(request);
  const RunResult result = run_interruptibly(request);
  recording.finish();
  py::dict pictures;
  for (const std::string& name : view_names)
    pictures[py::str(name)] = text_of(views::find_view(name).render(result, recording));
  return py::make_tuple(text_of(render_json(result.report)), text_of(render_text(result.report, false)),
                        read_outputs(request, result), pictures);
}

py::object simulate_from(const py::object& job, FileSnapshot::Files files) {
  RunRequest request = read_request(job);
  const FileSnapshot snapshot(files, FileSnapshot::kReplay);
  Report report = run_interruptibly(request).report;
  report.lines.clear();
  return text_of(render_json(report));
}

py::tuple gather_files(const py::object& job) {
  const RunRequest request = read_request(job);
  FileSnapshot::Files files;
  py::object failure = py::none();
  try {
    const FileSnapshot snapshot(files, FileSnapshot::kRecord);
    load_program({request.input, *load_config(request.config).chip, {}});
  } catch (const InputError& error) {
    failure = text_of(error.what());
  }
  py::dict contents;
  for (const auto& [path, bytes] : files) contents[py::str(path)] = py::bytes(bytes);
  return py::make_tuple(contents, failure);
}

py::dict config_values(const std::string& name, const Settings& overrides) {
  const Config config = load_config({name, overrides});
  py::dict values;
  for (const Parameter& parameter : config.parameters)
    values[py::str(parameter.key)] = std::visit([](const auto* field) { return py::cast(*field); }, parameter.field);
  return values;
}

// A place within the expression would mean nothing to the caller, who has rewritten it.
std::int64_t evaluate(const std::string& expression) try {
  explain::LoneStatement lone("", "let value = " + expression);
  if (lone.statement.operands.size() != 1) lone.scope.fail(lone.statement.text, "expected one expression; == compares");
  return lone.scope.constant(lone.statement.operands.front().value);
} catch (const InputError& error) {
  throw InputError(error.cause);
}

void bind_yaml(py::module_& module) {
  py::class_<YamlNode>(module, "YamlNode")
      .def_static("read", [](const std::string& path) { return YamlNode::parse(read_file(path), path); })
      .def_readonly("key", &YamlNode::key)
      .def_property_readonly("place", [](const YamlNode& node) { return to_string(node.place); })
      .def_property_readonly("key_place", [](const YamlNode& node) { return to_string(node.key_place); })
      .def_property_readonly("is_list", [](const YamlNode& node) { return node.kind == YamlNode::Kind::kList; })
      .def_property_readonly("is_map", [](const YamlNode& node) { return node.kind == YamlNode::Kind::kMap; })
      .def("text", &YamlNode::text)
      .def("integer", py::overload_cast<>(&YamlNode::integer, py::const_))
      .def("items", &YamlNode::items)
      .def("entries", &YamlNode::entries);
}

void bind_error(py::module_& module) {
  static const py::handle kType = py::exception<InputError>(module, "InputError", PyExc_ValueError).release();
  kType.attr("__module__") = "tmasim";
  kType.attr("__doc__") = "An input, config or option that cannot be used. The message gives the place and the cause.";
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      PyErr_SetObject(kType.ptr(), text_of(error.what()).ptr());
    }
  });
}

}  // namespace
}  // namespace tmasim

PYBIND11_MODULE(_core, module) {
  using namespace tmasim;
  module.attr("version") = TMASIM_VERSION;
  bind_error(module);
  bind_yaml(module);
  module.def("simulate", simulate);
  module.def("simulate_from", simulate_from);
  module.def("gather_files", gather_files);
  module.def("config_values", config_values);
  module.def("machines", builtin_machines);
  module.def("evaluate", evaluate);
  module.def("write_file", write_file);
  module.def("suggest", [](const std::vector<std::string>& known, const std::string& word) {
    return suggest_name(std::vector<std::string_view>(known.begin(), known.end()), word);
  });
}
