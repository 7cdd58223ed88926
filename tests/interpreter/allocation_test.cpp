// Replaces operator new for this whole program, to count its calls.

#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "engine/engine.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace {

std::atomic<std::size_t> allocations{0};

}  // namespace

__attribute__((noinline)) void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
__attribute__((noinline)) void* operator new(std::size_t bytes,
                                             const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
__attribute__((noinline)) void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  operator delete(memory);
}

namespace ingot::compiler::testing {
namespace {

TEST_CASE("opening and running allocate nothing") {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    Options options;
    options.goal = seed % 2 == 0 ? Goal::speed : Goal::memory;
    const AlignedBytes bytes = compile_graph(random_graph(seed), options).plan;
    AlignedBytes arena(Plan::open(bytes)->arena_bytes());
    const std::size_t before_engine = allocations;
    const auto interpreter = engine::make_engine();
    const std::size_t before = allocations;
    REQUIRE(before > before_engine);

    const Result<Plan> plan = Plan::open(bytes);
    const bool has_run = plan && interpreter->open(*plan, arena) && interpreter->run({});
    CHECK(allocations == before);
    CHECK(has_run);
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
