#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/limits.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/int16_nodes.hpp"

namespace ingot::compiler {
namespace {

/// A constant in 16 bits, or in 8 where those hold it as well. None if it would be further off than
/// the tolerance.
std::optional<Quantised> rounded_constant(Rewriter& rewriter, Value x, double tolerance) {
  const std::vector<float> values = x.floats();
  const auto is_within = [&](const Quantised& form, double error) {
    const std::vector<float> held = dequantise(form.bytes, form.meaning).floats();
    return std::equal(held.begin(), held.end(), values.begin(),
                      [&](float a, float b) { return std::abs(a - b) <= error; });
  };
  const Quantisation meaning{largest_magnitude(values) / INT16_MAX, 0, Type::Int16};
  if (const std::optional<Quantised> bytes = quantised_form(rewriter, x);
      bytes && is_within(*bytes, std::min<double>(meaning.scale / 2, tolerance))) {
    return bytes;
  }
  if (!std::isnormal(meaning.scale)) {
    return std::nullopt;
  }
  const Quantised words{quantise(x, meaning), meaning};
  return is_within(words, tolerance) ? std::optional(words) : std::nullopt;
}

/// Each slope in parts of `one`. Between bytes, a neighbour of the nearest often gives just what
/// the real slope does for every input, and a deep model magnifies each result that differs.
Value whole_slopes(Value slopes, std::int32_t one, Quantisation from, Quantisation to) {
  const Quantisation meaning{1 / static_cast<float>(one), 0, Type::Int16};
  if (from.type != Type::Int8 || to.type != Type::Int8) {
    return quantise(slopes, meaning);
  }
  const double factor = double{from.scale} / one / to.scale;
  const auto misses = [&](float slope, std::int32_t whole) {
    double weight = 0;
    for (std::int32_t x = from.lowest() - from.zero_point; x < 0; ++x) {
      const double got = std::floor(x * whole * factor + 0.5) + to.zero_point;
      const std::int32_t wanted = quantised_value(static_cast<float>(x) * from.scale * slope, to);
      // Small inputs are the commonest.
      weight += std::clamp<double>(got, INT8_MIN, INT8_MAX) == wanted ? 0 : 1.0 / (x * x);
    }
    return weight;
  };
  std::vector<std::int16_t> wholes;
  for (const float slope : slopes.floats()) {
    const std::int32_t nearest = quantised_value(slope, meaning);
    std::int32_t best = nearest;
    for (const std::int32_t other : {nearest - 1, nearest + 1}) {
      if (std::abs(other) <= INT16_MAX && misses(slope, other) < misses(slope, best)) {
        best = other;
      }
    }
    wholes.push_back(static_cast<std::int16_t>(best));
  }
  return slopes.builder().constant(slopes.shape(), wholes);
}

class Int16Selector {
 public:
  Int16Selector(Rewriter& rewriter, const Producer& node, const Rounding& rounding)
      : rewriter_(rewriter), node_(node), rounding_(rounding) {}

  template <class Other>
  Value operator()(const Other& /*op*/) const {
    return {};
  }

  Value operator()(const op::Unary& unary) const {
    if (const std::optional<Magnitude> pattern = as_magnitude(rewriter_, node_)) {
      return magnitude(*pattern);
    }
    const Value x = node_.input();
    if (unary.function == UnaryFunction::HardSwish) {
      return hard_swish(x, scalar_like(x, 1));
    }
    return unary.function == UnaryFunction::LeakyRelu ? leaky(x, scalar_like(x, unary.alpha))
                                                      : Value();
  }

  Value operator()(const op::Binary& binary) const {
    if (const std::optional<GatedSwish> swish = as_gated_swish(rewriter_, node_)) {
      return hard_swish(swish->x, swish->gains);
    }
    const Value a = node_.input(0);
    const Value b = node_.input(1);
    switch (binary.function) {
      case BinaryFunction::Add:
      case BinaryFunction::Subtract:
      case BinaryFunction::Minimum:
      case BinaryFunction::Maximum:
        return weighed(binary.function, operand(a), operand(b));
      case BinaryFunction::Multiply:
        return product(operand(a), operand(b));
      case BinaryFunction::Divide:
        return b.is_constant() ? product(operand(a), operand(scalar_like(b, 1) / b)) : Value();
      case BinaryFunction::PRelu:
        return leaky(a, b);
      default:
        return {};
    }
  }

  Value operator()(const op::Pool& pool) const {
    const auto x = operand(node_.input());
    return x && pool.pooling != Pooling::Maximum ? pooled(pool, *x, true) : Value();
  }

  Value operator()(const op::Reduce& reduction) const {
    const auto x = operand(node_.input());
    const bool averages = reduction.reduction == Reduction::Mean;
    if (!x || (!averages && reduction.reduction != Reduction::Sum) ||
        x->bytes.count() > limits::window) {
      return {};
    }
    const auto [image, window] = as_pool(x->bytes, reduction);
    const Value sums = pooled({window, Pooling::PaddedAverage}, {image, x->meaning}, averages);
    return sums ? reshape(sums, node_.output().shape()) : sums;
  }

  Value operator()(const op::Resize& resize) const {
    constexpr double whole = 0x1p14;
    const auto x = operand(node_.input());
    if (!x || resize.y.weights.empty()) {
      return {};
    }
    op::Int16Resize blend{resize, x->meaning.zero_point};
    const std::int64_t along = reach_of(x->meaning) * make_whole(blend.resize.x, whole);
    const std::int64_t down = make_whole(blend.resize.y, whole);
    return along > INT32_MAX || down > INT16_MAX
               ? Value()
               : rounding_.redo_rounded(node_, blend, x->meaning.scale * 0x1p16 / (whole * whole),
                                        (along * down >> 16) + resize.y.taps, {x->bytes});
  }

  Value operator()(const op::Softmax& softmax) const {
    const auto x = operand(node_.input());
    if (!x || softmax.log || rounding_.to.scale < 0x1p-22F) {
      return {};
    }
    // An input that is further than this below the largest has no weight in 30 bits.
    constexpr double weightless = 21;
    const double step = x->meaning.scale;
    const auto distances = static_cast<std::int64_t>(std::min<double>(
                               x->meaning.highest() - x->meaning.lowest(), weightless / step)) +
                           1;
    op::Int16Softmax integer;
    while (std::int64_t{2} << (2 * integer.fine_bits) < distances) {
      ++integer.fine_bits;
    }
    const std::int64_t span = std::int64_t{1} << integer.fine_bits;
    integer.fine = exponentials(step, span);
    integer.coarse = exponentials(step * static_cast<double>(span), (distances + span - 1) / span);
    integer.output = rounding_.of_units({1});
    return redo(node_, integer, {x->bytes});
  }

 private:
  using Operand = std::optional<Quantised>;

  /// How far off a constant may be: a product magnifies that by its other operand.
  double tolerance() const {
    double gain = 1;
    for (const Value x : node_.inputs()) {
      const auto* reading = rewriter_.producer(x).as<op::Dequantise>();
      if (reading != nullptr &&
          (node_.is(BinaryFunction::Multiply) || node_.is(BinaryFunction::Divide))) {
        gain = reading->from.scale * static_cast<double>(reach_of(reading->from));
      }
    }
    return rounding_.to.scale * (rounding_.to.type == Type::Int8 ? 0.5 : 32) / gain;
  }

  Operand operand(Value x, double most_error) const {
    return x.is_constant() && x.type() == Type::Float32 ? rounded_constant(rewriter_, x, most_error)
                                                        : quantised_form(rewriter_, x);
  }
  Operand operand(Value x) const { return operand(x, tolerance()); }

  Value weighed(BinaryFunction function, const Operand& a, const Operand& b) const {
    if (!a || !b) {
      return {};
    }
    // Each term has half the room. Finer weights than these would change no step of 16 bits.
    const auto most = [](const Quantised& x) {
      return static_cast<std::int32_t>(
          std::min<std::int64_t>(INT32_MAX / 2 / reach_of(x.meaning), 1 << 17));
    };
    const double a_scale = a->meaning.scale;
    const double b_scale = b->meaning.scale;
    const auto [a_weight, b_weight] = nearest_ratio(a_scale, b_scale, most(*a), most(*b));
    const bool subtracts = function == BinaryFunction::Subtract;
    const op::Int16Binary binary{subtracts ? BinaryFunction::Add : function,
                                 {a->meaning.zero_point, b->meaning.zero_point},
                                 {a_weight, subtracts ? -b_weight : b_weight}};
    const std::int64_t reach = reach_of(a->meaning) * a_weight + reach_of(b->meaning) * b_weight;
    // The two terms' whole ranges together are then worth just what they should be.
    const double worth = static_cast<double>(reach_of(a->meaning)) * a_scale +
                         static_cast<double>(reach_of(b->meaning)) * b_scale;
    return rounding_.redo_rounded(node_, binary, worth / static_cast<double>(reach), reach,
                                  {a->bytes, b->bytes});
  }

  Value product(const Operand& a, Operand b) const {
    if (!a || !b) {
      return {};
    }
    if (reach_of(a->meaning) * reach_of(b->meaning) > INT32_MAX) {
      b = coarser(*b, 1);
    }
    const op::Int16Binary binary{BinaryFunction::Multiply,
                                 {a->meaning.zero_point, b->meaning.zero_point}};
    return rounding_.redo_rounded(node_, binary, double{a->meaning.scale} * b->meaning.scale,
                                  reach_of(a->meaning) * reach_of(b->meaning),
                                  {a->bytes, b->bytes});
  }

  /// The slopes take a scale at which 1 is a whole number.
  Value leaky(Value input, Value slopes) const {
    const Operand x = operand(input);
    const Operand given = x ? operand(slopes, INFINITY) : std::nullopt;
    if (!given) {
      return {};
    }
    const double steepest =
        slopes.is_constant() ? largest_magnitude(slopes.floats())
                             : given->meaning.scale * static_cast<double>(reach_of(given->meaning));
    const auto one = static_cast<std::int32_t>(INT16_MAX / std::max(steepest, 1.0));
    if (one == 0) {
      return {};
    }
    const Quantisation meaning{1 / static_cast<float>(one), 0, Type::Int16};
    const Value whole = slopes.is_constant() ? whole_slopes(slopes, one, x->meaning, rounding_.to)
                                             : rescaled(*given, 1, 0, {meaning});
    const op::Int16Binary binary{BinaryFunction::PRelu, {x->meaning.zero_point, 0}, {one, 0}};
    return whole
               ? rounding_.redo_rounded(node_, binary, double{x->meaning.scale} / one,
                                        reach_of(x->meaning) * reach_of(meaning), {x->bytes, whole})
               : whole;
  }

  Value hard_swish(Value input, Value gains) const {
    constexpr std::int64_t open_gate = INT16_MAX;
    const Operand x = operand(input);
    if (!x) {
      return {};
    }
    std::vector<std::int32_t> slopes;
    for (const double gain : gains.doubles()) {
      // At the greatest slope, the gate is already open or shut one step from zero.
      slopes.push_back(static_cast<std::int32_t>(std::min<double>(
          std::rint(gain * x->meaning.scale / 6 * open_gate * 0x1p17), INT32_MAX)));
    }
    return rounding_.redo_rounded(node_, op::Int16HardSwish{x->meaning.zero_point},
                                  double{x->meaning.scale} / open_gate,
                                  reach_of(x->meaning) * open_gate,
                                  {x->bytes, rewriter_.builder().constant(gains.shape(), slopes)});
  }

  Value magnitude(const Magnitude& pattern) const {
    const Operand a = operand(pattern.sides[0]);
    const Operand b = operand(pattern.sides[1]);
    if (!a || !b) {
      return {};
    }
    const auto range = [](const Quantised& x) {
      return x.meaning.scale * static_cast<double>(reach_of(x.meaning));
    };
    // No term's root passes 2^30 units, and the side with the wider range has an exact weight.
    const double constant = pattern.constant;
    const double largest = std::max({range(*a), range(*b), std::sqrt(constant)});
    const double exact = (range(*a) >= range(*b) ? a : b)->meaning.scale;
    const double parts = std::floor(exact * 0x1p30 / largest);
    if (parts < 1) {
      return {};
    }
    const double unit = exact / parts;
    const auto weight = [&](const Quantised& x) {
      return static_cast<std::int32_t>(std::rint(x.meaning.scale / unit));
    };
    const op::Int16Magnitude integer{{a->meaning.zero_point, b->meaning.zero_point},
                                     {weight(*a), weight(*b)},
                                     static_cast<std::uint64_t>(constant / unit / unit)};
    return rounding_.redo_rounded(node_, integer, unit, INT32_MAX, {a->bytes, b->bytes});
  }

  Value pooled(op::Pool pool, Quantised x, bool averages) const {
    constexpr std::int64_t least_reach = 128;
    const std::int64_t taps = pool.window.y.size * pool.window.x.size;
    std::int64_t reach = reach_of(x.meaning);
    int dropped = 0;
    for (; reach > INT32_MAX / taps; ++dropped) {
      reach = (reach + 1) / 2;
      if (reach < least_reach) {
        return {};
      }
    }
    x = dropped == 0 ? x : coarser(x, dropped);
    pool.pooling = pool.window.is_padded() ? pool.pooling : Pooling::PaddedAverage;
    const bool divides_now = averages && pool.pooling == Pooling::PaddedAverage;
    return rounding_.redo_rounded(node_, op::Int16Pool{pool, x.meaning.zero_point},
                                  x.meaning.scale / static_cast<double>(divides_now ? taps : 1),
                                  reach * taps, {x.bytes});
  }

  /// e to the power of minus each multiple of `step`, in 31 bits.
  std::vector<std::uint32_t> exponentials(double step, std::int64_t count) const {
    std::vector<float> exponents;
    for (std::int64_t index = 0; index < count; ++index) {
      exponents.push_back(static_cast<float>(-step * static_cast<double>(index)));
    }
    std::vector<std::uint32_t> whole;
    for (const float power :
         unary(UnaryFunction::Exp, rewriter_.builder().constant({count}, exponents)).floats()) {
      whole.push_back(static_cast<std::uint32_t>(std::llround(power * 0x1p31)));
    }
    return whole;
  }

  Rewriter& rewriter_;
  Producer node_;
  Rounding rounding_;
};

}  // namespace

Value int16_arithmetic(Rewriter& rewriter, const Producer& node, const Rounding& rounding) {
  return std::visit(Int16Selector(rewriter, node, rounding), node.node().op);
}

}  // namespace ingot::compiler
