#include "compiler/graph/bands.hpp"

namespace ingot::compiler {

std::vector<Band> bands_of(const Graph& graph, const Node& node) {
  const auto* conv = node.as<op::Conv>();
  if (conv == nullptr || !conv->window.is_pointwise() || conv->groups != 1 || conv->planar ||
      conv->activation.kind == ActivationKind::PRelu || node.inputs.size() > 3 ||
      graph[node.inputs[0]].type != Type::Float32) {
    return {};
  }
  const Tensor& matrix = graph[node.inputs[1]];
  const std::int64_t depth = matrix.shape.back();
  const float* filter = view_as<float>(*matrix.data).data();
  std::vector<Band> bands(static_cast<std::size_t>(matrix.shape.front()));
  std::int64_t total = 0;
  for (Band& band : bands) {
    std::int64_t end = depth;
    while (end > 0 && filter[end - 1] == 0) {
      --end;
    }
    while (band.first < end && filter[band.first] == 0) {
      ++band.first;
    }
    band.count = end - band.first;
    total += band.count;
    filter += depth;
  }
  return 2 * total <= matrix.count() ? bands : std::vector<Band>();
}

}  // namespace ingot::compiler
