#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/resize_region.hpp"
#include "compiler/import/onnx/operators/resize_table.hpp"

namespace ingot::compiler::importer {
namespace {

using ResizedAxes = std::vector<ResizedAxis>;

ResizedAxes unchanged_axes(Value x) {
  ResizedAxes axes;
  for (const std::int64_t size : x.shape()) {
    axes.push_back({size, size, 1});
  }
  return axes;
}

void set_outputs(ResizedAxis& axis, float scale, float outputs) {
  if (!(scale > 0) || !(outputs <= static_cast<float>(limits::extent))) {
    refuse("a scale of {} for a size of {} is not positive, or passes the limit of {} elements",
           scale, axis.inputs, limits::extent);
  }
  axis.scale = scale;
  axis.outputs = static_cast<std::int64_t>(outputs);
}

/// Corners are those of the whole output. For shrinking alone, ONNX's own cases since opset 19 say
/// otherwise, so there a node must show what it means. PyTorch's do: they state a nearest_mode,
/// which stays whatever tool signs the file later.
void check_corners(const Call& call, const ResizedAxis& axis) {
  const float exact = axis.scale * static_cast<float>(axis.inputs);
  if (axis.scale < 1 && axis.outputs > 1 && exact != static_cast<float>(axis.outputs) &&
      call.opset() >= 19 && !call.has("nearest_mode") &&
      same_but_for_case(call.text("coordinate_transformation_mode", ""), "align_corners")) {
    refuse(
        "it shrinks {} pixels to {} with align_corners, and ONNX and ONNX Runtime read that "
        "differently\n  try: exporting with sizes in place of scales, or at opset 18",
        axis.inputs, exact);
  }
}

void apply_scales(const Call& call, ResizedAxes& axes, const Axes& which,
                  const std::vector<float>& scales) {
  expect_count(scales.size(), length(which), "scales");
  for (std::size_t index = 0; index < which.size(); ++index) {
    ResizedAxis& axis = axes[which[index]];
    const float exact = scales[index] * static_cast<float>(axis.inputs);
    set_outputs(axis, scales[index], std::floor(exact));
    check_corners(call, axis);
  }
}

void apply_sizes(const Call& call, ResizedAxes& axes, const Axes& which, const Shape& wanted) {
  expect_count(wanted.size(), length(which), "sizes");
  const std::string_view policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  std::vector<float> scales;
  for (std::size_t index = 0; index < which.size(); ++index) {
    const std::int64_t inputs = axes[which[index]].inputs;
    const auto size = static_cast<float>(bounded(wanted[index], inputs == 0 ? 0 : 1, "a size"));
    scales.push_back(inputs == 0 ? 1 : size / static_cast<float>(inputs));
  }
  const auto [least, most] = std::minmax_element(scales.begin(), scales.end());
  for (std::size_t index = 0; index < which.size(); ++index) {
    ResizedAxis& axis = axes[which[index]];
    if (policy == "stretch") {
      set_outputs(axis, scales[index], static_cast<float>(wanted[index]));
    } else {
      const float scale = policy == "not_larger" ? *least : *most;
      set_outputs(axis, scale, std::round(scale * static_cast<float>(axis.inputs)));
    }
  }
}

/// Resizes the middle two axes of [batch, height, width, channels].
Value resize_plane(const Call& call, Value x, const Interpolation& how, const ResizedAxis& rows,
                   const ResizedAxis& columns) {
  return call.builder().add(
      op::Resize{sampling_table(call, how, rows), sampling_table(call, how, columns)}, {x});
}

Value resample(const Call& call, Value x, const Interpolation& how, const ResizedAxes& axes) {
  if (x.rank() == 4 && axes[0].is_unchanged() && axes[1].is_unchanged()) {
    return channels_first(resize_plane(call, channels_last(x), how, axes[2], axes[3]));
  }
  if (x.rank() == 4 && axes[0].is_unchanged() && axes[3].is_unchanged()) {
    return resize_plane(call, x, how, axes[1], axes[2]);
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!axes[axis].is_unchanged()) {
      Shape shape = x.shape();
      const Value rows = reshape(x, {1, element_count(sizes(shape, 0, axis)), shape[axis],
                                     element_count(sizes(shape, axis + 1))});
      shape[axis] = axes[axis].outputs;
      x = reshape(resize_plane(call, rows, how, unchanged_axes(rows)[1], axes[axis]), shape);
    }
  }
  return x;
}

Value resize(const Call& call, Value x, const Interpolation& how, const ResizedAxes& axes) {
  Shape shape;
  for (const ResizedAxis& axis : axes) {
    shape.push_back(axis.outputs);
  }
  check_shape(shape);
  Builder::check_size(x.type(), shape);
  if (element_count(shape) == 0) {
    return filled(call.builder(), x.type(), shape, 0);
  }
  if (x.count() == 0) {
    refuse("an empty tensor cannot be resized to {}", to_string(shape));
  }
  if (std::all_of(axes.begin(), axes.end(),
                  [](const ResizedAxis& axis) { return axis.is_unchanged(); })) {
    return x;
  }
  if (how.mode == "nearest" || detail::is_float(x.type())) {
    return resample(call, x, how, axes);
  }
  Value y = unary(UnaryFunction::Round, resample(call, as_float(x), how, axes));
  if (size_of(x.type()) == 1) {  // Cubic interpolation overshoots.
    y = x.type() == Type::Int8 ? clamp(y, -128, 127) : clamp(y, 0, 255);
  }
  return convert(y, x.type());
}

std::string_view interpolation_mode(const Call& call) {
  const std::string_view mode =
      call.choice("mode", {"nearest", "linear", "cubic", "bilinear", "trilinear", "bicubic"});
  if (mode != "bilinear" && mode != "trilinear" && mode != "bicubic") {
    return mode;
  }
  const std::string_view meant = mode == "bicubic" ? "cubic" : "linear";
  if (call.opset() >= 7) {
    call.repair(fmt::format("read mode {} as {}", quote(mode), quote(meant)));
  }
  return meant;
}

/// Also Resize in opset 10.
Value upsample(Call& call) {
  const Value x = call.input(0);
  std::vector<float> scales;
  if (call.has("height_scale") || call.has("width_scale")) {
    scales = {1, 1, call.number("height_scale"), call.number("width_scale")};
  } else {
    scales = call.uses_attribute("scales", 1, 9) ? call.numbers("scales") : call.known(1).floats();
  }
  if (scales.size() == 2 && x.rank() == 4) {
    call.repair("applied its two scales to the height and the width");
    scales.insert(scales.begin(), {1, 1});
  }
  ResizedAxes axes = unchanged_axes(x);
  apply_scales(call, axes, identity_perm(x.rank()), scales);
  return resize(call, x, {interpolation_mode(call)}, axes);
}

Value extrapolate(const Call& call, Value y, const Interpolation& how, const ResizedAxes& axes) {
  for (int axis = 0; axis < y.rank(); ++axis) {
    std::vector<std::uint8_t> inside(call.reserve_table({y.size(axis)}));
    for (std::int64_t output = 0; output < y.size(axis); ++output) {
      const float position = source_position(how, axes[axis], output);
      inside[output] =
          position >= 0 && position <= static_cast<float>(axes[axis].inputs - 1) ? 1 : 0;
    }
    if (std::count(inside.begin(), inside.end(), 0) != 0) {
      const Value mask = along(convert(vector_constant(call, inside), Type::Bool), axis, y.rank());
      y = masked(mask, y, call.number("extrapolation_value", 0.0F));
    }
  }
  return y;
}

Value apply_resize(Call& call) {
  if (call.opset() < 11 && call.input_count() <= 2 && !call.has("coordinate_transformation_mode")) {
    return upsample(call);
  }
  const Value x = call.input(0);
  const Interpolation how{
      interpolation_mode(call),
      call.choice("coordinate_transformation_mode",
                  {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                   "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
      call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
      call.number("cubic_coeff_a", -0.75F),
      call.flag("exclude_outside"),
      call.flag("antialias")};
  const Axes which =
      call.has("axes") ? distinct_axes(call.integers("axes"), x.rank()) : identity_perm(x.rank());
  const auto is_given = [&](std::size_t index) {
    return call.has_input(index) && call.input(index).count() > 0;
  };

  ResizedAxes axes = unchanged_axes(x);
  if (is_given(3)) {
    apply_sizes(call, axes, which, call.known_integers(3));
  }
  if (is_given(2)) {
    ResizedAxes scaled = unchanged_axes(x);
    apply_scales(call, scaled, which, call.known(2).floats());
    if (!is_given(3)) {
      axes = scaled;
    } else if (std::equal(axes.begin(), axes.end(), scaled.begin(),
                          [](const auto& a, const auto& b) { return a.outputs == b.outputs; })) {
      call.repair("it has both scales and sizes, which agree");
    } else {
      refuse("it has both scales and sizes, and they disagree");
    }
  } else if (!is_given(3)) {
    refuse("it has neither scales nor sizes");
  }
  if (how.coordinates != "tf_crop_and_resize") {
    return resize(call, x, how, axes);
  }
  if (const Value given = call.input(1); !given.is_constant()) {
    return resize_region(call, x, how, axes, which, given);
  }
  const std::vector<float> region = call.known(1).floats();
  expect_count(region.size(), 2 * length(which), "roi");
  for (std::size_t index = 0; index < which.size(); ++index) {
    axes[which[index]].start = region[index];
    axes[which[index]].end = region[index + which.size()];
  }
  return extrapolate(call, resize(call, x, how, axes), how, axes);
}

}  // namespace

Family resize_operators() {
  return {
      "Resizing",
      {
          {"Resize",
           {10},
           4,
           "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
           "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
           apply_resize,
           "Known scales and sizes; with `antialias` or `exclude_outside`, known region"},
          {"Upsample", {1, 9}, 2, "height_scale mode scales width_scale", upsample, "Known scales"},
      }};
}

}  // namespace ingot::compiler::importer
