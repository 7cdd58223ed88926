// Runs each elementwise node on all 256 values that the bytes behind it can have.

#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// A tensor as a function of one tensor of bytes.
struct Table {
  Value bytes;
  /// A constant of 256 elements.
  Value entries;
  /// That of the last node that did more than convert.
  std::string name;
};

bool holds_bytes(Value x) {
  return x.type() == Type::Int8 || x.type() == Type::UInt8;
}

Bytes every_byte() {
  Bytes bytes(256);
  for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
    bytes[byte] = static_cast<std::byte>(byte);
  }
  return bytes;
}

bool is_arithmetic(const Producer& node) {
  return node.as<op::Unary>() != nullptr || node.as<op::Binary>() != nullptr ||
         node.as<op::Select>() != nullptr;
}

bool is_conversion(const Producer& node) {
  const auto* rounding = node.as<op::Quantise>();
  return (rounding != nullptr && !rounding->planar) || node.as<op::Dequantise>() != nullptr ||
         node.as<op::Lookup>() != nullptr || node.as<op::Convert>() != nullptr;
}

class Tabulator {
 public:
  Value operator()(Rewriter& rewriter, const Producer& node) {
    const std::optional<Table> table =
        is_arithmetic(node) || is_conversion(node) ? tabulate(node) : std::nullopt;
    if (!table) {
      return {};
    }
    if (!holds_bytes(node.output())) {
      tables_[node.output().id()] = *table;
      return {};
    }
    const op::Lookup lookup{table->entries.type(), *table->entries.tensor().data};
    if (lookup.type == table->bytes.type() && lookup.entries == every_byte()) {
      return table->bytes;
    }
    rewriter.builder().set_name(table->name.empty() ? node.node().name : table->name);
    const Value result = rewriter.builder().add(lookup, {table->bytes});
    tables_[result.id()] = *table;
    return result;
  }

 private:
  std::optional<Table> table_of(Value x) const {
    if (const auto known = tables_.find(x.id()); known != tables_.end()) {
      return known->second;
    }
    return holds_bytes(x)
               ? std::optional(Table{x, x.builder().constant({x.type(), {256}, every_byte()})})
               : std::nullopt;
  }

  std::optional<Table> tabulate(const Producer& node) const {
    Builder& builder = node.output().builder();
    Table result;
    Values arguments;
    for (const Value input : node.inputs()) {
      if (input.is_constant() && (input.count() == 1 || uniform_value(input))) {
        arguments.push_back(slice(reshape(input, {input.count()}), 0, 0, 1));
        continue;
      }
      const std::optional<Table> table = input.is_constant() ? std::nullopt : table_of(input);
      if (!table || input.shape() != node.output().shape() ||
          (result.bytes && result.bytes.id() != table->bytes.id())) {
        return std::nullopt;
      }
      result = *table;
      arguments.push_back(table->entries);
    }
    result.entries = builder.add(node.node().op, arguments);
    result.name = is_arithmetic(node) ? node.node().name : result.name;
    return result;
  }

  std::map<TensorId, Table> tables_;
};

}  // namespace

void fuse_lookups(Graph& graph) {
  Rewriter::apply(graph, Tabulator());
}

}  // namespace ingot::compiler
