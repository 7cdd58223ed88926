// Operators whose output's shape hangs on their input's values, where those are known. The folder
// ../lengths has them for values that only a run has.

#include <map>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

Value deciding_input(const Call& call, std::size_t index) {
  const Value x = call.known(index);
  call.reserve_table(x.shape());
  return x;
}

/// The flat positions at which an input is not zero.
Shape true_positions(const Call& call, std::size_t index) {
  const Shape truths = convert(deciding_input(call, index), Type::Bool).integers();
  Shape positions;
  for (std::int64_t position = 0; position < length(truths); ++position) {
    if (truths[position] != 0) {
      positions.push_back(position);
    }
  }
  return positions;
}

Value non_zero(Call& call) {
  const Shape shape = with_rank(call.input(0), 1).shape();
  const Value positions = vector_constant(call, true_positions(call, 0));
  return binary(BinaryFunction::Modulo,
                positions / unsqueeze(vector_constant(call, strides_of(shape)), 1),
                unsqueeze(vector_constant(call, shape), 1));
}

Value compress(Call& call) {
  const Value x =
      call.has("axis") ? call.input(0) : reshape(call.input(0), {call.input(0).count()});
  return take(call, x, call.axis(x.rank(), 0), true_positions(call, 1));
}

void unique(Call& call) {
  const Value given = deciding_input(call, 0);
  const Value x = call.has("axis") ? given : reshape(given, {given.count()});
  const int axis = call.axis(x.rank(), 0);
  const Shape keys = sort_keys(move_axis(x, axis, 0)).integers();
  Shape inverse(call.reserve_table({x.size(axis)}));
  call.reserve_steps(length(inverse));
  std::map<Shape, Shape> places;
  for (std::int64_t place = 0; place < length(inverse); ++place) {
    const std::int64_t width = length(keys) / length(inverse);
    places[{keys.begin() + place * width, keys.begin() + (place + 1) * width}].push_back(place);
  }
  std::vector<Shape> groups;
  groups.reserve(places.size());
  for (auto& entry : places) {
    groups.push_back(std::move(entry.second));
  }
  if (!call.flag("sorted", true)) {
    std::sort(groups.begin(), groups.end());
  }
  Shape firsts;
  Shape counts;
  for (const Shape& group : groups) {
    for (const std::int64_t place : group) {
      inverse[place] = length(firsts);
    }
    firsts.push_back(group.front());
    counts.push_back(length(group));
  }
  call.set_output(0, take(call, x, axis, firsts));
  call.set_output(1, vector_constant(call, firsts));
  call.set_output(2, vector_constant(call, inverse));
  call.set_output(3, vector_constant(call, counts));
}

}  // namespace

Family selection_operators() {
  constexpr std::string_view remark = "Gives a [counted axis](lengths.md)";
  return {"Shapes that depend on values",
          {
              {"Compress", {9}, 2, "axis", compress, remark},
              {"NonMaxSuppression", {10}, 5, "center_point_box", counted::suppress, remark},
              {"NonZero", {9}, 1, "", non_zero, remark},
              {"Unique", {11}, 1, "axis sorted", unique, remark},
          }};
}

}  // namespace ingot::compiler::importer
