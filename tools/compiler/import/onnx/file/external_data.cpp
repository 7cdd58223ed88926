#include "compiler/import/onnx/file/external_data.hpp"

#include <algorithm>
#include <system_error>

#include "compiler/import/common/files.hpp"
#include "compiler/import/common/identify.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return !folder.empty() &&
         std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
             folder.end();
}

}  // namespace

fs::path path_of_location(std::string location) {
  std::replace(location.begin(), location.end(), '\\', '/');  // As tools on Windows write it.
  return fs::path(location).lexically_normal();
}

fs::path ExternalData::resolve(const std::string& location) const {
  if (!model_) {
    refuse("a model given as bytes has no folder to find it in");
  }
  const fs::path relative = path_of_location(location);
  if (relative.empty() || location.find('\0') != std::string::npos) {
    refuse("that is no file name");
  }
  if (relative.has_root_path() || *relative.begin() == "..") {
    refuse("that lies outside the model's folder");
  }
  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(*model_, error).parent_path(), error);
  fs::path path = fs::canonical(folder / relative, error);
  if (error) {
    refuse("that file is missing ({})\n  try: copying it into the model's folder", error.message());
  }
  // Download caches link both the model and its weights into one other folder.
  if (!is_within(path, folder) &&
      path.parent_path() != fs::canonical(*model_, error).parent_path()) {
    refuse("that is a link to a file outside the model's folder");
  }
  return path;
}

Bytes ExternalData::read(const std::string& location, std::int64_t offset, std::int64_t count) {
  try {
    const fs::path path = resolve(location);
    const std::int64_t size = size_of_file(path);
    const Bytes head = read_range(path, 0, std::min<std::int64_t>(size, 64));
    if (is_lfs_pointer({reinterpret_cast<const char*>(head.data()), head.size()})) {
      refuse("that is a Git LFS pointer\n  try: git lfs pull");
    }
    if (offset > size || count > size - offset) {
      refuse("that file is truncated: it has {} bytes, and {} are needed at offset {}", size, count,
             offset);
    }
    bytes_read_ += count;
    if (bytes_read_ > std::min(limits::file_bytes, bytes_allowed(path, size))) {
      refuse(
          "the model reads more external data than its files hold, or than the limit of {} bytes",
          limits::file_bytes);
    }
    return read_range(path, offset, count);
  } catch (const Refusal& refusal) {
    refuse("its values are in the external file {}, but {}", quote(location), refusal.what());
  }
}

std::int64_t ExternalData::bytes_allowed(const fs::path& path, std::int64_t size) {
  constexpr std::int64_t sharing = 8;  // Tied weights may point at the same bytes.
  if (files_.insert(path).second) {
    bytes_held_ += std::min(size, limits::file_bytes);
  }
  return sharing * bytes_held_;
}

}  // namespace ingot::compiler::importer
