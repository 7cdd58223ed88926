#include "files/samples.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "files/camera_frame.hpp"
#include "files/file.hpp"
#include "files/npy.hpp"
#include "files/picture.hpp"
#include "files/picture_format.hpp"

namespace ingot::files {
namespace {

namespace fs = std::filesystem;
using compiler::Array;
using compiler::Calibration;
using compiler::quote;
using compiler::refuse;
using compiler::Shape;

/// By its first bytes. Nothing for what is no regular file, since opening a pipe would block.
std::optional<PictureFormat> format_of_file(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
    return std::nullopt;
  }
  std::array<char, picture_signature_bytes> head{};
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), head.size());
  return picture_format(bytes_of({head.data(), static_cast<std::size_t>(file.gcount())}));
}

/// `above` holds the folders on the way here, to which a link may lead back.
void add_sample_files(const fs::path& folder, std::vector<fs::path> above,
                      std::vector<fs::path>& paths) {
  std::error_code error;
  const fs::path place = fs::canonical(folder, error);
  if (std::count(above.begin(), above.end(), place) != 0) {
    return;
  }
  above.push_back(place);
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().string().front() == '.') {
      continue;
    }
    if (is_picture_name(path) || is_npy_name(path) || format_of_file(path)) {
      paths.push_back(path);
    } else if (std::error_code ignored; entry->is_directory(ignored)) {
      add_sample_files(path, above, paths);
    }
  }
  if (error) {
    refuse("--int8: {}: {}", folder.string(), error.message());
  }
}

/// Names them together and before any is run, so that one conversion is enough.
void require_decodable(const std::vector<fs::path>& paths) {
  constexpr std::size_t most_named = 10;
  std::size_t count = 0;
  std::string names;
  for (const fs::path& path : paths) {
    if (const auto format = format_of_file(path);
        format && !format->is_decoded && ++count <= most_named) {
      names += fmt::format("{}{} ({})", count == 1 ? "" : ", ", path.string(), format->name);
    }
  }
  if (count != 0) {
    refuse(
        "--int8: cannot decode {}{}\n  try: saving such pictures as PNG, JPEG, BMP or PNM, or "
        "moving them out of the folder",
        names, count > most_named ? fmt::format(" and {} more", count - most_named) : "");
  }
}

/// How many samples lie along the first axis, which may take the place of a batch of 1; or 0.
std::size_t stacked_samples(const Shape& stack, const Shape& input) {
  if (stack.empty()) {
    return 0;
  }
  Shape one = stack;
  one.front() = 1;
  return one == input || Shape(stack.begin() + 1, stack.end()) == input ? stack.front() : 0;
}

/// The samples of one input. Only the one that is asked for is read.
class Series {
 public:
  Series(const fs::path& folder, Calibration::Input input) : input_(std::move(input)) {
    const std::vector<fs::path> paths = sample_files(folder);
    if (paths.empty()) {
      refuse("--int8: {} holds no .npy, PNG, JPEG, BMP or PNM files", folder.string());
    }
    require_decodable(paths);
    for (const fs::path& path : paths) {
      const std::size_t stacked =
          is_npy_name(path) ? stacked_samples(NpySlices(path).shape(), input_.shape) : 0;
      entries_.push_back({path, count_, stacked});
      count_ += std::max<std::size_t>(stacked, 1);
    }
  }

  std::size_t count() const { return count_; }

  Calibration::Sample load(std::size_t sample) {
    const auto is_before = [](std::size_t index, const Entry& entry) {
      return index < entry.first;
    };
    const auto& [path, first, stacked] =
        *std::prev(std::upper_bound(entries_.begin(), entries_.end(), sample, is_before));
    if (stacked == 0) {
      return {path.string(), is_npy_name(path) ? read_npy(path) : read_picture(path)};
    }
    if (!stack_ || stack_->path() != path) {
      stack_.emplace(path);
    }
    if (stacked_samples(stack_->shape(), input_.shape) != stacked) {
      refuse("--int8: {} changed while it was in use", path.string());
    }
    Array values = stack_->read(sample - first);
    values.shape = input_.shape;
    return {path.string(), std::move(values)};
  }

 private:
  /// One file.
  struct Entry {
    fs::path path;
    /// The index of its first sample.
    std::size_t first = 0;
    /// How many it holds if it is a stack, or else 0.
    std::size_t stacked = 0;
  };

  Array read_picture(const fs::path& path) const {
    if (input_.camera) {
      const compiler::AlignedBytes file = read_file(path);
      const Picture picture = compiler::naming_file(path, [&] { return decode_picture(file, 3); });
      return {Type::UInt8, input_.shape, to_frame(picture, *input_.camera)};
    }
    const std::optional<ImageLayout> layout = image_layout(input_.type, input_.shape);
    if (!layout) {
      refuse("--int8: {} is a picture, but input {} is {} {}, which is no image", path.string(),
             quote(input_.name), name_of(input_.type), compiler::to_string(input_.shape));
    }
    const compiler::AlignedBytes file = read_file(path);
    const Picture picture =
        compiler::naming_file(path, [&] { return decode_picture(file, layout->channels); });
    return to_tensor(picture, input_.type, input_.shape);
  }

  Calibration::Input input_;
  std::vector<Entry> entries_;
  std::size_t count_ = 0;
  /// The stack that was read last.
  std::optional<NpySlices> stack_;
};

fs::path folder_of(const fs::path& root, const std::string& name, std::size_t index) {
  const bool is_plain = !name.empty() && name.front() != '.' &&
                        name.find_first_of(std::string("/\0", 2)) == std::string::npos;
  for (const std::string& leaf : {is_plain ? name : std::to_string(index), std::to_string(index)}) {
    if (std::error_code ignored; fs::is_directory(root / leaf, ignored)) {
      return root / leaf;
    }
  }
  refuse(
      "--int8: the model has several inputs, so {} needs a subfolder for input {}, with that name "
      "or the name {}",
      root.string(), quote(name), index);
}

}  // namespace

std::vector<fs::path> sample_files(const fs::path& folder) {
  std::vector<fs::path> paths;
  add_sample_files(folder, {}, paths);
  std::sort(paths.begin(), paths.end());
  return paths;
}

Calibration::Samples open_samples(const fs::path& folder,
                                  const std::vector<Calibration::Input>& inputs) {
  const auto series = std::make_shared<std::vector<Series>>();
  for (const Calibration::Input& input : inputs) {
    series->emplace_back(
        inputs.size() == 1 ? folder : folder_of(folder, input.name, series->size()), input);
    if (series->back().count() != series->front().count()) {
      refuse("--int8: {} has {} samples for input {}, but {} for {}", folder.string(),
             series->front().count(), quote(inputs.front().name), series->back().count(),
             quote(input.name));
    }
  }
  return {
      series->empty() ? 0 : series->front().count(),
      [series](std::size_t sample, std::size_t input) { return (*series)[input].load(sample); }};
}

}  // namespace ingot::files
