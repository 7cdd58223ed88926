// Runs a chain of elementwise nodes on every value that its input can have, and finds the smallest
// table whose lines stay near all the results.

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/int16_nodes.hpp"
#include "ingot/detail/format/segments.hpp"

namespace ingot::compiler {
namespace {

/// A function that needs a larger table, such as one with many jumps, stays in float.
constexpr std::size_t most_table_bytes = 16384;

/// The nodes between one dequantised tensor and a function of it.
class FunctionOfOne {
 public:
  explicit FunctionOfOne(Rewriter& rewriter) : rewriter_(rewriter) {}

  /// Returns whether `x` is such a function.
  bool include(Value x, int depth = 0) {
    constexpr int deepest = 64;
    if (is_number(x) || !values_.try_emplace(x.id()).second) {
      return true;
    }
    const Producer node = rewriter_.producer(x);
    if (node.as<op::Dequantise>() != nullptr) {
      source_ = source_ ? source_ : node.input();
      order_.push_back(node);
      return source_.id() == node.input().id();
    }
    if (depth == deepest ||
        (node.as<op::Unary>() == nullptr && node.as<op::Binary>() == nullptr &&
         node.as<op::Select>() == nullptr && node.as<op::Convert>() == nullptr)) {
      return false;
    }
    const Values inputs = node.inputs();
    const bool is_function = std::all_of(inputs.begin(), inputs.end(),
                                         [&](Value input) { return include(input, depth + 1); });
    order_.push_back(node);
    return is_function;
  }

  Value source() const { return source_; }

  /// The last node's result for each integer, from the lowest.
  std::vector<float> results() {
    // In a graph of its own, these constants count against no limit of the model's.
    Graph scratch;
    Builder builder(scratch);
    const Quantisation range{1, 0, source_.type()};
    std::vector<std::int32_t> every(range.highest() - range.lowest() + 1);
    std::iota(every.begin(), every.end(), range.lowest());
    values_[source_.id()] =
        convert(builder.constant({static_cast<std::int64_t>(every.size())}, every), range.type);
    for (const Producer& node : order_) {
      Values inputs = node.inputs();
      for (Value& x : inputs) {
        if (is_number(x)) {
          const Value number = slice(reshape(x, {x.count()}), 0, 0, 1).stored();
          x = builder.constant({x.type(), {1}, *number.tensor().data});
        } else {
          x = values_.at(x.id());
        }
      }
      values_[node.output().id()] = builder.add(node.node().op, inputs);
    }
    return values_.at(order_.back().output().id()).floats();
  }

 private:
  static bool is_number(Value x) { return x.is_constant() && (x.count() == 1 || uniform_value(x)); }

  Rewriter& rewriter_;
  Value source_;
  std::vector<Producer> order_;
  std::map<TensorId, Value> values_;
};

/// What a table should give for each input, and then once more for the last.
struct WantedEntries {
  std::vector<std::int16_t> values;
  std::int32_t tolerance = 0;

  WantedEntries(const std::vector<float>& results, Quantisation to) {
    const int parts = to.type == Type::Int8 ? 1 << detail::byte_entry_bits : 1;
    const Quantisation finer{to.scale / static_cast<float>(parts), to.zero_point * parts,
                             Type::Int16};
    for (const float result : results) {
      values.push_back(static_cast<std::int16_t>(
          std::min(quantised_value(result, finer), to.highest() * parts)));
    }
    values.push_back(values.back());
    tolerance = results.size() <= 256 ? 0 : std::max(parts / 16, 1);
  }

  bool is_met(std::size_t start, std::uint32_t length, std::uint32_t spacing_bits) const {
    const std::uint32_t spacing = 1U << spacing_bits;
    for (std::size_t knot = start; knot < start + length; knot += spacing) {
      const std::int16_t ends[] = {values[knot], values[knot + spacing]};
      for (std::uint32_t past = 1; past < spacing; ++past) {
        const std::int32_t found = detail::LookupSegment{0, spacing_bits}.interpolate(ends, past);
        if (std::abs(found - values[knot + past]) > tolerance) {
          return false;
        }
      }
    }
    return true;
  }

  /// Each segment has the widest spacing that serves.
  op::Int16Lookup table(Type type, std::uint32_t segment_bits) const {
    op::Int16Lookup table{type, static_cast<int>(segment_bits)};
    const std::uint32_t length = 1U << segment_bits;
    for (std::size_t start = 0; start + 1 < values.size(); start += length) {
      std::uint32_t bits = std::min(segment_bits, detail::LookupSegment::most_spacing_bits);
      while (!is_met(start, length, bits)) {
        --bits;
      }
      table.segments.push_back(
          detail::LookupSegment{static_cast<std::uint32_t>(table.entries.size()), bits}.word());
      for (std::size_t knot = start; knot < start + length; knot += 1U << bits) {
        table.entries.push_back(values[knot]);
      }
    }
    table.entries.push_back(values.back());
    return table;
  }
};

std::size_t stored_bytes(const op::Int16Lookup& table) {
  return table.segments.size() * sizeof table.segments[0] +
         table.entries.size() * sizeof table.entries[0];
}

}  // namespace

Value int16_lookup(Rewriter& rewriter, Value x, Quantisation to) {
  FunctionOfOne function(rewriter);
  if (!function.include(x) || !function.source() || function.source().shape() != x.shape()) {
    return {};
  }
  const WantedEntries wanted(function.results(), to);
  const std::uint32_t input_bits = function.source().type() == Type::Int8 ? 8 : 16;
  op::Int16Lookup best = wanted.table(to.type, input_bits);
  // The directory alone grows with each halving of the segments.
  for (std::uint32_t halvings = 1;
       halvings <= input_bits &&
       (sizeof best.segments[0] << halvings) < std::min(stored_bytes(best), most_table_bytes);
       ++halvings) {
    op::Int16Lookup table = wanted.table(to.type, input_bits - halvings);
    if (stored_bytes(table) < stored_bytes(best)) {
      best = std::move(table);
    }
  }
  return stored_bytes(best) <= most_table_bytes
             ? redo(rewriter.producer(x), best, {function.source()})
             : Value();
}

}  // namespace ingot::compiler
