#include "compiler/import/onnx/operators/resize_region.hpp"

#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

/// As `source_position`, for every output.
Value region_positions(const Call& call, const ResizedAxis& axis, Value start, Value end) {
  const auto last = static_cast<double>(axis.inputs - 1);
  if (axis.outputs == 1) {
    return reshape((start + end) * 0.5 * last, {1});
  }
  const Value outputs = as_float(iota(call, axis.outputs));
  const Value origin = start * last;
  return origin + outputs * (end - start) * last / static_cast<double>(axis.outputs - 1);
}

Value nearest_to(const Interpolation& how, Value positions) {
  if (how.rounding == "floor" || how.rounding == "round_prefer_ceil") {
    return unary(UnaryFunction::Floor, how.rounding == "floor" ? positions : positions + 0.5);
  }
  return unary(UnaryFunction::Ceil, how.rounding == "ceil" ? positions : positions - 0.5);
}

/// Of a tap that lies so many places after the one at or before the position.
Value tap_weight(const Interpolation& how, Value fraction, int tap) {
  const Value distance = absolute(fraction - tap);
  const double a = how.cubic_coefficient;
  if (how.mode == "linear") {
    return negative(distance) + 1;
  }
  return tap == 0 || tap == 1 ? (distance * (a + 2) - (a + 3)) * distance * distance + 1
                              : ((distance * a - 5 * a) * distance + 8 * a) * distance - 4 * a;
}

Value sample_axis(Value x, int axis, const Interpolation& how, Value positions) {
  const auto last = static_cast<float>(x.size(axis) - 1);
  const auto at = [&](Value whole) {
    return gather(x, convert(clamp(whole, 0, last), Type::Int32), axis);
  };
  if (how.mode == "nearest") {
    return at(nearest_to(how, positions));
  }
  const Value below = unary(UnaryFunction::Floor, positions);
  const Value fraction = positions - below;
  const int reach = how.mode == "cubic" ? 2 : 1;
  Value total;
  for (int tap = 1 - reach; tap <= reach; ++tap) {
    const Value taps = at(below + tap);
    const Value term = taps * along(tap_weight(how, fraction, tap), axis, x.rank());
    total = total ? total + term : term;
  }
  return total;
}

}  // namespace

Value resize_region(const Call& call, Value x, const Interpolation& how,
                    const std::vector<ResizedAxis>& axes, Axes which, Value region) {
  expect_count(region.count(), 2 * length(which), "roi");
  if (how.antialias || how.exclude_outside || x.count() == 0) {
    call.known(1);
  }
  region = convert(reshape(region, {region.count()}), Type::Float32);
  // The axes that shrink most go first, and leave less for the others.
  Axes order = identity_perm(static_cast<int>(which.size()));
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return axes[which[a]].scale < axes[which[b]].scale; });
  const bool is_rounded = how.mode != "nearest" && !detail::is_float(x.type());
  Value y = is_rounded ? as_float(x) : x;
  Value is_inside = call.builder().scalar(Type::Bool, 1);
  for (const int index : order) {
    const ResizedAxis& axis = axes[which[index]];
    if (axis.inputs == 1 && axis.outputs == 1) {
      continue;
    }
    const Value start = element(region, 0, index);
    const Value positions =
        region_positions(call, axis, start, element(region, 0, index + length(which)));
    const Value is_near =
        equal(clamp(positions, 0, static_cast<float>(axis.inputs - 1)), positions);
    y = sample_axis(y, which[index], how, positions);
    is_inside = both(is_inside, along(is_near, which[index], y.rank()));
  }
  if (is_rounded) {
    y = unary(UnaryFunction::Round, y);
    if (size_of(x.type()) == 1) {  // Cubic interpolation overshoots.
      y = x.type() == Type::Int8 ? clamp(y, -128, 127) : clamp(y, 0, 255);
    }
  }
  return masked(is_inside, convert(y, x.type()), call.number("extrapolation_value", 0.0F));
}

}  // namespace ingot::compiler::importer
