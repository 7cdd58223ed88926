#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

void constant(Call& call) {
  Builder& builder = call.builder();
  if (call.has("value") || call.has("sparse_value")) {
    call.set_output(0, call.tensor(call.has("value") ? "value" : "sparse_value"));
  } else if (call.has("value_float")) {
    call.set_output(0, builder.scalar(Type::Float32, call.number("value_float")));
  } else if (call.has("value_floats")) {
    call.set_output(0, vector_constant(call, call.numbers("value_floats")));
  } else if (call.has("value_int")) {
    call.set_output(0, builder.constant({}, Shape{call.integer("value_int")}));
  } else if (call.has("value_ints")) {
    call.set_output(0, vector_constant(call, call.integers("value_ints")));
  } else {
    refuse("it has no value that is a number; text is not supported");
  }
}

void constant_of_shape(Call& call) {
  const Shape shape = call.known_integers(0);
  check_shape(shape);
  Item item =
      call.has("value") ? call.tensor("value") : Item::of(call.builder().scalar(Type::Float32, 0));
  expect_count(item.value.count(), 1, "its attribute 'value'");
  item.value = expand(reshape(item.value, {}), shape);
  call.set_output(0, item);
}

/// Gives a value the type that the attribute "dtype" names.
void set_typed_output(Call& call, Value value, Type fallback) {
  const Type type = call.has("dtype") ? supported_type(call.integer("dtype")) : fallback;
  call.set_output(0, Item::of(convert(value, type)));
}

void constant_fill(Call& call) {
  Shape shape = call.integers("shape");
  if (call.has_input(0)) {
    shape = joined(call.flag("input_as_shape") ? call.known_integers(0) : call.input(0).shape(),
                   call.integers("extra_shape"));
  }
  check_shape(shape);
  set_typed_output(call, filled(call.builder(), Type::Float32, shape, call.number("value", 0.0F)),
                   Type::Float32);
}

Value given_tensor_fill(Call& call) {
  const Shape shape = call.integers("shape");
  check_shape(shape);
  return reshape(vector_constant(call, call.numbers("values")), shape);
}

/// Compares each element's row plus `k` with its column.
Value compare_with_diagonal(const Call& call, Value x, Value k, Value (*compare)(Value, Value)) {
  // Beyond this the answer is the same everywhere, and the sum fits Int32.
  const Value bound = scalar_like(k, static_cast<double>(std::max(x.size(-2), x.size(-1))));
  const Value rows = iota(call, x.size(-2)) + maximum(minimum(k, bound), negative(bound));
  return compare(unsqueeze(convert(rows, Type::Int32), 1),
                 convert(iota(call, x.size(-1)), Type::Int32));
}

void eye_like(Call& call) {
  const Value k = call.builder().constant({}, Shape{call.integer("k", 0)});
  set_typed_output(call, compare_with_diagonal(call, call.input_of_rank(0, 2), k, equal),
                   call.item(0).type);
}

Value trilu(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  const Value k = call.has_input(1) ? reshape(convert(call.input(1), Type::Int64), {})
                                    : call.builder().scalar(Type::Int64, 0);
  return call.flag("upper", true)
             ? masked(compare_with_diagonal(call, x, k, at_most), x, 0)
             : select(compare_with_diagonal(call, x, k, less), scalar_like(x, 0), x);
}

/// b - a, without the rounding that large integers would suffer as doubles.
double difference(std::int64_t a, std::int64_t b) {
  const auto size = static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                                        static_cast<std::uint64_t>(std::min(a, b)));
  return a <= b ? size : -size;
}

Value range(Call& call) {
  const Values bounds = with_common_type(call, {call.known(0), call.known(1), call.known(2)});
  const auto number = [&](std::size_t index) { return call.known_number(index); };
  const double span = detail::is_float(bounds[0].type())
                          ? number(1) - number(0)
                          : difference(call.known_integer(0), call.known_integer(1));
  const double count = std::ceil(span / number(2));
  if (number(2) == 0 || !(count <= static_cast<double>(limits::extent))) {
    refuse("a range from {} to {} in steps of {} is above the limit of {} elements", number(0),
           number(1), number(2), limits::extent);
  }
  const Value steps =
      convert(iota(call, static_cast<std::int64_t>(std::max(count, 0.0))), bounds[0].type());
  return steps * reshape(bounds[2], {}) + reshape(bounds[0], {});
}

void one_hot(Call& call) {
  const Value indices = call.input(0);
  const Value values = reshape(call.input(2), {2});
  const std::int64_t depth = bounded(reshape(call.known(1), {}).integers().front(), 1, "depth");
  const int axis = call.axis(indices.rank() + 1, -1);
  const Value wrapped = wrapped_indices(indices, call.builder().constant({}, Shape{depth}));
  const Value is_hot =
      equal(unsqueeze(wrapped, axis), along(iota(call, depth), axis, indices.rank() + 1));
  call.set_output(0, Item{select(is_hot, element(values, 0, 1), element(values, 0, 0)), nullptr,
                          call.item(2).type});
}

}  // namespace

Family constant_operators() {
  return {"Constants and patterns",
          {
              {"Constant",
               {1},
               0,
               "sparse_value value value_float value_floats value_int value_ints value_string "
               "value_strings",
               constant,
               "No text"},
              {"ConstantFill",
               {1, 8},
               1,
               "dtype extra_shape input_as_shape shape value",
               constant_fill},
              {"ConstantOfShape", {9}, 1, "value", constant_of_shape, "Known or bounded shape"},
              {"EyeLike", {9}, 1, "dtype k", eye_like},
              {"GivenTensorFill", {1, 9}, 0, "shape values", given_tensor_fill},
              {"OneHot", {9}, 3, "axis", one_hot, "Known depth"},
              {"Range", {11}, 3, "stash_type", range, "Known step, and a known or bounded length"},
              {"Trilu", {14}, 2, "upper", trilu},
              {"com.microsoft:Range", {1}, 3, "", range, "Known inputs"},
              {"com.microsoft:Trilu", {1}, 2, "upper", trilu},
          }};
}

}  // namespace ingot::compiler::importer
