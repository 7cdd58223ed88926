#include "compiler/quantise/integer_convolution.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Beyond this, a narrowed Int16 input would be coarser than an Int8 one.
constexpr int most_narrowing_bits = 8;

/// The least and the greatest that something can be.
struct Bounds {
  double low = 0;
  double high = 0;
};

/// A convolution's input: what one step is worth, and how many steps it can be from its zero point.
struct Levels {
  double scale = 1;
  Bounds steps;
  bool is_wide = false;

  /// As `coarser` leaves it.
  Levels narrowed(int bits) const {
    return {std::ldexp(scale, bits),
            {std::floor(std::ldexp(steps.low, -bits)), std::ceil(std::ldexp(steps.high, -bits))},
            is_wide};
  }
};

/// Bytes have room to spare, so they get a bound that holds for any zero point.
Levels levels_of(Rewriter& rewriter, const Quantised& image) {
  const Quantisation& meaning = image.meaning;
  if (meaning.type != Type::Int16) {
    return {meaning.scale, {-255, 255}};
  }
  const Producer source = rewriter.producer(image.bytes);
  const auto* conv = source.as<op::Int8Conv>();
  const std::int32_t low = conv == nullptr ? INT16_MIN : conv->output.min;
  const std::int32_t high = conv == nullptr ? INT16_MAX : conv->output.max;
  // Padding reads as the zero point.
  return {meaning.scale,
          {std::min<double>(low - meaning.zero_point, 0),
           std::max<double>(high - meaning.zero_point, 0)},
          true};
}

/// The weights of one filter are whole multiples of `step`; its bias is real.
struct Filter {
  Span<const float> weights;
  double bias = 0;
  double step = 1;

  std::int64_t whole(float weight) const { return std::llround(weight / step); }
  /// How far, in its own units, inputs can move the sum from the bias.
  Bounds swing(const Levels& input) const {
    Bounds total;
    for (const float weight : weights) {
      const double units = std::rint(weight / step);
      total.low += units * (units < 0 ? input.steps.high : input.steps.low);
      total.high += units * (units < 0 ? input.steps.low : input.steps.high);
    }
    return total;
  }
  double reach(const Levels& input) const {
    const Bounds total = swing(input);
    return std::max(-total.low, total.high);
  }
};

/// Of the steps that suit the weights, takes the one on which the bias lies best. That is the
/// model's own, even where its integers have a common divisor.
bool find_step(Filter& filter, const Levels& input, double output_scale) {
  const double input_scale = input.scale;
  const double largest = largest_magnitude(filter.weights);
  const auto depth = static_cast<double>(filter.weights.size());
  if (std::max(-input.steps.low, input.steps.high) * depth * largest * input_scale <
      1e-6 * output_scale) {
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
void fit_bias(Filter& filter, const Levels& input, Quantisation output, double most) {
  const double reach = filter.reach(input);
  const double saturating = 2.0 * (output.highest() - output.lowest() + 1) * output.scale +
                            reach * filter.step * input.scale;
  filter.bias = std::clamp(filter.bias, -saturating, saturating);
  // A bias that fits by itself keeps its weights exact, since narrowing a wide input makes room.
  if (input.is_wide ? std::abs(filter.bias) > most * filter.step * input.scale
                    : reach < most / 64) {
    filter.step = std::max(filter.step, std::abs(filter.bias) / input.scale / (most / 2));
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

/// False if the weights are no whole multiples of any step.
bool choose_steps(std::vector<Filter>& filters, const Levels& input,
                  const std::optional<Rounding>& rounding) {
  if (!rounding) {
    const auto is_whole = [](const Filter& filter) {
      return filter.bias == 0 &&
             std::all_of(filter.weights.begin(), filter.weights.end(), [](float weight) {
               return std::abs(weight) <= 255 && weight == std::rint(weight);
             });
    };
    return input.scale == 1 && std::all_of(filters.begin(), filters.end(), is_whole);
  }
  for (Filter& filter : filters) {
    if (!std::isfinite(filter.bias) || !find_step(filter, input, rounding->to.scale)) {
      return false;
    }
  }
  const auto most =
      static_cast<double>(largest_sum(requantisation_of(filters, input.scale, *rounding)));
  for (Filter& filter : filters) {
    fit_bias(filter, input, rounding->to, most);
  }
  return true;
}

/// The bytes that the convolution reads. Sets the window and the border to suit them.
std::optional<Quantised> find_image(Rewriter& rewriter, const Producer& node, op::Int8Conv& conv) {
  if (node.input().type() == Type::UInt8) {
    for (const float byte : node.as<op::Conv>()->border) {
      if (conv.window.is_padded() && byte != std::clamp(std::rint(byte), 0.0F, 255.0F)) {
        return std::nullopt;
      }
      conv.border.push_back(static_cast<std::int16_t>(quantised_value(byte, {1, INT8_MIN})));
    }
    conv.border.resize(std::max<std::size_t>(conv.border.size(), 1), INT8_MIN);
    return Quantised{node.input(), {1, INT8_MIN}};
  }
  std::optional<Quantised> image = quantised_form(rewriter, node.input());
  if (!image) {
    return std::nullopt;
  }
  conv.border = {static_cast<std::int16_t>(image->meaning.zero_point)};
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

double bias_units(const Filter& filter, double input_scale) {
  return std::rint(filter.bias / (filter.step * input_scale));
}

/// Whether no input can make a sum overflow. Partial sums may wrap, since they wrap back.
bool sums_fit(const std::vector<Filter>& filters, const Levels& input,
              const Requantisation& output) {
  const auto most = static_cast<double>(largest_sum(output));
  return std::all_of(filters.begin(), filters.end(), [&](const Filter& filter) {
    const double bias = bias_units(filter, input.scale);
    const Bounds swing = filter.swing(input);
    return most > 0 && bias + swing.low >= -most && bias + swing.high <= most;
  });
}

/// The fewest bits that the input must lose for every sum to fit, if it can lose that many.
std::optional<int> narrowing_needed(const std::vector<Filter>& filters, const Levels& input,
                                    const std::optional<Rounding>& rounding) {
  for (int bits = 0; bits <= (input.is_wide && rounding ? most_narrowing_bits : 0); ++bits) {
    const Levels narrowed = input.narrowed(bits);
    if (sums_fit(
            filters, narrowed,
            rounding ? requantisation_of(filters, narrowed.scale, *rounding) : Requantisation())) {
      return bits;
    }
  }
  return std::nullopt;
}

/// Each filter's bias in its own units, with the image's zero point.
std::vector<std::int32_t> integer_biases(const std::vector<Filter>& filters, Quantisation image) {
  std::vector<std::int32_t> biases;
  for (const Filter& filter : filters) {
    auto bias = static_cast<std::int64_t>(bias_units(filter, image.scale));
    for (const float weight : filter.weights) {
      bias -= filter.whole(weight) * image.zero_point;
    }
    biases.push_back(static_cast<std::int32_t>(bias));
  }
  return biases;
}

}  // namespace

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
  if (!image) {
    return {};
  }
  const Levels levels = levels_of(rewriter, *image);
  const std::optional<int> bits = choose_steps(filters, levels, rounding)
                                      ? narrowing_needed(filters, levels, rounding)
                                      : std::nullopt;
  const std::int64_t repeats = bits ? repeats_needed(filters) : 0;
  if (!bits || (repeats > 1 && conv.window.x.extent() != conv.window.x.size)) {
    return {};
  }
  Builder& builder = rewriter.builder();
  builder.set_name(node.node().name);
  if (*bits != 0) {
    image = coarser(*image, *bits);
    conv.border = {0};
  }
  if (rounding) {
    conv.output = requantisation_of(filters, image->meaning.scale, *rounding);
  }
  const std::vector<std::int32_t> biases = integer_biases(filters, image->meaning);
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
