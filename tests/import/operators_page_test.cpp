#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <string>

#include "compiler/import/onnx/registry.hpp"
#include "compiler/import/tflite/read_tflite.hpp"

namespace ingot::compiler::importer {

namespace {

void check_page(const char* path, const std::string& page) {
  if (std::getenv("INGOT_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << page;
  }
  std::ifstream file(path);
  const bool is_current = std::string(std::istreambuf_iterator<char>(file), {}) == page;
  CHECK_MESSAGE(is_current, "run this test with INGOT_UPDATE_DOCS=1");
}

}  // namespace

TEST_CASE("docs/operators.md is current") {
  check_page(INGOT_SOURCE_DIR "/docs/operators.md", operators_page());
}

TEST_CASE("docs/tflite-operators.md is current") {
  check_page(INGOT_SOURCE_DIR "/docs/tflite-operators.md", tflite::operators_page());
}

TEST_CASE("no operator is in two tables") {
  std::set<std::string_view> names;
  for (const Family& family : families()) {
    for (const Operator& entry : family.operators) {
      CHECK_MESSAGE(names.insert(entry.name).second, std::string(entry.name));
    }
  }
}

}  // namespace ingot::compiler::importer
