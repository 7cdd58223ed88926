#include "cli/inputs.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "cli/compile_flags.hpp"
#include "cli/plans.hpp"
#include "cli/text.hpp"
#include "files/camera_frame.hpp"
#include "files/file.hpp"
#include "files/npy.hpp"
#include "files/picture.hpp"
#include "files/picture_format.hpp"
#include "ingot/detail/base/elements.hpp"

namespace ingot::cli {
namespace {

using compiler::Array;
using compiler::quote;
using compiler::refuse;

/// The inputs that a caller must supply: all but state.
std::vector<TensorInfo> needed_inputs(const Plan& plan) {
  std::vector<TensorInfo> needed;
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    if (plan.input(index).source != Source::State) {
      needed.push_back(plan.input(index));
    }
  }
  return needed;
}

/// NAME=FILE. Both may hold '=', so the longest name that the plan knows decides.
std::optional<std::pair<TensorInfo, std::string>> named_file(const Plan& plan,
                                                             const std::string& text) {
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] != '=') {
      continue;
    }
    if (const Result<std::size_t> index = plan.find_input(text.substr(0, at))) {
      return std::pair{plan.input(*index), text.substr(at + 1)};
    }
  }
  return std::nullopt;
}

bool is_there(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::pair<TensorInfo, std::string> parse_assignment(const Plan& plan, const std::string& text) {
  const std::vector<TensorInfo> needed = needed_inputs(plan);
  const std::size_t equals = text.find('=');
  const bool is_file = equals == std::string::npos || is_there(text);
  if (const auto named = named_file(plan, text)) {
    if (!is_file || needed.size() != 1) {
      return *named;
    }
    if (is_there(named->second)) {
      throw UsageError(fmt::format(
          "--input {0} is ambiguous, since {0} and {1} both exist; put ./ before the one meant",
          quote(text), quote(named->second)));
    }
  }
  if (!is_file) {
    refuse("{}; nor is there a file {}", plan.find_input(text.substr(0, equals)).error().message(),
           quote(text));
  }
  if (needed.size() != 1) {
    throw UsageError(fmt::format("--input takes NAME=FILE, but got {}", quote(text)));
  }
  return {needed.front(), text};
}

Array decode_image(const std::string& path, Span<const std::byte> file, const TensorInfo& info) {
  const std::optional<files::ImageLayout> layout = files::image_layout(info.type, shape_of(info));
  if (!layout && files::image_layout(Type::UInt8, shape_of(info))) {
    refuse(
        "it is not a .npy file, and input {} is {}; for it to take pictures, compile with --frame",
        quote(info.name), describe(info.type, shape_of(info)));
  }
  if (!layout) {
    refuse("it is not a .npy file, and input {} is {}, which is no image", quote(info.name),
           describe(info.type, shape_of(info)));
  }
  files::Picture picture;
  try {
    picture = files::decode_picture(file, layout->channels);
  } catch (const compiler::Refusal& refusal) {
    refuse("it is not a .npy file, and {}", refusal.what());
  }
  if (picture.height != layout->height || picture.width != layout->width) {
    fmt::print(stderr, "note: {}: stretched from {}x{} to {}x{}\n", path, picture.width,
               picture.height, layout->width, layout->height);
  }
  if (info.type != Type::UInt8) {
    fmt::print(stderr, "note: {}: fed as 0 to 255; for other ranges, compile with --frame\n", path);
  }
  return files::to_tensor(picture, info.type, shape_of(info));
}

/// A picture, or the raw bytes of one frame or of a sequence.
Array decode_frames(const std::string& path, Span<const std::byte> file, const TensorInfo& info,
                    const Camera& camera) {
  const bool is_whole = !file.empty() && file.size() % info.bytes == 0;
  std::optional<files::Picture> picture;
  try {
    picture = files::picture_format(file) ? std::optional(files::decode_picture(file, 3)) : picture;
  } catch (const compiler::Refusal&) {
    // A frame's first pixels may happen to spell a picture's signature.
    if (!is_whole) {
      throw;
    }
  }
  compiler::Shape shape = shape_of(info);
  if (picture) {
    if (!files::is_as_delivered(*picture, camera)) {
      fmt::print(stderr,
                 "note: {}: taken as an upright view, and stretched from {}x{} to fill {}\n", path,
                 picture->width, picture->height, describe(camera));
    }
    return {Type::UInt8, shape, files::to_frame(*picture, camera)};
  }
  if (!is_whole) {
    refuse(
        "it is no .npy file or picture, and its {} bytes are not whole frames of {}, which have {}",
        file.size(), describe(camera), info.bytes);
  }
  if (file.size() != info.bytes) {
    shape.insert(shape.begin(), static_cast<std::int64_t>(file.size() / info.bytes));
  }
  return {Type::UInt8, shape, {file.begin(), file.end()}};
}

template <class Float>
Array seeded_floats(const TensorInfo& info, std::mt19937& random) {
  std::vector<Float> values(info.bytes / sizeof(Float));
  std::generate(values.begin(), values.end(),
                [&] { return static_cast<Float>(random() >> 8U) * 0x1p-24F; });
  return Array::of(shape_of(info), values);
}

/// Floats lie in [0, 1) and narrow integers take any value. Others may be indices, so are 0.
Array seeded_values(const TensorInfo& info, std::mt19937& random) {
  if (info.type == Type::Float32) {
    return seeded_floats<float>(info, random);
  }
  if (info.type == Type::Float64) {
    return seeded_floats<double>(info, random);
  }
  Array array{info.type, shape_of(info), compiler::Bytes(info.bytes)};
  if (info.type == Type::Float16) {
    std::vector<std::uint16_t> halves(info.bytes / 2);
    std::generate(halves.begin(), halves.end(),
                  [&] { return detail::to_half(static_cast<float>(random() >> 21U) * 0x1p-11F); });
    array.bytes = Array::of(array.shape, halves).bytes;
  } else if (size_of(info.type) <= 2) {
    const unsigned mask = info.type == Type::Bool ? 1 : 0xFF;
    std::generate(array.bytes.begin(), array.bytes.end(),
                  [&] { return static_cast<std::byte>(random() & mask); });
  }
  return array;
}

}  // namespace

engine::Feeds read_inputs(const Plan& plan, const std::vector<std::string>& assignments) {
  engine::Feeds feeds(plan);
  for (const std::string& assignment : assignments) {
    const auto parsed = parse_assignment(plan, assignment);
    const TensorInfo& info = parsed.first;
    const std::string& path = parsed.second;
    if (feeds.has(info.name)) {
      throw UsageError(fmt::format("--input is given twice for {}", quote(info.name)));
    }
    const compiler::AlignedBytes file = files::read_file(path);
    Array values = compiler::naming_file(path, [&] {
      const Result<Camera> camera = plan.camera(*plan.find_input(info.name));
      return files::is_numpy(file) ? files::decode_npy(file)
             : camera              ? decode_frames(path, file, info, *camera)
                                   : decode_image(path, file, info);
    });
    try {
      feeds.add(info.name, std::move(values));
    } catch (const engine::Failure& failure) {
      refuse("{}: {}", path, failure.what());
    }
  }
  for (const std::string_view name : feeds.repeated()) {
    fmt::print(stderr, "note: input {} is not stacked, so every run gets the same values\n",
               quote(name));
  }
  return feeds;
}

void add_seeded_inputs(const Plan& plan, engine::Feeds& feeds) {
  std::mt19937 random(1);
  for (const TensorInfo& info : needed_inputs(plan)) {
    if (!feeds.has(info.name)) {
      feeds.add(info.name, seeded_values(info, random));
    }
  }
}

}  // namespace ingot::cli
