#include "compiler/frame.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

constexpr double largest_byte = 255;

/// The integers in which the model takes an input, or to which it rounds it at once.
struct Levels {
  double lowest = 0;
  double highest = 0;
  /// 1 and 0 where the model gives them no other meaning.
  Quantisation meaning{1, 0};

  double real(double level) const { return (level - meaning.zero_point) * double{meaning.scale}; }
};

std::optional<Levels> levels_of(Type type) {
  if (detail::is_float(type) || type == Type::Bool || size_of(type) > 2) {
    return std::nullopt;
  }
  const double count = size_of(type) == 1 ? 256 : 65536;
  const double lowest = type == Type::Int8 || type == Type::Int16 ? -count / 2 : 0;
  return Levels{lowest, lowest + count - 1};
}

/// Whether the node's results are elements of its first input, but for their type.
bool passes_values_on(const Node& node) {
  return node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr ||
         node.as<op::Slice>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Pad>() != nullptr || node.as<op::Gather>() != nullptr ||
         node.as<op::Pool>() != nullptr || node.as<op::Resize>() != nullptr || is_sign_flip(node);
}

std::optional<Levels> find_levels(const Graph& graph, const Port& input) {
  const Type type = graph[input.tensor].type;
  std::optional<Levels> levels = levels_of(type);
  std::set<TensorId> reached{input.tensor};
  for (const Node& node : graph.nodes) {
    if (reached.count(node.inputs[0]) == 0) {
      continue;
    }
    if (const auto* rounding = node.as<op::Quantise>()) {
      levels = levels_of(rounding->to.type).value_or(Levels());
      levels->meaning = rounding->to;
      return levels;
    }
    if (const auto* reading = node.as<op::Dequantise>(); reading != nullptr && levels) {
      levels->meaning = {reading->from.scale, reading->from.zero_point + unsigned_offset(type)};
      return levels;
    }
    if (passes_values_on(node)) {
      reached.insert(node.outputs[0]);
    }
  }
  return levels;
}

float for_channel(const std::vector<float>& values, std::size_t channel, float otherwise) {
  return values.empty() ? otherwise : values[values.size() == 1 ? 0 : channel];
}

/// Why the real values of a frame plainly do not suit the levels; empty if they do. A range from
/// calibration may cut off some of the extremes, or have room to spare.
std::string misfit(const Frame& frame, const Levels& levels) {
  constexpr double least_share_inside = 0.75;
  constexpr double fewest_levels = 24;
  const double bottom = levels.real(levels.lowest);
  const double top = levels.real(levels.highest);
  for (std::size_t channel = 0;
       channel < std::max({frame.mean.size(), frame.scale.size(), std::size_t{1}}); ++channel) {
    const double mean = for_channel(frame.mean, channel, 0);
    const double scale = for_channel(frame.scale, channel, 1);
    const auto [low, high] = std::minmax({(0 - mean) * scale, (largest_byte - mean) * scale});
    const double inside = std::min(high, top) - std::max(low, bottom);
    const bool saturates = inside < least_share_inside * (high - low);
    if (saturates || inside < fewest_levels * double{levels.meaning.scale}) {
      return fmt::format("values from {:.4g} to {:.4g}, but it holds {:.4g} to {:.4g}, so {}", low,
                         high, bottom, top,
                         saturates ? "much of a picture would saturate"
                                   : "few of a picture's shades would be left");
    }
  }
  return {};
}

void check_lists(const Frame& frame, std::int64_t channels) {
  for (const auto& [flag, count] :
       {std::pair("--mean", frame.mean.size()), std::pair("--scale", frame.scale.size())}) {
    if (count > 1 && count != static_cast<std::size_t>(channels)) {
      refuse("{} has {} numbers, but the image has {} channels", flag, count, channels);
    }
  }
  if (frame.swap_rb && channels != 3) {
    refuse("--swap-rb needs an image of 3 channels, but it has {}", channels);
  }
}

/// (byte - mean) x scale.
Value real_pixels(Value bytes, const Frame& frame, Type type) {
  const auto list = [&](const std::vector<float>& values) {
    return bytes.builder().constant({static_cast<std::int64_t>(values.size())}, values);
  };
  Value image = convert(bytes, type == Type::Float64 ? type : Type::Float32);
  image = frame.swap_rb ? slice(image, 3, 2, 3, -1) : image;
  image = frame.mean.empty() ? image : image - list(frame.mean);
  return frame.scale.empty() ? image : image * list(frame.scale);
}

/// Byte 0 is the lowest level, and byte 255 the highest.
Value spanning_pixels(Value bytes, bool swaps_rb, const Levels& levels, Type type) {
  bytes = swaps_rb ? slice(bytes, 3, 2, 3, -1) : bytes;
  const double step = (levels.highest - levels.lowest) / largest_byte;
  if (detail::is_float(type)) {
    return convert(step == 1 ? dequantise(flip_sign(bytes), levels.meaning)
                             : convert(bytes, Type::Float32) * (step * levels.meaning.scale) +
                                   levels.real(levels.lowest),
                   type);
  }
  if (size_of(type) == 1) {
    return type == Type::Int8 ? flip_sign(bytes) : bytes;
  }
  return convert(convert(bytes, Type::Float32) * step + levels.lowest, type);
}

/// What the model sees of a frame of bytes.
Value decode_frame(Value bytes, const Frame& frame, Type type, const std::optional<Levels>& levels,
                   const std::string& name) {
  const bool is_real = detail::is_float(type);
  if (levels) {
    const std::string fault = misfit(frame, *levels);
    // Floats that the model rounds may well be meant to run from 0 to 255, as may plain wide
    // integers.
    const bool takes_bytes_as_real =
        fault.empty() && (is_real || (size_of(type) > 1 && levels->meaning == Levels().meaning));
    if (frame.mean.empty() && frame.scale.empty() && !takes_bytes_as_real) {
      return spanning_pixels(bytes, frame.swap_rb, *levels, type);
    }
    if (!fault.empty()) {
      refuse(
          "--mean and --scale give input {} {}\n  try: the model's own mean and scale; or neither, "
          "so that bytes span its range",
          quote(name), fault);
    }
  }
  Value image = real_pixels(bytes, frame, type);
  if (is_real) {
    return convert(image, type);
  }
  if (!levels) {
    return convert(unary(UnaryFunction::Round, image), type);
  }
  image = unary(UnaryFunction::Round, image / levels->meaning.scale) + levels->meaning.zero_point;
  return convert(unary(UnaryFunction::Clamp, image, static_cast<float>(levels->lowest),
                       static_cast<float>(levels->highest)),
                 type);
}

}  // namespace

void feed_frame(Graph& graph, Port& input, const Frame& frame) {
  const Tensor model_input = graph[input.tensor];
  const std::optional<Levels> levels = find_levels(graph, input);
  const bool is_planar = model_input.shape[1] <= most_image_channels;
  graph.tensors.push_back(
      {Type::UInt8, is_planar ? permuted(model_input.shape, {0, 2, 3, 1}) : model_input.shape});
  check_lists(frame, graph.tensors.back().shape[3]);
  const TensorId replaced = std::exchange(input.tensor, graph.tensors.size() - 1);
  input.quantisation = {};
  input.is_frame = true;
  input.swaps_rb = frame.swap_rb;

  std::deque<Node> model = std::exchange(graph.nodes, {});
  Builder builder(graph);
  builder.set_name(input.name);
  const Value image =
      decode_frame(builder.value(input.tensor), frame, model_input.type, levels, input.name);
  const TensorId decoded = (is_planar ? transpose(image, {0, 3, 1, 2}) : image).id();
  for (Node& node : model) {
    std::replace(node.inputs.begin(), node.inputs.end(), replaced, decoded);
    graph.nodes.push_back(std::move(node));
  }
  for (Port& output : graph.outputs) {
    output.tensor = output.tensor == replaced ? decoded : output.tensor;
  }
}

}  // namespace ingot::compiler
