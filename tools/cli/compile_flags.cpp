#include "cli/compile_flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include "cli/calibration.hpp"
#include "cli/values.hpp"
#include "compiler/camera.hpp"
#include "compiler/import/read_model.hpp"
#include "files/file.hpp"
#include "files/npy.hpp"
#include "files/samples.hpp"

namespace ingot::cli {
namespace {

using compiler::Array;
using compiler::quote;

[[noreturn]] void malformed(std::string_view option, std::string_view text, std::string_view form) {
  throw UsageError(fmt::format("{} takes {}, but got {}", option, form, quote(text)));
}

/// The model is read for them only if a flag cannot be understood without.
class InputNames {
 public:
  explicit InputNames(std::filesystem::path model) : model_(std::move(model)) {}

  const std::set<std::string>& all() {
    if (!names_) {
      const compiler::importer::ModelFile file = compiler::naming_file(
          model_, [this] { return compiler::importer::read_model_file(model_); });
      names_.emplace();
      for (const compiler::importer::PortDef& input : file.model.graph.inputs) {
        names_->insert(input.name);
      }
    }
    return *names_;
  }

 private:
  std::filesystem::path model_;
  std::optional<std::set<std::string>> names_;
};

struct Assignment {
  std::string name;
  std::string value;
};

/// Both sides of NAME=VALUE may hold '=' too. The longest name that is an input decides.
std::optional<Assignment> assignment_in(const std::string& text, InputNames& inputs) {
  const std::size_t first = text.find('=', 1);
  if (first == std::string::npos) {
    return std::nullopt;
  }
  std::size_t at = text.rfind('=');
  while (at != first && inputs.all().count(text.substr(0, at)) == 0) {
    at = text.rfind('=', at - 1);
  }
  return Assignment{text.substr(0, at), text.substr(at + 1)};
}

/// The one input that is neither state nor constant.
std::string lone_input(std::string_view option, const std::string& value, InputNames& inputs,
                       const compiler::Options& options) {
  std::set<std::string> names = inputs.all();
  for (const compiler::State& state : options.states) {
    names.erase(state.input);
  }
  for (const auto& constant : options.constants) {
    names.erase(constant.first);
  }
  if (names.size() != 1) {
    std::vector<std::string> quoted(names.size());
    std::transform(names.begin(), names.end(), quoted.begin(), quote);
    throw UsageError(fmt::format("{} {} needs NAME= before it, since the model has {} inputs: {}",
                                 option, quote(value), names.size(), fmt::join(quoted, ", ")));
  }
  return *names.begin();
}

std::pair<std::string, compiler::Shape> parse_shape(const std::string& text, InputNames& inputs,
                                                    const compiler::Options& options) {
  const std::optional<Assignment> named = assignment_in(text, inputs);
  const std::optional<compiler::Shape> shape = shape_in(named ? named->value : text);
  if (!shape || text.empty()) {
    malformed("--shape", text, "a name and sizes, such as input=1x3x320x320");
  }
  return {named ? named->name : lone_input("--shape", text, inputs, options), *shape};
}

std::pair<std::string, Array> parse_constant(const std::string& text, InputNames& inputs,
                                             std::vector<std::filesystem::path>& sources) {
  const std::optional<Assignment> named = assignment_in(text, inputs);
  if (!named || named->value.empty()) {
    malformed("--constant", text, "NAME=NUMBER, NAME=[NUMBER, ...] or NAME=FILE.npy");
  }
  if (std::optional<Array> values = array_in(named->value)) {
    return {named->name, std::move(*values)};
  }
  if (std::error_code ignored; !std::filesystem::exists(named->value, ignored)) {
    compiler::refuse("--constant {}: {} is not a number, a list in brackets or a file that exists",
                     quote(named->name), quote(named->value));
  }
  return {named->name, files::read_npy(sources.emplace_back(named->value))};
}

std::pair<std::string, std::int64_t> parse_max_length(const std::string& text) {
  const std::size_t sign = text.rfind('=');
  const bool is_named = sign != std::string::npos;
  const std::optional<compiler::Shape> rows = shape_in(is_named ? text.substr(sign + 1) : text);
  if (!rows || rows->size() != 1 || rows->front() < 1) {
    malformed("--max-length", text, "a number from 1 up, or NODE=NUMBER");
  }
  return {is_named ? text.substr(0, sign) : "", rows->front()};
}

std::int64_t parse_size(std::string_view option, const std::string& text) {
  const std::optional<std::size_t> bytes = byte_count_in(text);
  if (!bytes) {
    malformed(option, text, "a size such as 40000, 256K, 900KB or 1.5MiB");
  }
  return static_cast<std::int64_t>(*bytes);
}

compiler::Region parse_region(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) {
    malformed("--region", text, "NAME=SIZE, such as dtcm=64K");
  }
  return {text.substr(0, sign), parse_size("--region", text.substr(sign + 1))};
}

compiler::State parse_state(const std::string& text, InputNames& inputs) {
  const std::optional<Assignment> named = assignment_in(text, inputs);
  if (!named || named->value.empty()) {
    malformed("--state", text, "INPUT=OUTPUT");
  }
  return {named->name, named->value};
}

compiler::Stream parse_stream(const std::string& text, InputNames& inputs,
                              const compiler::Options& options) {
  const std::optional<Assignment> named = assignment_in(text, inputs);
  const std::string value = named ? named->value : text;
  const auto whole = [&](std::string_view part) {
    const std::optional<double> number = number_in(part);
    if (!number || *number != std::floor(*number) || std::abs(*number) > INT32_MAX) {
      malformed("--stream", text, "NAME=AXIS:HOP, such as features=1:2");
    }
    return static_cast<std::int64_t>(*number);
  };
  const std::size_t colon = value.find(':');
  const std::int64_t axis = whole(value.substr(0, colon));
  const std::int64_t hop = whole(colon == std::string::npos ? "" : value.substr(colon + 1));
  return {named ? named->name : lone_input("--stream", text, inputs, options), axis, hop};
}

std::vector<float> parse_per_channel(std::string_view option,
                                     const std::optional<std::string>& text) {
  if (!text) {
    return {};
  }
  const std::optional<std::vector<double>> values = numbers_in(*text);
  const auto fits = [](double value) {
    return std::abs(value) <= std::numeric_limits<float>::max();
  };
  if (!values || values->empty() || !std::all_of(values->begin(), values->end(), fits)) {
    malformed(option, *text, "a number such as 0.5 or 1/255, or a list such as 104,117,123");
  }
  return {values->begin(), values->end()};
}

std::optional<double> parse_quality(const std::optional<std::string>& text) {
  if (!text) {
    return std::nullopt;
  }
  const std::optional<double> decibels = decibels_in(*text);
  if (!decibels || !std::isfinite(*decibels) || *decibels <= 0) {
    malformed("--quality", *text, "decibels above 0, such as 30 or 30dB");
  }
  return decibels;
}

std::optional<compiler::CameraOptions> parse_camera(const CompileFlags& flags) {
  if (!flags.camera) {
    return std::nullopt;
  }
  const std::string& text = *flags.camera;
  const std::size_t colon = text.find(':');
  const std::optional<compiler::Shape> size =
      colon == std::string::npos ? std::nullopt : shape_in(text.substr(colon + 1));
  if (!size || size->size() != 2 || std::max((*size)[0], (*size)[1]) > INT32_MAX) {
    malformed("--camera", text, "FORMAT:WIDTHxHEIGHT, such as nv12:1280x720");
  }
  compiler::CameraOptions camera{{{},
                                  static_cast<std::uint32_t>((*size)[0]),
                                  static_cast<std::uint32_t>((*size)[1]),
                                  flags.bt709 ? YuvMatrix::bt709 : YuvMatrix::bt601,
                                  flags.full_range},
                                 std::stoi(flags.rotate) / 90,
                                 flags.mirror,
                                 compiler::fit_named(flags.fit)};
  try {
    camera.format.pixels = compiler::pixel_format_named(text.substr(0, colon));
  } catch (const compiler::Refusal& refusal) {
    throw UsageError(refusal.what());
  }
  return camera;
}

template <class Value>
void add_once(std::map<std::string, Value>& values, std::string_view option,
              std::pair<std::string, Value> named) {
  if (!values.try_emplace(named.first, std::move(named.second)).second) {
    throw UsageError(fmt::format("{} is given twice for {}", option, quote(named.first)));
  }
}

}  // namespace

Request to_request(const CompileFlags& flags, const std::filesystem::path& model) {
  Request request{flags.plain};
  compiler::Options& options = request.options;
  options.goal = flags.goal == "memory" ? compiler::Goal::memory : compiler::Goal::speed;
  if (flags.arena_limit) {
    options.arena_limit = parse_size("--arena-limit", *flags.arena_limit);
  }
  for (const std::string& text : flags.regions) {
    options.regions.push_back(parse_region(text));
  }
  if (flags.staging) {
    options.staging_bytes = parse_size("--stage-weights", *flags.staging);
  }
  if (flags.frame) {
    options.frame = {parse_per_channel("--mean", flags.mean),
                     parse_per_channel("--scale", flags.scale), flags.swap_rb, parse_camera(flags)};
  }
  if (flags.int8) {
    compiler::Calibration& calibration = options.int8.emplace(calibration_from(*flags.int8));
    calibration.keep_float = flags.keep_float;
    calibration.quality = parse_quality(flags.quality);
    calibration.promotes = !flags.no_promotion;
    calibration.insists = flags.insist;
    request.sources = files::sample_files(*flags.int8);
  }
  for (const std::string& text : flags.max_lengths) {
    add_once(options.max_lengths, "--max-length", parse_max_length(text));
  }
  InputNames inputs(model);
  for (const std::string& text : flags.states) {
    options.states.push_back(parse_state(text, inputs));
  }
  for (const std::string& text : flags.constants) {
    add_once(options.constants, "--constant", parse_constant(text, inputs, request.sources));
  }
  for (const std::string& text : flags.shapes) {
    add_once(options.shapes, "--shape", parse_shape(text, inputs, options));
  }
  for (const std::string& text : flags.streams) {
    options.streams.push_back(parse_stream(text, inputs, options));
  }
  return request;
}

}  // namespace ingot::cli
