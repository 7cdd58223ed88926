#include "compiler/refusal.hpp"

#include <algorithm>
#include <cstdint>

namespace ingot::compiler {
namespace {

bool is_shown(std::uint32_t code) {
  const auto within = [code](std::uint32_t first, std::uint32_t last) {
    return code >= first && code <= last;
  };
  const bool reorders = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return !reorders && (within(' ', '~') || within(0xA0, 0xD7FF) || within(0xE000, 0x10FFFF));
}

/// How many bytes the first character takes; 0 unless it is well-formed and is shown as it is.
std::size_t shown_bytes(std::string_view text) {
  constexpr std::uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0xC0 || lead >= 0xF8) {
    return lead < 0x80 && is_shown(lead) ? 1 : 0;
  }
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  std::uint32_t code = lead & 0x7FU >> length;
  for (std::size_t at = 1; at < length; ++at) {
    if (at == text.size() || (text[at] & 0xC0) != 0x80) {
      return 0;
    }
    code = code << 6U | (text[at] & 0x3FU);
  }
  return code >= least_code[length] && is_shown(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = shown_bytes(text);
    result += length == 0 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()))
                          : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view name) {
  constexpr std::size_t longest = 200;
  return "'" + printable(name.substr(0, longest)) + (name.size() > longest ? "...'" : "'");
}

}  // namespace ingot::compiler
