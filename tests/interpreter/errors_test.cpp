#include <doctest/doctest.h>

#include <cstring>
#include <string>

#include "engine/engine.hpp"
#include "ingot/detail/format/container.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

using doctest::Contains;

/// A plan of one chain, with rings.
struct Fixture {
  Fixture() {
    Sketch sketch;
    const Value wide = sketch.conv(sketch.input({1, 12, 4, 3}), 8);
    Options options;
    options.goal = Goal::memory;
    options.target = "cortex-m4";
    bytes = compile_graph(sketch.finish({sketch.conv(wide, 1, square(3))}), options).plan;
    arena.resize(Plan::open(bytes)->arena_bytes());
  }

  Status open(Span<std::byte> memory, Checksum checksum = Checksum::verify) {
    const Result<Plan> plan = Plan::open(bytes, checksum);
    return plan ? interpreter->open(*plan, memory) : Status(plan.error());
  }

  /// Overwrites a part of the plan, and opens it without its checksum.
  template <class Part>
  std::string error_with(const Part* place, const Part& value) {
    std::memcpy(const_cast<Part*>(place), &value, sizeof value);
    return open(arena, Checksum::skip).error().message();
  }

  const detail::schema::Step& step(std::uint32_t index) const {
    return *detail::schema::GetSizePrefixedPlan(bytes.data())->steps()->Get(index);
  }

  AlignedBytes bytes;
  AlignedBytes arena;
  std::unique_ptr<engine::Engine> interpreter = engine::make_engine();
};

TEST_CASE_FIXTURE(Fixture,
                  "an arena of the exact size works; a smaller or misaligned one is refused") {
  CHECK(open(arena));
  const Status small = open({arena.data(), arena.size() - 1});
  CHECK(small.error().code() == ErrorCode::bad_memory);
  CHECK(small.error().message() == Contains(std::to_string(arena.size()).c_str()));
  arena.resize(arena.size() + 1);
  CHECK(open({arena.data() + 1, arena.size() - 1}).error().message() == Contains("align"));
}

TEST_CASE_FIXTURE(Fixture, "every truncation and every flipped bit is refused") {
  std::size_t accepted = 0;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const AlignedBytes cut(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(size));
    accepted += Plan::open(cut) ? 1 : 0;
  }
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    accepted += open(arena) ? 1 : 0;
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
  }
  CHECK(accepted == 0);
}

TEST_CASE_FIXTURE(Fixture, "a plan of a later format is refused with both versions") {
  using detail::schema::Plan;
  const auto* root = flatbuffers::GetSizePrefixedRoot<flatbuffers::Table>(bytes.data());
  const auto* version =
      reinterpret_cast<const std::uint32_t*>(root->GetAddressOf(Plan::VT_VERSION));
  CHECK(error_with(version, std::uint32_t{7}) ==
        "the plan has format version 7, and this interpreter reads up to version 6");
  CHECK(open(arena, Checksum::skip).error().code() == ErrorCode::newer_plan);
}

TEST_CASE_FIXTURE(Fixture, "an unsound schedule is refused") {
  using namespace detail::schema;
  REQUIRE(step(0).chain() != nullptr);
  const Schedule schedule = *step(1).schedule();
  SUBCASE("a reader that starts too soon") {
    CHECK(error_with(step(1).schedule(),
                     Schedule(schedule.rows(), schedule.lag(), 0, schedule.period()))
              .c_str() == Contains("unsound"));
  }
  SUBCASE("a writer that overruns its ring") {
    CHECK(error_with(step(0).schedule(), Schedule(2, 0, 0, 1)).c_str() == Contains("unsound"));
  }
  SUBCASE("a chain that ends early") {
    CHECK(error_with(step(0).chain(), Chain(2, step(0).chain()->turns() - 1)).c_str() ==
          Contains("unsound"));
  }
}

TEST_CASE_FIXTURE(Fixture, "results may not overwrite the addresses in a step's scratch") {
  Sketch sketch;
  Builder& builder = sketch.builder();
  const Quantisation words{1, 0, Type::Int16};
  const Value sums = builder.add(
      op::Conv{square(3), 16},
      {dequantise(sketch.input({1, 6, 6, 16}, Type::Int16), words),
       filled(builder, Type::Float32, {16, 3, 3, 1}, 1), filled(builder, Type::Float32, {16}, 0)});
  bytes = compile_graph(sketch.finish({quantise(sums, words)}), {}).plan;
  arena.resize(Plan::open(bytes)->arena_bytes());
  REQUIRE(open(arena));
  REQUIRE(step(0).op_type() == detail::schema::Op::Int16Depthwise);
  const detail::schema::Scratch on_output(step(0).outputs()->Get(0)->offset(),
                                          step(0).scratch()->bytes());
  CHECK(error_with(step(0).scratch(), on_output).c_str() == Contains("does not fit"));
}

TEST_CASE_FIXTURE(Fixture, "a wrong call is told what was expected, in one line") {
  REQUIRE(open(arena));
  const std::vector<float> values(std::size_t{12} * 4 * 3);
  const auto error_of = [&](const char* name, Type type, const std::vector<std::uint32_t>& shape) {
    const TensorView view{
        type, {shape.data(), shape.size()}, values.data(), values.size() * size_of(type)};
    return doctest::String(interpreter->set_input(name, view).error().message());
  };
  CHECK(error_of("x0", Type::Float32, {1, 12, 4, 3}) == "");
  CHECK(error_of("xo", Type::Float32, {1, 12, 4, 3}) == Contains("'x0'"));
  CHECK(error_of("x0", Type::UInt8, {1, 12, 4, 3}) == Contains("float32"));
  const doctest::String turned = error_of("x0", Type::Float32, {1, 3, 12, 4});
  CHECK(turned == Contains("[1, 12, 4, 3]"));
  CHECK(turned == Contains("[1, 3, 12, 4]"));
}

}  // namespace
}  // namespace ingot::compiler::testing
