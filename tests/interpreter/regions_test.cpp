// Plans in several regions of RAM, with their state apart, and with their weights staged.

#include <algorithm>
#include <string>

#include "compiler/refusal.hpp"
#include "interpreter/board.hpp"
#include "support/random_graph.hpp"

namespace ingot::compiler::testing {
namespace {

Options in_regions(std::vector<Region> regions, bool state_apart = false) {
  Options options;
  options.target = "cortex-m4";
  options.regions = std::move(regions);
  options.state_apart = state_apart;
  return options;
}

std::string refusal_of(const Options& options) {
  try {
    compile_graph(accumulator(), options);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "";
}

TEST_CASE("regions and staged weights keep a plan's very bytes, and stay within their sizes") {
  for (std::uint32_t seed = 0; seed < graph_count() / 6; ++seed) {
    INFO("seed ", seed);
    Options options = in_regions({});
    options.goal = seed % 2 == 0 ? Goal::speed : Goal::memory;
    Board whole(random_graph(seed), options);
    const auto bytes = static_cast<std::int64_t>(whole.plan.arena_bytes());
    options.regions = {{"a", bytes / 5 + 64}, {"b", bytes / 2 + 64}, {"c", bytes + 4096}};
    options.staging_bytes = seed % 3 == 0 ? 2048 : 0;
    Board spread(random_graph(seed), options);
    CHECK(spread.run() == whole.run());
    for (std::size_t index = 0; index < 3; ++index) {
      CHECK(static_cast<std::int64_t>(spread.plan.region(index).bytes) <=
            options.regions[index].bytes);
    }
  }
}

TEST_CASE("the fast region takes what is used most, not what comes first") {
  Sketch sketch;
  const Value image = sketch.input({1, 8, 8, 8});
  const Value busy = unary(UnaryFunction::Tanh, image);
  Options options = in_regions({{"fast", 2048}, {"slow", 1 << 20}});
  options.optimise = false;
  const Program program =
      placed(sketch.finish({sketch.conv(busy, 64)}), find_target("cortex-m4"), options);
  CHECK(program.buffers[program.steps[1].inputs[0].buffer].offset == 0);
  CHECK(program.buffers[program.inputs[0].access.buffer].offset >= 2048);
}

TEST_CASE("staging copies the weights that are read again, in parts that fit") {
  Sketch sketch;
  const Value image = sketch.conv(sketch.input({1, 6, 6, 16}), 32, square(3));
  const Graph graph = sketch.finish({sketch.conv(reshape(image, {1, 1, 1, 1152}), 2)});
  Options options = in_regions({});
  Board plain(graph, options);
  options.staging_bytes = 8192;
  Board staged(graph, options);
  CHECK(staged.run() == plain.run());
  CHECK(staged.plan.arena_bytes() <= plain.plan.arena_bytes() + 8192);
  for (const schema::Step* step : *detail::root_of(staged.plan).steps()) {
    if (step->op_type() == schema::Op::Conv) {
      const bool is_dense = detail::first_output(*step).height() == 1;
      CHECK((step->inputs()->Get(1)->space() == schema::Space::Constants) == is_dense);
    }
  }
}

TEST_CASE("state that lies apart outlasts another net in the scratch") {
  Board alone(accumulator(), in_regions({}));
  Board board(accumulator(), in_regions({{"fast", 2048}, {"slow", 1 << 20}}, true));
  REQUIRE(board.plan.region(2).name == "state");
  for (int seed = 0; seed < 4; ++seed) {
    CHECK(board.run(seed) == alone.run(seed));
    if (seed == 1) {
      CHECK(!board.net.input_bytes(1).empty());
    }
    for (const std::size_t index : {0, 1}) {
      std::fill(board.blocks[index].begin(), board.blocks[index].end(), std::byte{0x55});
    }
  }
  REQUIRE(Interpreter<>::open_in_regions(board.bytes, board.regions));
  CHECK(board.net.run().error().code() == ErrorCode::lost_state);
}

TEST_CASE("a region that is missing, small, misaligned or shared is refused by name") {
  Board board(accumulator(), in_regions({{"fast", 2048}, {"slow", 1 << 20}}));
  const auto error_with = [&](ingot::Region fast) {
    const ingot::Region regions[] = {board.regions[1], fast};
    return std::string(Interpreter<>::open_in_regions(board.bytes, regions).error().message());
  };
  const Span<std::byte> fast = board.regions[0].memory;
  const Span<std::byte> slow = board.regions[1].memory;
  CHECK(error_with({"fast", fast}).empty());
  CHECK(error_with({"quick", fast}) == "region 'fast' was not given");
  CHECK(error_with({"fast", {fast.data(), fast.size() - 1}}) ==
        fmt::format("region 'fast' has {} bytes, and the plan needs {}", fast.size() - 1,
                    fast.size()));
  CHECK(error_with({"fast", {slow.data() + 4, fast.size()}}) ==
        "region 'fast' must be aligned to 64 bytes");
  CHECK(error_with({"fast", slow}) == "region 'slow' overlaps another");
}

TEST_CASE("a plan whose tensors cross its regions is refused") {
  Board board(accumulator(), in_regions({{"fast", 4096}, {"slow", 1 << 20}}));
  AlignedBytes roomy(board.plan.arena_bytes());
  for (std::uint32_t index = 0; index < 2; ++index) {
    const auto* region = detail::root_of(board.plan).regions()->Get(index);
    const std::uint32_t bytes =
        index == 0 ? 64 : static_cast<std::uint32_t>(board.plan.arena_bytes()) - 64;
    const auto* table = reinterpret_cast<const detail::flatbuffers::Table*>(region);
    std::memcpy(const_cast<std::uint8_t*>(table->GetAddressOf(schema::RamRegion::VT_BYTES)), &bytes,
                sizeof bytes);
  }
  board.regions[1].memory = roomy;
  CHECK(std::string(Interpreter<>::open_in_regions(board.bytes, board.regions, Checksum::skip)
                        .error()
                        .message()) == "the plan is damaged: a tensor lies across two regions");
}

TEST_CASE("regions that are too small are refused with a size that fits") {
  const std::string refusal = refusal_of(in_regions({{"fast", 256}, {"slow", 256}}, true));
  const std::string advice = "try: --region slow=";
  REQUIRE(refusal.find(advice) != std::string::npos);
  const std::int64_t bytes = std::stoll(refusal.substr(refusal.find(advice) + advice.size()));
  CHECK(refusal_of(in_regions({{"fast", 256}, {"slow", bytes}}, true)).empty());
  CHECK(refusal_of(in_regions({{"a", 9999}, {"a", 9999}})) == "--region is given twice for 'a'");
  CHECK(refusal_of(in_regions({{"a b", 9999}})).find("'a b' is not a letter") != std::string::npos);
}

}  // namespace
}  // namespace ingot::compiler::testing
