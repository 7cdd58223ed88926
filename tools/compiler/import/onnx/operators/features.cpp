// The steps that scikit-learn's pipelines put before and after a model.

#include <map>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/families.hpp"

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
  const Value x = as_exact_float(call.input(0));
  return convert(less(scalar_like(x, call.number("threshold", 0.0F)), x), call.input(0).type());
}

void feature_vectorizer(Call& call) {
  Values parts = call.inputs();
  const Shape widths = call.integers("inputdimensions");
  expect_count(widths.size(), length(parts), "inputdimensions");
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Value x = with_rank(as_float(parts[index]), 2);
    const Value rows = merge_axes(x, 1, x.rank());
    parts[index] = pad_axis(rows, 1, 0, bounded(widths[index], 0, "a width") - rows.size(1));
  }
  call.set_output(0, float32_item(concat(parts, 1)));
}

/// As equality, but that NaN matches NaN.
Value matches(Value a, Value b) {
  return detail::is_float(a.type())
             ? either(equal(a, b), negation(either(equal(a, a), equal(b, b))))
             : equal(a, b);
}

Value imputer(Call& call) {
  const Value x = call.input(0);
  const bool is_float = detail::is_float(x.type());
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

/// For each element, the last place in a sorted vector that is not above it, or else 0.
Value binary_search(const Call& call, Value sorted, Value x) {
  Value places = call.builder().scalar(Type::Int32, 0);
  for (std::int64_t count = sorted.count(); count > 1; count -= count / 2) {
    const std::int64_t half = count / 2;
    const Value probes = places + static_cast<double>(half);
    places = select(at_most(gather(sorted, probes, 0), x), probes, places);
  }
  return places;
}

void label_encoder(Call& call) {
  const Value x = sort_keys(call.input(0));
  const Value keys = sort_keys(convert(label_table(call, "keys"), call.input(0).type()));
  const Value values = label_table(call, "values");
  expect_shape(values, keys.shape(), "its list of values");
  const Value stated = call.has("default_tensor") ? call.tensor("default_tensor").value
                       : detail::is_float(values.type())
                           ? scalar_like(values, call.number("default_float", -0.0F))
                           : vector_constant(call, Shape{call.integer("default_int64", -1)});
  const Value fallback = reshape(convert(stated, values.type()), {});
  // Of equal keys the first counts.
  std::map<std::int64_t, std::int64_t> firsts;
  const Shape listed = keys.integers();
  for (std::int64_t place = 0; place < length(listed); ++place) {
    firsts.emplace(listed[place], place);
  }
  Shape order;
  for (const auto& entry : firsts) {
    order.push_back(entry.second);
  }
  if (order.empty()) {
    call.set_output(0, Item::of(expand(fallback, x.shape())));
    return;
  }
  const Value sorted = take(call, keys, 0, order);
  const Value places = binary_search(call, sorted, x);
  call.set_output(0, Item::of(select(equal(gather(sorted, places, 0), x),
                                     gather(take(call, values, 0, order), places, 0), fallback)));
}

void one_hot_encoder(Call& call) {
  if (call.has("cats_strings")) {
    refuse("its categories are text, which a plan cannot hold");
  }
  const Value is_hot = equal(unsqueeze(convert(call.input(0), Type::Int64), -1),
                             vector_constant(call, call.integers("cats_int64s")));
  Value one = call.builder().scalar(Type::Float32, 1);
  if (!call.flag("zeros", true)) {
    // For an unknown category the index of the one is out of range, which fails the run.
    const Value is_unknown = negation(reduce(Reduction::Maximum, is_hot, {-1}));
    call.builder().set_name(call.node().name + ": unknown category");
    one = gather(reshape(one, {1}), convert(is_unknown, Type::UInt8), 0);
  }
  call.set_output(0, float32_item(masked(is_hot, one, 0)));
}

void normalizer(Call& call) {
  const Value x = as_float(call.input_of_rank(0, 1, 2));
  const std::string_view kind = call.choice("norm", {"MAX", "L1", "L2"});
  const Value size =
      kind == "MAX" ? reduce(Reduction::Maximum, x, {-1}) : norm(x, {-1}, kind == "L1" ? 1 : 2);
  call.set_output(0, float32_item(divided_unless_zero(x, size)));
}

void scaler(Call& call) {
  const Value x = as_float(call.input(0));
  const auto parameter = [&](std::string_view name) {
    return fitted(vector_constant(call, call.numbers(name)), x, name);
  };
  const Value centred = call.has("offset") ? x - parameter("offset") : x;
  call.set_output(0, float32_item(call.has("scale") ? centred * parameter("scale") : centred));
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
           "No text. With zeros=0, an unknown category fails the run"},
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
