#pragma once

// What can be proved of the small integer tensors from which a model computes its lengths. Each
// element is a linear form over unknowns that have ranges. That gives a length its bound, and shows
// that n + (25 - n) is fixed.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

/// A constant, plus multiples of unknowns.
struct Form {
  std::int64_t constant = 0;
  std::map<std::size_t, std::int64_t> terms;

  bool operator==(const Form& other) const {
    return constant == other.constant && terms == other.terms;
  }
  bool operator<(const Form& other) const {
    return std::tie(constant, terms) < std::tie(other.constant, other.terms);
  }
};

struct Extremes {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

class Symbols {
 public:
  /// Larger tensors are not followed.
  static constexpr std::int64_t most_elements = 64;

  explicit Symbols(Builder& builder) : builder_(builder) {}

  /// Nothing for a float that is not known to be a whole number.
  std::optional<Form> form_of(Value x, std::int64_t element = 0);
  Extremes extremes_of(const Form& form) const;
  /// A constant in place of a tensor whose every element is proved; otherwise the tensor.
  Value proved(Value x);

  Form unknown(Extremes extremes);
  /// States what a tensor of one element is.
  void define(Value x, const Form& form) { forms_[{x.id(), 0}] = form; }

  /// Call this when the graph's nodes from `first` on have been moved.
  void forget_nodes(std::size_t first);

 private:
  const Node* producer_of(Value x);
  std::optional<Form> constant_form(Value x, std::int64_t element);
  std::optional<Form> derive(const Node& node, std::int64_t element);
  std::optional<Form> moved(const Node& node, std::int64_t element);
  std::optional<Form> reduced(const Node& node);
  std::optional<Form> combined(BinaryFunction function, const Form& a, const Form& b);
  std::optional<Form> compared(BinaryFunction function, Extremes difference);
  Form extreme(BinaryFunction function, const Form& a, const Form& b, Extremes difference);
  /// The same operation on the same forms gives the same unknown.
  Form result_of(BinaryFunction function, const Form& a, const Form& b, Extremes extremes);

  Builder& builder_;
  std::vector<Extremes> unknowns_;
  std::map<std::tuple<BinaryFunction, Form, Form>, Form> results_;
  std::map<std::pair<TensorId, std::int64_t>, std::optional<Form>> forms_;
  /// The places of the first `indexed_` nodes, by their outputs.
  std::unordered_map<TensorId, std::size_t> producers_;
  std::size_t indexed_ = 0;
  int depth_ = 0;
};

}  // namespace ingot::compiler
