#include "compiler/import/common/ports.hpp"

#include <algorithm>
#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/import/common/input_shapes.hpp"
#include "compiler/import/common/sizes.hpp"
#include "compiler/import/common/wording.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

void check_is_input(const std::vector<PortDef>& inputs, const IsWeight& is_weight,
                    const std::string& name, std::string_view flag) {
  if (find_port(inputs, name) == nullptr) {
    refuse("{} names {}, which is {}; the model's inputs are {}", flag, quote(name),
           is_weight(name) ? "a weight" : "no input", list_names(inputs));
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
    if (constant != options.constants.end()) {
      return fixed_input(constant->second, type, shape, builder);
    }
    const Value value = builder.input(input.name, type, shape);
    builder.graph().inputs.back().quantisation = input.quantisation;
    return value;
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

Type output_type(const PortDef& output, Type type, Notes& notes) {
  if (!output.type || output.type == type) {
    return type;
  }
  if (detail::is_float(*output.type) && detail::is_float(type)) {
    return *output.type;
  }
  notes.repair(fmt::format("output {}: it is {}, not {} as the file declares", quote(output.name),
                           name_of(type), output.type_name));
  return type;
}

}  // namespace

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

void drop_repeated_inputs(std::vector<PortDef>& inputs, Notes& notes) {
  std::map<std::string, std::string> declarations;
  std::vector<PortDef> kept;
  for (const PortDef& input : inputs) {
    const std::string declaration = input.type_name + input.shape_text();
    if (const auto [earlier, is_new] = declarations.emplace(input.name, declaration); is_new) {
      kept.push_back(input);
    } else if (earlier->second == declaration) {
      notes.repair(fmt::format("input {}: the file lists it twice", quote(input.name)));
    } else {
      refuse("two different inputs have the name {}; duplicate names are ambiguous",
             quote(input.name));
    }
  }
  inputs = std::move(kept);
}

Values add_inputs(const std::vector<PortDef>& inputs, const IsWeight& is_weight,
                  const Options& options, Builder& builder, Notes& notes) {
  for (const auto& stated : options.shapes) {
    check_is_input(inputs, is_weight, stated.first, "--shape");
  }
  for (const auto& fixed : options.constants) {
    check_is_input(inputs, is_weight, fixed.first, "--constant");
  }
  for (const PortDef& input : inputs) {
    if (!input.type) {
      refuse("input {} has {}; a plan takes tensors of floats, integers and bools",
             quote(input.name),
             input.type_name.empty() ? "no type" : "the type " + input.type_name);
    }
  }
  const std::vector<Shape> shapes = fix_input_shapes(inputs, options, notes);
  Values values;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    builder.set_name(inputs[index].name);
    const Value input = add_input(inputs[index], shapes[index], options, builder);
    values.push_back(convert(input, builder.working_type(input.type())));
  }
  return values;
}

void add_output(const PortDef& output, Value value, Type type, const Options& options,
                Notes& notes) {
  // Once the user has chosen the inputs' sizes, the declared ones are not expected to hold.
  if (options.shapes.empty() && output.shape && contradicts(*output.shape, value.shape())) {
    notes.repair(fmt::format("output {}: its shape is {}, not {} as the file declares",
                             quote(output.name), to_string(value.shape()), output.shape_text()));
  }
  value.builder().set_name(output.name);
  value.builder().output(output.name, convert(value, output_type(output, type, notes)));
  if (output.type == type) {
    value.builder().graph().outputs.back().quantisation = output.quantisation;
  }
}

}  // namespace ingot::compiler::importer
