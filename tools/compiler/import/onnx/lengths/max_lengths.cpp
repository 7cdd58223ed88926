#include "compiler/import/onnx/lengths/max_lengths.hpp"

#include <vector>

#include "compiler/import/common/sizes.hpp"
#include "compiler/import/common/wording.hpp"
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

}  // namespace ingot::compiler::importer
