#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

/// If the node is a mean over the last axes, the first of those; otherwise -1.
int first_averaged_axis(const Producer& node) {
  const auto* reduce = node.as<op::Reduce>();
  if (reduce == nullptr || reduce->reduction != Reduction::Mean) {
    return -1;
  }
  const Shape& shape = node.input().shape();
  return element_count(shape, reduce->last, shape.size()) == 1 ? reduce->first : -1;
}

/// x / sqrt(mean(x * x) + epsilon), where x may be a tensor less its own mean.
Value normalised(Rewriter& rewriter, Value x, Value divisor) {
  const Producer root = rewriter.producer(divisor);
  const Producer sum = root.is(UnaryFunction::Sqrt) ? rewriter.producer(root.input()) : Producer();
  const std::optional<float> epsilon =
      sum.is(BinaryFunction::Add) ? uniform_value(sum.input(1)) : std::nullopt;
  if (!epsilon || divisor.shape() != sum.input().shape()) {
    return {};
  }
  const Producer mean = rewriter.producer(sum.input());
  const int axis = first_averaged_axis(mean);
  const Producer square = axis < 0 ? Producer() : rewriter.producer(mean.input());
  if (!square.is(BinaryFunction::Multiply) || square.input(0).id() != x.id() ||
      square.input(1).id() != x.id()) {
    return {};
  }
  const Producer difference = rewriter.producer(x);
  const Producer centre =
      difference.is(BinaryFunction::Subtract) ? rewriter.producer(difference.input(1)) : Producer();
  const bool is_centred =
      first_averaged_axis(centre) == axis && centre.input().id() == difference.input().id();

  Shape rows(x.shape().begin(), x.shape().begin() + axis);
  rows.push_back(element_count(x.shape(), axis, x.rank()));
  const Value source = reshape(is_centred ? centre.input() : x, rows);
  return reshape(rewriter.builder().add(op::Normalise{*epsilon, is_centred}, {source}), x.shape());
}

Value recognise_normalise(Rewriter& rewriter, const Producer& node) {
  if (node.is(BinaryFunction::Divide)) {
    return normalised(rewriter, node.input(0), node.input(1));
  }
  for (std::size_t side = 0; side < 2 && node.is(BinaryFunction::Multiply); ++side) {
    const Producer factor = rewriter.producer(node.input(side));
    const bool is_reciprocal =
        factor.is(UnaryFunction::Reciprocal) ||
        (factor.is(BinaryFunction::Divide) && factor.input().count() == 1 &&
         factor.input().rank() <= factor.input(1).rank() && uniform_value(factor.input()) == 1.0F);
    if (is_reciprocal) {
      return normalised(rewriter, node.input(1 - side), factor.inputs().back());
    }
  }
  return {};
}

}  // namespace

void recognise_normalisation(Graph& graph) {
  Rewriter::apply(graph, recognise_normalise);
}

}  // namespace ingot::compiler
