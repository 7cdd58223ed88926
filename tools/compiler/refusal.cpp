#include "compiler/refusal.hpp"

namespace ingot::compiler {

std::string quote(std::string_view name) {
  constexpr std::size_t longest = 200;
  std::string quoted = "'";
  for (const char letter : name.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == 0x7F) {
      quoted += fmt::format("\\x{:02x}", code);
    } else {
      quoted += letter;
    }
  }
  return quoted + (name.size() > longest ? "...'" : "'");
}

}  // namespace ingot::compiler
