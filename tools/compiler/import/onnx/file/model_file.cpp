#include "compiler/import/onnx/file/model_file.hpp"

#include <memory>
#include <utility>

namespace ingot::compiler::importer {
namespace {

void copy_weights(GraphDef& graph);

void copy_weights(std::vector<Attribute>& attributes) {
  for (Attribute& attribute : attributes) {
    if (attribute.tensor) {
      attribute.tensor = std::make_shared<StoredTensor>(*attribute.tensor);
    }
    if (attribute.graph) {
      auto graph = std::make_shared<GraphDef>(*attribute.graph);
      copy_weights(*graph);
      attribute.graph = std::move(graph);
    }
  }
}

void copy_weights(GraphDef& graph) {
  for (std::shared_ptr<StoredTensor>& tensor : graph.initializers) {
    tensor = std::make_shared<StoredTensor>(*tensor);
  }
  for (NodeDef& node : graph.nodes) {
    copy_weights(node.attributes);
  }
}

}  // namespace

ModelFile with_own_weights(ModelFile file) {
  copy_weights(file.model.graph);
  for (auto& function : file.model.functions) {
    copy_weights(function.second.body);
    copy_weights(function.second.defaults);
  }
  return file;
}

}  // namespace ingot::compiler::importer
