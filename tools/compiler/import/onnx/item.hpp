#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "compiler/graph/lengths/bounded.hpp"
#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

/// What a name in an ONNX graph stands for: a tensor, a sequence of tensors, or nothing.
struct Item {
  /// Of the builder's working type.
  Value value;
  std::shared_ptr<const Values> sequence;
  /// The element type as the model has it, which may be Float16 or Float64.
  Type type = Type::Float32;
  /// 2 or 4 where the model has integers of so many bits, and `type` is the byte that holds one.
  int narrow_bits = 0;
  /// As in `Bounded`, where the length of an axis depends on the data. `value` is then its rows.
  int counted_axis = -1;
  Value count = {};

  /// Converts a float to its working type, and remembers what it was.
  static Item of(Value value);
  static Item of(Values members, Type type);

  ElementType element_type() const { return {type, narrow_bits}; }
  explicit operator bool() const { return value || sequence; }
  bool is_counted() const { return counted_axis >= 0; }
  /// Refuses what is not a tensor of fixed shape.
  Value tensor() const;
  /// Refuses what is not a tensor.
  Bounded bounded() const;
  /// The same type, with other values.
  Item with(const Bounded& x) const {
    return {x.rows, nullptr, type, narrow_bits, x.axis, x.count};
  }
  /// Refuses what is not a sequence.
  const Values& members() const;
  Item member(std::int64_t position) const { return {members()[position], nullptr, type}; }
};

using Items = std::vector<Item>;

/// All their tensors, in order.
std::vector<TensorId> tensors_of(const Items& items);

}  // namespace ingot::compiler::importer
