#pragma once

// The primitives that every operator of a model is expressed in. Tensors are dense and row-major,
// with fixed shapes; axes are not negative. Arithmetic is on Float32, on Float64 but for Conv,
// Resize and Recurrent, or, where said, on integers. Only `use_float16`, the last pass, makes
// nodes that compute in Float16.

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "compiler/graph/array.hpp"
#include "ingot/detail/format/vocabulary.hpp"
#include "ingot/detail/format/window.hpp"

namespace ingot::compiler {

using detail::schema::ActivationKind;
using detail::schema::BinaryFunction;
using detail::schema::Cell;
using detail::schema::Pooling;
using detail::schema::Reduction;
using detail::schema::UnaryFunction;

/// One axis of a sliding window. Padding is not negative.
struct WindowAxis {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t extent() const { return (size - 1) * dilation + 1; }
  std::int64_t outputs(std::int64_t inputs) const {
    return (inputs + before + after - extent()) / stride + 1;
  }
  bool is_identity() const { return size == 1 && stride == 1 && before == 0 && after == 0; }
  bool operator==(const WindowAxis& other) const {
    return size == other.size && stride == other.stride && dilation == other.dilation &&
           before == other.before && after == other.after;
  }
};

struct Window {
  WindowAxis y;
  WindowAxis x;

  bool is_pointwise() const { return y.is_identity() && x.is_identity(); }
  bool is_padded() const { return y.before + y.after + x.before + x.after != 0; }
  /// Whether it is all of an image that is alone in its batch.
  bool covers(const Shape& image) const {
    return image[0] == 1 && !is_padded() && y.size == image[1] && x.size == image[2];
  }
  bool operator==(const Window& other) const { return y == other.y && x == other.x; }
};

/// The schema's form of a window.
inline detail::schema::Window stored(const Window& window) {
  const auto axis = [](const WindowAxis& from) {
    return detail::schema::Axis(from.size, from.stride, from.dilation, from.before);
  };
  return {axis(window.y), axis(window.x)};
}

struct Activation {
  ActivationKind kind = ActivationKind::None;
  float min = 0;
  float max = 0;
  /// For PRelu, one per filter.
  std::vector<float> slopes;
};

/// Output position i is the sum over t of weights[i x taps + t] x input[sources[i x taps + t]].
/// Without weights there is one tap, which is copied.
struct Sampling {
  std::int64_t taps = 1;
  std::vector<std::uint32_t> sources;
  std::vector<float> weights;

  std::int64_t outputs() const { return static_cast<std::int64_t>(sources.size()) / taps; }
};

/// An integer q stands for (q - zero_point) x scale. A scale of 0 means no such meaning.
struct Quantisation {
  float scale = 0;
  std::int32_t zero_point = 0;
  /// Int8 or Int16.
  Type type = Type::Int8;

  std::int32_t lowest() const { return type == Type::Int8 ? INT8_MIN : INT16_MIN; }
  std::int32_t highest() const { return type == Type::Int8 ? INT8_MAX : INT16_MAX; }
  bool operator==(const Quantisation& other) const {
    return scale == other.scale && zero_point == other.zero_point && type == other.type;
  }
};

/// How an integer sum is stored: times its factor, rounded, plus the zero point, and clamped.
struct Requantisation {
  /// One, or one per filter. None is negative.
  std::vector<double> factors;
  std::int32_t zero_point = 0;
  std::int32_t min = INT8_MIN;
  std::int32_t max = INT8_MAX;
  /// Int8 or Int16.
  Type type = Type::Int8;
};

namespace op {

// Movement, of any type.

struct Reshape {
  Shape shape;
};
/// Output axis i is input axis perm[i].
struct Transpose {
  Axes perm;
};
/// Per axis, shape[i] elements from starts[i] on, steps[i] apart. Steps may be negative.
struct Slice {
  Shape starts;
  Shape steps;
  Shape shape;
};
struct Concat {
  int axis = 0;
};
/// Inputs: data, and one element to fill with. Amounts are not negative.
struct Pad {
  Shape before;
  Shape after;
};
/// Broadcasts to a shape of the same or a higher rank.
struct Expand {
  Shape shape;
};
/// Inputs: data and integer indices, which count from the end where negative and are checked when
/// the plan runs. As ONNX's Gather; or with `elements`, indices have the data's shape but for the
/// axis, as in GatherElements.
struct Gather {
  int axis = 0;
  bool elements = false;
};
/// The reverse of Gather. Inputs: data, indices, and updates of the shape that Gather would give.
/// With `combine`, updates are merged in by `function`.
struct Scatter {
  int axis = 0;
  bool elements = false;
  bool combine = false;
  BinaryFunction function = BinaryFunction::Add;
};

// Element by element, with NumPy's broadcasting. vocabulary.fbs says which types each takes.

struct Convert {
  Type type = Type::Float32;
  /// Reads the same bits as that type, which has the same size.
  bool keeps_bits = false;
  /// Between Float32 and Float16, where a value that overflows fails the run.
  bool is_checked = false;
};
struct Unary {
  UnaryFunction function = UnaryFunction::Identity;
  float alpha = 0;
  float beta = 0;
};
/// Both inputs have one type.
struct Binary {
  BinaryFunction function = BinaryFunction::Add;
};
/// Inputs: a Bool condition, then, otherwise.
struct Select {};

// Along axes. Reduce, Cumulate and TopK take integers and Bool too.

/// Axes [first, last) become 1. The Arg reductions take a single axis.
struct Reduce {
  Reduction reduction = Reduction::Sum;
  int first = 0;
  int last = 0;
};
/// The inclusive running Sum, Product, Minimum or Maximum.
struct Cumulate {
  Reduction reduction = Reduction::Sum;
  int axis = 0;
};
/// Along the last axis.
struct Softmax {
  bool log = false;
};
/// Along the last axis: x / sqrt(mean(x^2) + epsilon), after subtracting the mean if `centre`.
/// Optional inputs: a scale, then a bias, each of shape [last axis].
struct Normalise {
  float epsilon = 0;
  bool centre = true;
};
/// Along the last axis. Outputs: values, best first, and Int64 indices.
struct TopK {
  std::int64_t k = 1;
  bool largest = true;
};

// Images, as [batch, height, width, channels].

/// Inputs: image, constant weights [filters, y, x, channels / groups], constant bias [filters].
/// With a pointwise window the image may have any rank. Importers set only `window` and `groups`.
struct Conv {
  Window window;
  std::int64_t groups = 1;
  /// Applied after the optional fourth input, a residual of the output's shape, is added.
  Activation activation;
  /// The image is [1, channels, height, width]; the output is channels last all the same.
  bool planar = false;
  /// What padding reads as, per channel; zero if empty. The image may then be UInt8.
  std::vector<float> border;
};
/// Padding takes no part in a Maximum, which also takes Int8, UInt8 and Int16.
struct Pool {
  Window window;
  Pooling pooling = Pooling::Maximum;
  /// An average that becomes an Int8Pool should round ties away from the byte 0, whatever the zero
  /// point, as TFLite's does. In a small window they are so common that the rule shifts the result.
  bool rounds_ties_outwards = false;
};
/// Of any type if neither axis has weights; otherwise Float32, and both have.
struct Resize {
  Sampling y;
  Sampling x;
};

/// [..., m, k] x [..., k, n], both of rank 2 or more, with broadcasting. Takes integers too.
struct MatMul {
  /// Sums (a - b)^2 in place of a x b, of floats.
  bool is_distance = false;
};

/// Inputs: the projected input with its bias [time, batch, gates x n], recurrent weights
/// [n, gates x n], the first hidden state [batch, n], and then the first cell state [batch, n] of
/// an Lstm or the candidate's recurrent bias [n] of a GruLinearBeforeReset. Gates are in ONNX's
/// order with its default activations. Outputs: every hidden state [time, batch, n], in the
/// input's order, and an Lstm's last cell state [batch, n].
struct Recurrent {
  Cell cell = Cell::Lstm;
  bool reverse = false;
  /// If above 0, it bounds the magnitude of each new cell state of an Lstm.
  float cell_clip = 0;
};

/// The first `bins` frequencies of Float32 [..., size, 1 if real or else 2], as [..., bins, 2]. An
/// optional second input is a window [size]. Importers call `fourier_transform` of fourier.hpp.
struct Fft {
  std::int64_t size = 1;
  std::int64_t bins = 1;
  /// It is not divided by the size.
  bool inverse = false;
  /// If not 0, the input is [..., samples, 1 or 2], with a frame every so many samples, and the
  /// output is [..., frames, bins, 2].
  std::int64_t hop = 0;
  /// The last axis is 1, and holds the sum of the two squares.
  bool power = false;
};

/// As plan.fbs defines it, of [samples, features]. Importers call `walk_forest` of forest.hpp.
struct TreeEnsemble {
  std::vector<std::uint32_t> roots;
  std::vector<std::uint32_t> branches;
  std::vector<std::uint32_t> terms;
  struct Scoring {
    Reduction reduction = Reduction::Sum;
    bool is_paired = false;
  } scoring;
  /// The most nodes and terms that one sample can meet.
  std::int64_t most_visits = 0;
};

// Quantised. Importers use the first four; the others are chosen from what lies between them.

/// Float32 to Int8 or Int16, as ONNX's QuantizeLinear.
struct Quantise {
  Quantisation to;
  /// The input is [1, channels, height, width]; the Int8 output is channels last all the same.
  bool planar = false;
};
/// The reverse.
struct Dequantise {
  Quantisation from;
};
/// UInt16 to Int16 by subtracting 32768, or the reverse.
struct FlipSign {};
/// Replaces each Int8 or UInt8 byte with that entry of 256.
struct Lookup {
  Type type = Type::Int8;
  Bytes entries;
};
/// As Conv, with Int8 weights and an Int32 bias that accounts for the image's zero point. A UInt8
/// image counts as its values less 128. Without factors, the output is the Int32 sums. The
/// image and the output may each be Int16 too.
struct Int8Conv {
  Window window;
  std::int64_t groups = 1;
  /// What padding reads as: one value, or one per channel.
  std::vector<std::int16_t> border;
  Requantisation output;
  /// Set as the graph is lowered, for a dense layer that may take its input in so many rows.
  std::int64_t flattened_rows = 1;
};
/// Add, Multiply or PRelu, as plan.fbs defines them.
struct Int8Binary {
  BinaryFunction function = BinaryFunction::Add;
  std::array<std::int32_t, 2> zero_points{};
  std::array<std::int32_t, 2> weights{};
  Requantisation output;
};
/// An average, whose factor applies to the mean of inputs less their zero point.
struct Int8Pool {
  Pool pool;
  std::int32_t zero_point = 0;
  Requantisation output;
  /// It makes some rows of a larger result, so it must round as that did, even if its window now
  /// covers its input.
  bool is_part = false;
};
/// With weights that are whole numbers, of inputs less their zero point.
struct Int8Resize {
  Resize resize;
  std::int32_t zero_point = 0;
  Requantisation output;
};
/// Along the last axis. An input that is d below the largest weighs `softmax_weight(ratio, d)`.
struct Int8Softmax {
  std::uint32_t ratio = 1;
  Quantisation to;
};

// As plan.fbs defines the steps of these names. Each activation is Int8 or Int16.

struct Int16Binary {
  BinaryFunction function = BinaryFunction::Add;
  std::array<std::int32_t, 2> zero_points{};
  std::array<std::int32_t, 2> weights{};
  Requantisation output;
};
struct Int16Magnitude {
  std::array<std::int32_t, 2> zero_points{};
  std::array<std::int32_t, 2> weights{};
  std::uint64_t constant = 0;
  Requantisation output;
};
struct Int16Rescale {
  std::int32_t weight = 1;
  std::int32_t constant = 0;
  Requantisation output;
};
/// Inputs: x, and Int32 slopes.
struct Int16HardSwish {
  std::int32_t zero_point = 0;
  Requantisation output;
};
struct Int16Lookup {
  Type type = Type::Int16;
  int segment_bits = 0;
  std::vector<std::uint32_t> segments;
  std::vector<std::int16_t> entries;
};
/// The factor applies to the mean for an Average, and to the sum for a PaddedAverage.
struct Int16Pool {
  Pool pool;
  std::int32_t zero_point = 0;
  Requantisation output;
};
struct Int16Resize {
  Resize resize;
  std::int32_t zero_point = 0;
  Requantisation output;
};
/// Along the last axis. The factor applies to a share of 1.
struct Int16Softmax {
  int fine_bits = 0;
  std::vector<std::uint32_t> coarse;
  std::vector<std::uint32_t> fine;
  Requantisation output;
};
/// What `shrink_recurrences` does to an Int16Recurrent, as the graph is lowered.
struct Shrinking {
  /// With factors, the first input is that of a pointwise Int8Conv, whose constants come last.
  Requantisation projection;
  /// The first output is then [1, batch, n].
  bool keeps_last = false;
  /// 0 unless either is set.
  std::int64_t times = 0;

  bool projects() const { return !projection.factors.empty(); }
};
/// As Recurrent, in plan.fbs's fixed point, with Int8 weights [gates x n, n] and an Int32 bias.
struct Int16Recurrent {
  Recurrent how;
  int hidden_shift = 1;
  /// A factor for each column of the gates.
  Requantisation products;
  /// The factor and the zero point of the projected input, and of each first state.
  std::vector<Requantisation> inputs;
  std::vector<Requantisation> outputs;
  Shrinking shrunk;
};
struct Int16MatMul {
  std::array<std::int32_t, 2> zero_points{};
  int dropped_bits = 0;
  Requantisation output;
};
/// Inputs: x, and Int32 weights and biases.
struct Int16Normalise {
  bool centre = true;
  std::int32_t zero_point = 0;
  int fraction_bits = 0;
  std::uint64_t epsilon = 0;
  Requantisation output;
};

// Lengths that depend on the data. The first axis of a *counted* tensor is a bound, and only as
// many rows hold values as its *count*, an Int64 of rank 0, says. graph/lengths/ makes these nodes,
// and no pass looks into them.

/// Copies a count, and fails the run unless it is from 0 to `bound`.
struct Length {
  std::int64_t bound = 0;
  detail::schema::LengthCheck check = detail::schema::LengthCheck::Bound;
};
/// Inputs: counted Bool, and its count. Outputs: up to `bound` flat positions of what is true, and
/// the number that there are.
struct NonZero {
  std::int64_t bound = 0;
};
/// As plan.fbs defines it. Outputs: [bound, 3], and a count that may pass the bound.
struct NonMaxSuppression {
  std::int64_t bound = 0;
  bool centred = false;
  bool boxes_first = false;
};
/// Inputs: counted data, counted indices into its first axis, and their two counts.
struct CountedGather {};
/// Inputs: counted data, counted indices of rank 1 into its first axis, updates, and two counts.
struct CountedScatter {
  bool combine = false;
  BinaryFunction function = BinaryFunction::Add;
};
/// Along the first axis. Inputs: parts, each followed by its count.
struct CountedConcat {
  std::int64_t bound = 0;
};
/// Along the first axis, which stays. Inputs: counted data, and its count.
struct CountedReduce {
  Reduction reduction = Reduction::Sum;
  bool cumulative = false;
};
/// The indices of the best, of which there is room for `bound`. Inputs: data, the count of that
/// axis, and k.
struct CountedTopK {
  int axis = 0;
  std::int64_t bound = 0;
  bool largest = true;
};
/// Moves the counted axis to `axis`, and leaves no gaps. Inputs: counted data, and its count.
struct Compact {
  int axis = 0;
  /// The result is an output of the plan, and is followed in the arena by its true shape.
  bool is_port = false;
};
/// A primitive that treats each row of the first axis by itself, for as many rows as a further,
/// last input counts.
struct EachRow {
  std::variant<Transpose, Slice, Concat, Pad, Expand, Gather, Convert, Unary, Binary, Select,
               Reduce, Cumulate, Softmax, Normalise, MatMul, Quantise, Dequantise, FlipSign, Lookup,
               CountedTopK>
      op;
};

}  // namespace op

using Op = std::variant<
    op::Reshape, op::Transpose, op::Slice, op::Concat, op::Pad, op::Expand, op::Gather, op::Scatter,
    op::Convert, op::Unary, op::Binary, op::Select, op::Reduce, op::Cumulate, op::Softmax,
    op::Normalise, op::TopK, op::Conv, op::Pool, op::Resize, op::MatMul, op::Recurrent,
    op::Quantise, op::Dequantise, op::FlipSign, op::Lookup, op::Int8Conv, op::Int8Binary,
    op::Int8Pool, op::Int8Resize, op::Int8Softmax, op::Int16Binary, op::Int16Magnitude,
    op::Int16Rescale, op::Int16HardSwish, op::Int16Lookup, op::Int16Pool, op::Int16Resize,
    op::Int16Softmax, op::Int16Recurrent, op::Int16MatMul, op::Int16Normalise, op::Length,
    op::NonZero, op::NonMaxSuppression, op::CountedGather, op::CountedScatter, op::CountedConcat,
    op::CountedReduce, op::CountedTopK, op::Compact, op::EachRow, op::Fft, op::TreeEnsemble>;

}  // namespace ingot::compiler
