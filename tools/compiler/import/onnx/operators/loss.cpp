#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

/// From log-probabilities [batch, classes, ...], and the call's labels and weights.
Value likelihood_loss(const Call& call, Value log_probabilities) {
  Value labels = unsqueeze(convert(call.input(1), Type::Int64), 1);
  Value counts = filled(call.builder(), Type::Bool, labels.shape(), 1);
  if (call.has("ignore_index")) {
    counts =
        negation(equal(labels, call.builder().constant({}, Shape{call.integer("ignore_index")})));
    labels = masked(counts, labels, 0);
  }
  const Value weights = call.has_input(2)
                            ? masked(counts, gather(call.input_of_rank(2, 1), labels, 0), 0)
                            : as_float(counts);
  const Value losses =
      masked(counts, negative(take_elements(log_probabilities, labels, 1)), 0) * weights;
  const std::string_view reduction = call.choice("reduction", {"mean", "sum", "none"});
  if (reduction == "none") {
    return element(losses, 1, 0);
  }
  const auto total = [](Value x) { return reshape(sum(x, identity_perm(x.rank())), {}); };
  return reduction == "sum" ? total(losses) : total(losses) / total(weights);
}

Value negative_log_likelihood(Call& call) {
  return likelihood_loss(call, call.input_of_rank(0, 2, any_rank));
}

void softmax_cross_entropy(Call& call) {
  const Value log_probabilities = softmax(call.input_of_rank(0, 2, any_rank), 1, true);
  call.set_output(0, likelihood_loss(call, log_probabilities));
  call.set_output(1, log_probabilities);
}

}  // namespace

Family loss_operators() {
  constexpr std::string_view attributes = "ignore_index reduction";
  return {"Losses",
          {
              {"NegativeLogLikelihoodLoss", {12}, 3, attributes, negative_log_likelihood},
              {"SoftmaxCrossEntropyLoss", {12}, 3, attributes, softmax_cross_entropy},
          }};
}

}  // namespace ingot::compiler::importer
