#include "compiler/import/tflite/read_tflite.hpp"

#include <algorithm>
#include <set>

#include "compiler/import/tflite/registry.hpp"
#include "compiler/import/tflite/weights.hpp"
#include "compiler/limits.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// The subgraphs that a node runs, by the names of the attributes that will hold them.
std::map<std::string, std::int64_t> subgraphs_of(const schema::Operator& node) {
  if (const auto* choice = node.options_as_IfOptions()) {
    return {{"then_branch", choice->then_subgraph()}, {"else_branch", choice->else_subgraph()}};
  }
  if (const auto* loop = node.options_as_WhileOptions()) {
    return {{"condition", loop->condition_subgraph()}, {"body", loop->body_subgraph()}};
  }
  if (const auto* once = node.options_as_CallOnceOptions()) {
    return {{"body", once->subgraph()}};
  }
  if (const auto* composite = node.later_options_as_CompositeOptions()) {
    return {{"body", composite->subgraph()}};
  }
  return {};
}

/// Tables may share their parts, so a small file could stand for a huge model. This counts all that
/// is copied out of it.
class Allowance {
 public:
  explicit Allowance(std::int64_t file_bytes)
      : bytes_left_(limits::sparse_bytes + limits::decoded_per_file_byte * file_bytes) {}

  void spend_bytes(std::int64_t count) {
    if (count > bytes_left_) {
      refuse("its shared and sparse tensors would pass the limit of {} MiB, plus {} times its size",
             limits::sparse_bytes >> 20, limits::decoded_per_file_byte);
    }
    bytes_left_ -= count;
  }
  /// About the memory that so many names or sizes take.
  void spend_entries(std::size_t count) {
    spend_bytes(static_cast<std::int64_t>(count * sizeof(std::string)));
  }
  void spend_node() {
    if (++nodes_ > limits::file_nodes) {
      refuse("the file has more nodes than the limit of {}", limits::file_nodes);
    }
  }

  /// Nodes and weights.
  std::size_t parts = 0;

 private:
  std::int64_t bytes_left_;
  std::size_t nodes_ = 0;
};

class SubgraphReader {
 public:
  SubgraphReader(std::shared_ptr<const File> file, std::int64_t number, Allowance& allowance,
                 std::size_t depth = 0)
      : file_(std::move(file)),
        number_(number),
        subgraph_(entry_of(file_->model().subgraphs(), number, "subgraph")),
        allowance_(allowance),
        depth_(depth) {
    if (depth > limits::nesting) {
      refuse("subgraphs are recursive, or nest deeper than the limit of {}", limits::nesting);
    }
    name_tensors();
    find_shared_variables();
  }

  GraphDef read() {
    std::set<std::string> input_names;
    for (const std::int64_t index : numbers_of(subgraph_.inputs())) {
      PortDef& port = graph_.inputs.emplace_back(port_of(index, true));
      // Inputs are fed by name, so only the first can keep one that they share.
      port.name = input_names.insert(port.name).second ? port.name : port.alias;
      if (tensor(index).is_variable()) {
        refuse("input {} is also a variable, which is not supported", quote(port.name));
      }
      is_defined_[index] = true;
    }
    for (std::size_t index = 0; index < count_of(subgraph_.operators()); ++index) {
      graph_.nodes.push_back(node_of(*subgraph_.operators()->Get(index)));
    }
    for (const std::int64_t index : numbers_of(subgraph_.outputs())) {
      graph_.outputs.push_back(port_of(index, false));
      define_if_stored(index);
    }
    return std::move(graph_);
  }

 private:
  const schema::Tensor& tensor(std::int64_t index) const {
    return entry_of(subgraph_.tensors(), index, "tensor");
  }

  /// A tensor whose name is empty or taken has '#' and its number added.
  void name_tensors() {
    const std::size_t count = count_of(subgraph_.tensors());
    allowance_.spend_entries(1 + count);
    std::set<std::string> taken{""};
    for (std::size_t index = 0; index < count; ++index) {
      std::string name = text_of(tensor(static_cast<std::int64_t>(index)).name());
      allowance_.spend_bytes(static_cast<std::int64_t>(name.size()));
      while (!taken.insert(name).second) {
        name += fmt::format("#{}", index);
      }
      names_.push_back(std::move(name));
    }
    is_defined_.resize(count);
  }

  /// A layer whose outputs go unused still matters if another reads its state.
  void find_shared_variables() {
    std::set<std::int64_t> seen;
    for (std::size_t node = 0; node < count_of(subgraph_.operators()); ++node) {
      const Shape inputs = numbers_of(subgraph_.operators()->Get(node)->inputs());
      allowance_.spend_entries(1 + inputs.size());
      for (const std::int64_t index : inputs) {
        shares_variables_ |=
            index != -1 && tensor(index).is_variable() && !seen.insert(index).second;
      }
    }
  }

  const std::string& name_of_tensor(std::int64_t index) {
    const schema::Tensor& named = tensor(index);
    const schema::Quantisation* meaning = named.quantisation();
    allowance_.spend_entries(1 + count_of(named.shape()) + count_of(named.signature()));
    allowance_.spend_bytes(static_cast<std::int64_t>(
        names_[index].size() +
        (meaning == nullptr ? 0 : count_of(meaning->scale()) + count_of(meaning->zero_point()))));
    return names_[index];
  }

  PortDef port_of(std::int64_t index, bool is_input) {
    const schema::Tensor& declared = tensor(index);
    PortDef port{text_of(declared.name()), type_of(declared), type_name(declared)};
    port.alias = name_of_tensor(index);
    const Shape signature = numbers_of(declared.signature());
    std::vector<Dimension>& shape = port.shape.emplace();
    for (const std::int64_t size : numbers_of(declared.shape())) {
      const bool is_open = shape.size() < signature.size() && signature[shape.size()] < 0;
      shape.push_back(is_open && !is_input ? Dimension()
                                           : Dimension{size, is_open && !shape.empty() ? "?" : ""});
    }
    if (const Encoding encoding = encoding_of(declared); encoding.scales.size() == 1) {
      port.quantisation = {
          encoding.scales[0], static_cast<std::int32_t>(encoding.zero_points[0]),
          port.type == Type::Int8 || port.type == Type::UInt8 ? Type::Int8 : Type::Int16};
    }
    return port;
  }

  /// A tensor that nothing has written by the time it is read is a weight, if it has data.
  void define_if_stored(std::int64_t index) {
    const schema::Tensor& declared = tensor(index);
    const Span<const std::byte> data = file_->data_of(declared);
    const std::int64_t count = element_count(numbers_of(declared.shape()));
    if (is_defined_[index] || (data.empty() && count != 0 && declared.sparsity() == nullptr)) {
      return;
    }
    is_defined_[index] = true;
    auto stored = std::make_shared<StoredTensor>();
    stored->name = names_[index];
    stored->stored_bytes = static_cast<std::int64_t>(data.size());
    stored->is_text = declared.type() == schema::TensorType::STRING;
    allowance_.spend_bytes(stored->stored_bytes);
    if (const schema::Sparsity* sparsity = declared.sparsity()) {
      const auto width = static_cast<std::int64_t>(size_of(type_of(declared).value_or(Type::Int8)));
      allowance_.spend_bytes(std::clamp<std::int64_t>(count, 0, limits::extent) * width);
      allowance_.spend_entries(count_of(sparsity->order()) + count_of(sparsity->block_axes()));
      for (std::size_t level = 0; level < count_of(sparsity->levels()); ++level) {
        allowance_.spend_bytes(
            1 + static_cast<std::int64_t>(index_count(*sparsity->levels()->Get(level))));
      }
    }
    try {
      stored->array = decode_weights(declared, data);
    } catch (const Refusal& refusal) {
      stored->fault = refusal.what();
    }
    graph_.initializers.push_back(std::move(stored));
    ++allowance_.parts;
  }

  NodeDef node_of(const schema::Operator& stored) {
    allowance_.spend_node();
    ++allowance_.parts;
    const Kind kind = kind_of(entry_of(file_->model().codes(), stored.code(), "operator code"));
    allowance_.spend_bytes(static_cast<std::int64_t>(kind.name.size()));
    NodeDef node{"", std::string(standard_domain), kind.name};
    ForeignOperator foreign{nullptr, kind.obstacle,
                            kind.name == "ASSIGN_VARIABLE" || kind.name == "CALL_ONCE"};
    for (const std::int64_t index : numbers_of(stored.inputs())) {
      // A layer finds its variables by itself.
      if (index == -1 || tensor(index).is_variable()) {
        node.inputs.emplace_back();
        foreign.has_effects |= index != -1 && shares_variables_;
      } else {
        node.inputs.push_back(name_of_tensor(index));
        define_if_stored(index);
      }
    }
    for (const std::int64_t index : numbers_of(stored.outputs())) {
      node.outputs.push_back(name_of_tensor(index));
      is_defined_[index] = true;
      foreign.has_effects |= tensor(index).is_variable();
    }
    node.name = node.outputs.empty() ? fmt::format("#{}", graph_.nodes.size()) : node.outputs[0];
    for (const auto& [role, number] : subgraphs_of(stored)) {
      GraphDef body = SubgraphReader(file_, number, allowance_, depth_ + 1).read();
      foreign.has_effects |=
          std::any_of(body.nodes.begin(), body.nodes.end(),
                      [](const NodeDef& inner) { return inner.foreign->has_effects; });
      node.attributes.emplace_back(Attribute{role}).graph =
          std::make_shared<GraphDef>(std::move(body));
    }
    if (kind.entry != nullptr) {
      foreign.handler = [site = Site{file_, number_, &stored},
                         run = kind.entry->handler](Call& call) {
        Layer layer(call, site);
        layer.finish(run(layer));
      };
    }
    node.foreign = std::make_shared<const ForeignOperator>(std::move(foreign));
    return node;
  }

  std::shared_ptr<const File> file_;
  std::int64_t number_;
  const schema::Subgraph& subgraph_;
  Allowance& allowance_;
  std::size_t depth_;
  std::vector<std::string> names_;
  std::vector<bool> is_defined_;
  bool shares_variables_ = false;
  GraphDef graph_;
};

}  // namespace

bool is_tflite(std::string_view head) {
  return head.size() >= header_bytes && schema::ModelBufferHasIdentifier(head.data());
}

ModelFile read_tflite(Bytes bytes) {
  const auto file = std::make_shared<const File>(std::move(bytes));
  Allowance allowance(file->size());
  ModelFile read;
  read.model.graph = SubgraphReader(file, 0, allowance).read();
  read.model.parts = allowance.parts;
  read.model.opsets = {{"tflite", static_cast<int>(file->model().version())}};
  read.model.producer = text_of(file->model().description());
  read.metadata.description = read.model.producer;
  read.metadata.graph_name = text_of(file->model().subgraphs()->Get(0)->name());
  return read;
}

}  // namespace ingot::compiler::importer::tflite
