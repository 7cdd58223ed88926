#include "compiler/ports.hpp"

#include <algorithm>

#include "compiler/camera.hpp"
#include "compiler/frame.hpp"
#include "compiler/refusal.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::compiler {
namespace {

void set_source(Port& input, Source source, const char* flag) {
  if (input.source != Source::Arena) {
    refuse("{}: input {} is already state, external or read in rows", flag, quote(input.name));
  }
  input.source = source;
}

void keep_state(Graph& graph, const State& state) {
  Port& input = graph.inputs[find_port(graph.inputs, state.input, "--state", "input")];
  set_source(input, Source::State, "--state");
  input.fed_by = find_port(graph.outputs, state.output, "--state", "output");
  if (graph.outputs[input.fed_by].counted_axis >= 0) {
    refuse("--state: the length of output {} depends on the data", quote(state.output));
  }
  const Tensor& before = graph[input.tensor];
  const Tensor& after = graph[graph.outputs[input.fed_by].tensor];
  if (before.type != after.type || before.shape != after.shape) {
    refuse("--state: input {} is {} {}, but output {} is {} {}", quote(state.input),
           name_of(before.type), to_string(before.shape), quote(state.output), name_of(after.type),
           to_string(after.shape));
  }
}

bool is_image(const Graph& graph, const Port& input) {
  const Tensor& tensor = graph[input.tensor];
  return input.source != Source::State && tensor.shape.size() == 4 && tensor.shape[0] == 1 &&
         tensor.count() != 0 && std::min(tensor.shape[1], tensor.shape[3]) <= most_image_channels;
}

void shape_images(Graph& graph, const Options& options) {
  std::string shapes;
  bool has_image = false;
  for (Port& input : graph.inputs) {
    if (input.source != Source::State) {
      shapes += fmt::format(" {} is {};", quote(input.name), to_string(graph[input.tensor].shape));
    }
    if (!is_image(graph, input)) {
      continue;
    }
    has_image = true;
    if (options.frame) {
      feed_frame(graph, input, *options.frame);
    }
    if (options.camera_rows) {
      if (graph[input.tensor].shape[3] > most_image_channels) {
        refuse("--camera-rows: input {} is channels first\n  try: --frame", quote(input.name));
      }
      set_source(input, Source::Rows, "--camera-rows");
    }
    if (options.frame && options.frame->camera) {
      attach_camera(graph, input, *options.frame->camera);
    }
  }
  if (!has_image) {
    refuse("{}:{} an image is [1, C, H, W] or [1, H, W, C] with at most 4 channels",
           options.frame ? "--frame" : "--camera-rows", shapes);
  }
}

}  // namespace

std::size_t find_port(const std::vector<Port>& ports, const std::string& name, const char* flag,
                      const char* role) {
  std::string names;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    if (ports[index].is_own_state) {
      continue;
    }
    if (ports[index].name == name) {
      return index;
    }
    names += (names.empty() ? "" : ", ") + quote(ports[index].name);
  }
  refuse("{}: no {} is named {}; the model has {}", flag, role, quote(name),
         names.empty() ? "none" : names);
}

void shape_ports(Graph& graph, const Options& options) {
  for (const State& state : options.states) {
    keep_state(graph, state);
  }
  if (options.frame || options.camera_rows) {
    shape_images(graph, options);
  }
  std::size_t pointers = 0;
  for (const std::string& name : options.external_inputs) {
    Port& input = graph.inputs[find_port(graph.inputs, name, "--external-input", "input")];
    if (graph[input.tensor].count() == 0) {
      refuse("--external-input: input {} is empty", quote(name));
    }
    set_source(input, Source::External, "--external-input");
    pointers += input.camera ? detail::plane_count(input.camera->format.pixels) : 1;
  }
  if (pointers > detail::max_external_inputs) {
    refuse("--external-input: at most {} inputs can be external{}", detail::max_external_inputs,
           pointers == options.external_inputs.size() ? "" : ", and each plane of a frame counts");
  }
}

}  // namespace ingot::compiler
