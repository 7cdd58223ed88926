// Operators whose output's shape hangs on their input's values, which must therefore be known.

#include "compiler/import/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

[[noreturn]] void refuse_open_shape(const Call& call, Value cause) {
  call.refuse_data_dependent(cause,
                             "the shape of its output depends on the data, but a plan needs "
                             "fixed sizes");
}

/// The flat positions at which an input is not zero.
Shape true_positions(const Call& call, std::size_t index) {
  const Value x = call.input(index);
  if (!x.is_constant() && x.count() != 0) {
    refuse_open_shape(call, x);
  }
  call.reserve_table(x.shape());
  const Shape truths = convert(x, Type::Bool).integers();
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

Value always_open(Call& call) {
  refuse_open_shape(call, call.input(0));
}

}  // namespace

Family selection_operators() {
  constexpr std::string_view refused =
      "Refused, with the `--output` flags that end the graph before it";
  return {"Shapes that depend on values",
          {
              {"Compress", {9}, 2, "axis", compress, "Known condition"},
              {"NonMaxSuppression", {10}, 5, "center_point_box", always_open, refused},
              {"NonZero", {9}, 1, "", non_zero, "Known input"},
              {"Unique", {11}, 1, "axis sorted", always_open, refused},
          }};
}

}  // namespace ingot::compiler::importer
