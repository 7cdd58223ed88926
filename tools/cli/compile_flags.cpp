#include "cli/compile_flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

#include "cli/calibration.hpp"
#include "compiler/import/import.hpp"
#include "files/file.hpp"
#include "files/npy.hpp"

namespace ingot::cli {
namespace {

using compiler::Array;
using compiler::quote;

[[noreturn]] void malformed(std::string_view option, std::string_view text, std::string_view form) {
  throw UsageError(fmt::format("{} takes {}, but got {}", option, form, quote(text)));
}

/// The number that is the whole of the text.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// The numbers between separators, if all parse. An empty text is an empty list.
template <class Number>
std::optional<std::vector<Number>> numbers_in(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::optional<Number> number = number_in<Number>(text.substr(start, end - start));
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

/// A name may hold '=' too, so NAME=VALUE can be read in several ways: these, shortest name first.
std::vector<std::pair<std::string, std::string>> readings_of(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> readings;
  for (std::size_t at = text.find('=', 1); at != std::string::npos; at = text.find('=', at + 1)) {
    readings.emplace_back(text.substr(0, at), text.substr(at + 1));
  }
  return readings;
}

std::pair<std::string, compiler::Shape> parse_shape(const std::string& text) {
  for (const auto& [name, value] : readings_of(text)) {
    if (const auto sizes = numbers_in<std::uint32_t>(value, "x,")) {
      return {name, {sizes->begin(), sizes->end()}};
    }
  }
  malformed("--shape", text, "a name and sizes, such as input=1x3x320x320");
}

std::optional<Array> scalar_in(std::string_view text) {
  if (text == "true" || text == "false") {
    return Array::of<std::int64_t>({}, {text == "true" ? 1 : 0});
  }
  if (const auto integer = number_in<std::int64_t>(text)) {
    return Array::of<std::int64_t>({}, {*integer});
  }
  if (const auto real = number_in<double>(text)) {
    return Array::of<double>({}, {*real});
  }
  return std::nullopt;
}

std::pair<std::string, Array> parse_constant(const std::string& text) {
  const auto readings = readings_of(text);
  if (readings.empty() || text.back() == '=') {
    malformed("--constant", text, "NAME=NUMBER or NAME=FILE.npy");
  }
  for (const auto& [name, value] : readings) {
    if (std::optional<Array> scalar = scalar_in(value)) {
      return {name, std::move(*scalar)};
    }
    if (std::error_code ignored; std::filesystem::exists(value, ignored)) {
      return {name, files::read_npy(value)};
    }
  }
  compiler::refuse("--constant {}: {} is neither a number nor a file that exists",
                   quote(readings.front().first), quote(readings.front().second));
}

compiler::State parse_state(const std::string& text, const std::filesystem::path& model) {
  const auto readings = readings_of(text);
  if (readings.empty() || readings.front().second.empty()) {
    malformed("--state", text, "INPUT=OUTPUT");
  }
  if (readings.size() > 1) {
    // The longest name that is an input of the model decides.
    const std::vector<compiler::PortDescription> inputs =
        files::naming_file(model, [&] { return compiler::describe_model(model, {}).inputs; });
    for (auto reading = readings.rbegin(); reading != readings.rend(); ++reading) {
      const auto is_named = [&](const auto& input) { return input.name == reading->first; };
      if (std::any_of(inputs.begin(), inputs.end(), is_named)) {
        return {reading->first, reading->second};
      }
    }
  }
  return {readings.front().first, readings.front().second};
}

std::vector<float> parse_per_channel(std::string_view option, const std::string& text) {
  const auto values = numbers_in<float>(text, ",");
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (!values || values->empty() || !std::all_of(values->begin(), values->end(), is_finite)) {
    malformed(option, text, "a number, or a list such as 104,117,123");
  }
  return *values;
}

std::size_t parse_arena_limit(std::string_view text) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1},       {"K", 0x1p10},   {"k", 0x1p10}, {"KiB", 0x1p10},
      {"M", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30}, {"GiB", 0x1p30}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> count = number_in<double>(text.substr(0, digits));
  for (const auto& [suffix, bytes] : units) {
    if (count && text.substr(digits) == suffix) {
      return static_cast<std::size_t>(std::min<double>(*count * bytes, UINT32_MAX));
    }
  }
  malformed("--arena-limit", text, "a size in bytes, such as 40000, 256K or 1.5M");
}

template <class Value>
void add_once(std::map<std::string, Value>& values, std::string_view option,
              std::pair<std::string, Value> named) {
  if (!values.try_emplace(named.first, std::move(named.second)).second) {
    throw UsageError(fmt::format("{} is given twice for {}", option, quote(named.first)));
  }
}

}  // namespace

compiler::Options to_options(const CompileFlags& flags, const std::filesystem::path& model) {
  compiler::Options options = flags.plain;
  options.goal = flags.goal == "memory" ? compiler::Goal::memory : compiler::Goal::speed;
  if (flags.arena_limit) {
    options.arena_limit = parse_arena_limit(*flags.arena_limit);
  }
  if (flags.frame) {
    options.frame = {parse_per_channel("--mean", flags.mean),
                     parse_per_channel("--scale", flags.scale), flags.swap_rb};
  }
  if (flags.int8) {
    options.int8 = calibration_from(*flags.int8, flags.keep_float);
  }
  for (const std::string& text : flags.shapes) {
    add_once(options.shapes, "--shape", parse_shape(text));
  }
  for (const std::string& text : flags.states) {
    options.states.push_back(parse_state(text, model));
  }
  for (const std::string& text : flags.constants) {
    add_once(options.constants, "--constant", parse_constant(text));
  }
  return options;
}

}  // namespace ingot::cli
