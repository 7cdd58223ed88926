#include "files/samples.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "files/file.hpp"
#include "files/npy.hpp"
#include "files/picture.hpp"

namespace ingot::files {
namespace {

namespace fs = std::filesystem;
using compiler::Array;
using compiler::Calibration;
using compiler::quote;
using compiler::refuse;
using compiler::Shape;

std::string lower_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension;
}

/// Labels, notes and what a desktop leaves in a folder are passed over.
std::vector<fs::path> sample_files(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().string().front() != '.' &&
        (is_picture_name(path) || lower_extension(path) == ".npy")) {
      paths.push_back(path);
    }
  }
  if (error) {
    refuse("--int8: {}: {}", folder.string(), error.message());
  }
  if (paths.empty()) {
    refuse("--int8: {} holds no .npy, PNG, JPEG, BMP or PNM files", folder.string());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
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

/// The samples of one input. Only one file is in memory at a time.
class Series {
 public:
  Series(const fs::path& folder, Calibration::Input input) : input_(std::move(input)) {
    for (const fs::path& path : sample_files(folder)) {
      const std::size_t stacked =
          is_picture_name(path) ? 0 : stacked_samples(read_npy(path).shape, input_.shape);
      for (std::size_t place = 0; place < std::max<std::size_t>(stacked, 1); ++place) {
        entries_.push_back({path, stacked == 0 ? std::nullopt : std::optional(place)});
      }
    }
  }

  std::size_t count() const { return entries_.size(); }

  Calibration::Sample load(std::size_t sample) {
    const auto& [path, place] = entries_[sample];
    if (path != held_path_) {
      held_ = is_picture_name(path) ? read_picture(path) : read_npy(path);
      held_path_ = path;
    }
    if (!place) {
      return {path.string(), held_};
    }
    const std::size_t bytes = compiler::element_count(input_.shape) * size_of(held_.type);
    if ((*place + 1) * bytes > held_.bytes.size()) {
      refuse("--int8: {} changed while it was in use", path.string());
    }
    const std::byte* first = held_.bytes.data() + *place * bytes;
    return {path.string(), {held_.type, input_.shape, {first, first + bytes}}};
  }

 private:
  struct Entry {
    fs::path path;
    /// In a stack.
    std::optional<std::size_t> place;
  };

  Array read_picture(const fs::path& path) const {
    const std::optional<ImageLayout> layout = image_layout(input_.type, input_.shape);
    if (!layout) {
      refuse("--int8: {} is a picture, but input {} is {} {}, which is no image", path.string(),
             quote(input_.name), name_of(input_.type), compiler::to_string(input_.shape));
    }
    const compiler::AlignedBytes file = read_file(path);
    const Picture picture =
        naming_file(path, [&] { return decode_picture(file, layout->channels); });
    return to_tensor(picture, input_.type, input_.shape);
  }

  Calibration::Input input_;
  std::vector<Entry> entries_;
  fs::path held_path_;
  Array held_;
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

bool is_picture_name(const fs::path& path) {
  constexpr std::array extensions{".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pnm"};
  return std::find(extensions.begin(), extensions.end(), lower_extension(path)) != extensions.end();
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
