// ingot._native: the compiler and the engine as they are. ingot/_native.pyi declares it, and the
// rest of that package makes it pleasant.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <tuple>

#include "compiler/camera.hpp"
#include "compiler/compile.hpp"
#include "compiler/import/read_model.hpp"
#include "compiler/write/stored_report.hpp"
#include "engine/fallback.hpp"
#include "engine/feeds.hpp"
#include "engine/scaled.hpp"
#include "engine/session.hpp"
#include "files/file.hpp"
#include "files/samples.hpp"
#include "python/text_caster.hpp"

namespace {

namespace nb = nanobind;
using namespace ingot;
using compiler::Calibration;
using compiler::Options;
using compiler::importer::ModelFile;
using engine::Session;

/// NumPy's name for a type, a shape, and the values' bytes.
using Values = std::tuple<std::string, compiler::Shape,
                          nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig>>;

Type type_named(const std::string& name) {
  for (const Type type : compiler::every_type()) {
    if (name == name_of(type)) {
      return type;
    }
  }
  compiler::refuse("a plan cannot hold values of type {}", name);
}

std::string_view view_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

compiler::Array array_of(const Values& values) {
  const auto& [type, shape, bytes] = values;
  const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
  return {type_named(type), shape, {first, first + bytes.size()}};
}

using Names = std::vector<std::string>;
/// Values by their input's name. The empty name stands for a model's only input.
using Feeds = std::map<std::string, Values>;

/// The arrays are Python's own, and each is copied only as it is used.
auto samples_from(std::vector<Feeds> given) {
  const auto samples = std::make_shared<const std::vector<Feeds>>(std::move(given));
  return [samples](const std::vector<Calibration::Input>& inputs) {
    const auto load = [samples, inputs](std::size_t index, std::size_t input) {
      const auto& sample = (*samples)[index];
      const auto found =
          sample.find(inputs.size() == 1 && sample.count("") != 0 ? "" : inputs[input].name);
      if (found == sample.end()) {
        compiler::refuse("--int8: sample {} lacks input {}", index,
                         compiler::quote(inputs[input].name));
      }
      return Calibration::Sample{fmt::format("sample {}", index), array_of(found->second)};
    };
    return Calibration::Samples{samples->size(), load};
  };
}

void bind_calibration(nb::module_& module) {
  using Progress = std::function<void(std::string, std::size_t, std::size_t)>;
  nb::class_<Calibration>(module, "Calibration")
      .def("__init__",
           [](Calibration* calibration, const std::string& folder) {
             new (calibration) Calibration{
                 [folder](const auto& inputs) { return files::open_samples(folder, inputs); }};
           })
      .def("__init__",
           [](Calibration* calibration, std::vector<Feeds> samples) {
             new (calibration) Calibration{samples_from(std::move(samples))};
           })
      .def_rw("keep_float", &Calibration::keep_float)
      .def_rw("quality", &Calibration::quality)
      .def_rw("promotes", &Calibration::promotes)
      .def_rw("insists", &Calibration::insists)
      .def("set_progress", [](Calibration& calibration, const Progress& progress) {
        calibration.progress = [progress](std::string_view stage, std::size_t done,
                                          std::size_t total) {
          progress(std::string(stage), done, total);
        };
      });
}

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("target", &Options::target)
      .def_rw("shapes", &Options::shapes)
      .def_rw("outputs", &Options::outputs)
      .def_rw("max_lengths", &Options::max_lengths)
      .def_rw("strict", &Options::strict)
      .def_rw("float32", &Options::float32)
      .def_rw("float16", &Options::float16)
      .def_rw("external_inputs", &Options::external_inputs)
      .def_rw("camera_rows", &Options::camera_rows)
      .def_rw("arena_limit", &Options::arena_limit)
      .def_rw("state_apart", &Options::state_apart)
      .def_rw("staging_bytes", &Options::staging_bytes)
      .def_rw("slice_work", &Options::slice_work)
      .def("add_region",
           [](Options& options, const std::string& name, std::int64_t bytes) {
             options.regions.push_back({name, bytes});
           })
      .def_rw("threads", &Options::threads)
      .def_rw("int8_io", &Options::int8_io)
      .def_rw("int16_io", &Options::int16_io)
      .def_rw("removes_channels", &Options::removes_channels)
      .def("calibrate",
           [](Options& options, const Calibration& calibration) { options.int8 = calibration; })
      .def("optimize_for_memory", [](Options& options) { options.goal = compiler::Goal::memory; })
      .def("add_constant", [](Options& options, const std::string& name,
                              const Values& values) { options.constants[name] = array_of(values); })
      .def("add_state",
           [](Options& options, const std::string& input, const std::string& output) {
             options.states.push_back({input, output});
           })
      .def("add_stream",
           [](Options& options, const std::string& input, std::int64_t axis, std::int64_t hop) {
             options.streams.push_back({input, axis, hop});
           })
      .def("set_frame",
           [](Options& options, const std::vector<float>& mean, const std::vector<float>& scale,
              bool swap_rb) {
             options.frame = {mean, scale, swap_rb};
           })
      .def("set_camera", [](Options& options, const std::string& format, std::uint32_t width,
                            std::uint32_t height, int rotate, bool mirror, const std::string& fit,
                            bool full_range, bool bt709) {
        options.frame.value().camera = {{compiler::pixel_format_named(format), width, height,
                                         bt709 ? YuvMatrix::bt709 : YuvMatrix::bt601, full_range},
                                        rotate / 90,
                                        mirror,
                                        compiler::fit_named(fit)};
      });
  module.attr("max_threads") = detail::max_threads;
}

nb::list declared(const std::vector<compiler::importer::PortDef>& ports) {
  nb::list list;
  for (const compiler::importer::PortDef& port : ports) {
    nb::list sizes;
    for (std::size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
      sizes.append(nb::make_tuple((*port.shape)[axis].size, (*port.shape)[axis].symbol));
    }
    list.append(nb::make_tuple(port.name, port.type_name, sizes));
  }
  return list;
}

Names absolute_names(const std::vector<std::filesystem::path>& paths) {
  Names names;
  for (const std::filesystem::path& path : paths) {
    names.push_back(std::filesystem::absolute(path).string());
  }
  return names;
}

/// A model is read from a path, or from the bytes of a ModelProto.
void bind_model(nb::module_& module) {
  using compiler::importer::read_model_bytes;
  using compiler::importer::read_model_file;
  nb::class_<ModelFile>(module, "Model")
      .def("__init__",
           [](ModelFile* file, const std::string& path) {
             new (file)
                 ModelFile(compiler::naming_file(path, [&] { return read_model_file(path); }));
           })
      .def("__init__",
           [](ModelFile* file, const nb::bytes& model) {
             new (file) ModelFile(read_model_bytes(view_of(model)));
           })
      .def("inputs", [](const ModelFile& file) { return declared(file.model.graph.inputs); })
      .def("outputs", [](const ModelFile& file) { return declared(file.model.graph.outputs); })
      .def("sources", [](const ModelFile& file) { return absolute_names(file.sources); })
      .def("metadata", [](const ModelFile& file) {
        const compiler::importer::Metadata& said = file.metadata;
        return nb::make_tuple(said.producer_name, said.graph_name, said.domain, said.description,
                              said.graph_description, said.version, said.properties);
      });
}

/// In the order of the fields of ingot.Report; None for a plan that was not calibrated.
nb::object fields_of(const std::optional<compiler::TotalledReport>& report) {
  if (!report) {
    return nb::none();
  }
  nb::list outputs;
  for (const compiler::OutputFidelity& output : report->outputs) {
    outputs.append(nb::make_tuple(output.name, output.decibels, output.unpromoted_decibels,
                                  output.agreement, output.has_aim));
  }
  nb::list layers;
  for (const compiler::Fidelity& layer : report->layers) {
    layers.append(nb::make_tuple(layer.name, layer.decibels));
  }
  nb::list promotions;
  for (const compiler::Promotion& layer : report->promotions) {
    promotions.append(nb::make_tuple(layer.name, name_of(layer.type), layer.decibels, layer.bytes));
  }
  return nb::make_tuple(
      outputs, layers, promotions, report->warnings,
      nb::make_tuple(report->calibration_samples, report->held_out_samples, report->aim_decibels,
                     report->promotion_count, report->promotion_bytes, report->int8_macs,
                     report->int16_macs, report->float_macs));
}

/// With the whole of calibration's report, of which the plan keeps less.
std::pair<Session, nb::object> compile(const ModelFile& model, const Options& options) {
  compiler::Compiled compiled = [&] {
    const nb::gil_scoped_release unlocked;
    return compiler::compile_model(with_own_weights(model), options);
  }();
  return {Session(std::move(compiled.plan)), fields_of(compiler::totalled(compiled.calibration))};
}

nb::list ports(const Plan& plan, std::size_t count, TensorInfo (Plan::*port)(std::size_t) const) {
  nb::list list;
  for (std::size_t index = 0; index < count; ++index) {
    const TensorInfo info = (plan.*port)(index);
    list.append(nb::make_tuple(std::string(info.name), name_of(info.type),
                               compiler::Shape(info.shape.begin(), info.shape.end()),
                               info.source == Source::State, info.scale, info.zero_point));
  }
  return list;
}

nb::list run(Session& session, const Feeds& feeds) {
  {
    const nb::gil_scoped_release unlocked;
    // An input that a refused call left set may point at memory that is gone by now.
    session.forget_inputs();
    for (const auto& [name, values] : feeds) {
      const auto& [type, shape, bytes] = values;
      const Result<std::size_t> index = session.plan().find_input(name);
      if (const TensorInfo port = index ? session.plan().input(*index) : TensorInfo();
          port.source == Source::State && engine::stands_for(port, type_named(type))) {
        session.set_input(name, engine::quantised(array_of(values), port));
      } else {
        session.set_input(name, type_named(type), shape,
                          {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()});
      }
    }
    session.run();
  }
  nb::list outputs;
  for (std::size_t index = 0; index < session.plan().output_count(); ++index) {
    outputs.append(
        nb::bytearray(session.output_bytes(index).data(), session.output_bytes(index).size()));
  }
  return outputs;
}

/// The sequence's length, and each output's bytes.
std::pair<std::size_t, nb::list> run_sequence(Session& session, const Feeds& stacks) {
  engine::Feeds feeds(session.plan());
  for (const auto& [name, values] : stacks) {
    feeds.add(name, array_of(values));
  }
  const std::optional<std::size_t> length = feeds.length();
  if (!length) {
    compiler::refuse("a sequence needs one more leading axis on an input, but none has it");
  }
  const std::vector<compiler::Array> results = [&] {
    const nb::gil_scoped_release unlocked;
    session.forget_inputs();
    return feeds.run(session);
  }();
  nb::list outputs;
  for (const compiler::Array& result : results) {
    outputs.append(nb::bytearray(result.bytes.data(), result.bytes.size()));
  }
  return {*length, outputs};
}

/// Boxes are four numbers each.
std::vector<float> to_frame(const Session& session, std::size_t input, std::vector<float> boxes) {
  const Result<Camera> camera = session.plan().camera(input);
  if (!camera) {
    throw engine::Failure(camera.error());
  }
  for (std::size_t at = 0; at + 4 <= boxes.size(); at += 4) {
    float* const sides = &boxes[at];
    const vision::Box box =
        camera->placement.to_picture(vision::Box{sides[0], sides[1], sides[2], sides[3]});
    std::tie(sides[0], sides[1], sides[2], sides[3]) =
        std::tie(box.left, box.top, box.right, box.bottom);
  }
  return boxes;
}

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def("__init__",
           [](Session* session, const nb::bytes& plan) {
             const Span<const std::byte> bytes = files::bytes_of(view_of(plan));
             new (session) Session(compiler::AlignedBytes(bytes.begin(), bytes.end()));
           })
      .def("plan_bytes",
           [](const Session& session) {
             return nb::bytes(session.plan_bytes().data(), session.plan_bytes().size());
           })
      .def("save",
           [](const Session& session, const std::string& path, const Names& sources) {
             files::require_distinct({sources.begin(), sources.end()}, path);
             files::replace_files({{path, session.plan_bytes()}});
           })
      .def("arena_bytes", [](const Session& session) { return session.plan().arena_bytes(); })
      .def("to_frame", to_frame)
      .def("slowdown", engine::slowdown_of)
      .def("target", [](const Session& session) { return std::string(session.plan().target()); })
      .def("notes",
           [](const Session& session) {
             const std::vector<std::string_view> notes = session.notes();
             return std::vector<std::string>(notes.begin(), notes.end());
           })
      .def("inputs",
           [](const Session& session) {
             return ports(session.plan(), session.plan().input_count(), &Plan::input);
           })
      .def("outputs",
           [](const Session& session) {
             return ports(session.plan(), session.plan().output_count(), &Plan::output);
           })
      .def("counted_axis",
           [](const Session& session, std::size_t output) {
             const int axis = session.plan().counted_axis(output);
             return axis < 0 ? std::nullopt : std::optional(axis);
           })
      .def("reset_state", &Session::reset_state)
      .def(
          "report",
          [](const Session& session) { return fields_of(compiler::stored_report(session.plan())); })
      .def("run", run)
      .def("run_sequence", run_sequence);
}

/// Refusals and failures become ingot.Error, with any stray bytes of a name escaped.
void translate(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const std::runtime_error& error) {
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
    const nb::object text =
        nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "backslashreplace"));
    PyErr_SetObject(static_cast<PyObject*>(error_type), text.ptr());
  }
}

}  // namespace

NB_MODULE(_native, module) {
  PyObject* error = PyErr_NewExceptionWithDoc(
      "ingot.Error", "A model, a plan or a call was refused.", PyExc_ValueError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate, error);
  module.attr("version") = INGOT_VERSION;
  bind_calibration(module);
  bind_options(module);
  bind_session(module);
  bind_model(module);
  module.def("compile", compile);
  module.def("sample_files",
             [](const std::string& folder) { return absolute_names(files::sample_files(folder)); });
}
