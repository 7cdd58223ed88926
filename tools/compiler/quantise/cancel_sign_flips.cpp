// UInt16 is left only at the ports: whatever moves it between two changes of sign moves Int16.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {

void cancel_sign_flips(Graph& graph) {
  Rewriter::apply(graph, [](Rewriter& rewriter, const Producer& node) {
    const auto is_flipped = [&](Value x) {
      return rewriter.producer(x).as<op::FlipSign>() != nullptr;
    };
    if (node.as<op::FlipSign>() != nullptr) {
      return is_flipped(node.input()) ? rewriter.producer(node.input()).input() : Value();
    }
    if (!only_moves(node) || node.output().type() != Type::UInt16) {
      return Value();
    }
    Values inputs = node.inputs();
    const auto data_end = inputs.begin() + static_cast<std::ptrdiff_t>(data_inputs(node));
    if (std::none_of(inputs.begin(), data_end, is_flipped)) {
      return Value();
    }
    for (auto x = inputs.begin(); x != data_end; ++x) {
      if (!is_indices(node, x - inputs.begin())) {
        *x = is_flipped(*x) ? rewriter.producer(*x).input() : flip_sign(*x);
      }
    }
    return flip_sign(redo(node, node.node().op, inputs));
  });
}

}  // namespace ingot::compiler
