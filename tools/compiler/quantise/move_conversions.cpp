// Moving and picking elements commutes with rounding them, so it is all done on integers. That
// also brings each arithmetic node next to the conversions that say how to make it an integer node.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

Value redo_on_integers(const Producer& node, const Values& inputs) {
  if (const auto* reduction = node.as<op::Reduce>()) {
    const auto [image, window] = as_pool(inputs.front(), *reduction);
    return reshape(redo(node, op::Pool{window}, {image}), node.output().shape());
  }
  return redo(node, node.node().op, inputs);
}

/// The integers from which this Dequantise, or else a change of sign, gives `x`.
Value integer_source(Rewriter& rewriter, Value x, const op::Dequantise* reading) {
  const Producer source = rewriter.producer(x);
  if (reading == nullptr) {
    const auto* lookup = source.as<op::Lookup>();
    const bool flips =
        lookup != nullptr && is_sign_flip(*lookup) && source.input().type() == Type::Int8;
    return flips ? source.input() : (x.is_constant() ? flip_sign(x) : Value());
  }
  if (x.is_constant()) {
    const Value bytes = quantise(x, reading->from);
    return dequantise(bytes, reading->from).floats() == x.floats() ? bytes : Value();
  }
  const auto* own = source.as<op::Dequantise>();
  return own != nullptr && own->from == reading->from ? source.input() : Value();
}

Value sink(Rewriter& rewriter, const Producer& node) {
  Values inputs = node.inputs();
  const auto data_end = inputs.begin() + static_cast<std::ptrdiff_t>(data_inputs(node));
  const auto live =
      std::find_if(inputs.begin(), data_end, [](Value x) { return !x.is_constant(); });
  const auto* reading = live == data_end ? nullptr : rewriter.producer(*live).as<op::Dequantise>();
  if (reading == nullptr && (live == data_end || live->type() != Type::UInt8)) {
    return {};
  }
  for (auto input = inputs.begin(); input != data_end; ++input) {
    if (is_indices(node, input - inputs.begin())) {
      continue;
    }
    if (*input = integer_source(rewriter, *input, reading); !*input) {
      return {};
    }
  }
  const Value moved = redo_on_integers(node, inputs);
  return reading == nullptr ? flip_sign(moved) : dequantise(moved, reading->from);
}

Value hoist(Rewriter& rewriter, Value x, Quantisation to, int depth) {
  constexpr int deepest = 16;
  const Producer source = rewriter.sole_producer(x);
  // Before a node that picks a few elements, all of them would be rounded, perhaps in vain.
  const bool picks = source.as<op::Gather>() != nullptr ||
                     (source.as<op::Slice>() != nullptr &&
                      rewriter.sole_producer(source.input()).as<op::Conv>() == nullptr &&
                      !only_moves(rewriter.sole_producer(source.input())));
  if (!only_moves(source) || picks || depth == deepest) {
    return quantise(x, to);
  }
  Values inputs = source.inputs();
  for (Value& input : inputs) {
    if (!is_indices(source, &input - inputs.data())) {
      input = hoist(rewriter, input, to, depth + 1);
    }
  }
  return redo_on_integers(source, inputs);
}

}  // namespace

void move_conversions(Graph& graph) {
  Rewriter::apply(graph, [](Rewriter& rewriter, const Producer& node) {
    if (const auto* rounding = node.as<op::Quantise>(); rounding != nullptr && !rounding->planar) {
      return hoist(rewriter, node.input(), rounding->to, 0);
    }
    return only_moves(node) ? sink(rewriter, node) : Value();
  });
}

}  // namespace ingot::compiler
