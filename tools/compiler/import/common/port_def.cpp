#include "compiler/import/common/port_def.hpp"

#include "compiler/import/common/wording.hpp"

namespace ingot::compiler::importer {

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
