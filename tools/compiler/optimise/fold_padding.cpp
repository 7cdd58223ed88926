#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Whether nothing in the tensor is below zero, so that zeros around it never win a maximum alone.
bool is_rectified(const Producer& source) {
  return source.is(UnaryFunction::Clamp) && source.as<op::Unary>()->alpha >= 0;
}

bool always_meets_image(const WindowAxis& axis) {
  return axis.dilation == 1 && axis.before < axis.size && axis.after < axis.size;
}

Value fold_into_pool(Rewriter& rewriter, op::Pool pool, Value padded) {
  const bool counts_zeros = pool.pooling == Pooling::PaddedAverage || !pool.window.is_padded();
  const Value image = absorb_padding(rewriter, padded, 0, pool.window);
  if (!image) {
    return {};
  }
  const bool is_same = pool.pooling == Pooling::Maximum ? is_rectified(rewriter.producer(image)) &&
                                                              always_meets_image(pool.window.y) &&
                                                              always_meets_image(pool.window.x)
                                                        : counts_zeros;
  pool.pooling = pool.pooling == Pooling::Maximum ? Pooling::Maximum : Pooling::PaddedAverage;
  return is_same ? rewriter.builder().add(pool, {image}) : Value();
}

Value fold(Rewriter& rewriter, const Producer& node) {
  if (const auto* pool = node.as<op::Pool>()) {
    return fold_into_pool(rewriter, *pool, node.input());
  }
  const auto* found = node.as<op::Conv>();
  if (found == nullptr || found->planar || !found->border.empty()) {
    return {};
  }
  op::Conv conv = *found;
  Values inputs = node.inputs();
  inputs[0] = absorb_padding(rewriter, inputs[0], 0, conv.window);
  return inputs[0] ? rewriter.builder().add(conv, inputs) : Value();
}

}  // namespace

void fold_padding(Graph& graph) {
  Rewriter::apply(graph, fold);
}

}  // namespace ingot::compiler
