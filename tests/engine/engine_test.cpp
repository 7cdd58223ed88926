#include "engine/engine.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "engine/session.hpp"

namespace ingot::engine {
namespace {

TEST_CASE("each build was compiled for the instruction set that it is named after") {
  REQUIRE_FALSE(instruction_sets().empty());
  for (const std::string& name : instruction_sets()) {
    CHECK(make_engine(name)->instruction_set() == name);
  }
}

TEST_CASE("the default is the best that the CPU has") {
  CHECK(make_engine()->instruction_set() == instruction_sets().back());
}

TEST_CASE("a build that is unknown, or beyond the CPU, is refused") {
  CHECK_THROWS_AS(make_engine("mmx"), std::runtime_error);
  for (const Build& build : builds()) {
    if (!build.runs_here) {
      CHECK_THROWS_AS(make_engine(build.name), std::runtime_error);
    }
  }
}

TEST_CASE("a session refuses bytes that are no plan") {
  CHECK_THROWS_AS(Session(compiler::AlignedBytes{}), Failure);
  CHECK_THROWS_AS(Session(compiler::AlignedBytes(100)), Failure);
}

}  // namespace
}  // namespace ingot::engine
