#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

Value without_axes(Value x, const Axes& axes) {
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::count(axes.begin(), axes.end(), axis) == 0) {
      shape.push_back(x.size(axis));
    }
  }
  return reshape(x, shape);
}

template <Value (*Function)(Value, const Axes&)>
Value apply_reduction(Call& call) {
  const Value x = call.input(0);
  const int inputs_since = call.node().type == "ReduceSum" ? 13 : 18;
  Axes axes;
  for (const std::int64_t axis : call.moved_integers("axes", 1, inputs_since).value_or(Shape())) {
    axes.push_back(normalise_axis(axis, x.rank()));
  }
  std::sort(axes.begin(), axes.end());
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  if (axes.empty() && !call.flag("noop_with_empty_axes")) {
    axes = identity_perm(x.rank());
  }
  const Value y = convert(Function(x, axes), x.type());
  return call.flag("keepdims", true) ? y : without_axes(y, axes);
}

template <Reduction Kind>
Value plain(Value x, const Axes& axes) {
  return reduce(Kind, x, axes);
}

Value l1(Value x, const Axes& axes) {
  return sum(absolute(x), axes);
}

Value l2(Value x, const Axes& axes) {
  return norm(as_exact_float(x), axes, 2);
}

Value sum_square(Value x, const Axes& axes) {
  return sum(square(x), axes);
}

Value log_sum(Value x, const Axes& axes) {
  return logarithm(sum(as_exact_float(x), axes));
}

Value log_sum_exp(Value x, const Axes& axes) {
  x = as_exact_float(x);
  // A finite shift, so that infinities do not turn into NaN.
  const Value largest =
      scalar_like(x, x.type() == Type::Float64 ? std::numeric_limits<double>::max()
                                               : std::numeric_limits<float>::max());
  const Value shift =
      minimum(maximum(reduce(Reduction::Maximum, x, axes), negative(largest)), largest);
  return logarithm(sum(exponential(x - shift), axes)) + shift;
}

template <Reduction First, Reduction Last>
Value arg_extreme(Call& call) {
  const Value x = call.input(0);
  const Axes axes{call.axis(x.rank(), 0)};
  const Value y = reduce(call.flag("select_last_index") ? Last : First, x, axes);
  return call.flag("keepdims", true) ? y : without_axes(y, axes);
}

template <Reduction Kind>
Value cumulate(Call& call) {
  Value x = call.input(0);
  const int axis = normalise_axis(call.known_integer(1), x.rank());
  x = call.flag("reverse") ? reversed(x, axis) : x;
  if (call.flag("exclusive")) {
    x = pad_axis(x, axis, 1, -1, Kind == Reduction::Sum ? 0 : 1);
  }
  x = call.builder().add(op::Cumulate{Kind, axis}, {x});
  return call.flag("reverse") ? reversed(x, axis) : x;
}

void top_k(Call& call) {
  const Value x = call.input(0);
  const int axis = call.axis(x.rank(), -1);
  const std::int64_t k =
      call.uses_attribute("k", 1, 10) ? call.integer("k") : call.known_integer(1);
  if (k < 0 || k > x.size(axis)) {
    refuse("k is {}, but axis {} has size {}", k, axis, x.size(axis));
  }
  const Values best =
      call.builder().add_all(op::TopK{k, call.flag("largest", true)}, {move_axis(x, axis, -1)});
  call.set_output(0, move_axis(best[0], -1, axis));
  call.set_output(1, move_axis(best[1], -1, axis));
}

}  // namespace

Family reduction_operators() {
  constexpr std::string_view over_axes = "axes keepdims noop_with_empty_axes";
  constexpr std::string_view position = "axis keepdims select_last_index";
  constexpr std::string_view remark = "Known axes";
  return {"Reductions",
          {
              {"ArgMax", {1}, 1, position, arg_extreme<Reduction::ArgMax, Reduction::ArgMaxLast>},
              {"ArgMin", {1}, 1, position, arg_extreme<Reduction::ArgMin, Reduction::ArgMinLast>},
              {"CumProd", {26}, 2, "exclusive reverse", cumulate<Reduction::Product>, "Known axis"},
              {"CumSum", {11}, 2, "exclusive reverse", cumulate<Reduction::Sum>, "Known axis"},
              {"ReduceL1", {1}, 2, over_axes, apply_reduction<l1>, remark},
              {"ReduceL2", {1}, 2, over_axes, apply_reduction<l2>, remark},
              {"ReduceLogSum", {1}, 2, over_axes, apply_reduction<log_sum>, remark},
              {"ReduceLogSumExp", {1}, 2, over_axes, apply_reduction<log_sum_exp>, remark},
              {"ReduceMax", {1}, 2, over_axes, apply_reduction<plain<Reduction::Maximum>>, remark},
              {"ReduceMean", {1}, 2, over_axes, apply_reduction<plain<Reduction::Mean>>, remark},
              {"ReduceMin", {1}, 2, over_axes, apply_reduction<plain<Reduction::Minimum>>, remark},
              {"ReduceProd", {1}, 2, over_axes, apply_reduction<plain<Reduction::Product>>, remark},
              {"ReduceSum", {1}, 2, over_axes, apply_reduction<plain<Reduction::Sum>>, remark},
              {"ReduceSumSquare", {1}, 2, over_axes, apply_reduction<sum_square>, remark},
              {"TopK", {1}, 2, "axis k largest sorted", top_k},
          }};
}

}  // namespace ingot::compiler::importer
