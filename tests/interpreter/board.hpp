#pragma once

// A plan in separate blocks of RAM, each exactly as large as it asks for.

#include <doctest/doctest.h>

#include <cstring>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "ingot/ingot.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {

struct Board {
  Board(Graph graph, const Options& options)
      : bytes(compile_graph(std::move(graph), options).plan), plan(*Plan::open(bytes)) {
    for (std::size_t index = 0; index < plan.region_count(); ++index) {
      regions.push_back({plan.region(index).name, blocks.emplace_back(plan.region(index).bytes)});
    }
    const Result<Interpreter<>> opened =
        regions.empty() ? Interpreter<>::open(plan, blocks.emplace_back(plan.arena_bytes()))
                        : Interpreter<>::open_in_regions(bytes, regions);
    REQUIRE(std::string(opened.error().message()).empty());
    net = *opened;
  }

  /// Fills the first input, which is Float32, with values that follow from the seed.
  void fill(int seed = 1) {
    const Span<std::byte> input = net.input_bytes(0);
    for (std::size_t index = 0; index < input.size() / sizeof(float); ++index) {
      const float value = static_cast<float>((index + 1) * (37 + seed) % 101) / 50 - 1;
      std::memcpy(input.data() + index * sizeof value, &value, sizeof value);
    }
  }

  Bytes outputs() const {
    Bytes all;
    for (std::size_t index = 0; index < plan.output_count(); ++index) {
      all.insert(all.end(), net.output_bytes(index).begin(), net.output_bytes(index).end());
    }
    return all;
  }

  Bytes run(int seed = 1) {
    fill(seed);
    REQUIRE(net.run());
    return outputs();
  }

  AlignedBytes bytes;
  Plan plan;
  std::deque<AlignedBytes> blocks;
  std::vector<ingot::Region> regions;
  Interpreter<> net;
};

/// Two convolutions whose result is added to a state, which is also the output.
inline Graph accumulator() {
  Sketch sketch;
  const Value image = sketch.input({1, 12, 12, 4});
  const Value total =
      sketch.builder().state("total", Array::of({1, 6, 6, 8}, std::vector<float>(288)));
  const Value next = total + sketch.conv(sketch.conv(image, 8, square(3)), 8, square(3, 2));
  sketch.builder().update(total, next);
  sketch.builder().output("y", next);
  return sketch.builder().graph();
}

}  // namespace ingot::compiler::testing
