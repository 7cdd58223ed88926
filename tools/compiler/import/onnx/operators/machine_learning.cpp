// Linear models and support vector machines, as scikit-learn exports them.

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/movement.hpp"
#include "compiler/import/onnx/operators/scores.hpp"

namespace ingot::compiler::importer {
namespace {

/// The attribute `name` as a matrix with rows of that length.
Value rows_of(const Call& call, std::string_view name, std::int64_t columns) {
  const Value values = vector_constant(call, call.numbers(name));
  return reshape(values, {values.count() / bounded(columns, 1, "the length of a row"), columns});
}

Value linear_scores(const Call& call, const std::string& offsets) {
  const Value x = samples_of(call);
  return plus_attribute(call, matmul(x, swap_last_axes(rows_of(call, "coefficients", x.size(1)))),
                        offsets);
}

void linear_regressor(Call& call) {
  call.set_output(0, float32_item(post_transform(call, linear_scores(call, "intercepts"))));
}

void linear_classifier(Call& call) {
  const Value scores = linear_scores(call, "intercepts");
  if (scores.size(1) == 1 && class_count(call) == 2) {
    set_labels(call, pad_axis(scores, 1, 1, 0));
    call.set_output(1, float32_item(concat({negative(scores) + 1, scores}, 1)));
    return;
  }
  set_labels(call, scores);
  call.set_output(1, float32_item(post_transform(call, scores)));
}

/// [samples, support vectors].
Value kernel_values(const Call& call) {
  const Value x = samples_of(call);
  const Value vectors = rows_of(call, "support_vectors", x.size(1));
  const std::string_view kind = call.choice("kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
  std::vector<float> parameters = call.numbers("kernel_params");
  parameters.resize(3);
  if (kind == "RBF") {
    const Value distances = call.builder().add(op::MatMul{true}, {x, swap_last_axes(vectors)});
    return exponential(distances * -parameters[0]);
  }
  const Value products = matmul(x, swap_last_axes(vectors));
  if (kind == "LINEAR") {
    return products;
  }
  const Value shifted = products * parameters[0] + parameters[1];
  return kind == "POLY" ? power(shifted, parameters[2]) : hyperbolic_tangent(shifted);
}

void svm_regressor(Call& call) {
  const Value y =
      call.integer("n_supports", 0) == 0
          ? linear_scores(call, "rho")
          : plus_attribute(call, matmul(kernel_values(call), rows_of(call, "coefficients", 1)),
                           "rho");
  call.set_output(0, float32_item(call.flag("one_class")
                                      ? masked(less(scalar_like(y, 0), y), scalar_like(y, 1), -1)
                                      : post_transform(call, y)));
}

/// Probabilities [samples, classes] that agree with `wins` [samples, classes, classes], by the
/// second method of Wu, Lin and Weng. Each sample stops where LIBSVM would, after a few sweeps.
Value couple(const Call& call, Value wins) {
  constexpr int most_sweeps = 20;
  const std::int64_t classes = wins.size(1);
  const Value identity = as_float(equal(unsqueeze(iota(call, classes), 1), iota(call, classes)));
  const Value form = identity * sum(square(wins), {1}) - wins * swap_last_axes(wins);
  const Value diagonal = sum(form * identity, {2});
  const auto errors_of = [&](Value column) {
    const Value pulls = matmul(form, column);
    return sum(column * pulls, {1}) - pulls;
  };
  const double share = 1 / static_cast<double>(classes);
  Value best = filled(call.builder(), Type::Float32, diagonal.shape(), share);
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const Value worst = reduce(Reduction::Maximum, absolute(errors_of(best)), {1});
    const Value rates = as_float(at_most(scalar_like(worst, 0.005 * share), worst)) / diagonal;
    for (std::int64_t index = 0; index < classes; ++index) {
      call.reserve_steps(1);
      best = best + errors_of(best) * rates * slice(identity, 1, index, 1);
      best = best / sum(best, {1});
    }
  }
  return element(best, 2, 0);
}

/// From each pair's score to the chance that its first class beats its second, and back to a table.
Value pairwise_wins(const Call& call, Value scores, const Shape& firsts, const Shape& seconds) {
  const std::int64_t classes = class_count(call);
  const Value slopes = fitted(vector_constant(call, call.numbers("prob_a")), scores, "prob_a");
  const Value chances =
      clamp(sigmoid(negative(plus_attribute(call, scores * slopes, "prob_b"))), 1e-7F, 1 - 1e-7F);
  Shape places(call.reserve_table({classes, classes}), 2 * length(firsts));
  for (std::int64_t pair = 0; pair < length(firsts); ++pair) {
    places[firsts[pair] * classes + seconds[pair]] = pair;
    places[seconds[pair] * classes + firsts[pair]] = length(firsts) + pair;
  }
  const Value all = pad_axis(concat({chances, negative(chances) + 1}, 1), 1, 0, 1);
  return regroup(take(call, all, 1, places), 1, 2, {classes, classes});
}

/// Each pair of classes has a machine, which votes for its first class if its score is positive.
void svm_classifier(Call& call) {
  const std::int64_t classes = bounded(class_count(call), 2, "the number of classes");
  const Value kernels = kernel_values(call);
  const Shape counts = call.integers("vectors_per_class");
  expect_count(counts.size(), classes, "vectors_per_class");
  const Values coefficients = split(rows_of(call, "coefficients", kernels.size(1)), 1, counts);
  const Values own_kernels = split(kernels, 1, counts);
  // What the vectors of each class add to its machine against each other class.
  Values shares;
  call.reserve_steps(classes);
  for (std::int64_t own = 0; own < classes; ++own) {
    shares.push_back(
        matmul(own_kernels[own], swap_last_axes(slice(coefficients[own], 0, 0, classes - 1))));
  }
  const std::int64_t pairs = classes * (classes - 1) / 2;
  Shape firsts;
  Shape seconds;
  Shape first_shares;
  Shape second_shares;
  // For each class and each other, where its vote lies among the wins and then the losses.
  Shape ballots(call.reserve_table({classes, classes - 1}));
  for (std::int64_t first = 0; first < classes; ++first) {
    for (std::int64_t second = first + 1; second < classes; ++second) {
      first_shares.push_back(first * (classes - 1) + second - 1);
      second_shares.push_back(second * (classes - 1) + first);
      ballots[first_shares.back()] = length(firsts);
      ballots[second_shares.back()] = pairs + length(firsts);
      firsts.push_back(first);
      seconds.push_back(second);
    }
  }
  const Value all = concat(shares, 1);
  const Value scores = plus_attribute(
      call, take(call, all, 1, first_shares) + take(call, all, 1, second_shares), "rho");
  const Value wins = as_float(less(scalar_like(scores, 0), scores));
  const Value votes = take(call, concat({wins, negative(wins) + 1}, 1), 1, ballots);
  set_labels(call, element(sum(regroup(votes, 1, 2, {classes, classes - 1}), {2}), 2, 0));
  const Value merits = !call.numbers("prob_a").empty()
                           ? couple(call, pairwise_wins(call, scores, firsts, seconds))
                       : classes == 2 ? concat({negative(scores), scores}, 1)
                                      : scores;
  call.set_output(1, float32_item(post_transform(call, merits)));
}

}  // namespace

Family machine_learning_operators() {
  return {"Linear models and support vector machines",
          {
              {"ai.onnx.ml:LinearClassifier",
               {1},
               1,
               "classlabels_ints classlabels_strings coefficients intercepts multi_class "
               "post_transform",
               linear_classifier,
               "Gives no labels that are text"},
              {"ai.onnx.ml:LinearRegressor",
               {1},
               1,
               "coefficients intercepts post_transform targets",
               linear_regressor},
              {"ai.onnx.ml:SVMClassifier",
               {1},
               1,
               "classlabels_ints classlabels_strings coefficients kernel_params kernel_type "
               "post_transform prob_a prob_b rho support_vectors vectors_per_class",
               svm_classifier,
               "Gives no labels that are text"},
              {"ai.onnx.ml:SVMRegressor",
               {1},
               1,
               "coefficients kernel_params kernel_type n_supports one_class post_transform rho "
               "support_vectors",
               svm_regressor},
          }};
}

}  // namespace ingot::compiler::importer
