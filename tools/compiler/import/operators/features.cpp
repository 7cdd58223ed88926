// The steps that scikit-learn's pipelines put before and after a model.

#include "compiler/import/operators/common.hpp"
#include "compiler/import/operators/families.hpp"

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

}  // namespace

Family features_operators() {
  return {
      "Features and labels",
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
          {"ai.onnx.ml:Normalizer", {1}, 1, "norm", normalizer},
          {"ai.onnx.ml:OneHotEncoder",
           {1},
           1,
           "cats_int64s cats_strings zeros",
           one_hot_encoder,
           "No text"},
          {"ai.onnx.ml:Scaler", {1}, 1, "offset scale", scaler},
          {"ai.onnx.ml:ZipMap",
           {1},
           1,
           "classlabels_int64s classlabels_strings",
           zip_map,
           "Gives the tensor under the maps"},
      }};
}

}  // namespace ingot::compiler::importer
