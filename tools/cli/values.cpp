#include "cli/values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <utility>

namespace ingot::cli {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view spaces = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

template <class Number, class... Base>
std::optional<Number> literal_in(std::string_view text, Base... base) {
  text = trimmed(text);
  if (text.substr(0, 1) == "+" && text.substr(1, 1) != "-") {
    text.remove_prefix(1);
  }
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number, base...);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

std::optional<std::string_view> within_brackets(std::string_view text) {
  text = trimmed(text);
  for (const std::string_view pair : {"()", "[]", "{}"}) {
    if (text.size() >= 2 && text.front() == pair.front() && text.back() == pair.back()) {
      return trimmed(text.substr(1, text.size() - 2));
    }
  }
  return std::nullopt;
}

/// Spaces part the items only where no separator does, so "0,4 0,5" is not four numbers. As in
/// Python, a comma may come before a closing bracket.
Words items_of(std::string_view text, std::string_view separators) {
  const std::optional<std::string_view> inner = within_brackets(text);
  text = inner.value_or(trimmed(text));
  if (inner && text.size() > 1 && text.back() == ',') {
    text.remove_suffix(1);
  }
  const bool is_spaced = text.find_first_of(separators) == std::string_view::npos;
  Words items;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end =
        std::min(text.find_first_of(is_spaced ? spaces : separators, start), text.size());
    if (!is_spaced || end != start) {
      items.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return items;
}

template <class Number>
std::optional<std::vector<Number>> each_of(const Words& items,
                                           std::optional<Number> (*read)(std::string_view)) {
  std::vector<Number> numbers;
  for (const std::string_view item : items) {
    const std::optional<Number> number = read(item);
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<std::int64_t> integer_in(std::string_view text) {
  const std::string word = plain_spelling(std::string(trimmed(text)));
  if (word == "true" || word == "false") {
    return word == "true" ? 1 : 0;
  }
  return literal_in<std::int64_t>(text);
}

std::optional<std::int64_t> size_in(std::string_view text) {
  return literal_in<std::uint32_t>(text);
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  const std::size_t bar = text.find('/');
  if (bar == std::string_view::npos) {
    return literal_in<double>(text);
  }
  const std::optional<double> numerator = literal_in<double>(text.substr(0, bar));
  const std::optional<double> denominator = literal_in<double>(text.substr(bar + 1));
  if (!numerator || !denominator || *denominator == 0) {
    return std::nullopt;
  }
  return *numerator / *denominator;
}

std::optional<std::vector<double>> numbers_in(std::string_view text) {
  if (const std::optional<double> number = number_in(within_brackets(text).value_or(text))) {
    return std::vector{*number};
  }
  return each_of(items_of(text, ","), number_in);
}

std::optional<compiler::Shape> shape_in(std::string_view text) {
  constexpr std::string_view multiplication_sign = "\u00D7";
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find(multiplication_sign)) != std::string::npos;) {
    plain.replace(at, multiplication_sign.size(), "x");
  }
  return each_of(items_of(plain, "xX*,"), size_in);
}

std::optional<compiler::Array> array_in(std::string_view text) {
  const bool is_list = within_brackets(text).has_value();
  const Words items = is_list ? items_of(text, ",") : Words{text};
  compiler::Shape shape(is_list ? 1 : 0, static_cast<std::int64_t>(items.size()));
  if (const auto integers = each_of(items, integer_in)) {
    return compiler::Array::of(std::move(shape), *integers);
  }
  if (const auto reals = each_of(items, number_in)) {
    return compiler::Array::of(std::move(shape), *reals);
  }
  return std::nullopt;
}

std::optional<std::size_t> byte_count_in(std::string_view text) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1},         {"b", 1},        {"bytes", 1},   {"k", 0x1p10},
      {"kb", 0x1p10},  {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},
      {"mib", 0x1p20}, {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}};
  const std::string plain = plain_spelling(std::string(trimmed(text)));
  const std::string_view size = plain;
  if (size.substr(0, 2) == "0x") {
    return literal_in<std::uint32_t>(size.substr(2), 16);
  }
  const std::size_t digits = std::min(size.find_first_not_of("0123456789.e"), size.size());
  const std::optional<double> count = literal_in<double>(size.substr(0, digits));
  for (const auto& [suffix, bytes] : units) {
    if (count && trimmed(size.substr(digits)) == suffix) {
      return static_cast<std::size_t>(std::min<double>(*count * bytes, UINT32_MAX));
    }
  }
  return std::nullopt;
}

std::optional<double> decibels_in(std::string_view text) {
  constexpr std::string_view unit = "db";
  text = trimmed(text);
  const std::size_t digits = text.size() - std::min(text.size(), unit.size());
  const bool has_unit = plain_spelling(std::string(text.substr(digits))) == unit;
  return number_in(has_unit ? text.substr(0, digits) : text);
}

std::string plain_spelling(std::string word) {
  for (char& letter : word) {
    letter =
        letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return word;
}

}  // namespace ingot::cli
