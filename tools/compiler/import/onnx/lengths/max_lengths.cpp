#include "compiler/import/onnx/lengths/max_lengths.hpp"

#include <vector>

#include "compiler/import/common/sizes.hpp"
#include "compiler/import/common/wording.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

std::optional<std::int64_t> MaxLengths::of(const NodeDef& node) {
  const std::string& name =
      node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name;
  asked_.insert(name);
  const auto found = given_.find(given_.count(name) != 0 ? name : "");
  return found == given_.end() ? std::nullopt
                               : std::optional(bounded(found->second, 1, "--max-length"));
}

void MaxLengths::require_used(Notes& notes) const {
  for (const auto& given : given_) {
    if (given.first.empty() && asked_.empty()) {
      notes.add("--max-length: no node makes a length that it could lower");
    } else if (!given.first.empty() && asked_.count(given.first) == 0) {
      std::vector<std::string> names;
      for (const std::string& name : asked_) {
        names.push_back(quote(name));
      }
      refuse("--max-length names {}, which makes no length from the data; those that do are {}",
             quote(given.first), names.empty() ? "none" : listing(names, ", "));
    }
  }
}

void MaxLengths::advise(const Graph& graph, Notes& notes) const {
  const Tensor* largest = nullptr;
  for (const Node& node : graph.nodes) {
    const Tensor& output = graph[node.outputs[0]];
    if (takes_counts(node) && (largest == nullptr || output.bytes() > largest->bytes())) {
      largest = &output;
    }
  }
  if (given_.empty() && !asked_.empty() && largest != nullptr &&
      largest->bytes() >= limits::mebibyte) {
    notes.add(fmt::format(
        "a length that depends on the data has room for {}, which takes {} MiB; --max-length "
        "lowers that bound",
        to_string(largest->shape), largest->bytes() / limits::mebibyte));
  }
}

}  // namespace ingot::compiler::importer
