// Signals have a last axis of 1 if they are real and of 2 if they are complex.

#include <algorithm>
#include <cmath>

#include "compiler/graph/fourier.hpp"
#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

Value transformed(const Call& call, Value x, std::int64_t bins, bool inverse) {
  return fourier_transform(x, bins, inverse,
                           [&](const Shape& table) { call.reserve_table(table); });
}

Value checked_signal(Value x) {
  if (x.count() == 0 || x.size(-1) > 2) {
    refuse("a signal of shape {} must not be empty, and must end in an axis of 1 or 2",
           to_string(x.shape()));
  }
  return x;
}

/// Cuts or pads the last axis but one.
Value with_length(Value x, std::int64_t size) {
  return pad_axis(x, -2, 0, size - x.size(-2));
}

/// The real signal of which this is the lower half of the spectrum, times its length.
Value real_inverse(const Call& call, Value half, std::int64_t size) {
  // The missing bins are conjugates of the present ones, and add as much again to the real part.
  std::vector<float> weights(call.reserve_table({size / 2 + 1}), 2);
  weights.front() = 1;
  weights.back() = size % 2 == 0 ? 1 : weights.back();
  const Value doubled =
      with_length(half, length(weights)) * unsqueeze(vector_constant(call, weights), 1);
  return slice(transformed(call, with_length(doubled, size), size, true), -1, 0, 1);
}

Value dft(Call& call) {
  const Value given = checked_signal(call.input_of_rank(0, 2, any_rank));
  const Shape stated =
      call.moved_integers("axis", 2, 20).value_or(Shape{call.opset() < 20 ? 1 : -2});
  expect_count(stated.size(), 1, "axis");
  const int axis = normalise_axis(stated[0], given.rank());
  if (axis == given.rank() - 1) {
    refuse("its axis is the last, which holds the real and imaginary parts");
  }
  const Value x = move_axis(given, axis, -2);
  const bool inverse = call.flag("inverse");
  const bool onesided = call.flag("onesided");
  const std::int64_t natural = inverse && onesided ? 2 * (x.size(-2) - 1) : x.size(-2);
  const std::int64_t size =
      bounded(call.has_input(1) ? call.known_integer(1) : natural, 1, "dft_length");
  const Value y = inverse && onesided ? real_inverse(call, x, size)
                                      : transformed(call, with_length(x, size),
                                                    onesided ? size / 2 + 1 : size, inverse);
  return move_axis(inverse ? y / static_cast<double>(size) : y, -2, axis);
}

/// [..., length, ...] -> [..., frames, size, ...].
Value frames_of(const Call& call, Value x, int axis, std::int64_t size, std::int64_t step) {
  if (bounded(size, 1, "the length of a frame") > x.size(axis)) {
    refuse("a frame of {} is longer than the signal of {}", size, x.size(axis));
  }
  const std::int64_t count = (x.size(axis) - size) / bounded(step, 1, "the step") + 1;
  call.reserve_table({count, size});
  const Value starts = unsqueeze(iota(call, count) * static_cast<double>(step), 1);
  return gather(x, starts + iota(call, size), axis);
}

Value stft(Call& call) {
  Value x = call.input_of_rank(0, 2, 3);
  if (x.rank() == 2) {
    call.repair("read its signal of two axes as real, as PyTorch means it");
    x = unsqueeze(x, 2);
  }
  const Value window = call.optional_input(2);
  const std::int64_t size = call.has_input(3) ? call.known_integer(3)
                            : window          ? window.count()
                                              : x.size(1);
  Value frames = frames_of(call, checked_signal(x), 1, size, call.known_integer(1));
  if (window) {
    expect_shape(window, {size}, "the window");
    frames = frames * unsqueeze(window, 1);
  }
  return transformed(call, frames, call.flag("onesided", true) ? size / 2 + 1 : size, false);
}

Value unfold_tensor(Call& call) {
  const Value x = call.input(0);
  const int axis = normalise_axis(call.integer("dim", -1), x.rank());
  return move_axis(frames_of(call, x, axis, call.integer("size"), call.integer("step", 1)),
                   axis + 1, -1);
}

template <class T>
void set_table(Call& call, Shape shape, const std::vector<T>& values) {
  const Value table = call.builder().constant(std::move(shape), values);
  call.set_output(0, Item::of(convert(table, supported_type(call.integer("output_datatype", 1)))));
}

void cosine_window(Call& call, double level, double first, double second) {
  const std::int64_t size = call.known_integer(0);
  std::vector<double> values(call.reserve_table({size}));
  const std::int64_t period =
      std::max<std::int64_t>(call.flag("periodic", true) ? size : size - 1, 1);
  for (std::int64_t index = 0; index < size; ++index) {
    values[index] =
        level - first * phasor(index, period).real + second * phasor(2 * index, period).real;
  }
  set_table(call, {size}, values);
}

void hann_window(Call& call) {
  cosine_window(call, 0.5, 0.5, 0);
}

void hamming_window(Call& call) {
  cosine_window(call, 25.0 / 46, 21.0 / 46, 0);
}

void blackman_window(Call& call) {
  cosine_window(call, 0.42, 0.5, 0.08);
}

/// The bins at which the triangles start, peak and end.
Shape mel_corners(const Call& call, std::int64_t bands, std::int64_t size) {
  const auto to_mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const auto rate = static_cast<double>(bounded(call.known_integer(2), 1, "sample_rate"));
  const double low = to_mel(call.known_number(3));
  const double step = (to_mel(call.known_number(4)) - low) / static_cast<double>(bands + 2);
  const std::int64_t last_bin = size / 2;
  Shape corners;
  for (std::int64_t index = 0; index < bands + 2; ++index) {
    const double hertz = 700 * (std::pow(10, (low + step * static_cast<double>(index)) / 2595) - 1);
    const double bin = std::floor(static_cast<double>(size + 1) * hertz / rate);
    if (!(bin >= 0 && bin <= static_cast<double>(last_bin))) {
      refuse("a band at {} Hz lies outside the spectrum", hertz);
    }
    corners.push_back(static_cast<std::int64_t>(bin));
  }
  return corners;
}

void mel_weight_matrix(Call& call) {
  const std::int64_t bands = bounded(call.known_integer(0), 1, "num_mel_bins");
  const std::int64_t size = bounded(call.known_integer(1), 1, "dft_length");
  const Shape shape{size / 2 + 1, bands};
  std::vector<float> weights(call.reserve_table(shape));
  const Shape corners = mel_corners(call, bands, size);
  for (std::int64_t band = 0; band < bands; ++band) {
    const std::int64_t peak = corners[band + 1];
    weights[peak * bands + band] = 1;
    for (std::int64_t bin = corners[band]; bin < corners[band + 2]; ++bin) {
      const std::int64_t foot = corners[bin < peak ? band : band + 2];
      weights[bin * bands + band] =
          static_cast<float>(bin - foot) / static_cast<float>(peak - foot);
    }
  }
  set_table(call, shape, weights);
}

}  // namespace

Family signal_operators() {
  constexpr std::string_view window = "output_datatype periodic";
  return {"Signals",
          {
              {"BlackmanWindow", {17}, 1, window, blackman_window, "Known size"},
              {"DFT", {17}, 3, "axis inverse onesided", dft, "Known length and axis"},
              {"HammingWindow", {17}, 1, window, hamming_window, "Known size"},
              {"HannWindow", {17}, 1, window, hann_window, "Known size"},
              {"MelWeightMatrix", {17}, 5, "output_datatype", mel_weight_matrix, "Known inputs"},
              {"STFT", {17}, 4, "onesided", stft, "Known step and length"},
              {"com.microsoft:UnfoldTensor", {1}, 1, "dim size step", unfold_tensor},
          }};
}

}  // namespace ingot::compiler::importer
