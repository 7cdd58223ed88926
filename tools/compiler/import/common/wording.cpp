#include "compiler/import/common/wording.hpp"

#include <algorithm>
#include <cctype>

#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

std::string listing(const std::vector<std::string>& parts, std::string_view separator) {
  constexpr std::size_t most_shown = 40;
  std::string text;
  for (std::size_t index = 0; index < std::min(parts.size(), most_shown); ++index) {
    text += fmt::format("{}{}", index == 0 ? "" : separator, parts[index]);
  }
  return parts.size() > most_shown
             ? fmt::format("{}{}and {} more", text, separator, parts.size() - most_shown)
             : text;
}

std::string shell_word(std::string_view text) {
  const bool is_plain =
      !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-./:=,+@").find(static_cast<char>(letter)) !=
                   std::string_view::npos;
      });
  if (is_plain) {
    return std::string(text);
  }
  std::string word;
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return quote(word);
}

std::string escaped(std::string_view text) {
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace ingot::compiler::importer
