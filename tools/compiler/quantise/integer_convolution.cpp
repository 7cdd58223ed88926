#include "compiler/quantise/integer_convolution.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// The weights of one filter are whole multiples of `step`; its bias is real.
struct Filter {
  Span<const float> weights;
  double bias = 0;
  double step = 1;

  std::int64_t whole(float weight) const { return std::llround(weight / step); }
  /// How far, in its own units, inputs can move the sum from the bias.
  double reach() const {
    double total = 0;
    for (const float weight : weights) {
      total += 255 * std::abs(std::rint(weight / step));
    }
    return total;
  }
};

/// Of the steps that suit the weights, takes the one on which the bias lies best. That is the
/// model's own, even where its integers have a common divisor.
bool find_step(Filter& filter, double input_scale, double output_scale) {
  const double largest = largest_magnitude(filter.weights);
  const auto depth = static_cast<double>(filter.weights.size());
  if (255 * depth * largest * input_scale < 1e-6 * output_scale) {
    // Such weights, which may be denormal, round to zero, and the bias alone is left.
    filter.step = 0x1p-14 * output_scale / input_scale;
    return true;
  }
  const std::optional<int> fewest = count_steps(filter.weights);
  if (!fewest) {
    return false;
  }
  const bool reaches_up =
      std::find(filter.weights.begin(), filter.weights.end(), largest) != filter.weights.end();
  double least_error = INFINITY;
  for (int steps = *fewest; steps <= std::max(*fewest, reaches_up ? 127 : 128); steps += *fewest) {
    const double error = std::abs(std::remainder(filter.bias, largest / steps * input_scale));
    if (error <= least_error) {
      least_error = error;
      filter.step = largest / steps;
    }
  }
  return std::isfinite(least_error);
}

/// A bias that dwarfs its weights may not fit a sum. Beyond where the output saturates it is cut;
/// short of that, the weights matter so little that a coarser step does no harm.
void fit_bias(Filter& filter, double input_scale, double output_scale, double most) {
  const double saturating = 512 * output_scale + filter.reach() * filter.step * input_scale;
  filter.bias = std::clamp(filter.bias, -saturating, saturating);
  if (filter.reach() < most / 64) {
    filter.step = std::max(filter.step, std::abs(filter.bias) / input_scale / (most / 2));
  }
}

Requantisation requantisation_of(const std::vector<Filter>& filters, double input_scale,
                                 const Rounding& rounding) {
  std::vector<double> units;
  units.reserve(filters.size());
  for (const Filter& filter : filters) {
    units.push_back(filter.step * input_scale);
  }
  return rounding.of_units(units);
}

std::optional<Requantisation> choose_steps(std::vector<Filter>& filters, double input_scale,
                                           const std::optional<Rounding>& rounding) {
  if (!rounding) {
    const auto is_whole = [](const Filter& filter) {
      return filter.bias == 0 &&
             std::all_of(filter.weights.begin(), filter.weights.end(), [](float weight) {
               return std::abs(weight) <= 255 && weight == std::rint(weight);
             });
    };
    return input_scale == 1 && std::all_of(filters.begin(), filters.end(), is_whole)
               ? std::optional(Requantisation())
               : std::nullopt;
  }
  for (Filter& filter : filters) {
    if (!std::isfinite(filter.bias) || !find_step(filter, input_scale, rounding->to.scale)) {
      return std::nullopt;
    }
  }
  const auto most =
      static_cast<double>(largest_sum(requantisation_of(filters, input_scale, *rounding)));
  for (Filter& filter : filters) {
    fit_bias(filter, input_scale, rounding->to.scale, most);
  }
  return requantisation_of(filters, input_scale, *rounding);
}

/// The bytes that the convolution reads. Sets the window and the border to suit them.
std::optional<Quantised> find_image(Rewriter& rewriter, const Producer& node, op::Int8Conv& conv) {
  if (node.input().type() == Type::UInt8) {
    for (const float byte : node.as<op::Conv>()->border) {
      if (conv.window.is_padded() && byte != std::clamp(std::rint(byte), 0.0F, 255.0F)) {
        return std::nullopt;
      }
      conv.border.push_back(static_cast<std::int8_t>(quantised_value(byte, {1, INT8_MIN})));
    }
    conv.border.resize(std::max<std::size_t>(conv.border.size(), 1), INT8_MIN);
    return Quantised{node.input(), {1, INT8_MIN}};
  }
  std::optional<Quantised> image = quantised_form(rewriter, node.input());
  if (!image) {
    return std::nullopt;
  }
  conv.border = {static_cast<std::int8_t>(image->meaning.zero_point)};
  if (node.as<op::Conv>()->planar) {
    image->bytes = transpose(image->bytes, {0, 2, 3, 1});
  } else if (const Value inner =
                 absorb_padding(rewriter, image->bytes, conv.border[0], conv.window)) {
    image->bytes = inner;
  }
  const Producer source = rewriter.producer(image->bytes);
  if (const auto* lookup = source.as<op::Lookup>(); lookup != nullptr && conv.groups == 1 &&
                                                    source.input().type() == Type::UInt8 &&
                                                    is_sign_flip(*lookup)) {
    image->bytes = source.input();
  }
  return image;
}

/// Weights less their zero point may not fit Int8. Then each pixel is repeated along its row, and
/// each weight is shared out among the repeats, which is exact and needs no other kernel.
Value repeat_pixels(Value image, std::int64_t repeats, WindowAxis& across) {
  const Shape& shape = image.shape();
  if (shape.size() != 4) {
    image = reshape(image, {1, image.count() / shape.back(), 1, shape.back()});
  }
  op::Resize copies;
  for (std::int64_t y = 0; y < image.size(1); ++y) {
    copies.y.sources.push_back(y);
  }
  for (std::int64_t x = 0; x < image.size(2) * repeats; ++x) {
    copies.x.sources.push_back(x / repeats);
  }
  across = {across.size * repeats, across.stride * repeats, 1, across.before * repeats,
            across.after * repeats};
  return image.builder().add(copies, {image});
}

std::int64_t repeats_needed(const std::vector<Filter>& filters) {
  std::int64_t repeats = 1;
  for (const Filter& filter : filters) {
    for (const float weight : filter.weights) {
      const std::int64_t whole = filter.whole(weight);
      repeats = std::max(repeats, whole < 0 ? (127 - whole) / 128 : (126 + whole) / 127);
    }
  }
  return repeats;
}

/// [filters, y, x, repeats, channels].
std::vector<std::int8_t> shared_out(const std::vector<Filter>& filters, std::int64_t channels,
                                    std::int64_t repeats) {
  std::vector<std::int8_t> shares;
  for (const Filter& filter : filters) {
    for (const float* tap = filter.weights.begin(); tap != filter.weights.end(); tap += channels) {
      shares.resize(shares.size() + repeats * channels);
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        std::int64_t rest = filter.whole(tap[channel]);
        for (std::int64_t repeat = repeats; repeat > 0; --repeat) {
          const auto share =
              static_cast<std::int8_t>(std::clamp<std::int64_t>(rest, INT8_MIN, INT8_MAX));
          shares.end()[channel - repeat * channels] = share;
          rest -= share;
        }
      }
    }
  }
  return shares;
}

/// Each filter's bias in its own units, with the image's zero point. Empty if a sum could overflow.
std::vector<std::int32_t> integer_biases(const std::vector<Filter>& filters, Quantisation image,
                                         const Requantisation& output) {
  const auto most = static_cast<double>(largest_sum(output));
  std::vector<std::int32_t> biases;
  for (const Filter& filter : filters) {
    const double units = std::rint(filter.bias / (filter.step * image.scale));
    if (!(std::abs(units) + filter.reach() <= most)) {
      return {};
    }
    auto bias = static_cast<std::int64_t>(units);
    for (const float weight : filter.weights) {
      bias -= filter.whole(weight) * image.zero_point;
    }
    biases.push_back(static_cast<std::int32_t>(bias));
  }
  return biases;
}

}  // namespace

void Rounding::clamp_first(float low, float high) {
  const std::int32_t new_max = std::clamp(quantised_value(high, to), min, max);
  min = std::min(std::clamp(quantised_value(low, to), min, max), new_max);
  max = new_max;
}

Requantisation Rounding::of_units(std::vector<double> units) const {
  for (double& unit : units) {
    unit /= to.scale;
  }
  return {units, to.zero_point, min, max, to.type};
}

Value integer_convolution(Rewriter& rewriter, const Producer& node,
                          std::optional<Rounding> rounding) {
  const op::Conv& original = *node.as<op::Conv>();
  const bool clamps = rounding && original.activation.kind == ActivationKind::Clamp;
  if (clamps) {
    rounding->clamp_first(original.activation.min, original.activation.max);
  }
  if (node.inputs().size() != 3 || (!clamps && original.activation.kind != ActivationKind::None)) {
    return {};
  }
  op::Int8Conv conv{original.window, original.groups};
  std::optional<Quantised> image = find_image(rewriter, node, conv);
  const Span<const float> weights = view_as<float>(*node.input(1).tensor().data);
  const std::size_t depth = weights.size() / node.input(2).count();
  std::vector<Filter> filters;
  for (const float bias : node.input(2).floats()) {
    filters.push_back({{weights.data() + filters.size() * depth, depth}, bias});
  }
  const auto output = image ? choose_steps(filters, image->meaning.scale, rounding) : std::nullopt;
  if (!output) {
    return {};
  }
  conv.output = *output;
  const std::vector<std::int32_t> biases = integer_biases(filters, image->meaning, conv.output);
  const std::int64_t repeats = repeats_needed(filters);
  if (biases.empty() || (repeats > 1 && conv.window.x.extent() != conv.window.x.size)) {
    return {};
  }
  Builder& builder = rewriter.builder();
  builder.set_name(node.node().name);
  Value bytes = image->bytes;
  if (repeats > 1) {
    bytes = repeat_pixels(bytes.type() == Type::UInt8 ? flip_sign(bytes) : bytes, repeats,
                          conv.window.x);
  }
  Shape shape = node.input(1).shape();
  shape[2] *= repeats;
  const Value result =
      builder.add(conv, {bytes, builder.constant(shape, shared_out(filters, shape[3], repeats)),
                         builder.constant({shape[0]}, biases)});
  return reshape(result, node.output().shape());
}

}  // namespace ingot::compiler
