#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/shortcuts.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

Value reshaped(Rewriter& rewriter, Value x, const Shape& shape) {
  const Producer source = rewriter.producer(x);
  return reshape(source.as<op::Reshape>() != nullptr ? source.input() : x, shape);
}

/// Takes a slice from the tensor that an earlier slice or a concatenation took its elements from.
Value slice_at_source(Rewriter& rewriter, Value x, op::Slice part) {
  const Producer source = rewriter.producer(x);
  if (const auto* first = source.as<op::Slice>()) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      part.starts[axis] = first->starts[axis] + part.starts[axis] * first->steps[axis];
      part.steps[axis] = part.shape[axis] == 1 ? 1 : part.steps[axis] * first->steps[axis];
    }
    return rewriter.builder().add(part, {source.input()});
  }
  if (const auto* join = source.as<op::Concat>()) {
    std::int64_t& start = part.starts[join->axis];
    const std::int64_t reach = (part.shape[join->axis] - 1) * part.steps[join->axis];
    for (const TensorId id : source.node().inputs) {
      const Value piece = rewriter.builder().value(id);
      if (std::min(start, start + reach) >= 0 &&
          std::max(start, start + reach) < piece.size(join->axis)) {
        return rewriter.builder().add(part, {piece});
      }
      start -= piece.size(join->axis);
    }
  }
  return {};
}

/// More channels for an image are a concatenation, which its producer can write in place.
Value pad_channels(Value x, const op::Pad& margins, Value fill) {
  const auto is_zero = [](const Shape& amounts) {
    return std::count(amounts.begin(), amounts.end() - 1, 0) == 3;
  };
  if (x.rank() != 4 || !fill.is_constant() || !is_zero(margins.before) || !is_zero(margins.after)) {
    return {};
  }
  const auto margin = [&](std::int64_t channels) {
    return expand(reshape(fill, {}), {x.size(0), x.size(1), x.size(2), channels});
  };
  return concat({margin(margins.before[3]), x, margin(margins.after[3])}, 3);
}

bool averages_whole_image(const op::Pool& pool, Value image) {
  const auto covers = [](const WindowAxis& axis, std::int64_t size) {
    return axis.size == size && axis.before == 0 && axis.after == 0;
  };
  // A reduction has no rule for ties, which only a small window of even size meets often.
  constexpr std::int64_t small_window = 16;
  const std::int64_t taps = pool.window.y.size * pool.window.x.size;
  if (pool.rounds_ties_outwards && taps % 2 == 0 && taps <= small_window) {
    return false;
  }
  return pool.pooling != Pooling::Maximum && covers(pool.window.y, image.size(1)) &&
         covers(pool.window.x, image.size(2));
}

/// A dilated window that fits only once, as over a stream's cache, skips most rows. Where they are
/// joined and transposed just for it, only the others need be.
Value without_skipped_rows(Rewriter& rewriter, const Producer& node, op::Conv conv) {
  const Producer turn = rewriter.sole_producer(node.input());
  const auto* transposition = turn.as<op::Transpose>();
  if (transposition == nullptr || conv.planar || node.input().rank() != 4 ||
      rewriter.producer(turn.input()).as<op::Concat>() == nullptr) {
    return {};
  }
  Value source = turn.input();
  for (const int axis : {1, 2}) {
    WindowAxis& window = axis == 1 ? conv.window.y : conv.window.x;
    if (window.dilation > 1 && window.before == 0 && window.after == 0 &&
        node.output().size(axis) == 1) {
      source = slice(source, transposition->perm[axis], 0, window.size, window.dilation);
      window.dilation = 1;
    }
  }
  if (source.id() == turn.input().id()) {
    return {};
  }
  Values inputs = node.inputs();
  inputs[0] = transpose(source, transposition->perm);
  return rewriter.builder().add(conv, inputs);
}

Value simplify(Rewriter& rewriter, const Producer& node) {
  const Value x = node.input();
  const auto* transposition = node.as<op::Transpose>();
  if (node.as<op::Reshape>() != nullptr ||
      (transposition != nullptr && keeps_order(x.shape(), transposition->perm))) {
    return reshaped(rewriter, x, node.output().shape());
  }
  if (const auto* part = node.as<op::Slice>()) {
    return slice_at_source(rewriter, x, *part);
  }
  if (const auto* margins = node.as<op::Pad>()) {
    return pad_channels(x, *margins, node.input(1));
  }
  if (const auto* conv = node.as<op::Conv>()) {
    return without_skipped_rows(rewriter, node, *conv);
  }
  if (const auto* pool = node.as<op::Pool>(); pool != nullptr && averages_whole_image(*pool, x)) {
    return reduce(Reduction::Mean, x, {1, 2});
  }
  return {};
}

}  // namespace

void simplify_movement(Graph& graph) {
  Rewriter::apply(graph, simplify);
}

}  // namespace ingot::compiler
