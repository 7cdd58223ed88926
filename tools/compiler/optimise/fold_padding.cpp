#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

/// Whether nothing in the tensor is below zero, so that zeros around it never win a maximum alone.
bool is_rectified(const Producer& source) {
  return source.is(UnaryFunction::Clamp) && source.as<op::Unary>()->alpha >= 0;
}

/// Takes the zeros around an image into the window; returns the image without them, or no value.
Value absorb_zeros(Rewriter& rewriter, Value image, Window& window) {
  Producer source = rewriter.producer(image);
  // A signal is padded before it becomes an image of one row.
  const bool is_row = source.as<op::Reshape>() != nullptr && image.rank() == 4 &&
                      source.input().shape() == Shape{image.size(0), image.size(2), image.size(3)};
  source = is_row ? rewriter.producer(source.input()) : source;
  const auto* margins = source.as<op::Pad>();
  if (margins == nullptr || image.rank() != 4 || uniform_value(source.input(1)) != 0.0F ||
      margins->before.front() + margins->after.front() != 0 ||
      margins->before.back() + margins->after.back() != 0) {
    return {};
  }
  window.x.before += margins->before.end()[-2];
  window.x.after += margins->after.end()[-2];
  if (is_row) {
    return unsqueeze(source.input(), 1);
  }
  window.y.before += margins->before[1];
  window.y.after += margins->after[1];
  return source.input();
}

bool is_unpadded(const Window& window) {
  return window.y.before + window.y.after + window.x.before + window.x.after == 0;
}

bool always_meets_image(const WindowAxis& axis) {
  return axis.dilation == 1 && axis.before < axis.size && axis.after < axis.size;
}

Value fold_into_pool(Rewriter& rewriter, op::Pool pool, Value padded) {
  const bool counts_zeros = pool.pooling == Pooling::PaddedAverage || is_unpadded(pool.window);
  const Value image = absorb_zeros(rewriter, padded, pool.window);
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
  inputs[0] = absorb_zeros(rewriter, inputs[0], conv.window);
  return inputs[0] ? rewriter.builder().add(conv, inputs) : Value();
}

}  // namespace

void fold_padding(Graph& graph) {
  Rewriter::apply(graph, fold);
}

}  // namespace ingot::compiler
