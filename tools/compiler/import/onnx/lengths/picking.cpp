// The operators that pick elements, by indices or by their values.

#include <algorithm>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer::counted {
namespace {

op::CountedScatter scatter_of(const Call& call) {
  const std::string_view name = call.choice("reduction", {"none", "add", "mul", "max", "min"});
  if (name == "max" || name == "min") {
    return {true, name == "max" ? BinaryFunction::Maximum : BinaryFunction::Minimum};
  }
  return {name != "none", name == "mul" ? BinaryFunction::Multiply : BinaryFunction::Add};
}

/// Absent if the input is, or is empty.
Value threshold(const Call& call, std::size_t index) {
  const Value x = call.optional_input(index);
  if (!x || x.count() == 0) {
    return {};
  }
  expect_count(x.count(), 1, "a threshold");
  return convert(compiler::reshape(x, {}), Type::Float32);
}

/// Without the attribute "axis", the input counts as a vector.
Bounded flat_unless_axis(const Call& call) {
  return call.has("axis") ? input(call, 0) : lengths::flattened(input(call, 0));
}

}  // namespace

void gather(Call& call) {
  const Bounded x = input(call, 0);
  call.set_output(0, lengths::gather(x, input(call, 1), call.axis(x.rank(), 0)));
}

void gather_elements(Call& call) {
  const Bounded x = input(call, 0);
  call.set_output(0, lengths::gather_elements(x, input(call, 1), call.axis(x.rank(), 0)));
}

void gather_nd(Call& call) {
  const auto batch_axes = static_cast<int>(bounded(call.integer("batch_dims", 0), 0, "batch_dims"));
  call.set_output(0, lengths::gather_nd(input(call, 0), input(call, 1), batch_axes));
}

void scatter_elements(Call& call) {
  const Bounded x = input(call, 0);
  call.set_output(0, lengths::scatter_elements(x, input(call, 1), input(call, 2),
                                               call.axis(x.rank(), 0), scatter_of(call)));
}

void scatter_nd(Call& call) {
  call.set_output(
      0, lengths::scatter_nd(input(call, 0), input(call, 1), input(call, 2), scatter_of(call)));
}

void top_k(Call& call) {
  const Bounded x = input(call, 0);
  const int axis = call.axis(x.rank(), -1);
  const Size k = call.uses_attribute("k", 1, 10) ? Size(call.builder(), call.integer("k"))
                                                 : Size(call.input(1));
  const Bounded indices = lengths::best_indices(x, axis, k, call.flag("largest", true));
  call.set_output(0, lengths::gather_elements(x, indices, axis));
  call.set_output(1, indices);
}

void non_zero(Call& call) {
  call.set_output(0, lengths::non_zero(input(call, 0), call.max_length()));
}

void compress(Call& call) {
  const Bounded x = flat_unless_axis(call);
  const Bounded kept = lengths::true_positions(input(call, 1), call.max_length());
  call.set_output(0, lengths::gather(x, kept, call.axis(x.rank(), 0)));
}

void unique(Call& call) {
  const Bounded x = flat_unless_axis(call);
  const int axis = call.axis(x.rank(), 0);
  // Each element of a slice takes a sort.
  call.reserve_steps(bounded(x.rows.count(), 1, "the number of its elements") / x.bounds()[axis]);
  const lengths::Groups groups =
      lengths::unique(x, axis, call.flag("sorted", true), call.max_length());
  call.set_output(0, lengths::gather(x, groups.firsts, axis));
  call.set_output(1, groups.firsts);
  call.set_output(2, groups.inverse);
  call.set_output(3, groups.counts);
}

void suppress(Call& call) {
  Builder& builder = call.builder();
  const bool keeps_any = call.has_input(2) && call.input(2).count() != 0;
  lengths::SuppressionRule rule{keeps_any ? Size(call.input(2)) : Size(builder, 0)};
  rule.most_overlap = threshold(call, 3);
  rule.most_overlap = rule.most_overlap ? rule.most_overlap : builder.scalar(Type::Float32, 0);
  rule.least_score = threshold(call, 4);
  rule.centred = call.flag("center_point_box");
  if (rule.most_overlap.is_constant()) {
    if (const float overlap = rule.most_overlap.floats().front(); !(overlap >= 0 && overlap <= 1)) {
      refuse("its iou_threshold is {}, but must be from 0 to 1", overlap);
    }
  }
  call.set_output(0, lengths::suppress(input(call, 0), input(call, 1), rule, call.max_length()));
}

}  // namespace ingot::compiler::importer::counted
