#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/int16_nodes.hpp"
#include "compiler/quantise/integer_convolution.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/wide_sums.hpp"

namespace ingot::compiler {
namespace {

/// The farthest that a byte can be from its zero point.
constexpr std::int64_t byte_reach = 255;

/// Gives the binary node weights that are worth `a` and `b`, and returns what one unit is worth.
double weigh_terms(op::Int8Binary& binary, double a, double b) {
  // Weights of sums fit 16 bits, which is what most instruction sets multiply fastest.
  binary.weights = binary.function == BinaryFunction::Add
                       ? nearest_ratio(a, b, INT16_MAX, INT16_MAX)
                       : nearest_ratio(a, b, 1 << 19, 1 << 11);
  return (a + b) / (binary.weights[0] + binary.weights[1]);
}

class Selector {
 public:
  Selector(Rewriter& rewriter, const Producer& node, const Rounding& rounding)
      : rewriter_(rewriter), node_(node), rounding_(rounding) {}

  template <class Other>
  Value operator()(const Other& /*op*/) const {
    return {};
  }

  Value operator()(const op::Conv& /*conv*/) const {
    return integer_convolution(rewriter_, node_, rounding_);
  }

  Value operator()(const op::MatMul& /*product*/) const {
    return integer_matrix_product(rewriter_, node_, rounding_);
  }

  Value operator()(const op::Normalise& /*normalise*/) const {
    return integer_normalisation(rewriter_, node_, rounding_);
  }

  Value operator()(const op::Binary& real) const {
    const bool subtracts = real.function == BinaryFunction::Subtract;
    op::Int8Binary binary{subtracts ? BinaryFunction::Add : real.function};
    const auto a = input(0);
    const auto b = input(1);
    if (!a || !b ||
        (binary.function != BinaryFunction::Add && binary.function != BinaryFunction::Multiply &&
         binary.function != BinaryFunction::PRelu)) {
      return {};
    }
    binary.zero_points = {a->meaning.zero_point, b->meaning.zero_point};
    const double a_scale = a->meaning.scale;
    double unit = a_scale * b->meaning.scale;
    std::int64_t reach = byte_reach * byte_reach;
    if (binary.function == BinaryFunction::Add) {
      unit = weigh_terms(binary, a_scale, b->meaning.scale);
      reach = byte_reach * (binary.weights[0] + binary.weights[1]);
    } else if (binary.function == BinaryFunction::PRelu) {
      unit = weigh_terms(binary, a_scale, unit);
      reach =
          byte_reach * std::max<std::int64_t>(binary.weights[0], byte_reach * binary.weights[1]);
    }
    binary.weights[1] *= subtracts ? -1 : 1;
    return rounding_.redo_rounded(node_, binary, unit, reach, {a->bytes, b->bytes});
  }

  Value operator()(const op::Pool& pool) const {
    const auto x = input();
    return x && pool.pooling != Pooling::Maximum ? average(pool, x->bytes, x->meaning) : Value();
  }

  Value operator()(const op::Reduce& reduction) const {
    const auto x = input();
    if (!x || reduction.reduction != Reduction::Mean) {
      return {};
    }
    const auto [image, window] = as_pool(x->bytes, reduction);
    const Value means = average({window, Pooling::Average}, image, x->meaning);
    return means ? reshape(means, node_.output().shape()) : means;
  }

  Value operator()(const op::Resize& resize) const {
    const auto x = input();
    if (!x || resize.y.weights.empty()) {
      return {};
    }
    op::Int8Resize blend{resize, x->meaning.zero_point};
    const std::int64_t reach = byte_reach * make_whole(blend.resize.y, whole_weight) *
                               make_whole(blend.resize.x, whole_weight);
    return rounding_.redo_rounded(node_, blend, x->meaning.scale / (whole_weight * whole_weight),
                                  reach, {x->bytes});
  }

  Value operator()(const op::Softmax& softmax) const {
    const auto x = input();
    const bool is_clamped = rounding_.min > rounding_.to.zero_point || rounding_.max != INT8_MAX;
    if (!x || softmax.log || is_clamped || rounding_.to.scale < 0x1p-20F) {
      return {};
    }
    const Value exponent = rewriter_.builder().constant({1}, std::vector{-x->meaning.scale});
    const double ratio = 0x1p32 * double{unary(UnaryFunction::Exp, exponent).floats()[0]};
    const op::Int8Softmax integer{static_cast<std::uint32_t>(std::clamp(ratio, 1.0, 0x1p32 - 1)),
                                  rounding_.to};
    return redo(node_, integer, {x->bytes});
  }

 private:
  static constexpr double whole_weight = 2048;

  /// No value unless both that input and the result are bytes.
  std::optional<Quantised> input(std::size_t index = 0) const {
    if (rounding_.to.type != Type::Int8) {
      return std::nullopt;
    }
    const std::optional<Quantised> x = quantised_form(rewriter_, node_.input(index));
    return x && x->meaning.type == Type::Int8 ? x : std::nullopt;
  }

  Value average(const op::Pool& pool, Value image, Quantisation meaning) const {
    const std::int64_t reach = byte_reach * pool.window.y.size * pool.window.x.size;
    const bool counts_padding = pool.pooling == Pooling::PaddedAverage && pool.window.is_padded();
    if (pool.rounds_ties_outwards && meaning == rounding_.to && !counts_padding) {
      // The zero points cancel, and a factor just over 1 breaks the ties.
      const Rounding of_bytes{{1, 0}, rounding_.min, rounding_.max};
      return of_bytes.redo_rounded(node_, op::Int8Pool{pool, 0}, 1 + 0x1p-22, reach, {image});
    }
    return rounding_.redo_rounded(node_, op::Int8Pool{pool, meaning.zero_point}, meaning.scale,
                                  reach, {image});
  }

  Rewriter& rewriter_;
  Producer node_;
  Rounding rounding_;
};

Value select_rounded(Rewriter& rewriter, Value x, Quantisation to) {
  Rounding rounding{to};
  Producer source = rewriter.producer(x);
  for (; source.is(UnaryFunction::Clamp); source = rewriter.producer(source.input())) {
    rounding.clamp_first(source.as<op::Unary>()->alpha, source.as<op::Unary>()->beta);
  }
  if (!source) {
    return {};
  }
  Value result = std::visit(Selector(rewriter, source, rounding), source.node().op);
  result = result ? result : int16_line(rewriter, x, to);
  result = result ? result : int16_arithmetic(rewriter, source, rounding);
  return result ? result : int16_lookup(rewriter, x, to);
}

/// The sums of ConvInteger and MatMulInteger.
Value select_sums(Rewriter& rewriter, Value x) {
  const Producer source = sole_origin(rewriter, x);
  const Value sums =
      source.as<op::Conv>() == nullptr ? Value() : integer_convolution(rewriter, source, {});
  return sums ? reshape(sums, x.shape()) : sums;
}

/// Quantising a few planes can interleave them as it goes.
Value quantise_planes(Rewriter& rewriter, const Producer& transposition) {
  constexpr std::int64_t most_colours = 4;
  const Value planes = transposition.input();
  const Producer source = rewriter.sole_producer(planes);
  const auto* rounding = source.as<op::Quantise>();
  const bool interleaves = transposition.as<op::Transpose>()->perm == Axes{0, 2, 3, 1} &&
                           planes.size(0) == 1 && planes.size(1) <= most_colours;
  return interleaves && rounding != nullptr && !rounding->planar && rounding->to.type == Type::Int8
             ? redo(source, op::Quantise{rounding->to, true}, source.inputs())
             : Value();
}

}  // namespace

void select_integer_nodes(Graph& graph) {
  Rewriter::apply(graph, [](Rewriter& rewriter, const Producer& node) {
    if (const auto* rounding = node.as<op::Quantise>(); rounding != nullptr && !rounding->planar) {
      return select_rounded(rewriter, node.input(), rounding->to);
    }
    const auto* conversion = node.as<op::Convert>();
    const bool gives_sums =
        conversion != nullptr && conversion->type == Type::Int32 && !conversion->keeps_bits;
    return gives_sums ? select_sums(rewriter, node.input()) : Value();
  });
  Rewriter::apply(graph, [](Rewriter& rewriter, const Producer& node) {
    return node.as<op::Transpose>() != nullptr ? quantise_planes(rewriter, node) : Value();
  });
}

}  // namespace ingot::compiler
