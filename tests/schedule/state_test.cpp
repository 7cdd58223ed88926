// State that is updated in place, against the same graph with its state carried by hand.

#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "compiler/evaluate.hpp"
#include "compiler/graph/state.hpp"
#include "engine/session.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

/// A few states, and random moves and sums between them. All tensors have one shape, or are parts.
class StatefulSketch : Sketch {
 public:
  explicit StatefulSketch(std::uint32_t seed) : Sketch(seed) {
    shape_ = {1, pick(1, 9), pick(1, 5), pick(1, 10)};
    values_ = {input(shape_)};
    position_ = builder().input("position", Type::Int32, {1});
    Values states;
    for (std::int64_t count = pick(1, 3); count != 0; --count) {
      const std::string name = "s" + std::to_string(count);
      states.push_back(pick(0, 2) == 0
                           ? builder().input(name, Type::Float32, shape_)
                           : builder().state(name, Array::of(shape_, noise(shape_).floats())));
      values_.push_back(states.back());
    }
    Values nexts;
    for (const Value state : states) {
      for (std::int64_t count = pick(0, 2); count != 0; --count) {
        values_.push_back(changed(any()));
      }
      Value next = pick(0, 3) == 0 ? any() : state;
      for (std::int64_t count = pick(0, 3); count != 0; --count) {
        next = changed(next);
      }
      values_.push_back(next);
      nexts.push_back(next);
    }
    builder().output("y", pick(0, 3) == 0 ? any() : any() - changed(any()));
    for (std::size_t index = 0; index < states.size(); ++index) {
      const Port& port = builder().graph().inputs[2 + index];
      if (port.is_own_state) {
        builder().update(states[index], nexts[index]);
      } else {
        options.states.push_back({port.name, port.name + "_next"});
        builder().output(port.name + "_next", nexts[index]);
      }
    }
    graph = builder().graph();
    options.goal = pick(0, 1) == 0 ? Goal::speed : Goal::memory;
    options.target = pick(0, 1) == 0 ? "cortex-m4" : "avx2";
    options.threads = pick(0, 5) == 0 ? 2 : 1;
    options.state_apart = pick(0, 3) == 0;
  }

  Array fresh_values() { return Array::of(shape_, noise(shape_).floats()); }

  Graph graph;
  Options options;

 private:
  Value any() { return values_[pick(0, static_cast<std::int64_t>(values_.size()) - 1)]; }
  Value part_of(Value x, int axis, std::int64_t count) {
    return slice(x, axis, pick(0, x.size(axis) - count), count);
  }

  Value changed(Value x) {
    const auto axis = static_cast<int>(pick(1, 3));
    const std::int64_t size = x.size(axis);
    const std::int64_t count = pick(1, size);
    const std::int64_t start = pick(0, size - count);
    const Value fresh = part_of(any(), axis, count);
    switch (pick(0, 9)) {
      case 0:
        return x * 0.5 + any();
      case 1:
        return conv(x, x.size(3), square(2 * pick(0, 1) + 1));
      case 2:
      case 3: {
        const Value window = concat({x, pick(0, 1) == 0 ? fresh : relu(fresh)}, axis);
        values_.push_back(part_of(relu(window), axis, size));
        return slice(window, axis, count, size);
      }
      case 4:
        return slice(concat({fresh * 0.75, x}, axis), axis, 0, size);
      case 5:
        return concat({slice(x, axis, 0, start), pick(0, 1) == 0 ? fresh : fresh * 0.25,
                       slice(x, axis, start + count, size - start - count)},
                      axis);
      case 6:
        return reshape(move_axis(x, axis, static_cast<int>(pick(0, 3))), shape_);
      case 7: {
        const Value step = slice(concat({x, any()}, axis), axis, pick(0, 1), size, 2);
        return pick(0, 1) == 0 ? step : slice(step, axis, size - 1, size, -1);
      }
      case 8:
        return builder().add(op::Scatter{axis}, {x, position_, part_of(any(), axis, 1)});
      default:
        return x - gather(any(), position_, axis);
    }
  }

  Shape shape_;
  Values values_;
  Value position_;
};

/// Runs a graph whose states are ordinary ports, and carries them along.
class ByHand {
 public:
  ByHand(Graph graph, const Options& options) : ports_(graph.inputs), outputs_(graph.outputs) {
    for (std::size_t index = 0; index < ports_.size(); ++index) {
      inputs_.push_back(initial_values(graph, ports_[index]));
      graph.inputs[index] = {ports_[index].name, ports_[index].tensor};
      for (const State& state : options.states) {
        if (state.input == ports_[index].name) {
          ports_[index].fed_by = output_named(state.output);
        }
      }
    }
    for (Port& output : graph.outputs) {
      output.is_own_state = false;
    }
    remove_dead_nodes(graph);
    evaluator_.emplace(graph);
  }

  /// The outputs that a plan has.
  Outcome run(const Array& values, const Array& position) {
    inputs_[0] = values;
    inputs_[1] = position;
    const std::vector<Array> all = evaluator_->run(inputs_);
    for (std::size_t index = 2; index < ports_.size(); ++index) {
      inputs_[index] = all[ports_[index].fed_by];
    }
    Outcome outcome;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (!outputs_[index].is_own_state) {
        outcome.outputs.push_back(all[index]);
      }
    }
    return outcome;
  }

 private:
  std::size_t output_named(const std::string& name) const {
    return std::find_if(outputs_.begin(), outputs_.end(),
                        [&](const Port& port) { return port.name == name; }) -
           outputs_.begin();
  }

  std::vector<Port> ports_;
  std::vector<Port> outputs_;
  std::vector<Array> inputs_;
  std::optional<Evaluator> evaluator_;
};

TEST_CASE("random graphs carry their state as if by hand, also past a run that fails") {
  std::size_t failures = 0;
  for (std::uint32_t seed = 1; seed <= graph_count(); ++seed) {
    CAPTURE(seed);
    StatefulSketch sketch(seed);
    ByHand by_hand(sketch.graph, sketch.options);
    engine::Session session(compile_graph(sketch.graph, sketch.options).plan);
    for (const std::int32_t index : {0, -1, 99, 0, -1}) {
      const Array values = sketch.fresh_values();
      const Array position = Array::of<std::int32_t>({1}, {index});
      session.set_input("x0", values);
      session.set_input("position", position);
      try {
        session.run();
      } catch (const engine::Failure&) {
        REQUIRE(index == 99);
        ++failures;
        continue;
      }
      Outcome got;
      for (std::size_t output = 0; output < session.plan().output_count(); ++output) {
        got.outputs.push_back(session.output(output));
      }
      // Where a pass has found the index needless, any serves.
      const Array safe = Array::of<std::int32_t>({1}, {index == 99 ? 0 : index});
      REQUIRE(difference(got, by_hand.run(values, safe)) < 1e-4);
    }
  }
  CHECK(failures > graph_count() / 8);
}

Value blank_state(Sketch& sketch, const Shape& shape) {
  return sketch.builder().state("state",
                                Array::of(shape, std::vector<float>(element_count(shape))));
}

Program placed_on_m4(Sketch& sketch, const Values& outputs) {
  return placed(sketch.finish(outputs), find_target("cortex-m4"), {});
}

std::ptrdiff_t copies_in(const Program& program) {
  return std::count_if(program.steps.begin(), program.steps.end(),
                       [](const Step& step) { return step.kind() == schema::Op::Copy; });
}

TEST_CASE("a sliding window takes its bytes once, and one move") {
  Sketch sketch;
  const Value fresh = sketch.conv(sketch.input({1, 1, 1, 4}), 64);
  const Value state = blank_state(sketch, {1, 15, 1, 64});
  const Value window = concat({state, fresh}, 1);
  sketch.builder().update(state, slice(window, 1, 1, 15));
  const Program program = placed_on_m4(sketch, {reduce(Reduction::Mean, window, {1, 2})});
  CHECK(program.steps.size() == 3);
  CHECK(copies_in(program) == 1);
  CHECK(program.arena_bytes < window.tensor().bytes() + 512);
}

TEST_CASE("a part of a cache is rewritten with no copy of the rest") {
  Sketch sketch;
  const Value fresh = relu(sketch.input({8, 1, 8}));
  const Value cache = blank_state(sketch, {8, 100, 8});
  Value next;
  SUBCASE("at a fixed place") {
    next = concat({slice(cache, 1, 0, 40), fresh, slice(cache, 1, 41, 59)}, 1);
  }
  SUBCASE("at one that the caller gives") {
    next = sketch.builder().add(op::Scatter{1}, {cache, sketch.input({1}, Type::Int32), fresh});
  }
  SUBCASE("or all of it, element by element") {
    next = cache + fresh;
  }
  sketch.builder().update(cache, next);
  const Program program = placed_on_m4(sketch, {relu(slice(next, 1, 39, 3))});
  CHECK(program.arena_bytes < cache.tensor().bytes() * 5 / 4);
}

TEST_CASE("an output lies in the state that it feeds only where the arena is to be small") {
  Sketch sketch;
  const Value sum = sketch.input({1000});
  const Graph graph = sketch.finish({sum + sketch.input({1})});
  Options options;
  options.states = {{"x0", "y0"}};
  CHECK(run(graph, options).arena_bytes > 8000);
  options.goal = Goal::memory;
  CHECK(run(graph, options).arena_bytes < 4200);
}

}  // namespace
}  // namespace ingot::compiler::testing
