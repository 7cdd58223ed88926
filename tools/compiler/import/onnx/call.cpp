#include "compiler/import/onnx/call.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/import/onnx/registry.hpp"
#include "compiler/import/onnx/walker.hpp"
#include "compiler/limits.hpp"

namespace ingot::compiler::importer {
namespace {

std::int64_t whole_number(double number, std::string_view what) {
  constexpr double beyond_int64 = 0x1p63;
  if (std::trunc(number) != number || std::abs(number) >= beyond_int64) {
    refuse("{} must hold whole numbers, but holds {}", what, number);
  }
  return static_cast<std::int64_t>(number);
}

template <class T>
T only(const std::vector<T>& values, std::string_view name) {
  if (values.size() != 1) {
    refuse("attribute {} must be one value, but holds {}", quote(name), values.size());
  }
  return values.front();
}

}  // namespace

bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  });
}

Call::Call(Walker& walker, const Visit& visit, const Attributes& attributes, const Scope& scope,
           int opset)
    : walker_(walker),
      visit_(visit),
      attributes_(attributes),
      scope_(scope),
      opset_(opset),
      outputs_(visit.node->outputs.size()) {}

Builder& Call::builder() const {
  return walker_.builder();
}

const NodeDef& Call::node() const {
  return *visit_.node;
}

std::size_t Call::input_count() const {
  return visit_.inputs.size();
}

Item Call::item(std::size_t index) const {
  return index < input_count() ? visit_.inputs[index] : Item();
}

std::string Call::input_label(std::size_t index) const {
  return index < input_count() && !node().inputs[index].empty() && node().whole == nullptr
             ? "its input " + quote(node().inputs[index])
             : fmt::format("its input number {}", index + 1);
}

Value Call::input(std::size_t index) const {
  if (!has_input(index)) {
    refuse("{} is missing", input_label(index));
  }
  return item(index).tensor();
}

Value Call::input_of_rank(std::size_t index, int least_rank, int most_rank) const {
  return of_rank(input(index), index, least_rank, most_rank);
}

Value Call::of_rank(Value x, std::size_t index, int least_rank, int most_rank) const {
  if (x.rank() < least_rank || x.rank() > most_rank) {
    const char* bound = x.rank() < least_rank ? "at least " : "at most ";
    refuse("{} has shape {}, but must have {}{} axes", input_label(index), to_string(x.shape()),
           least_rank == most_rank ? "" : bound, std::clamp(x.rank(), least_rank, most_rank));
  }
  return x;
}

Values Call::inputs() const {
  Values values{input(0)};
  for (std::size_t index = 1; index < input_count(); ++index) {
    values.push_back(input(index));
  }
  return values;
}

Value Call::known(std::size_t index) const {
  const Value x = input(index);
  if (x.count() == 0) {
    return builder().constant(Array{x.type(), x.shape(), {}});
  }
  if (!x.is_constant()) {
    refuse_data_dependent(
        x, input_label(index) + " depends on the data, but must be known when compiling");
  }
  return x;
}

Shape Call::known_integers(std::size_t index) const {
  const Value x = known(index);
  reserve_table(x.shape());
  if (!detail::is_float(x.type())) {
    return x.integers();
  }
  Shape values;
  for (const double number : x.doubles()) {
    values.push_back(whole_number(number, input_label(index)));
  }
  return values;
}

Value Call::known_single(std::size_t index) const {
  const Value x = known(index);
  if (x.count() != 1) {
    refuse("{} must be one value, but has shape {}", input_label(index), to_string(x.shape()));
  }
  return x;
}

std::int64_t Call::known_integer(std::size_t index) const {
  known_single(index);
  return known_integers(index).front();
}

double Call::known_number(std::size_t index) const {
  return known_single(index).doubles().front();
}

const Attribute& Call::attribute(std::string_view name) const {
  const auto found = attributes_.find(name);
  if (found == attributes_.end()) {
    refuse("the required attribute {} is missing", quote(name));
  }
  return *found->second;
}

Shape Call::integers(std::string_view name) const {
  if (!has(name)) {
    return {};
  }
  const Attribute& found = attribute(name);
  if (!found.texts.empty() || found.tensor || found.graph) {
    refuse("attribute {} must hold numbers", quote(name));
  }
  reserve_table({static_cast<std::int64_t>(found.integers.size() + found.numbers.size())});
  Shape values = found.integers;
  for (const float number : found.numbers) {
    values.push_back(whole_number(number, "attribute " + quote(name)));
    repair(fmt::format("read the floats of attribute {} as integers", quote(name)));
  }
  return values;
}

std::vector<float> Call::numbers(std::string_view name) const {
  if (has(name) && !attribute(name).numbers.empty()) {
    reserve_table({static_cast<std::int64_t>(attribute(name).numbers.size())});
    return attribute(name).numbers;
  }
  const Shape values = integers(name);
  if (!values.empty()) {
    repair(fmt::format("read the integers of attribute {} as floats", quote(name)));
  }
  return {values.begin(), values.end()};
}

std::vector<std::string> Call::texts(std::string_view name) const {
  if (!has(name)) {
    return {};
  }
  if (!attribute(name).integers.empty() || !attribute(name).numbers.empty()) {
    refuse("attribute {} must hold text", quote(name));
  }
  return attribute(name).texts;
}

std::int64_t Call::integer(std::string_view name, std::optional<std::int64_t> fallback) const {
  if (fallback && !has(name)) {
    return *fallback;
  }
  attribute(name);
  return only(integers(name), name);
}

float Call::number(std::string_view name, std::optional<float> fallback) const {
  if (fallback && !has(name)) {
    return *fallback;
  }
  attribute(name);
  return only(numbers(name), name);
}

std::string Call::text(std::string_view name, std::optional<std::string_view> fallback) const {
  if (fallback && !has(name)) {
    return std::string(*fallback);
  }
  attribute(name);
  return only(texts(name), name);
}

int Call::axis(int rank, std::optional<std::int64_t> fallback) const {
  return normalise_axis(integer("axis", fallback), rank);
}

std::string_view Call::choice(std::string_view name,
                              std::initializer_list<std::string_view> choices) const {
  const std::string given = text(name, *choices.begin());
  std::string listed;
  for (const std::string_view option : choices) {
    if (given.empty() || same_but_for_case(given, option)) {
      if (given != option) {
        repair(fmt::format("read {} {} as {}", name, quote(given), quote(option)));
      }
      return option;
    }
    listed += (listed.empty() ? "" : ", ") + std::string(option);
  }
  refuse("attribute {} is {}, but must be one of {}", quote(name), quote(given), listed);
}

Item Call::tensor(std::string_view name) const {
  if (!attribute(name).tensor) {
    refuse("attribute {} must be a tensor", quote(name));
  }
  return walker_.load(*attribute(name).tensor);
}

const GraphDef& Call::graph(std::string_view name) const {
  if (!attribute(name).graph) {
    refuse("attribute {} must be a graph", quote(name));
  }
  return *attribute(name).graph;
}

bool Call::uses_attribute(std::string_view name, std::size_t index, int since) const {
  if (has(name) && has_input(index)) {
    refuse("it has {} both as an attribute and as an input", quote(name));
  }
  if (has(name) && opset_ >= since) {
    repair(fmt::format("read {} from an attribute, though it is an input since opset {}", name,
                       since));
  } else if (has_input(index) && opset_ < since) {
    repair(fmt::format("read {} from an input, though it is an attribute before opset {}", name,
                       since));
  }
  return has(name);
}

std::optional<Shape> Call::moved_integers(std::string_view name, std::size_t index,
                                          int since) const {
  if (uses_attribute(name, index, since)) {
    return integers(name);
  }
  return has_input(index) ? std::optional(known_integers(index)) : std::nullopt;
}

bool Call::wants(std::size_t index) const {
  return index < output_count() && !node().outputs[index].empty();
}

void Call::set_output(std::size_t index, Value value) {
  Item result = Item::of(value);
  const auto first_float =
      std::find_if(visit_.inputs.begin(), visit_.inputs.end(),
                   [](const Item& each) { return each && detail::is_float(each.type); });
  if (value.type() == Type::Float32 && first_float != visit_.inputs.end()) {
    result = {convert(value, builder().working_type(first_float->type)), nullptr,
              first_float->type};
  }
  result.narrow_bits = item(0).type == result.type ? item(0).narrow_bits : 0;
  set_output(index, result);
}

void Call::set_output(std::size_t index, Item item) {
  if (index < output_count()) {
    outputs_[index] = std::move(item);
  }
}

void Call::set_output(std::size_t index, const Bounded& x) {
  set_output(index, x.rows);
  if (index < output_count()) {
    outputs_[index].counted_axis = x.axis;
    outputs_[index].count = x.count;
  }
}

std::optional<std::int64_t> Call::max_length() const {
  return walker_.max_lengths.of(node().in_file());
}

void Call::repair(const std::string& text) const {
  walker_.notes().repair(text, node().subject());
}

void Call::note(const std::string& text) const {
  walker_.notes().add(text, node().subject());
}

std::int64_t Call::reserve_steps(std::int64_t count) const {
  if (count > limits::iterations) {
    refuse("it would unroll into {} steps, above the limit of {}", count, limits::iterations);
  }
  walker_.spend_steps(count);
  return count;
}

std::size_t Call::reserve_table(const Shape& shape) const {
  check_shape(shape);
  walker_.spend_table_entries(element_count(shape));
  return static_cast<std::size_t>(element_count(shape));
}

Items Call::run(const GraphDef& graph, const Items& inputs) const {
  Items outputs = walker_.run(graph, inputs, &scope_);
  builder().set_name(node().name);
  return outputs;
}

Items Call::apply(std::string_view type, const Items& inputs,
                  const std::vector<Attribute>& attributes, std::size_t outputs) const {
  NodeDef part{node().name, std::string(standard_domain), std::string(type)};
  part.inputs.assign(inputs.size(), part.type);
  part.outputs.assign(outputs, part.type);
  part.whole = &node().in_file();
  if (const std::string reason = why_unsupported(part, {{part.domain, newest_opset}});
      !reason.empty()) {
    refuse("{}", reason);
  }
  Attributes by_name;
  for (const Attribute& each : attributes) {
    by_name[each.name] = &each;
  }
  const Visit visit{&part, inputs};
  Call call(walker_, visit, by_name, scope_, newest_opset);
  walker_.dispatch(call, *find_operator(part));
  return call.outputs();
}

Variables& Call::variables() const {
  return walker_.variables;
}

void Call::refuse_data_dependent(Value cause, const std::string& message) const {
  walker_.unwind_to(node().in_file());
  throw DataDependent(message, cause.id());
}

}  // namespace ingot::compiler::importer
