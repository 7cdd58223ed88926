#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <string>

#include "compiler/import/onnx/registry.hpp"

namespace ingot::compiler::importer {

TEST_CASE("docs/operators.md is current") {
  const char* path = INGOT_SOURCE_DIR "/docs/operators.md";
  if (std::getenv("INGOT_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << operators_page();
  }
  std::ifstream file(path);
  const bool is_current = std::string(std::istreambuf_iterator<char>(file), {}) == operators_page();
  CHECK_MESSAGE(is_current, "run this test with INGOT_UPDATE_DOCS=1");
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
