#pragma once

// The attributes that convolutions and pools share.

#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// One per spatial axis.
using Windows = std::vector<WindowAxis>;

/// "NOTSET", "SAME_UPPER", "SAME_LOWER" or "VALID".
std::string_view auto_pad(const Call& call);
/// A list with one number per axis, each at least `least`; by default that, or 0 if it is less.
Shape per_axis(const Call& call, std::string_view name, std::size_t axes, std::int64_t least);

/// From strides, dilations and pads, as they are written.
Windows stated_windows(const Call& call, const Shape& kernel, std::int64_t least_pad = 0);
/// The same with auto_pad applied, for an image of these spatial sizes.
Windows padded_windows(const Call& call, const Shape& kernel, const Shape& image);
/// The padding, at both ends together, that leaves an output for every stride of an axis.
std::int64_t same_padding(const WindowAxis& window, std::int64_t size);
/// Refuses a window that is larger than the padded image.
void check_windows_fit(const Windows& windows, const Shape& image);

/// One or two axes as the primitives take them; one axis is a single row.
Window as_plane(const Windows& windows);

/// Replaces an axis with two, [taps, outputs], which hold what each tap of each window reads.
Value unfold(const Call& call, Value x, int axis, const WindowAxis& window, double fill);
/// [batch, channels, sizes...] -> [batch, channels, all taps, outputs...].
Value unfold_all(const Call& call, Value x, const Windows& windows, double fill);

}  // namespace ingot::compiler::importer
