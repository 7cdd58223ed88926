// State that a model has of itself, with no ports for the caller to pair.

#include <doctest/doctest.h>

#include <utility>
#include <vector>

#include "engine/session.hpp"
#include "ingot/ingot.hpp"
#include "support/noise_samples.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

using Reals = std::vector<float>;

/// Runs a plan whose first input and output are Float32.
struct Stream {
  explicit Stream(Graph graph, const Options& options = {})
      : session(compile_graph(std::move(graph), options).plan), plan(session.plan()) {}

  Reals feed(const Reals& values) {
    const TensorInfo input = plan.input(0);
    session.set_input(input.name, TensorView{input.type, input.shape, values.data(), input.bytes});
    session.run();
    const Span<const std::byte> output = session.output_bytes(0);
    const auto* first = reinterpret_cast<const float*>(output.data());
    return {first, first + output.size() / sizeof(float)};
  }

  engine::Session session;
  Plan plan;
};

TEST_CASE("a model's own states come last, add no output, and reset to their first values") {
  Sketch sketch;
  Builder& builder = sketch.builder();
  const Value a = builder.state("x0", Array::of<float>({2}, {1, 2}));
  const Value x = builder.input("x0", Type::Float32, {2});
  const Value b = builder.state("b", Array::of<float>({2}, {30, 30}));
  const Value fixed = builder.state("fixed", Array::of<std::int32_t>({2}, {100, 200}));
  builder.update(builder.state("unread", Array::of<float>({2}, {0, 0})), x);
  builder.update(a, b);
  builder.update(b, a);
  builder.output("y", a + x + convert(fixed, Type::Float32));
  Stream stream(builder.graph());

  CHECK(stream.plan.output_count() == 1);
  REQUIRE(stream.plan.input_count() == 5);
  CHECK(stream.plan.input(0).source == Source::Arena);
  CHECK(stream.plan.input(1).name == "x0_2");
  CHECK(stream.plan.input(1).source == Source::State);
  CHECK(stream.feed({0, 0}) == Reals{101, 202});
  CHECK(stream.feed({1, 1}) == Reals{131, 231});
  CHECK(stream.feed({0, 0}) == Reals{101, 202});
  stream.session.reset_state();
  CHECK(stream.feed({0, 0}) == Reals{101, 202});
}

TEST_CASE("first values that are all alike take no room in the plan") {
  const auto plan_bytes = [](float value) {
    Sketch sketch;
    const Value x = sketch.input({1000});
    const Value sum = sketch.builder().state("sum", Array::of({1000}, Reals(1000, value)));
    sketch.builder().update(sum, sum + x);
    sketch.builder().output("y", sum * x);
    return compile_graph(sketch.builder().graph(), {}).plan.size();
  };
  CHECK(plan_bytes(0) < 2000);
  CHECK(plan_bytes(3) < 2000);
}

TEST_CASE("calibration rounds a state's first values, however far they lie from later ones") {
  Sketch sketch;
  Builder& builder = sketch.builder();
  const Value x = sketch.input({1, 1, 1, 8});
  const Value last = builder.state("last", Array::of({1, 1, 1, 8}, Reals{9, -9, 9, 9, 0, 1, 2, 3}));
  const Value next = sketch.conv(x, 8);
  builder.update(last, next);
  builder.output("y", sketch.conv(concat({last, next}, 3), 1));
  Options options;
  options.int8 = Calibration{noise_for};
  Stream exact(builder.graph());
  Stream rounded(builder.graph(), options);

  CHECK(rounded.plan.input(1).type == Type::Int16);
  CHECK(rounded.plan.output_count() == 1);
  const Reals quiet(8, 0);
  CHECK(rounded.feed(quiet)[0] == doctest::Approx(exact.feed(quiet)[0]).epsilon(0.05));
}

}  // namespace
}  // namespace ingot::compiler::testing
