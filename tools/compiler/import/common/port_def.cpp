#include "compiler/import/common/port_def.hpp"

#include <algorithm>

#include "compiler/import/common/wording.hpp"

namespace ingot::compiler::importer {

bool PortDef::has_default_size() const {
  return shape && std::any_of(shape->begin(), shape->end(), [](const Dimension& each) {
           return each.size && !each.symbol.empty();
         });
}

std::string PortDef::shape_text() const {
  if (!shape) {
    return "unknown";
  }
  std::string text;
  for (const Dimension& dimension : *shape) {
    text += text.empty() ? "" : ", ";
    if (dimension.size) {
      text += std::to_string(*dimension.size);
    } else {
      text += dimension.symbol.empty() ? "?" : escaped(dimension.symbol);
    }
  }
  return "[" + text + "]";
}

}  // namespace ingot::compiler::importer
