#include "compiler/import/ports.hpp"

#include <algorithm>
#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/import/diagnosis.hpp"
#include "compiler/import/input_shapes.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

const PortDef* find_port(const std::vector<PortDef>& ports, const std::string& name) {
  const auto found = std::find_if(ports.begin(), ports.end(),
                                  [&](const PortDef& port) { return port.name == name; });
  return found == ports.end() ? nullptr : &*found;
}

std::string list_names(const std::vector<PortDef>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const PortDef& port : ports) {
    names.push_back(quote(port.name));
  }
  return names.empty() ? "none" : listing(names, ", ");
}

bool is_initializer(const GraphDef& graph, const std::string& name) {
  return std::any_of(graph.initializers.begin(), graph.initializers.end(),
                     [&](const auto& tensor) { return tensor->name == name; });
}

void check_is_input(const GraphDef& graph, const std::string& name, std::string_view flag) {
  if (find_port(graph.inputs, name) == nullptr) {
    refuse("{} names {}, which is {}; the model's inputs are {}", flag, quote(name),
           is_initializer(graph, name) ? "a weight" : "no input", list_names(graph.inputs));
  }
}

Value fixed_input(const Array& array, Type type, const Shape& shape, Builder& builder) {
  const Value given = builder.constant(array);
  const Value value = convert(given, type);
  if (!detail::is_float(type) && *convert(value, array.type).tensor().data != array.bytes) {
    refuse("its type {} cannot hold the value of --constant", name_of(type));
  }
  if (given.rank() != 0 && given.shape() != shape) {
    refuse("it has shape {}, but --constant has {}", to_string(shape), to_string(given.shape()));
  }
  return expand(value, shape);
}

Value add_input(const PortDef& input, const Shape& shape, const Options& options,
                Builder& builder) {
  try {
    check_shape(shape);
    const auto constant = options.constants.find(input.name);
    const Type type = input.type.value_or(Type::Float32);
    return constant == options.constants.end()
               ? builder.input(input.name, type, shape)
               : fixed_input(constant->second, type, shape, builder);
  } catch (const Refusal& refusal) {
    refuse("input {}: {}", quote(input.name), refusal.what());
  }
}

bool contradicts(const std::vector<Dimension>& declared, const Shape& shape) {
  return !declared.empty() &&
         !std::equal(declared.begin(), declared.end(), shape.begin(), shape.end(),
                     [](const Dimension& dimension, std::int64_t size) {
                       return dimension.size.value_or(0) <= 0 || dimension.size == size;
                     });
}

Type output_type(const PortDef& output, const Item& result, Notes& notes) {
  if (!output.type || output.type == result.type) {
    return result.type;
  }
  if (detail::is_float(*output.type) && detail::is_float(result.type)) {
    return *output.type;
  }
  notes.repair(fmt::format("output {}: it is {}, not {} as the file declares", quote(output.name),
                           name_of(result.type), output.type_name));
  return result.type;
}

/// The flags that keep only the outputs that are tensors.
std::string flags_for_tensors(const GraphDef& graph, const Items& results) {
  std::vector<std::string> flags;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].value) {
      flags.push_back("--output " + shell_word(graph.outputs[index].name));
    }
  }
  return flags.empty() ? "--output with the tensors that you need" : listing(flags, " ");
}

}  // namespace

void drop_repeated_inputs(GraphDef& graph, Notes& notes) {
  std::map<std::string, std::string> declarations;
  std::vector<PortDef> inputs;
  for (const PortDef& input : graph.inputs) {
    const std::string declaration = input.type_name + input.shape_text();
    if (const auto [earlier, is_new] = declarations.emplace(input.name, declaration); is_new) {
      inputs.push_back(input);
    } else if (earlier->second == declaration) {
      notes.repair(fmt::format("input {}: the file lists it twice", quote(input.name)));
    } else {
      refuse("two different inputs have the name {}; duplicate names are ambiguous",
             quote(input.name));
    }
  }
  graph.inputs = std::move(inputs);
}

void choose_outputs(GraphDef& graph, const std::vector<std::string>& names) {
  std::vector<PortDef> outputs;
  for (const std::string& name : names) {
    const auto writes = [&](const NodeDef& node) {
      return !name.empty() && std::count(node.outputs.begin(), node.outputs.end(), name) != 0;
    };
    if (std::none_of(graph.nodes.begin(), graph.nodes.end(), writes) &&
        find_port(graph.inputs, name) == nullptr && !is_initializer(graph, name)) {
      for (const NodeDef& node : graph.nodes) {
        if (node.name == name && !node.outputs.empty()) {
          refuse("--output names {}, which is a node and not a tensor\n  try: --output {}",
                 quote(name), shell_word(node.outputs.front()));
        }
      }
      refuse("--output names {}, which is no tensor of the model; its own outputs are {}",
             quote(name), list_names(graph.outputs));
    }
    if (find_port(outputs, name) != nullptr) {
      refuse("--output names {} twice", quote(name));
    }
    const PortDef* declared = find_port(graph.outputs, name);
    outputs.push_back(declared != nullptr ? *declared : PortDef{name});
  }
  if (!outputs.empty()) {
    graph.outputs = std::move(outputs);
  }
  if (graph.outputs.empty()) {
    refuse("the model has no outputs\n  try: --output NAME");
  }
}

Items add_inputs(const GraphDef& graph, const Options& options, Builder& builder, Notes& notes) {
  for (const auto& stated : options.shapes) {
    check_is_input(graph, stated.first, "--shape");
  }
  for (const auto& fixed : options.constants) {
    check_is_input(graph, fixed.first, "--constant");
  }
  for (const PortDef& input : graph.inputs) {
    if (!input.type) {
      refuse("input {} has {}; a plan takes tensors of floats, integers and bools",
             quote(input.name),
             input.type_name.empty() ? "no type" : "the type " + input.type_name);
    }
  }
  const std::vector<Shape> shapes = fix_input_shapes(graph.inputs, options, notes);
  Items items;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    builder.set_name(graph.inputs[index].name);
    items.push_back(Item::of(add_input(graph.inputs[index], shapes[index], options, builder)));
  }
  return items;
}

void add_outputs(const GraphDef& graph, const Items& results, const Options& options,
                 Builder& builder, Notes& notes) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const PortDef& output = graph.outputs[index];
    const Item& result = results[index];
    if (!result.value) {
      refuse("output {} is {}; a plan gives only tensors of numbers\n  try: {}", quote(output.name),
             result.sequence ? "a sequence" : "text, or has no value in inference",
             flags_for_tensors(graph, results));
    }
    // Once the user has chosen the inputs' sizes, the declared ones are not expected to hold.
    if (options.shapes.empty() && output.shape &&
        contradicts(*output.shape, result.value.shape())) {
      notes.repair(fmt::format("output {}: its shape is {}, not {} as the file declares",
                               quote(output.name), to_string(result.value.shape()),
                               output.shape_text()));
    }
    builder.set_name(output.name);
    builder.output(output.name, convert(result.value, output_type(output, result, notes)));
  }
}

}  // namespace ingot::compiler::importer
