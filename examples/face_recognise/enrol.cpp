#include "enrol.hpp"

#include <fmt/format.h>

#include <strings.h>
#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "canvas.hpp"

namespace face_recognise {
namespace {

namespace fs = std::filesystem;

struct Photograph {
  fs::path path;
  std::string names;
};

/// In order of name, without those that are hidden.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator listing(folder, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("{}: cannot list the photographs: {}", folder.string(), error.message()));
  }
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : listing) {
    if (entry.path().filename().string()[0] != '.') {
      entries.push_back(entry.path());
    }
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool is_picture(const fs::path& path) {
  const auto endings = {".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".pnm"};
  return std::any_of(endings.begin(), endings.end(), [&](const char* ending) {
    return strcasecmp(path.extension().c_str(), ending) == 0;
  });
}

std::vector<Photograph> photographs_in(const fs::path& folder) {
  std::vector<Photograph> photographs;
  for (const fs::path& entry : entries_of(folder)) {
    const bool is_folder = fs::is_directory(entry);
    for (const fs::path& path : is_folder ? entries_of(entry) : std::vector{entry}) {
      if (is_picture(path)) {
        photographs.push_back({path, (is_folder ? entry.filename() : entry.stem()).string()});
      } else {
        fmt::print(stderr, "note: {}: left out, as it is no JPEG, PNG, BMP or PNM file\n",
                   path.string());
      }
    }
  }
  return photographs;
}

std::vector<std::string> split_names(const std::string& list) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string name = list.substr(start, end - start);
    name.erase(0, name.find_first_not_of(' '));
    name.erase(name.find_last_not_of(' ') + 1);
    if (name.empty()) {
      throw std::runtime_error("one of its names is empty");
    }
    names.push_back(name);
    start = end + 1;
  }
  return names;
}

void add_faces(const face_detect::Canvas& canvas, const std::vector<std::string>& names,
               Models& models, Gallery& gallery) {
  const vision::FaceList& found = models.detector.detect(canvas.picture());
  std::vector<vision::Face> faces(found.begin(), found.end());
  if (faces.size() != names.size()) {
    throw std::runtime_error(fmt::format(
        "it has {} name{}, but {} face{} found\n  try: naming every face from left to right, with "
        "commas between and _ for one to leave out; or another --threshold",
        names.size(), names.size() == 1 ? "" : "s", faces.size(),
        faces.size() == 1 ? " was" : "s were"));
  }
  std::sort(faces.begin(), faces.end(), [](const vision::Face& one, const vision::Face& other) {
    return one.box.left + one.box.right < other.box.left + other.box.right;
  });
  for (std::size_t index = 0; index < faces.size(); ++index) {
    if (names[index] == "_") {
      continue;
    }
    const Embedding embedding =
        models.embedder.embed(canvas.frame(), models.refiner.refine(canvas.frame(), faces[index]));
    if (embedding.empty()) {
      throw std::runtime_error(fmt::format("the face of {} gives no embedding", names[index]));
    }
    gallery.add(names[index], embedding);
  }
}

}  // namespace

Gallery enrol(const std::string& folder, Models& models) {
  Gallery gallery;
  for (const Photograph& photograph : photographs_in(folder)) {
    const face_detect::Canvas canvas(photograph.path.string());
    try {
      add_faces(canvas, split_names(photograph.names), models, gallery);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", photograph.path.string(), error.what()));
    }
  }
  if (gallery.size() == 0) {
    throw std::runtime_error(fmt::format("{}: there is no photograph of a named face", folder));
  }
  return gallery;
}

}  // namespace face_recognise
