#include "compiler/optimise/passes.hpp"

namespace ingot::compiler {

void optimise(Graph& graph, const Target& target, Type precision) {
  merge_duplicates(graph);
  simplify_arithmetic(graph);
  fuse_transforms(graph, target);
  recognise_activations(graph);
  recognise_normalisation(graph);
  look_up_one_hot_products(graph);
  pack_matrix_products(graph);
  cancel_transposes(graph);
  simplify_movement(graph);
  fold_padding(graph);
  fold_scale_and_shift(graph);
  fuse_into_convolutions(graph);
  merge_siblings(graph, target, precision);
  read_inputs_directly(graph);
  simplify_movement(graph);
  order_nodes(graph);
  delay_constants(graph);
}

}  // namespace ingot::compiler
