#include "compiler/import/onnx/model.hpp"

#include <iterator>

#include "compiler/import/common/wording.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

constexpr std::string_view code_names[] = {
    "undefined",      "float32",  "uint8",        "int8",           "uint16",
    "int16",          "int32",    "int64",        "string",         "bool",
    "float16",        "float64",  "uint32",       "uint64",         "complex64",
    "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
    "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
    "uint2",          "int2"};

}  // namespace

std::string name_of_code(std::int64_t code) {
  if (code < 0 || code >= static_cast<std::int64_t>(std::size(code_names))) {
    return fmt::format("number {}", code);
  }
  return std::string(code_names[code]);
}

std::optional<Type> type_from_code(std::int64_t code) {
  return type_named(name_of_code(code));
}

std::optional<Type> type_named(std::string_view name) {
  for (const Type type : every_type()) {
    if (name == name_of(type)) {
      return type;
    }
  }
  return std::nullopt;
}

Type supported_type(std::int64_t code) {
  const std::optional<Type> type = type_from_code(code);
  if (!type) {
    refuse("the element type {} is not supported", name_of_code(code));
  }
  return *type;
}

ElementType element_type(std::int64_t code) {
  const std::string name = name_of_code(code);
  for (const int bits : {2, 4}) {
    if (name == fmt::format("int{}", bits) || name == fmt::format("uint{}", bits)) {
      return {name.front() == 'u' ? Type::UInt8 : Type::Int8, bits};
    }
  }
  return {supported_type(code)};
}

std::string NodeDef::qualified_type() const {
  return escaped(domain == standard_domain ? type : domain + ":" + type);
}

std::string NodeDef::label() const {
  if (name.empty() && !outputs.empty()) {
    return fmt::format("{} that gives {}", qualified_type(), quote(outputs.front()));
  }
  return fmt::format("{} {}", qualified_type(), quote(name));
}

std::string function_key(std::string_view domain, std::string_view name,
                         std::string_view overload) {
  return fmt::format("{}:{}:{}{}{}", domain.size(), name.size(), domain, name, overload);
}

const FunctionDef* Model::function_for(const NodeDef& node) const {
  if (functions.empty()) {
    return nullptr;
  }
  const auto found = functions.find(function_key(node.domain, node.type, node.overload));
  return found == functions.end() ? nullptr : &found->second;
}

std::vector<const GraphDef*> with_subgraphs(const GraphDef& graph) {
  std::vector<const GraphDef*> graphs{&graph};
  for (std::size_t next = 0; next < graphs.size(); ++next) {
    for (const NodeDef& node : graphs[next]->nodes) {
      for (const Attribute& attribute : node.attributes) {
        if (attribute.graph) {
          graphs.push_back(attribute.graph.get());
        }
      }
    }
  }
  return graphs;
}

}  // namespace ingot::compiler::importer
