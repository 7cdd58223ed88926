// The preprocessing, linear models and support vector machines that scikit-learn exports.

#include <numeric>

#include "compiler/import/operators/common.hpp"
#include "compiler/import/operators/matrix.hpp"
#include "compiler/import/operators/movement.hpp"
#include "compiler/import/operators/scores.hpp"

namespace ingot::compiler::importer {
namespace {

Value zip_map(Call& call) {
  call.note("gives the tensor of scores, one column per class, in place of a list of maps");
  return call.input(0);
}

Value array_feature_extractor(Call& call) {
  const Value picks = call.input(1);
  return gather(with_rank(call.input(0), 2), reshape(picks, {picks.count()}), -1);
}

Value binarizer(Call& call) {
  const Value x = as_float(call.input(0));
  return convert(less(scalar_like(x, call.number("threshold", 0.0F)), x), call.input(0).type());
}

Value feature_vectorizer(Call& call) {
  Values parts = call.inputs();
  const Shape widths = call.integers("inputdimensions");
  expect_count(widths.size(), length(parts), "inputdimensions");
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Value x = with_rank(as_float(parts[index]), 2);
    const Value rows = merge_axes(x, 1, x.rank());
    parts[index] = pad_axis(rows, 1, 0, bounded(widths[index], 0, "a width") - rows.size(1));
  }
  return concat(parts, 1);
}

/// As equality, but that NaN matches NaN.
Value matches(Value a, Value b) {
  return a.type() == Type::Float32 ? either(equal(a, b), negation(either(equal(a, a), equal(b, b))))
                                   : equal(a, b);
}

Value imputer(Call& call) {
  const Value x = call.input(0);
  const bool is_float = x.type() == Type::Float32;
  const Value missing =
      is_float ? scalar_like(x, call.number("replaced_value_float", 0.0F))
               : call.builder().constant({}, Shape{call.integer("replaced_value_int64", 0)});
  const Value fill = is_float ? vector_constant(call, call.numbers("imputed_value_floats"))
                              : vector_constant(call, call.integers("imputed_value_int64s"));
  return select(matches(x, convert(missing, x.type())),
                fitted(convert(fill, x.type()), x, "the imputed values"), x);
}

Value label_table(const Call& call, const std::string& role) {
  if (call.has(role + "_strings") || call.has("classes_strings")) {
    refuse("its {} are text, which a plan cannot hold", role);
  }
  if (call.has(role + "_tensor")) {
    const Value table = call.tensor(role + "_tensor").value;
    return reshape(table, {table.count()});
  }
  return call.has(role + "_floats") ? vector_constant(call, call.numbers(role + "_floats"))
                                    : vector_constant(call, call.integers(role + "_int64s"));
}

Value label_encoder(Call& call) {
  const Value x = call.input(0);
  const Value keys = convert(label_table(call, "keys"), x.type());
  const Value values = label_table(call, "values");
  expect_shape(values, keys.shape(), "its list of values");
  const Value fallback = call.has("default_tensor") ? call.tensor("default_tensor").value
                         : values.type() == Type::Float32
                             ? scalar_like(values, call.number("default_float", -0.0F))
                             : vector_constant(call, Shape{call.integer("default_int64", -1)});
  // One more place, which always matches, holds the default.
  const Value found = pad_axis(matches(unsqueeze(x, -1), keys), -1, 0, 1, 1);
  return gather(concat({values, reshape(convert(fallback, values.type()), {1})}, 0),
                element(reduce(Reduction::ArgMax, found, {-1}), -1, 0), 0);
}

Value one_hot_encoder(Call& call) {
  if (call.has("cats_strings")) {
    refuse("its categories are text, which a plan cannot hold");
  }
  if (!call.flag("zeros", true)) {
    call.note("gives zeros, not an error, for an unknown category");
  }
  return as_float(equal(unsqueeze(convert(call.input(0), Type::Int64), -1),
                        vector_constant(call, call.integers("cats_int64s"))));
}

Value normalizer(Call& call) {
  const Value x = as_float(call.input_of_rank(0, 1, 2));
  const std::string_view kind = call.choice("norm", {"MAX", "L1", "L2"});
  return divided_unless_zero(
      x, kind == "MAX" ? reduce(Reduction::Maximum, x, {-1}) : norm(x, {-1}, kind == "L1" ? 1 : 2));
}

Value scaler(Call& call) {
  const Value x = as_float(call.input(0));
  const auto parameter = [&](std::string_view name) {
    return fitted(vector_constant(call, call.numbers(name)), x, name);
  };
  const Value centred = call.has("offset") ? x - parameter("offset") : x;
  return call.has("scale") ? centred * parameter("scale") : centred;
}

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

Value linear_regressor(Call& call) {
  return post_transform(call, linear_scores(call, "intercepts"));
}

void linear_classifier(Call& call) {
  const Value scores = linear_scores(call, "intercepts");
  if (scores.size(1) == 1 && class_count(call) == 2) {
    set_labels(call, pad_axis(scores, 1, 1, 0));
    call.set_output(1, concat({negative(scores) + 1, scores}, 1));
    return;
  }
  set_labels(call, scores);
  call.set_output(1, post_transform(call, scores));
}

/// [samples, support vectors].
Value kernel_values(const Call& call) {
  const Value x = samples_of(call);
  const Value vectors = rows_of(call, "support_vectors", x.size(1));
  const std::string_view kind = call.choice("kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
  std::vector<float> parameters = call.numbers("kernel_params");
  parameters.resize(3);
  if (kind == "RBF") {
    return exponential(element(sum(square(unsqueeze(x, 1) - vectors), {2}), 2, 0) * -parameters[0]);
  }
  const Value products = matmul(x, swap_last_axes(vectors));
  if (kind == "LINEAR") {
    return products;
  }
  const Value shifted = products * parameters[0] + parameters[1];
  return kind == "POLY" ? power(shifted, parameters[2]) : hyperbolic_tangent(shifted);
}

Value svm_regressor(Call& call) {
  const Value y =
      call.integer("n_supports", 0) == 0
          ? linear_scores(call, "rho")
          : plus_attribute(call, matmul(kernel_values(call), rows_of(call, "coefficients", 1)),
                           "rho");
  return call.flag("one_class") ? masked(less(scalar_like(y, 0), y), scalar_like(y, 1), -1)
                                : post_transform(call, y);
}

/// Each pair of classes has a machine, which votes for its first class if its score is positive.
void svm_classifier(Call& call) {
  if (!call.numbers("prob_a").empty()) {
    refuse(
        "its probabilities take an open number of iterations\n  try: exporting with "
        "probability=False");
  }
  const std::int64_t classes = bounded(class_count(call), 2, "the number of classes");
  const Value kernels = kernel_values(call);
  const Shape counts = call.integers("vectors_per_class");
  expect_count(counts.size(), classes, "vectors_per_class");
  const Values coefficients = split(rows_of(call, "coefficients", kernels.size(1)), 1, counts);
  call.reserve_steps(classes * classes);
  Values machines;
  Shape firsts;
  Shape seconds;
  for (std::int64_t first = 0; first < classes; ++first) {
    for (std::int64_t second = first + 1; second < classes; ++second) {
      const auto placed = [&](std::int64_t own, std::int64_t row) {
        const std::int64_t before =
            std::accumulate(counts.begin(), counts.begin() + own, std::int64_t{0});
        return pad_axis(element(coefficients[own], 0, row), 0, before,
                        kernels.size(1) - before - counts[own]);
      };
      machines.push_back(placed(first, second - 1) + placed(second, first));
      firsts.push_back(first);
      seconds.push_back(second);
    }
  }
  const Value scores = plus_attribute(call, matmul(kernels, stack(machines, 1)), "rho");
  const Value winners = select(less(scalar_like(scores, 0), scores), vector_constant(call, firsts),
                               vector_constant(call, seconds));
  const Value votes = as_float(equal(unsqueeze(winners, 2), iota(call, classes)));
  set_labels(call, element(sum(votes, {1}), 1, 0));
  call.set_output(
      1, post_transform(call, classes == 2 ? concat({negative(scores), scores}, 1) : scores));
}

}  // namespace

Family machine_learning_operators() {
  return {
      "Classical machine learning",
      {
          {"ai.onnx.ml:ArrayFeatureExtractor", {1}, 2, "", array_feature_extractor},
          {"ai.onnx.ml:Binarizer", {1}, 1, "threshold", binarizer},
          {"ai.onnx.ml:FeatureVectorizer", {1}, many, "inputdimensions", feature_vectorizer},
          {"ai.onnx.ml:Imputer",
           {1},
           1,
           "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64",
           imputer},
          {"ai.onnx.ml:LabelEncoder",
           {1},
           1,
           "classes_strings default_float default_int64 default_string default_tensor "
           "keys_floats keys_int64s keys_strings keys_tensor values_floats values_int64s "
           "values_strings values_tensor",
           label_encoder,
           "No text"},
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
          {"ai.onnx.ml:Normalizer", {1}, 1, "norm", normalizer},
          {"ai.onnx.ml:OneHotEncoder",
           {1},
           1,
           "cats_int64s cats_strings zeros",
           one_hot_encoder,
           "No text"},
          {"ai.onnx.ml:Scaler", {1}, 1, "offset scale", scaler},
          {"ai.onnx.ml:SVMClassifier",
           {1},
           1,
           "classlabels_ints classlabels_strings coefficients kernel_params kernel_type "
           "post_transform prob_a prob_b rho support_vectors vectors_per_class",
           svm_classifier,
           "Gives no probabilities, and no labels that are text"},
          {"ai.onnx.ml:SVMRegressor",
           {1},
           1,
           "coefficients kernel_params kernel_type n_supports one_class post_transform rho "
           "support_vectors",
           svm_regressor},
          {"ai.onnx.ml:ZipMap",
           {1},
           1,
           "classlabels_int64s classlabels_strings",
           zip_map,
           "Gives the tensor under the maps"},
      }};
}

}  // namespace ingot::compiler::importer
