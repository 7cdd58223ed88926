#include "export/identifiers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstddef>

namespace ingot::exporter {
namespace {

constexpr std::size_t longest_name = 80;

/// The keywords of C and C++, the usual macros in lower case, and what the exported header uses.
constexpr std::string_view reserved_everywhere =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"
    " complex environ errno i386 linux math_errhandling sa_handler sa_sigaction sched_priority"
    " st_atime st_ctime st_mtime stderr stdin stdout unix"
    " arena_bytes detail ingot plan run_profiled self_test std write_profile ";

/// Names in the global scope that a model might well have, and the headers of the C library.
constexpr std::string_view reserved_globally =
    " abort abs access acos alarm alloca asin assert atan ceil clock close cos ctype div endian erf"
    " exit exp features fenv flatbuffers floor free gamma index inttypes j0 j1 limits link locale"
    " log log10 log2 main malloc math memory nan newlib open pause pipe pow pthread rand random "
    "read"
    " reent remainder remove rename round sched select setjmp signal sin sleep sqrt stdarg stdbool"
    " stddef stdint stdio stdlib string strings sync system tan tanh time trunc unistd wait wchar"
    " wctype write xsimd y0 y1 ";

bool is_listed(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}
bool is_upper(char letter) {
  return letter >= 'A' && letter <= 'Z';
}
bool is_alphanumeric(char letter) {
  return is_digit(letter) || is_upper(letter) || (letter >= 'a' && letter <= 'z');
}

/// The name's runs of letters and digits, in lower case, which keeps them clear of most macros.
std::string words_of(std::string_view name, std::string_view role) {
  std::string words;
  for (const char letter : name.substr(0, longest_name)) {
    if (is_alphanumeric(letter)) {
      words += is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
    } else if (!words.empty() && words.back() != '_') {
      words += '_';
    }
  }
  if (words.empty() || is_digit(words.front())) {
    words = fmt::format("{}_{}", role, words);
  }
  return words.substr(0, words.find_last_not_of('_') + 1);
}

}  // namespace

std::string model_identifier(std::string_view name) {
  const std::string words = words_of(name, "model");
  const bool is_reserved =
      is_listed(reserved_everywhere, words) || is_listed(reserved_globally, words);
  return is_reserved ? words + "_model" : words;
}

std::string Identifiers::claim(std::string_view name, std::string_view role) {
  std::string words = words_of(name, role);
  if (is_listed(reserved_everywhere, words)) {
    words = fmt::format("{}_{}", words, role);
  }
  std::string identifier = words;
  for (std::size_t count = 2; !taken_.insert(identifier).second; ++count) {
    identifier = fmt::format("{}_{}", words, count);
  }
  return identifier;
}

std::string upper(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

std::string comment_text(std::string_view name) {
  // No '*' for a comment's ends, no '?' for trigraphs, and no '@' for the templates' fields.
  constexpr std::string_view harmless = " _.,:;-+=/()[]<>#'";
  std::string text = "\"";
  for (const char letter : name.substr(0, longest_name)) {
    if (is_alphanumeric(letter) || harmless.find(letter) != std::string_view::npos) {
      text += letter;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  return text + (name.size() > longest_name ? "\"..." : "\"");
}

std::string string_literal(std::string_view name) {
  constexpr std::string_view harmless = " _.,:-/";
  std::string text = "\"";
  for (const char letter : name) {
    if (is_alphanumeric(letter) || harmless.find(letter) != std::string_view::npos) {
      text += letter;
    } else {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    }
  }
  return text + '"';
}

}  // namespace ingot::exporter
