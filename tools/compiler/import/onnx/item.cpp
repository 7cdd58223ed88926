#include "compiler/import/onnx/item.hpp"

#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

Item Item::of(Value value) {
  return {convert(value, value.builder().working_type(value.type())), nullptr, value.type()};
}

Item Item::of(Values members, Type type) {
  return {{}, std::make_shared<const Values>(std::move(members)), type};
}

const Values& Item::members() const {
  if (!sequence) {
    refuse("a sequence is needed, but {} came", value ? "a tensor" : "nothing");
  }
  return *sequence;
}

Value Item::tensor() const {
  if (is_counted()) {
    refuse("a tensor of fixed shape is needed, but the length of axis {} depends on the data",
           counted_axis);
  }
  return bounded().rows;
}

Bounded Item::bounded() const {
  if (!value) {
    refuse("a tensor is needed, but {} came", sequence ? "a sequence" : "nothing");
  }
  return {value, counted_axis, count};
}

std::vector<TensorId> tensors_of(const Items& items) {
  std::vector<TensorId> tensors;
  for (const Item& item : items) {
    for (const Value value :
         item.sequence ? *item.sequence : Values(item.value ? 1 : 0, item.value)) {
      tensors.push_back(value.id());
    }
    if (item.is_counted()) {
      tensors.push_back(item.count.id());
    }
  }
  return tensors;
}

}  // namespace ingot::compiler::importer
