#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace face_recognise {

/// An open file, pipe or device, whose errors start with its name. "-" is standard input.
class File {
 public:
  File(std::string path, int flags)
      : path_(std::move(path)),
        descriptor_(path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), flags | O_CLOEXEC)) {
    if (descriptor_ < 0) {
      fail_with_errno("cannot open it");
    }
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[noreturn]] void fail(std::string_view cause) const {
    throw std::runtime_error(fmt::format("{}: {}", path_ == "-" ? "standard input" : path_, cause));
  }

  [[noreturn]] void fail_with_errno(std::string_view attempt) const {
    fail(fmt::format("{}: {}", attempt, std::strerror(errno)));
  }

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace face_recognise
