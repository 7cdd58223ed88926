// A resource is a constant: the number of its variable.

#include "compiler/import/common/variables.hpp"
#include "compiler/import/onnx/operators/control_flow.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

Items arguments_from(const Layer& layer, std::size_t first) {
  Items items;
  for (std::size_t index = first; index < layer.input_count(); ++index) {
    items.push_back(layer.stored(index));
  }
  return items;
}

Results either_branch(const Layer& layer) {
  return run_either(layer.call(), arguments_from(layer, 1));
}

/// Turns go on until the condition is known to be false, as when a counter ends them. From the turn
/// in which the data makes it false, they change nothing.
Results while_loop(const Layer& layer) {
  const Call& call = layer.call();
  Items carried = arguments_from(layer, 0);
  Items results = carried;
  Value running = layer.builder().scalar(Type::Bool, 1);
  try {
    for (std::int64_t turn = 0;; ++turn) {
      const Items verdict = run_if(call, running, call.graph("condition"), carried);
      expect_count(verdict.size(), 1, "the list of its condition's outputs");
      const Value condition = as_condition(verdict[0]);
      if (is_known_as(condition, false)) {
        return results;
      }
      if (turn == limits::iterations) {
        refuse("it has not ended after {} turns, which is the limit", turn);
      }
      running = running.is_constant() ? condition : both(running, condition);
      carried = run_if(call, running, call.graph("body"), carried);
      results = running.is_constant() ? carried : choose(running, carried, results);
    }
  } catch (const Refusal& refusal) {
    if (running.is_constant()) {
      throw;
    }
    call.refuse_data_dependent(
        running, fmt::format("how often it turns depends on the data, and: {}", refusal.what()));
  }
}

Results composite(const Layer& layer) {
  return layer.call().run(layer.call().graph("body"), arguments_from(layer, 0));
}

Results call_once(const Layer& layer) {
  const Call& call = layer.call();
  call.variables().initialise([&] { call.run(call.graph("body"), {}); });
  return Items();
}

Results variable_handle(const Layer& layer) {
  const auto& options = layer.options<schema::VarHandleOptions>();
  const std::string container = text_of(options.container());
  const std::string name = text_of(options.name());
  layer.call().reserve_table({length(container) + length(name)});
  const std::size_t number = layer.call().variables().declare(
      fmt::format("resource {} {}{}", container.size(), container, name), name);
  return layer.builder().scalar(Type::Int64, static_cast<double>(number));
}

std::size_t handle_of(const Layer& layer) {
  if (layer.declared(0).type() != schema::TensorType::RESOURCE) {
    refuse("its first input is {}, but must be a resource", type_name(layer.declared(0)));
  }
  return static_cast<std::size_t>(layer.call().known_integer(0));
}

Results read_variable(const Layer& layer) {
  const schema::Tensor& output = layer.declared_output();
  return layer.call().variables().read(handle_of(layer),
                                       layer.blank(output, numbers_of(output.shape())));
}

Results assign_variable(const Layer& layer) {
  const Value x = layer.stored(1).tensor();
  layer.call().variables().assign(handle_of(layer), x, layer.blank(layer.declared(1), x.shape()));
  return Items();
}

}  // namespace

Table control_layers() {
  return {"Variables and control flow",
          {
              {"ASSIGN_VARIABLE", assign_variable, "A variable keeps one shape"},
              {"CALL_ONCE", call_once, "It assigns constants, which are what states start at"},
              {"IF", either_branch, "If the condition is not known, both branches run"},
              {"READ_VARIABLE", read_variable},
              {"STABLEHLO_COMPOSITE", composite, "Read as its decomposition"},
              {"VAR_HANDLE", variable_handle},
              {"WHILE", while_loop,
               "Unrolled. The data may end it early if a counter in its condition bounds it"},
          }};
}

}  // namespace ingot::compiler::importer::tflite
