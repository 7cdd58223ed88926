#include "compiler/import/tflite/layer.hpp"

#include "compiler/import/common/variables.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

Type plan_type(const schema::Tensor& tensor) {
  const std::optional<Type> type = type_of(tensor);
  if (!type) {
    refuse("tensor {} has the type {}, which is not supported here", quote(text_of(tensor.name())),
           type_name(tensor));
  }
  return *type;
}

}  // namespace

Results::Results(const Values& all) {
  for (const Value x : all) {
    items.push_back(Operand(x));
  }
}

Attribute attribute(std::string name, Shape integers) {
  return {std::move(name), "", std::move(integers)};
}

const void* Layer::empty_table() {
  // The sizes of a list of no fields and of its table, and then the table, which points back.
  alignas(4) static constexpr std::uint8_t bytes[] = {4, 0, 4, 0, 4, 0, 0, 0};
  return bytes + 4;
}

const schema::Tensor& Layer::tensor(std::int64_t number) const {
  return entry_of(entry_of(site_.file->model().subgraphs(), site_.subgraph, "subgraph").tensors(),
                  number, "tensor");
}

std::int64_t Layer::number_in(const List<std::int32_t>* list, std::size_t index,
                              const char* role) const {
  if (index >= count_of(list) || list->Get(index) < 0) {
    refuse("its {} number {} is missing", role, index + 1);
  }
  return list->Get(index);
}

bool Layer::has(std::size_t index) const {
  return index < input_count() && site_.node->inputs()->Get(index) >= 0;
}

const schema::Tensor& Layer::declared(std::size_t index) const {
  return tensor(number_in(site_.node->inputs(), index, "input"));
}

const schema::Tensor& Layer::declared_output(std::size_t index) const {
  return tensor(number_in(site_.node->outputs(), index, "output"));
}

Encoding Layer::encoding(std::size_t index) const {
  Encoding encoding = encoding_of(declared(index));
  if (encoding.scales.size() > 1 && encoding.axis > 0 && count_of(declared(index).shape()) == 1) {
    repair_axis_of_vector(call_, std::exchange(encoding.axis, 0));
  }
  return encoding;
}

Item Layer::stored(std::size_t index) const {
  const schema::Tensor& input = declared(index);
  if (input.is_variable()) {
    return Item::of(recall(index, numbers_of(input.shape())));
  }
  if (!call_.has_input(index)) {
    refuse("its input number {} has no value", index + 1);
  }
  return call_.item(index);
}

Item Layer::convert_by(std::string_view type, const Item& x, const Encoding& encoding,
                       Type integers_type) const {
  return onnx(type,
              {x, vector_constant(call_, encoding.scales),
               convert(integers(encoding.zero_points), integers_type)},
              {attribute("axis", encoding.axis)});
}

Item Layer::dequantised(const Item& x, std::size_t index) const {
  if (!x.value) {
    refuse("its input number {} is complex, which it does not support", index + 1);
  }
  // TFLite's arithmetic on wider integers ignores their scales.
  const Encoding meaning = size_of(x.type) <= 2 ? encoding(index) : Encoding();
  return meaning ? convert_by("DequantizeLinear", x, meaning, x.type) : x;
}

Item Layer::encoded(const Item& x, const schema::Tensor& target) const {
  if (!x.value || target.type() == schema::TensorType::RESOURCE) {
    return x;
  }
  const Type type = plan_type(target);
  const Encoding meaning = encoding_of(target);
  if (meaning && detail::is_float(x.type)) {
    if (size_of(type) <= 2) {
      return convert_by("QuantizeLinear", x, meaning, type);
    }
    const Value steps = unary(UnaryFunction::Round, x.tensor() / meaning.scales[0]);
    return Item::of(convert(steps + static_cast<double>(meaning.zero_points[0]), type));
  }
  if (x.type == type) {
    return x;
  }
  if (detail::is_float(x.type) != detail::is_float(type)) {
    refuse("it gives {}, but its output is {} and has no scale", name_of(x.type), name_of(type));
  }
  return onnx("CastLike", {x, builder().scalar(type, 0)});
}

Item Layer::like_output(std::size_t index) const {
  const Encoding from = encoding(index);
  const Encoding to = encoding_of(declared_output());
  if (from && to && !(from == to)) {
    call_.note("its output has another scale or zero point, but keeps the integers, as in TFLite");
  }
  return stored(index);
}

Item Layer::real_like_output(std::size_t index) const {
  const Encoding to = encoding_of(declared_output());
  if (!to || !encoding(index) || declared(index).type() != declared_output().type() ||
      size_of(stored(index).type) > 2) {
    return real(index);
  }
  return convert_by("DequantizeLinear", like_output(index), to, stored(index).type);
}

Value Layer::input(std::size_t index, int least_rank, int most_rank) const {
  return call_.of_rank(real(index).tensor(), index, least_rank, most_rank);
}

Item Layer::indices(std::size_t index) const {
  if (detail::is_float(stored(index).type)) {
    refuse("its input number {} must hold integers", index + 1);
  }
  return onnx("CastLike", {stored(index), builder().scalar(Type::Int64, 0)});
}

Value Layer::bias(std::size_t index, std::int64_t count, std::size_t left,
                  std::size_t right) const {
  if (!has(index) || stored(index).tensor().count() == 0) {
    return filled(builder(), Type::Float32, {count}, 0);
  }
  expect_count(stored(index).value.count(), count, "the bias");
  const Value values = reshape(stored(index).value, {count});
  if (detail::is_float(values.type())) {
    return values;
  }
  // The bias's own scales are checked, but TFLite's kernels do not use them.
  encoding(index);
  const Encoding first = encoding(left);
  const Encoding second = encoding(right);
  if (!first || !second) {
    refuse("its bias holds integers, but its input or its weights have no scale");
  }
  const Value units = vector_constant(call_, second.scales) * first.scales[0];
  return as_float(values) * fitted(units, values, "the list of the weights' scales");
}

Value Layer::zero_of(const schema::Tensor& target) const {
  const Encoding meaning = encoding_of(target);
  return builder().scalar(builder().working_type(plan_type(target)),
                          meaning ? static_cast<double>(meaning.zero_points[0]) : 0);
}

std::size_t Layer::variable(std::int64_t number) const {
  const std::string name = text_of(tensor(number).name());
  return call_.variables().declare(fmt::format("tensor {} {}", site_.subgraph, number),
                                   name.empty() ? fmt::format("#{}", number) : name);
}

Value Layer::blank(const schema::Tensor& like, const Shape& shape) const {
  check_shape(shape);
  // TFLite resets only int8 variables to their zero point.
  const Value zero = zero_of(like);
  return expand(zero.type() == Type::Int8 ? zero : scalar_like(zero, 0), shape);
}

Value Layer::recall(std::size_t index, const Shape& shape) const {
  const std::int64_t number = number_in(site_.node->inputs(), index, "input");
  if (!tensor(number).is_variable()) {
    refuse("its input number {} must be a variable", index + 1);
  }
  const Value x = call_.variables().read(variable(number), blank(tensor(number), shape));
  expect_shape(x, shape, "its variable");
  return x;
}

void Layer::remember(std::size_t index, Value x) const {
  const std::int64_t number = number_in(site_.node->inputs(), index, "input");
  const Value next = encoded(Item::of(x), tensor(number)).value;
  call_.variables().assign(variable(number), next, blank(tensor(number), next.shape()));
}

Value Layer::recall_output() const {
  const std::int64_t number = number_in(site_.node->outputs(), 0, "output");
  return call_.variables().read(variable(number),
                                blank(tensor(number), numbers_of(tensor(number).shape())));
}

void Layer::finish(const Results& results) {
  if (results.items.size() < call_.output_count()) {
    refuse("it has {} outputs, but gives {}", call_.output_count(), results.items.size());
  }
  for (std::size_t index = 0; index < call_.output_count(); ++index) {
    const Item result = encoded(results.items[index], declared_output(index));
    call_.set_output(index, result);
    if (declared_output(index).is_variable()) {
      const std::int64_t number = site_.node->outputs()->Get(index);
      call_.variables().assign(variable(number), result.tensor(),
                               blank(tensor(number), result.value.shape()));
    }
  }
}

Item activated(const Layer& layer, const Operand& x, schema::Activation activation) {
  const auto clipped = [&](double low, double high) {
    return layer.onnx("Clip", {x, scalar_like(x.value, low), scalar_like(x.value, high)});
  };
  switch (activation) {
    case schema::Activation::NONE:
      return x;
    case schema::Activation::RELU:
      return layer.onnx("Relu", {x});
    case schema::Activation::RELU_N1_TO_1:
      return clipped(-1, 1);
    case schema::Activation::RELU6:
      return clipped(0, 6);
    case schema::Activation::TANH:
      return layer.onnx("Tanh", {x});
    default:
      refuse("its activation number {} is not supported", static_cast<int>(activation));
  }
}

}  // namespace ingot::compiler::importer::tflite
