#include "files/file.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <thread>

namespace ingot::files {
namespace {

namespace fs = std::filesystem;

struct InFolder {
  InFolder() { fs::create_directory(folder); }
  ~InFolder() { fs::remove_all(folder); }

  std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder = fs::temp_directory_path() / ("ingot-test-" + std::to_string(getpid()));
  fs::path file = folder / "file";
  compiler::AlignedBytes before = compiler::AlignedBytes(3, std::byte{1});
  compiler::AlignedBytes after = compiler::AlignedBytes(300'000, std::byte{2});
};

TEST_CASE_FIXTURE(InFolder, "a replaced file keeps its permissions and its links") {
  replace_files({{file, before}});
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", folder / "link");
  replace_files({{folder / "link", after}});
  CHECK(read_file(file) == after);
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(entries() == 2);
}

TEST_CASE_FIXTURE(InFolder, "if one file cannot be written, none is replaced") {
  replace_files({{file, before}});
  CHECK_THROWS_AS(replace_files({{file, after}, {folder / "absent/file", after}}),
                  compiler::Refusal);
  CHECK(read_file(file) == before);
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(InFolder, "a loop of links is refused") {
  fs::create_symlink("file", file);
  CHECK_THROWS_AS(replace_files({{file, after}}), compiler::Refusal);
}

TEST_CASE_FIXTURE(InFolder, "a pipe is written and read in place") {
  REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
  std::thread writer([&] { replace_files({{file, after}}); });
  CHECK(read_file(file) == after);
  writer.join();
  CHECK(fs::is_fifo(file));
}

TEST_CASE_FIXTURE(InFolder, "a file may be empty, but not beyond the limit") {
  replace_files({{file, {}}});
  CHECK(read_file(file).empty());
  fs::resize_file(file, max_file_bytes + 1);
  CHECK_THROWS_AS(read_file(file), compiler::Refusal);
}

}  // namespace
}  // namespace ingot::files
