#include "compiler/lower/views.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/lower/choose_fused.hpp"

namespace ingot::compiler {
namespace {

std::int64_t channels_of(const Shape& shape) {
  return shape.empty() ? 1 : shape.back();
}

/// Whether a node's steps can take pixels that lie apart.
bool takes_strides(const Graph& graph, const Node& node) {
  const Shape& output = graph[node.outputs[0]].shape;
  if (is_elementwise(node)) {
    // Across pixels that lie apart, a few channels would waste most of each vector.
    constexpr std::int64_t fewest_channels = 8;
    return channels_of(output) >= fewest_channels &&
           std::all_of(node.inputs.begin(), node.inputs.end(), [&](TensorId input) {
             return broadcast_extent(graph[input].shape, output).has_value();
           });
  }
  if (node.as<op::Reshape>() != nullptr) {
    return channels_of(graph[node.inputs[0]].shape) == channels_of(output);
  }
  if (const auto* conv = node.as<op::Conv>()) {
    return !conv->planar;
  }
  if (node.as<op::Quantise>() != nullptr || node.as<op::Fft>() != nullptr || takes_counts(node)) {
    return false;
  }
  return is_global_average(graph, node) ||
         (node.as<op::Gather>() == nullptr && node.as<op::Scatter>() == nullptr &&
          node.as<op::Reduce>() == nullptr && node.as<op::Cumulate>() == nullptr &&
          node.as<op::Recurrent>() == nullptr);
}

/// Tensors that are reshapes of one another form a family, which may lie within one other tensor.
class Families {
 public:
  explicit Families(const Graph& graph) : graph_(graph), families_(graph.tensors.size()) {
    for (TensorId id = 0; id < families_.size(); ++id) {
      families_[id].head = id;
    }
    for (const Node& node : graph.nodes) {
      if (node.as<op::Reshape>() != nullptr) {
        families_[node.outputs[0]].head = families_[node.inputs[0]].head;
      }
      // A float convolution widens whole rows of bytes.
      if (node.as<op::Conv>() != nullptr && graph[node.inputs[0]].type == Type::UInt8) {
        of(node.inputs[0]).must_be_dense = true;
      }
      if (!takes_strides(graph, node)) {
        for (const auto* tensors : {&node.inputs, &node.outputs}) {
          for (const TensorId id : *tensors) {
            of(id).must_be_dense = true;
          }
        }
      }
    }
    for (const Port& port : graph.inputs) {
      of(port.tensor).is_input = of(port.tensor).must_be_dense = true;
      of(port.tensor).is_state = port.source == Source::State;
    }
    for (const Port& port : graph.outputs) {
      of(port.tensor).must_be_dense = true;
    }
  }

  /// Tries to place `part` within `whole`, from position `starts` on.
  bool nest(TensorId part, TensorId whole, const Shape& starts) {
    const Shape& inner = graph_[part].shape;
    const Shape& outer = graph_[whole].shape;
    Family& family = of(part);
    if (family.parent || (family.is_input && !may_hold_state(whole, part)) ||
        graph_[part].data != nullptr) {
      return false;
    }
    const auto differs = std::mismatch(inner.rbegin(), inner.rend(), outer.rbegin()).first;
    const auto axis =
        static_cast<std::size_t>(std::max<std::ptrdiff_t>(inner.rend() - differs - 1, 0));
    if (element_count(inner, 0, axis) == 1 && !of(whole).is_strided) {
      const Shape strides = strides_of(outer);
      family.start =
          std::inner_product(starts.begin(), starts.end(), strides.begin(), std::int64_t{0});
      family.must_be_dense = of(whole).must_be_dense = true;
    } else if (std::equal(inner.begin(), inner.end() - 1, outer.begin()) && !family.must_be_dense) {
      family.start = starts.back();
      family.is_strided = true;
    } else {
      return false;
    }
    family.parent = whole;
    of(whole).is_input = of(whole).is_input || family.is_input;
    return true;
  }

  std::vector<View> views() {
    std::vector<std::optional<View>> known(families_.size());
    std::vector<View> all;
    for (TensorId id = 0; id < families_.size(); ++id) {
      // Climb to a family that is placed, and place those on the way back down.
      std::vector<TensorId> path{families_[id].head};
      while (!known[path.back()] && of(path.back()).parent) {
        path.push_back(families_[*of(path.back()).parent].head);
      }
      View view = known[path.back()].value_or(View{path.back()});
      for (path.pop_back(); !path.empty(); path.pop_back()) {
        known[path.back()] = view = within(view, of(path.back()));
      }
      all.push_back(view);
    }
    return all;
  }

 private:
  struct Family {
    TensorId head = 0;
    bool must_be_dense = false;
    /// Whether it is an input, or holds one.
    bool is_input = false;
    bool is_state = false;
    std::optional<TensorId> parent;
    /// Whether it is some channels of its parent, or else a contiguous part.
    bool is_strided = false;
    std::int64_t start = 0;
  };

  Family& of(TensorId id) { return families_[families_[id].head]; }

  /// The whole then lasts from run to run, so the rest of it must be small.
  bool may_hold_state(TensorId whole, TensorId part) {
    constexpr std::int64_t few_bytes = 256;
    const std::int64_t bytes = graph_[part].bytes();
    return of(part).is_state && !of(whole).is_input &&
           graph_[whole].bytes() - bytes <= std::max(bytes, few_bytes);
  }

  View within(View parent, const Family& family) const {
    if (!family.is_strided) {
      parent.origin += family.start;
      return parent;
    }
    parent.first_channel += family.start;
    if (parent.pixel_stride == 0) {
      parent.pixel_stride = graph_[*family.parent].shape.back();
    }
    return parent;
  }

  const Graph& graph_;
  std::vector<Family> families_;
};

bool has_unit_steps(const op::Slice& slice) {
  return std::equal(slice.shape.begin(), slice.shape.end(), slice.steps.begin(),
                    [](std::int64_t count, std::int64_t step) { return count == 1 || step == 1; });
}

Views views_around(const Graph& graph, bool aliases_parts, std::vector<bool> is_fused) {
  Families families(graph);
  Views views;
  const auto nest = [&](TensorId part, TensorId whole, const Shape& starts) {
    return aliases_parts && !is_fused[part] && !is_fused[whole] &&
           families.nest(part, whole, starts);
  };
  for (const Node& node : graph.nodes) {
    std::vector<bool>& is_in_place =
        views.is_in_place.emplace_back(node.inputs.size(), node.as<op::Reshape>() != nullptr);
    if (const auto* slice = node.as<op::Slice>()) {
      is_in_place[0] =
          has_unit_steps(*slice) && nest(node.outputs[0], node.inputs[0], slice->starts);
    } else if (const auto* concat = node.as<op::Concat>()) {
      Shape starts(graph[node.outputs[0]].shape.size(), 0);
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        is_in_place[index] = nest(node.inputs[index], node.outputs[0], starts);
        starts[concat->axis] += graph[node.inputs[index]].shape[concat->axis];
      }
    }
  }
  views.of_tensor = families.views();
  views.is_fused = std::move(is_fused);
  return views;
}

}  // namespace

Views assign_views(const Graph& graph, bool aliases_parts) {
  Views views = views_around(graph, aliases_parts, std::vector<bool>(graph.tensors.size()));
  if (aliases_parts) {
    if (std::vector<bool> is_fused = choose_fused_moves(graph, views); is_fused != views.is_fused) {
      return views_around(graph, true, std::move(is_fused));
    }
  }
  return views;
}

Extent natural_extent(const Shape& shape) {
  const std::size_t rank = shape.size();
  if (rank < 2) {
    return {1, 1, channels_of(shape)};
  }
  const std::int64_t height = element_count(shape, 0, rank - 2);
  return height == 1 && rank != 4 ? Extent{shape[rank - 2], 1, shape.back()}
                                  : Extent{height, shape[rank - 2], shape.back()};
}

std::optional<Extent> broadcast_extent(const Shape& input, const Shape& output) {
  Shape shape = input;
  shape.insert(shape.begin(), output.size() - input.size(), 1);
  if (shape.size() < 2) {
    return natural_extent(shape);
  }
  const std::size_t leading = shape.size() - 2;
  const std::int64_t height = element_count(shape, 0, leading);
  const std::int64_t full_height = element_count(output, 0, leading);
  if (height != 1 && height != full_height) {
    return std::nullopt;
  }
  return full_height == 1 ? natural_extent(shape) : Extent{height, shape[leading], shape.back()};
}

bool is_global_average(const Graph& graph, const Node& node) {
  const auto* reduce = node.as<op::Reduce>();
  const Tensor& input = graph[node.inputs[0]];
  return reduce != nullptr && reduce->reduction == Reduction::Mean && input.type == Type::Float32 &&
         input.shape.size() == 4 && input.shape[0] == 1 &&
         graph[node.outputs[0]].shape == Shape{1, 1, 1, input.shape[3]};
}

}  // namespace ingot::compiler
