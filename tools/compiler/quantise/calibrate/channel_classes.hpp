#pragma once

#include <cstddef>
#include <vector>

#include "compiler/graph/tensor_sets.hpp"
#include "compiler/optimise/rewriter.hpp"
#include "compiler/quantise/calibrate/observation.hpp"
#include "compiler/quantise/calibrate/roles.hpp"

namespace ingot::compiler {

/// The channels that must be multiplied by one positive number together, if a graph is to give the
/// same results. A class starts at convolutions' filters or where floats are first rounded, and
/// ends in convolutions' weights.
class ChannelClasses {
 public:
  ChannelClasses(Builder& builder, const Roles& roles, const Observations& seen);

  std::size_t count() const { return is_fixed_.size(); }
  std::size_t class_of(TensorId tensor, std::size_t channel) {
    return channels_.leader(firsts_[tensor] + channel);
  }
  /// Whether something needs the class's values as they are.
  bool is_fixed(std::size_t of_class) const { return is_fixed_[of_class]; }
  /// The same for tensors that share any class.
  TensorId group_of(TensorId tensor) { return groups_.leader(tensor); }

 private:
  /// Joins what scales together through the node; false if it does not scale so.
  bool passes_through(const Producer& node);
  bool passes_through_movement(const Producer& node);
  bool passes_through_binary(const Producer& node);
  /// Channel `first + step x c` of `whole` goes with channel c of `part`.
  bool join(Value part, Value whole, std::int64_t first = 0, std::int64_t step = 1);
  /// False unless both have the same channels.
  bool join_all(Value a, Value b);
  void fix(TensorId tensor);

  const Graph& graph_;
  Links links_;
  /// For each tensor, and one more: where its channels start among all.
  std::vector<std::size_t> firsts_;
  TensorSets channels_;
  TensorSets groups_;
  std::vector<bool> is_fixed_;
};

}  // namespace ingot::compiler
