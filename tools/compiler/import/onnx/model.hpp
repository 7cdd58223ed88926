#pragma once

// An ONNX file as plain structs, so that only file/ needs protobuf's headers. A TFLite file is read
// into the same structs, with foreign nodes.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/array.hpp"
#include "compiler/import/common/notes.hpp"
#include "compiler/import/common/port_def.hpp"
#include "compiler/import/common/sizes.hpp"

namespace ingot::compiler::importer {

inline constexpr std::string_view standard_domain = "ai.onnx";
inline constexpr std::string_view ml_domain = "ai.onnx.ml";
inline constexpr std::string_view microsoft_domain = "com.microsoft";

/// The type for one of ONNX's TensorProto.DataType numbers, if a plan can hold it.
std::optional<Type> type_from_code(std::int64_t code);
std::optional<Type> type_named(std::string_view name);
std::string name_of_code(std::int64_t code);
/// Refuses a type that a plan cannot hold.
Type supported_type(std::int64_t code);

/// An element type of the file. Integers of 2 or 4 bits are held as Int8 or UInt8.
struct ElementType {
  Type type = Type::Float32;
  /// 0 unless it is such an integer.
  int narrow_bits = 0;

  /// Of an integer type of at most 16 bits.
  std::int32_t levels() const {
    return 1 << (narrow_bits != 0 ? narrow_bits : 8 * static_cast<int>(size_of(type)));
  }
  std::int32_t lowest() const {
    return type == Type::Int8 || type == Type::Int16 ? -levels() / 2 : 0;
  }
  std::int32_t highest() const { return lowest() + levels() - 1; }
};

/// As `supported_type`, but it takes the narrow integers too.
ElementType element_type(std::int64_t code);

struct StoredTensor {
  std::string name;
  /// Moved into the graph when it is first used.
  Array array;
  /// Why it could not be read, which matters only if it is used.
  std::string fault;
  bool is_text = false;
  /// How many bytes of it the file holds, which for a sparse tensor are fewer than it has.
  std::int64_t stored_bytes = 0;
  /// As in `ElementType`.
  int narrow_bits = 0;
};

struct GraphDef;

/// A single number or text is a list of one.
struct Attribute {
  std::string name;
  /// In a function's body, the function's attribute that supplies the value.
  std::string reference;
  std::vector<std::int64_t> integers;
  std::vector<float> numbers;
  std::vector<std::string> texts;
  std::shared_ptr<StoredTensor> tensor;
  std::shared_ptr<const GraphDef> graph;
};

/// The attributes of one node by name, with references resolved.
using Attributes = std::map<std::string_view, const Attribute*>;

class Call;

/// How a node of another format is read, in place of a row of ONNX's tables.
struct ForeignOperator {
  std::function<void(Call&)> handler;
  /// Why there is no handler.
  std::string obstacle;
  /// It changes a variable, and so runs even if nothing reads its outputs.
  bool has_effects = false;
};

struct NodeDef {
  std::string name;
  std::string domain;
  std::string type;
  std::string overload;
  /// An empty name stands for an absent optional input or output.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
  /// The names that its subgraphs read from the graphs around them.
  std::vector<std::string> captures;
  std::shared_ptr<const ForeignOperator> foreign;
  /// For a node that a handler makes, the file's node of which it is a part.
  const NodeDef* whole = nullptr;

  const NodeDef& in_file() const { return whole != nullptr ? *whole : *this; }

  /// "Conv", or "com.microsoft:FusedConv".
  std::string qualified_type() const;
  /// "Conv 'stem'"; a node without a name goes by its first output.
  std::string label() const;
  Notes::Subject subject() const { return {&in_file(), in_file().type, in_file().label()}; }
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::vector<std::shared_ptr<StoredTensor>> initializers;
  /// Without those that have an initializer.
  std::vector<PortDef> inputs;
  std::vector<PortDef> outputs;
};

using Opsets = std::map<std::string, int, std::less<>>;

struct FunctionDef {
  GraphDef body;
  Opsets opsets;
  std::vector<Attribute> defaults;
};

struct Model {
  std::string producer;
  Opsets opsets;
  GraphDef graph;
  /// By `function_key`.
  std::map<std::string, FunctionDef> functions;
  /// How many nodes and weights the file stores.
  std::size_t parts = 0;

  const FunctionDef* function_for(const NodeDef& node) const;
};

std::string function_key(std::string_view domain, std::string_view name, std::string_view overload);

/// The graph and every subgraph within it.
std::vector<const GraphDef*> with_subgraphs(const GraphDef& graph);

}  // namespace ingot::compiler::importer
