#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/import/onnx/item.hpp"
#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

class Variables;
class Walker;
struct Scope;
struct Visit;

bool same_but_for_case(std::string_view a, std::string_view b);

/// One node, as its operator's handler sees it. Whatever is missing, of the wrong kind or out of
/// range is refused; the node's name and its inputs' shapes are added to any refusal later.
class Call {
 public:
  Call(Walker& walker, const Visit& visit, const Attributes& attributes, const Scope& scope,
       int opset);

  /// The same node with other inputs. The visit must outlive the result.
  Call with_inputs(const Visit& visit) const {
    return {walker_, visit, attributes_, scope_, opset_};
  }

  Builder& builder() const;
  int opset() const { return opset_; }
  const NodeDef& node() const;

  // Inputs. Every float among them is Float32 or Float64.

  std::size_t input_count() const;
  bool has_input(std::size_t index) const { return static_cast<bool>(item(index)); }
  Item item(std::size_t index) const;
  Value input(std::size_t index) const;
  Value optional_input(std::size_t index) const {
    return has_input(index) ? input(index) : Value();
  }
  /// An input that must have `least_rank` to `most_rank` axes, or exactly `rank`.
  Value input_of_rank(std::size_t index, int least_rank, int most_rank) const;
  Value input_of_rank(std::size_t index, int rank) const {
    return input_of_rank(index, rank, rank);
  }
  /// The same check, of a value that stands for that input.
  Value of_rank(Value x, std::size_t index, int least_rank, int most_rank) const;
  /// All of them, of which there is at least one.
  Values inputs() const;

  /// An input whose values must be known now.
  Value known(std::size_t index) const;
  Shape known_integers(std::size_t index) const;
  std::int64_t known_integer(std::size_t index) const;
  double known_number(std::size_t index) const;

  // Attributes. Those without a fallback are required.

  bool has(std::string_view name) const { return attributes_.count(name) != 0; }
  std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
  float number(std::string_view name, std::optional<float> fallback = {}) const;
  bool flag(std::string_view name, bool fallback = false) const {
    return integer(name, fallback ? 1 : 0) != 0;
  }
  /// The attribute "axis", as an index below `rank`.
  int axis(int rank, std::optional<std::int64_t> fallback = {}) const;
  std::string text(std::string_view name, std::optional<std::string_view> fallback = {}) const;
  /// One of `choices`; the first if absent.
  std::string_view choice(std::string_view name,
                          std::initializer_list<std::string_view> choices) const;
  /// Lists are empty if absent.
  Shape integers(std::string_view name) const;
  std::vector<float> numbers(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  Item tensor(std::string_view name) const;
  const GraphDef& graph(std::string_view name) const;

  /// For a parameter that was the attribute `name` until opset `since` made it input `index`:
  /// whether this node has the attribute. A form that does not suit the opset is a repair.
  bool uses_attribute(std::string_view name, std::size_t index, int since) const;
  /// Such a parameter's integers, from either place; nothing if it is in neither.
  std::optional<Shape> moved_integers(std::string_view name, std::size_t index, int since) const;

  // Outputs.

  std::size_t output_count() const { return outputs_.size(); }
  bool wants(std::size_t index) const;
  /// A Float32 result takes the first float input's type, and a byte the first input's width. One
  /// that the node lacks is dropped.
  void set_output(std::size_t index, Value value);
  void set_output(std::size_t index, Item item);
  void set_output(std::size_t index, const Bounded& x);
  const Items& outputs() const { return outputs_; }

  /// Says how a node that breaks the standard was read, as in "read perm [-1, 0] as [1, 0]".
  void repair(const std::string& text) const;
  /// Says something that the user should know about a valid node.
  void note(const std::string& text) const;

  /// Call these before a loop that adds nodes, or fills a table, whose length the model chooses.
  /// They refuse what would pass the limits, and return the count.
  std::int64_t reserve_steps(std::int64_t count) const;
  std::size_t reserve_table(const Shape& shape) const;

  /// What --max-length allows this node.
  std::optional<std::int64_t> max_length() const;

  /// Evaluates a subgraph, which can read the names around this node.
  Items run(const GraphDef& graph, const Items& inputs) const;
  /// One of ONNX's operators at its newest opset, as a part of this node.
  Items apply(std::string_view type, const Items& inputs, const std::vector<Attribute>& attributes,
              std::size_t outputs) const;
  Variables& variables() const;
  /// Refuses because of values that only a run would have. This may follow a caught refusal.
  [[noreturn]] void refuse_data_dependent(Value cause, const std::string& message) const;

 private:
  const Attribute& attribute(std::string_view name) const;
  std::string input_label(std::size_t index) const;
  Value known_single(std::size_t index) const;

  Walker& walker_;
  const Visit& visit_;
  const Attributes& attributes_;
  const Scope& scope_;
  int opset_;
  Items outputs_;
};

}  // namespace ingot::compiler::importer
