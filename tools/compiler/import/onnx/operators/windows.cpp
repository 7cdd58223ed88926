#include "compiler/import/onnx/operators/windows.hpp"

#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {

std::string_view auto_pad(const Call& call) {
  if (call.text("auto_pad", "") == "SAME") {
    call.repair("read auto_pad 'SAME' as 'SAME_UPPER', as TensorFlow means it");
    return "SAME_UPPER";
  }
  return call.choice("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
}

Shape per_axis(const Call& call, std::string_view name, std::size_t axes, std::int64_t least) {
  Shape values = call.integers(name);
  if (values.empty()) {
    values.assign(axes, std::max<std::int64_t>(least, 0));
  }
  if (values.size() == 1 && axes > 1) {
    call.repair(fmt::format("applied its one value of {} to every axis", name));
    values.resize(axes, Shape::value_type{values.front()});
  }
  expect_count(values.size(), static_cast<std::int64_t>(axes), name);
  for (const std::int64_t value : values) {
    bounded(value, least, fmt::format("a value of {}", name));
  }
  return values;
}

Windows stated_windows(const Call& call, const Shape& kernel, std::int64_t least_pad) {
  const std::size_t axes = kernel.size();
  const Shape strides = per_axis(call, "strides", axes, 1);
  const Shape dilations = per_axis(call, "dilations", axes, 1);
  const bool is_symmetric = call.integers("pads").size() == axes;
  if (is_symmetric) {
    call.repair("applied its one pad per axis to both ends");
  }
  const Shape pads = per_axis(call, "pads", is_symmetric ? axes : 2 * axes, least_pad);
  Windows windows;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    windows.push_back({bounded(kernel[axis], 1, "the kernel's size"), strides[axis],
                       dilations[axis], pads[axis], pads[is_symmetric ? axis : axis + axes]});
    bounded(windows.back().extent(), 1, "the dilated kernel's size");
  }
  return windows;
}

std::int64_t same_padding(const WindowAxis& window, std::int64_t size) {
  const std::int64_t reach =
      (ceil_divide(size, window.stride) - 1) * window.stride + window.extent();
  return std::max<std::int64_t>(reach - size, 0);
}

Windows padded_windows(const Call& call, const Shape& kernel, const Shape& image) {
  const Windows stated = stated_windows(call, kernel);
  const std::string_view mode = auto_pad(call);
  Windows windows = stated;
  if (mode == "NOTSET") {
    return windows;
  }
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    WindowAxis& window = windows[axis];
    const std::int64_t total = mode == "VALID" ? 0 : same_padding(window, image[axis]);
    window.before = mode == "SAME_LOWER" ? total - total / 2 : total / 2;
    window.after = total - window.before;
  }
  if (std::any_of(stated.begin(), stated.end(),
                  [](const WindowAxis& each) { return each.before + each.after > 0; })) {
    if (windows != stated) {
      refuse("its pads {} contradict its auto_pad {}", to_string(call.integers("pads")),
             quote(mode));
    }
    call.repair("it has both auto_pad and pads, which agree");
  }
  return windows;
}

void check_windows_fit(const Windows& windows, const Shape& image) {
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    const WindowAxis& window = windows[axis];
    if (window.extent() > image[axis] + window.before + window.after) {
      refuse(
          "its window of {} is larger than axis {} of its padded input, of size {}; the image is "
          "too small",
          window.extent(), axis + 2, image[axis] + window.before + window.after);
    }
  }
}

Window as_plane(const Windows& windows) {
  return {windows.size() == 1 ? WindowAxis() : windows.front(), windows.back()};
}

Value unfold(const Call& call, Value x, int axis, const WindowAxis& window, double fill) {
  const std::int64_t outputs = window.outputs(x.size(axis));
  call.reserve_table({window.size, outputs});
  const Value taps = unsqueeze(iota(call, window.size), 1) * static_cast<double>(window.dilation);
  const Value starts = iota(call, outputs) * static_cast<double>(window.stride);
  return gather(pad_axis(x, axis, window.before, window.after, fill), taps + starts, axis);
}

Value unfold_all(const Call& call, Value x, const Windows& windows, double fill) {
  x = unsqueeze(x, 2);
  for (int index = 0; index < length(windows); ++index) {
    x = merge_axes(move_axis(unfold(call, x, 3 + index, windows[index], fill), 3 + index, 3), 2, 4);
  }
  return x;
}

}  // namespace ingot::compiler::importer
