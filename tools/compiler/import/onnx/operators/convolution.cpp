#include "compiler/import/onnx/operators/convolution.hpp"

#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/conv_transpose.hpp"

namespace ingot::compiler::importer {
namespace {

constexpr int most_spatial_axes = 5;

/// The weights' own kernel sizes, having checked their rank against the image's.
Shape kernel_of(const Call& call, Value x, Value weights) {
  if (x.rank() < 3 || x.rank() > 2 + most_spatial_axes || weights.rank() != x.rank()) {
    refuse(
        "an input of shape {} does not suit weights of shape {}; both need a batch or filter axis, "
        "channels, and the same spatial axes",
        to_string(x.shape()), to_string(weights.shape()));
  }
  Shape kernel = sizes(weights.shape(), 2);
  if (const Shape stated = call.integers("kernel_shape"); !stated.empty() && stated != kernel) {
    refuse("its kernel_shape {} contradicts its weights {}", to_string(stated),
           to_string(weights.shape()));
  }
  return kernel;
}

std::int64_t groups_of(const Call& call) {
  return bounded(call.integer("group", 1), 1, "group");
}

void check_channels(Value x, Value weights, std::int64_t expected, std::int64_t groups) {
  if (x.size(1) != expected) {
    refuse("its input {} has {} channels, but its weights {} expect {}{}", to_string(x.shape()),
           x.size(1), to_string(weights.shape()), expected,
           x.size(-1) == expected ? "; channels must come first, not last" : "");
  }
  if (weights.size(0) % groups != 0) {
    refuse("its weights {} do not divide into {} groups", to_string(weights.shape()), groups);
  }
}

/// A vector with one value per filter, or nothing.
Value flat_bias(const Call& call, Value bias, std::int64_t filters) {
  if (!bias || bias.count() == 0) {
    return {};
  }
  expect_count(bias.count(), filters, "the bias");
  if (bias.rank() != 1) {
    call.repair("read its bias as a vector");
  }
  return reshape(bias, {filters});
}

Value add_bias(Value y, Value bias) {
  return bias ? y + along(bias, 1, y.rank()) : y;
}

/// The first spatial axis leaves: its taps join the channels, and its outputs the batch.
Value convolve_by_planes(const Call& call, Value x, Value weights, Value bias,
                         const Windows& windows, std::int64_t groups) {
  const Value unfolded = merge_axes(unfold(call, x, 2, windows.front(), 0), 1, 3);
  const Value planes = merge_axes(move_axis(unfolded, 2, 1), 0, 2);
  const Value y = convolve(call, planes, merge_axes(weights, 1, 3), bias,
                           {windows.begin() + 1, windows.end()}, groups);
  return move_axis(regroup(y, 0, 1, {x.size(0), unfolded.size(2)}), 1, 2);
}

Value conv(Call& call) {
  return convolve(call, call.input(0), call.input(1), call.optional_input(2));
}

/// A transposed convolution's windows, whose pads crop its full output and may be negative.
Windows transposed_windows(const Call& call, const Shape& kernel, const Shape& image) {
  Windows windows = stated_windows(call, kernel, -limits::extent);
  const Shape extra = per_axis(call, "output_padding", kernel.size(), 0);
  const std::string_view mode = auto_pad(call);
  Shape wanted = call.integers("output_shape");
  if (wanted.size() == kernel.size() + 2) {
    wanted = sizes(wanted, 2);
  }
  expect_count(wanted.size(), wanted.empty() ? 0 : length(kernel), "output_shape");
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    WindowAxis& window = windows[axis];
    if (std::min(window.before, window.after) < 0) {
      call.repair("read its negative pads as extending its output, as tf2onnx means them");
    }
    if (!wanted.empty() || mode == "SAME_UPPER" || mode == "SAME_LOWER") {
      const std::int64_t full = (image[axis] - 1) * window.stride + window.extent() + extra[axis];
      const std::int64_t size = wanted.empty() ? std::min(image[axis] * window.stride, full)
                                               : bounded(wanted[axis], 1, "an output size");
      const std::int64_t total = std::max<std::int64_t>(full - size, 0);
      window.before = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
      window.after = full - size - window.before;
    }
    window.after -= extra[axis];
  }
  return windows;
}

Value conv_transpose(Call& call) {
  const Value x = call.input(0);
  const Value weights = call.input(1);
  const Shape kernel = kernel_of(call, x, weights);
  const std::int64_t groups = groups_of(call);
  check_channels(x, weights, weights.size(0), groups);
  return convolve_transposed(call, x, weights,
                             flat_bias(call, call.optional_input(2), groups * weights.size(1)),
                             transposed_windows(call, kernel, sizes(x.shape(), 2)), groups);
}

/// Adds each column's block into the image: a scatter to the positions that unfolding would read.
Value col2im(Call& call) {
  const Value columns = call.input_of_rank(0, 3);
  const Shape image = call.known_integers(1);
  const Shape block = call.known_integers(2);
  check_shape(image);
  expect_count(block.size(), length(image), "block_shape");
  const Windows windows = stated_windows(call, block);
  check_windows_fit(windows, image);
  const std::int64_t pixels = element_count(image);
  // Padding goes to one spare position at the end.
  Value positions = unfold_all(call, reshape(iota(call, pixels), joined({1, 1}, image)), windows,
                               static_cast<double>(pixels));
  const std::int64_t channels = columns.size(1) / positions.size(2);
  expect_shape(
      columns,
      {columns.size(0), channels * positions.size(2), positions.count() / positions.size(2)},
      "its input");
  positions = reshape(positions, {positions.count()});
  const Value zeros =
      filled(call.builder(), columns.type(), {columns.size(0), channels, pixels + 1}, 0);
  const Value sums =
      call.builder().add(op::Scatter{2, false, true, BinaryFunction::Add},
                         {zeros, positions, regroup(columns, 1, 3, {channels, positions.count()})});
  return regroup(slice(sums, 2, 0, pixels), 2, 3, image);
}

void causal_conv_with_state(Call& call) {
  const Value x = call.input_of_rank(0, 3);
  const Value weights = call.input_of_rank(1, 3);
  const std::int64_t kept = bounded(weights.size(2), 1, "the kernel's size") - 1;
  const Shape state{x.size(0), bounded(x.size(1), 1, "the number of channels"), kept};
  const Value past = call.has_input(3) ? call.input(3) : filled(call.builder(), x.type(), state, 0);
  expect_shape(past, state, "past_state");
  expect_shape(weights, {x.size(1), 1, kept + 1}, "weight");
  const Value whole = concat({past, x}, 2);
  const Value y = convolve(call, whole, weights, flat_bias(call, call.optional_input(2), x.size(1)),
                           {WindowAxis{kept + 1}}, x.size(1));
  call.set_output(0, call.choice("activation", {"none", "silu", "swish"}) == "none"
                         ? y
                         : unary(UnaryFunction::Swish, y));
  call.set_output(1, slice(whole, 2, kept > 0 ? x.size(2) : 0, kept));
}

}  // namespace

Value weigh_columns(Value columns, Value weights, Value bias, std::int64_t groups) {
  const Shape outputs = sizes(columns.shape(), 3);
  const std::int64_t depth = element_count(sizes(weights.shape(), 1));
  const Value y =
      matmul(reshape(weights, {groups, weights.size(0) / groups, depth}),
             reshape(columns, {columns.size(0), groups, depth, element_count(outputs)}));
  return add_bias(reshape(y, joined({columns.size(0), weights.size(0)}, outputs)), bias);
}

Value convolve(const Call& call, Value x, Value weights, Value bias, const Windows& windows,
               std::int64_t groups) {
  check_windows_fit(windows, sizes(x.shape(), 2));
  if (!weights.is_constant() || x.type() != Type::Float32) {
    return weigh_columns(unfold_all(call, x, windows, 0), weights, bias, groups);
  }
  if (windows.size() > 2) {
    return convolve_by_planes(call, x, weights, bias, windows, groups);
  }
  if (bias && !bias.is_constant()) {
    return add_bias(convolve(call, x, weights, {}, windows, groups), bias);
  }
  const bool is_row = windows.size() == 1;
  const auto as_image = [&](Value tensor) {
    return is_row ? unsqueeze(channels_last(tensor), 1) : channels_last(tensor);
  };
  const Value y = call.builder().add(
      op::Conv{as_plane(windows), groups},
      {as_image(x), as_image(weights),
       bias ? bias : filled(call.builder(), Type::Float32, {weights.size(0)}, 0)});
  return channels_first(is_row ? merge_axes(y, 1, 3) : y);
}

std::int64_t checked_groups(const Call& call, Value x, Value weights) {
  kernel_of(call, x, weights);
  const std::int64_t groups = groups_of(call);
  check_channels(x, weights, weights.size(1) * groups, groups);
  return groups;
}

Value convolve(const Call& call, Value x, Value weights, Value bias) {
  const std::int64_t groups = checked_groups(call, x, weights);
  return convolve(call, x, weights, flat_bias(call, bias, weights.size(0)),
                  padded_windows(call, sizes(weights.shape(), 2), sizes(x.shape(), 2)), groups);
}

Family convolution_operators() {
  return {"Convolution",
          {
              {"CausalConvWithState", {27}, 4, "activation", causal_conv_with_state},
              {"Col2Im", {18}, 3, "dilations pads strides", col2im, "Known shapes"},
              {"Conv",
               {1},
               3,
               "auto_pad dilations group kernel_shape pads strides",
               conv,
               "Slower if the weights are not constant"},
              {"ConvTranspose",
               {1},
               3,
               "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
               conv_transpose},
          }};
}

}  // namespace ingot::compiler::importer
