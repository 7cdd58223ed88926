// Applies the ordinary primitives to tensors that may have a counted axis.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::lengths {
namespace {

struct Application {
  const Op& op;
  const BoundedList& inputs;
  const Bounded& x = inputs.front();

  [[noreturn]] static void refuse_axis() {
    refuse("it cannot work along an axis whose length depends on the data");
  }

  /// For a primitive along the last axis, whose further inputs are fixed.
  Bounded along_last_axis(const op::EachRow& each) const {
    Values held;
    for (const Bounded& input : inputs) {
      if (input.is_counted() != held.empty() || input.axis == x.rank() - 1) {
        refuse_axis();
      }
      held.push_back(input.rows);
    }
    return {each_row(each, held, x.count), x.axis, x.count};
  }

  template <class Other>
  Bounded operator()(const Other& /*other*/) const {
    if (!is_elementwise({op})) {
      refuse("it cannot take a length that depends on the data");
    }
    return mapped(op, inputs);
  }

  Bounded operator()(const op::Transpose& turn) const { return transposed(x, turn.perm); }
  Bounded operator()(const op::Concat& join) const { return concatenated(inputs, join.axis); }
  Bounded operator()(const op::Reduce& reduce) const { return reduced(x, reduce); }
  Bounded operator()(const op::Normalise& normalise) const { return along_last_axis({normalise}); }

  Bounded operator()(const op::Slice& part) const {
    Bounded y = x;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axis != x.axis) {
        y = sliced(y, axis, {x.builder(), part.starts[axis]}, {x.builder(), part.shape[axis]},
                   part.steps[axis]);
      }
    }
    return y;
  }

  Bounded operator()(const op::Expand& broadcast) const {
    std::vector<Size> sizes;
    for (const std::int64_t size : broadcast.shape) {
      sizes.emplace_back(x.builder(), size);
    }
    sizes.end()[x.axis - x.rank()] = Size(x.count);
    return expanded(x, sizes);
  }

  Bounded operator()(const op::MatMul& product) const {
    if (product.is_distance) {
      refuse_axis();
    }
    return multiplied(x, inputs[1]);
  }

  Bounded operator()(const op::Softmax& softmax) const {
    if (x.axis != x.rank() - 1) {
      return along_last_axis({softmax});
    }
    const Bounded shifted =
        combined(BinaryFunction::Subtract, x, reduced(x, {Reduction::Maximum, x.axis, x.rank()}));
    const Bounded weights = mapped(op::Unary{UnaryFunction::Exp}, {shifted});
    const Value total = reduced(weights, {Reduction::Sum, x.axis, x.rank()}).rows;
    return softmax.log
               ? combined(BinaryFunction::Subtract, shifted, unary(UnaryFunction::Log, total))
               : combined(BinaryFunction::Divide, weights, total);
  }
};

}  // namespace

Bounded apply(const Op& op, const BoundedList& inputs) {
  Values fixed;
  for (const Bounded& x : inputs) {
    if (x.is_counted()) {
      return std::visit(Application{op, inputs}, op);
    }
    fixed.push_back(x.rows);
  }
  return fixed.front().builder().add(op, fixed);
}

}  // namespace ingot::compiler::lengths
