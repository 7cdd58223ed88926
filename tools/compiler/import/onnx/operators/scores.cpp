#include "compiler/import/onnx/operators/scores.hpp"

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

Shape integer_labels(const Call& call) {
  return call.integers(call.has("classlabels_ints") ? "classlabels_ints" : "classlabels_int64s");
}

std::string_view transform_of(const Call& call) {
  const std::initializer_list<std::string_view> names{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO",
                                                      "PROBIT"};
  // Only TreeEnsemble numbers them.
  return call.node().type == "TreeEnsemble"
             ? names.begin()[normalise_axis(call.integer("post_transform", 0), 5)]
             : call.choice("post_transform", names);
}

}  // namespace

Value samples_of(const Call& call) {
  return with_rank(as_float(call.input_of_rank(0, 1, 2)), 2);
}

std::vector<double> stored_numbers(const Call& call, const std::string& name) {
  if (call.has(name + "_as_tensor")) {
    return call.tensor(name + "_as_tensor").value.doubles();
  }
  const std::vector<float> numbers = call.numbers(name);
  return {numbers.begin(), numbers.end()};
}

Value plus_attribute(const Call& call, Value rows, const std::string& name) {
  const std::vector<double> terms = stored_numbers(call, name);
  return terms.empty()
             ? rows
             : rows + fitted(real_constant(call, rows.type(), {length(terms)}, terms), rows, name);
}

Value post_transform(const Call& call, Value scores) {
  const std::string_view transform = transform_of(call);
  if (transform == "PROBIT") {
    refuse("the post_transform PROBIT is not supported");
  }
  if (transform == "SOFTMAX_ZERO") {
    return softmax(masked(negation(equal(scores, scalar_like(scores, 0))), scores, -infinity), -1);
  }
  return transform == "SOFTMAX"    ? softmax(scores, -1)
         : transform == "LOGISTIC" ? sigmoid(scores)
                                   : scores;
}

std::int64_t class_count(const Call& call) {
  return bounded(length(integer_labels(call)) + length(call.texts("classlabels_strings")), 1,
                 "the number of classes");
}

void set_labels(Call& call, Value merits) {
  expect_count(merits.size(1), class_count(call), "a row of scores");
  if (const Shape labels = integer_labels(call); !labels.empty()) {
    const Value best = element(reduce(Reduction::ArgMax, merits, {1}), 1, 0);
    call.set_output(0, gather(vector_constant(call, labels), best, 0));
  }
}

}  // namespace ingot::compiler::importer
