#include "compiler/import/onnx/operators/pooling.hpp"

#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/windows.hpp"

namespace ingot::compiler::importer {
namespace {

struct PoolWindows {
  /// With the padding that ceil_mode adds at the end.
  Windows windows;
  /// Per axis, how much of `after` that is.
  Shape overhang;
};

Shape kernel_of(const Call& call, Value x) {
  if (!call.has("kernel_shape")) {
    refuse("the required attribute 'kernel_shape' is missing");
  }
  return per_axis(call, "kernel_shape", x.shape().size() - 2, 1);
}

PoolWindows pool_windows(const Call& call, Value x) {
  const Shape image = sizes(x.shape(), 2);
  PoolWindows pool{padded_windows(call, kernel_of(call, x), image), Shape(image.size(), 0)};
  for (std::size_t axis = 0; axis < image.size() && call.flag("ceil_mode"); ++axis) {
    WindowAxis& window = pool.windows[axis];
    const std::int64_t room = image[axis] + window.before + window.after - window.extent();
    const std::int64_t last_start = ceil_divide(room, window.stride) * window.stride;
    if (last_start >= image[axis] + window.before) {
      // No window may start in the padding at the end.
      window.after = std::max<std::int64_t>(window.after + last_start - window.stride - room, 0);
    } else if (last_start >= 0) {
      pool.overhang[axis] = last_start - room;
      window.after += pool.overhang[axis];
    }
  }
  check_windows_fit(pool.windows, image);
  return pool;
}

/// Every kind of pooling is separable, so further axes are pooled one at a time.
Value pool(Value x, const Windows& windows, Pooling pooling) {
  Builder& builder = x.builder();
  x = channels_last(x);
  if (windows.size() == 2) {
    return channels_first(builder.add(op::Pool{as_plane(windows), pooling}, {x}));
  }
  for (int axis = 1; axis <= length(windows); ++axis) {
    Shape shape = x.shape();
    const Value rows = reshape(x, {element_count(sizes(shape, 0, axis)), 1, shape[axis],
                                   element_count(sizes(shape, axis + 1))});
    const Value pooled = builder.add(op::Pool{as_plane({windows[axis - 1]}), pooling}, {rows});
    shape[axis] = pooled.size(2);
    x = reshape(pooled, shape);
  }
  return channels_first(x);
}

Value apply_average_pool(Call& call) {
  return average_pool(call, call.input_of_rank(0, 3, any_rank));
}

/// For each window, the flat position in x of its first maximum.
Value positions_of_maxima(const Call& call, Value x, const Windows& windows) {
  const Value best =
      reduce(Reduction::ArgMax, unfold_all(call, as_float(x), windows, -infinity), {2});
  Value positions = reshape(iota(call, x.count()), x.shape());
  if (call.flag("storage_order")) {
    Axes perm = identity_perm(x.rank());
    std::reverse(perm.begin() + 2, perm.end());
    positions = transpose(reshape(positions, permuted(x.shape(), perm)), perm);
  }
  return element(take_elements(unfold_all(call, positions, windows, -1), best, 2), 2, 0);
}

void max_pool(Call& call) {
  const Value x = call.input_of_rank(0, 3, any_rank);
  call.set_output(0, maximum_pool(call, x));
  if (call.wants(1)) {
    call.set_output(1, positions_of_maxima(call, x, pool_windows(call, x).windows));
  }
}

/// Opset 1 has it as a float, and later ones as an integer.
float exponent_of(const Call& call) {
  const float p =
      call.opset() == 1 ? call.number("p", 2.0F) : static_cast<float>(call.integer("p", 2));
  if (!(p > 0)) {
    refuse("p is {}, but must be above 0", p);
  }
  return p;
}

Value lp_pool(Call& call) {
  const Value x = call.input_of_rank(0, 3, any_rank);
  const Windows windows = pool_windows(call, x).windows;
  const float p = exponent_of(call);
  const auto taps = static_cast<double>(element_count(kernel_of(call, x)));
  return power(pool(power(absolute(x), p), windows, Pooling::PaddedAverage) * taps, 1.0 / p);
}

template <Reduction Kind>
Value global_pool(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  return channels_first(reduce(Kind, channels_last(x), axis_range(1, x.rank() - 1)));
}

Value global_lp_pool(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  return norm(x, axis_range(2, x.rank()), exponent_of(call));
}

Value max_unpool(Call& call) {
  const Value x = call.input_of_rank(0, 3, any_rank);
  expect_shape(call.input(1), x.shape(), "its tensor of indices");
  const Windows windows = stated_windows(call, kernel_of(call, x));
  Shape shape = x.shape();
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    const WindowAxis& window = windows[axis];
    shape[2 + axis] =
        (shape[2 + axis] - 1) * window.stride + window.size - window.before - window.after;
  }
  if (call.has_input(2) && call.known_integers(2) != shape) {
    refuse(
        "its output_shape {} is not the {} that its window gives, and then ONNX and PyTorch read "
        "its indices differently",
        to_string(call.known_integers(2)), to_string(shape));
  }
  check_shape(shape);
  const Value zeros = filled(call.builder(), x.type(), {element_count(shape)}, 0);
  return reshape(call.builder().add(op::Scatter{}, {zeros, reshape(call.input(1), {x.count()}),
                                                    reshape(x, {x.count()})}),
                 shape);
}

}  // namespace

Value maximum_pool(const Call& call, Value x) {
  return pool(x, pool_windows(call, x).windows, Pooling::Maximum);
}

Value average_pool(const Call& call, Value x) {
  const auto [windows, overhang] = pool_windows(call, x);
  if (!call.flag("count_include_pad")) {
    return pool(x, windows, Pooling::Average);
  }
  Value y = pool(x, windows, Pooling::PaddedAverage);
  // The stated padding counts in the divisor, but what ceil_mode adds to it does not.
  for (int axis = 0; axis < length(windows); ++axis) {
    if (const std::int64_t beyond = ceil_divide(overhang[axis], windows[axis].dilation);
        beyond > 0) {
      std::vector<float> factors(call.reserve_table({y.size(2 + axis)}), 1);
      factors.back() =
          static_cast<float>(windows[axis].size) / static_cast<float>(windows[axis].size - beyond);
      y = y * along(vector_constant(call, factors), 2 + axis, y.rank());
    }
  }
  return y;
}

Family pooling_operators() {
  return {
      "Pooling",
      {
          {"AveragePool",
           {1},
           1,
           "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
           apply_average_pool},
          {"GlobalAveragePool", {1}, 1, "", global_pool<Reduction::Mean>},
          {"GlobalLpPool", {1}, 1, "p", global_lp_pool},
          {"GlobalMaxPool", {1}, 1, "", global_pool<Reduction::Maximum>},
          {"LpPool", {1}, 1, "auto_pad ceil_mode dilations kernel_shape p pads strides", lp_pool},
          {"MaxPool",
           {1},
           1,
           "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
           max_pool},
          {"MaxUnpool",
           {9},
           3,
           "kernel_shape pads strides",
           max_unpool,
           "An output_shape must be the one that the window gives"},
      }};
}

}  // namespace ingot::compiler::importer
