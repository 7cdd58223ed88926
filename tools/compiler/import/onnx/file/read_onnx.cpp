#include "compiler/import/onnx/file/read_onnx.hpp"

#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "compiler/import/common/files.hpp"
#include "compiler/import/common/identify.hpp"
#include "compiler/import/onnx/file/tensor_reader.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

// Fields that are newer than the oldest ONNX library we build with.
constexpr int node_overload_field = 8;
constexpr int function_defaults_field = 11;
constexpr int function_overload_field = 13;

/// The serialised values of a text or message field, whether or not this ONNX library knows it.
std::vector<std::string> field_values(const google::protobuf::Message& message, int number) {
  std::vector<std::string> values;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (const auto* field = message.GetDescriptor()->FindFieldByNumber(number)) {
    if (!field->is_repeated()) {
      return {reflection.GetString(message, field)};
    }
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      values.push_back(reflection.GetRepeatedMessage(message, field, index).SerializeAsString());
    }
  }
  const google::protobuf::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
  for (int index = 0; index < unknown.field_count(); ++index) {
    const google::protobuf::UnknownField& field = unknown.field(index);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      values.emplace_back(field.length_delimited());
    }
  }
  return values;
}

std::string text_field(const google::protobuf::Message& message, int number) {
  const std::vector<std::string> values = field_values(message, number);
  return values.empty() ? "" : values.back();
}

std::string domain_name(const std::string& domain) {
  return domain.empty() ? std::string(standard_domain) : domain;
}

/// Where a domain is imported twice, ONNX says that the higher version counts.
Opsets read_opsets(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
  Opsets opsets;
  for (const onnx::OperatorSetIdProto& entry : imports) {
    int& version = opsets[domain_name(entry.domain())];
    version = static_cast<int>(
        std::max<std::int64_t>(version, std::min(entry.version(), limits::extent)));
  }
  return opsets;
}

PortDef read_port(const onnx::ValueInfoProto& proto) {
  PortDef port{proto.name()};
  const onnx::TypeProto& type = proto.type();
  if (type.has_sequence_type()) {
    port.type_name = "sequence";
  } else if (type.has_map_type()) {
    port.type_name = "map";
  } else if (type.has_optional_type()) {
    port.type_name = "optional";
  } else if (type.has_sparse_tensor_type()) {
    port.type_name = "sparse tensor";
  } else if (const int code = type.tensor_type().elem_type(); code != 0) {
    port.type = type_from_code(code);
    port.type_name = name_of_code(code);
  }
  if (type.tensor_type().has_shape()) {
    port.shape.emplace();
    for (const auto& size : type.tensor_type().shape().dim()) {
      port.shape->push_back(size.has_dim_value() ? Dimension{size.dim_value(), ""}
                                                 : Dimension{std::nullopt, size.dim_param()});
    }
  }
  return port;
}

/// Adds the names that a graph reads but does not define.
void add_free_names(const GraphDef& graph, std::set<std::string>& names) {
  std::unordered_set<std::string_view> defined{""};
  for (const PortDef& input : graph.inputs) {
    defined.insert(input.name);
  }
  for (const auto& initializer : graph.initializers) {
    defined.insert(initializer->name);
  }
  for (const NodeDef& node : graph.nodes) {
    defined.insert(node.outputs.begin(), node.outputs.end());
  }
  const auto read = [&](const std::string& name) {
    if (defined.count(name) == 0) {
      names.insert(name);
    }
  };
  for (const NodeDef& node : graph.nodes) {
    std::for_each(node.inputs.begin(), node.inputs.end(), read);
    std::for_each(node.captures.begin(), node.captures.end(), read);
  }
  for (const PortDef& output : graph.outputs) {
    read(output.name);
  }
}

/// Empties the messages as it goes, so that weights are never held twice. Protobuf has already
/// bounded how deeply they nest.
class ModelReader {
 public:
  explicit ModelReader(ExternalData external) : tensors_(std::move(external)) {}

  Model read(onnx::ModelProto& proto) {
    Model model;
    model.producer = proto.producer_name();
    if (!proto.producer_version().empty()) {
      model.producer += " " + proto.producer_version();
    }
    model.opsets = read_opsets(proto.opset_import());
    if (proto.ir_version() < 3) {  // Such files are older than operator sets.
      model.opsets.emplace(standard_domain, 1);
    }
    model.graph = read_graph(*proto.mutable_graph());
    for (onnx::FunctionProto& function : *proto.mutable_functions()) {
      const std::string key = function_key(domain_name(function.domain()), function.name(),
                                           text_field(function, function_overload_field));
      FunctionDef& definition = model.functions[key] = read_function(function);
      if (const auto standard = model.opsets.find(standard_domain);
          standard != model.opsets.end()) {
        definition.opsets.insert(*standard);  // Unless the function names its own.
      }
    }
    model.parts = nodes_ + weights_;
    return model;
  }

  /// Where the tensors read so far say that their values are, whether or not they could be decoded.
  const std::set<std::string>& locations() const { return locations_; }

 private:
  void note_location(const onnx::TensorProto& proto) {
    for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
      if (entry.key() == "location") {
        locations_.insert(entry.value());
      }
    }
  }

  std::shared_ptr<StoredTensor> take(onnx::TensorProto& proto) {
    note_location(proto);
    return tensors_.take(proto);
  }

  std::shared_ptr<StoredTensor> take(onnx::SparseTensorProto& proto) {
    note_location(proto.values());
    note_location(proto.indices());
    return tensors_.take(proto);
  }

  FunctionDef read_function(onnx::FunctionProto& proto) {
    FunctionDef function;
    function.opsets = read_opsets(proto.opset_import());
    for (const std::string& name : proto.input()) {
      function.body.inputs.push_back({name});
    }
    for (const std::string& name : proto.output()) {
      function.body.outputs.push_back({name});
    }
    for (onnx::NodeProto& node : *proto.mutable_node()) {
      function.body.nodes.push_back(read_node(node));
    }
    for (const std::string& bytes : field_values(proto, function_defaults_field)) {
      onnx::AttributeProto attribute;
      if (!attribute.ParseFromString(bytes)) {
        refuse("function {} has a damaged default attribute", quote(proto.name()));
      }
      function.defaults.push_back(read_attribute(attribute));
    }
    return function;
  }

  GraphDef read_graph(onnx::GraphProto& proto) {
    GraphDef graph;
    for (onnx::TensorProto& tensor : *proto.mutable_initializer()) {
      graph.initializers.push_back(take(tensor));
    }
    for (onnx::SparseTensorProto& tensor : *proto.mutable_sparse_initializer()) {
      graph.initializers.push_back(take(tensor));
    }
    weights_ += graph.initializers.size();
    std::unordered_set<std::string_view> initialised;
    for (const auto& initializer : graph.initializers) {
      initialised.insert(initializer->name);
    }
    for (const onnx::ValueInfoProto& input : proto.input()) {
      if (initialised.count(input.name()) == 0) {
        graph.inputs.push_back(read_port(input));
      }
    }
    for (const onnx::ValueInfoProto& output : proto.output()) {
      graph.outputs.push_back(read_port(output));
    }
    for (onnx::NodeProto& node : *proto.mutable_node()) {
      graph.nodes.push_back(read_node(node));
    }
    return graph;
  }

  NodeDef read_node(onnx::NodeProto& proto) {
    if (++nodes_ > limits::file_nodes) {
      refuse("the file has more nodes than the limit of {}", limits::file_nodes);
    }
    NodeDef node{proto.name(), domain_name(proto.domain()), proto.op_type(),
                 text_field(proto, node_overload_field)};
    node.inputs.assign(proto.input().begin(), proto.input().end());
    node.outputs.assign(proto.output().begin(), proto.output().end());
    std::set<std::string> captures;
    for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
      node.attributes.push_back(read_attribute(attribute));
      if (const auto& graph = node.attributes.back().graph) {
        add_free_names(*graph, captures);
      }
    }
    node.captures.assign(captures.begin(), captures.end());
    return node;
  }

  /// The earliest files give no type, and proto3 writers leave out a zero, so both the type and
  /// the fields that are present count.
  Attribute read_attribute(onnx::AttributeProto& proto) {
    using Kind = onnx::AttributeProto;
    const auto holds = [&](Kind::AttributeType kind, bool present) {
      return proto.type() == kind || (proto.type() == Kind::UNDEFINED && present);
    };
    Attribute attribute{proto.name(), proto.ref_attr_name()};
    attribute.integers.assign(proto.ints().begin(), proto.ints().end());
    attribute.numbers.assign(proto.floats().begin(), proto.floats().end());
    attribute.texts.assign(proto.strings().begin(), proto.strings().end());
    if (holds(Kind::INT, proto.has_i())) {
      attribute.integers = {proto.i()};
    } else if (holds(Kind::FLOAT, proto.has_f())) {
      attribute.numbers = {proto.f()};
    } else if (holds(Kind::STRING, proto.has_s())) {
      attribute.texts = {proto.s()};
    } else if (proto.has_t()) {
      attribute.tensor = take(*proto.mutable_t());
    } else if (proto.has_sparse_tensor()) {
      attribute.tensor = take(*proto.mutable_sparse_tensor());
    } else if (proto.has_g()) {
      attribute.graph = std::make_shared<GraphDef>(read_graph(*proto.mutable_g()));
    }
    return attribute;
  }

  TensorReader tensors_;
  std::set<std::string> locations_;
  std::size_t nodes_ = 0;
  std::size_t weights_ = 0;
};

Metadata read_metadata(const onnx::ModelProto& proto) {
  Metadata metadata{proto.producer_name(), proto.graph().name(),       proto.domain(),
                    proto.doc_string(),    proto.graph().doc_string(), proto.model_version()};
  for (const onnx::StringStringEntryProto& entry : proto.metadata_props()) {
    metadata.properties[entry.key()] = entry.value();
  }
  return metadata;
}

/// Other protobuf formats often parse, as a message of unknown fields.
bool is_model(const onnx::ModelProto& proto) {
  return proto.has_graph() && (proto.graph().node_size() > 0 || proto.graph().output_size() > 0);
}

}  // namespace

ModelFile read_onnx_file(const std::filesystem::path& path) {
  std::ifstream file = open_file(path);
  onnx::ModelProto proto;
  if (!proto.ParseFromIstream(&file) || !is_model(proto)) {
    const std::int64_t size = size_of_file(path);
    const Bytes head = read_range(path, 0, std::min(size, identifying_bytes));
    refuse("{}", identify({reinterpret_cast<const char*>(head.data()), head.size()}, size));
  }
  ModelReader reader{ExternalData(path)};
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  ModelFile read{reader.read(proto), read_metadata(proto), path, {absolute}};
  for (const std::string& location : reader.locations()) {
    read.sources.push_back(absolute.parent_path() / path_of_location(location));
  }
  return read;
}

ModelFile read_onnx_bytes(std::string_view bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  check_file_size(size);
  onnx::ModelProto proto;
  if (!proto.ParseFromArray(bytes.data(), static_cast<int>(size)) || !is_model(proto)) {
    refuse("{}", identify(bytes.substr(0, identifying_bytes), size));
  }
  return {ModelReader(ExternalData()).read(proto), read_metadata(proto)};
}

}  // namespace ingot::compiler::importer
